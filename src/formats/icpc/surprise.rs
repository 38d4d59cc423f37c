//! Holds a graded submission to what was expected of it.

use std::time::Duration;

use super::expectation::{Class, Rule};
use super::grade::{self, Grade, Grading};
use super::metadata::Version;
use super::trial::Trial;
use crate::model::{Outcome, Time, Verdict};

pub struct Surprise {
    pub what: String,
    pub case: Option<usize>,
}

pub fn surprise(what: impl Into<String>, case: Option<usize>) -> Option<Surprise> {
    let what = what.into();
    Some(Surprise { what, case })
}

/// `partially_accepted/`: accepted, with less than the best score. Where the package states no
/// best score, that of an accepted submission stands in.
pub fn of_partial_score(
    trial: &Trial,
    grade: &Grade,
    accepted_score: Option<f64>,
) -> Option<Surprise> {
    let metadata = &trial.package.metadata;
    let score = grade::rounded(grade.score);
    let best =
        grade::best_score(&trial.package.data.root, metadata.lower_is_better).or(accepted_score);
    let reaches = |best| {
        if metadata.lower_is_better {
            score <= best
        } else {
            score >= best
        }
    };
    if !metadata.is_scoring {
        surprise("partially_accepted/ is for scoring problems", None)
    } else if grade.verdict != Verdict::Accepted {
        surprise(
            format!("it gets {} and no partial score", grade.verdict),
            grade.culprit,
        )
    } else if best.is_some_and(reaches) {
        surprise("it gets the best score", None)
    } else {
        None
    }
}

pub fn of_rules(trial: &mut Trial, grade: &Grade, groups: &[(String, Grade)]) -> Option<Surprise> {
    let submission = trial.submission;
    let of_folder = match trial.package.data.root.grading {
        Grading::Legacy(_) => of_overall_verdict(trial, grade, groups),
        Grading::Current(_) => of_rule(trial, &submission.folder_rule, groups),
    };
    of_folder.or_else(|| {
        submission
            .further_rules
            .iter()
            .find_map(|rule| of_rule(trial, rule, groups))
    })
}

/// As in problemtools, a legacy folder speaks of the overall verdict.
fn of_overall_verdict(
    trial: &Trial,
    grade: &Grade,
    groups: &[(String, Grade)],
) -> Option<Surprise> {
    let expected = trial.submission.expected();
    if !expected.is_empty()
        && Class::of(grade.verdict).is_none_or(|class| !expected.contains(&class))
    {
        return surprise(
            format!("it gets {}, not {}", grade.verdict, Class::list(&expected)),
            grade.culprit,
        );
    }
    // One subtask is enough for an overall AC, but not for `accepted/`.
    let mut secret = groups.iter().filter(|(name, _)| name.starts_with("secret"));
    let (name, failed) =
        secret.find(|(_, grade)| expected == [Class::Ac] && grade.culprit.is_some())?;
    surprise(format!("it fails the group {name}"), failed.culprit)
}

fn of_rule(trial: &mut Trial, rule: &Rule, groups: &[(String, Grade)]) -> Option<Surprise> {
    let cases = trial.cases_of(rule);
    let scope = rule
        .cases
        .as_ref()
        .map(|pattern| format!(" of {}", pattern.text()))
        .unwrap_or_default();
    if cases.is_empty() {
        return surprise(
            format!("submissions.yaml speaks{scope}, which matches no case"),
            None,
        );
    }
    if rule.permitted.is_some() || rule.required.is_some() || rule.message.is_some() {
        trial.run(cases.iter().copied(), |_| false);
    }
    let outcomes = || {
        cases
            .iter()
            .filter_map(|&index| Some((index, trial.known(index)?)))
    };
    let is_among = |classes: &[Class], outcome: &Outcome| {
        Class::of(outcome.verdict).is_some_and(|class| classes.contains(&class))
    };
    if let Some(permitted) = &rule.permitted
        && let Some((index, outcome)) =
            outcomes().find(|(_, outcome)| !is_among(permitted, outcome))
    {
        let (verdict, permitted) = (outcome.verdict, Class::list(permitted));
        return surprise(
            format!("it gets {verdict} where only {permitted} is permitted"),
            Some(index),
        );
    }
    if let Some(required) = &rule.required
        && !outcomes().any(|(_, outcome)| is_among(required, outcome))
    {
        return surprise(
            format!("no case{scope} gets {}", Class::list(required)),
            None,
        );
    }
    if let Some(message) = &rule.message
        && !outcomes().any(|(_, outcome)| outcome.message.contains(message))
    {
        return surprise(
            format!("the validator says `{message}` of no case{scope}"),
            None,
        );
    }
    let range = rule.score.as_ref()?;
    let is_meant = |name: &str| {
        rule.cases
            .as_ref()
            .map_or(name.is_empty(), |pattern| pattern.matches(name))
    };
    let meant = groups.iter().filter(|(name, _)| is_meant(name));
    let scores: Vec<f64> = meant
        .map(|(_, grade)| grade::rounded(grade.score))
        .collect();
    if scores.is_empty() {
        return surprise(
            format!("submissions.yaml gives a score{scope}, which is no group"),
            None,
        );
    }
    let score = scores.iter().find(|score| !range.contains(score))?;
    let (low, high) = (range.start(), range.end());
    surprise(
        format!("the score{scope} is {score}, outside {low} to {high}"),
        None,
    )
}

/// Too little room around the time limit. Before 2025-09 that is only a warning, and so is a slow
/// accepted run under a stated limit, which says more about this machine than about the package.
pub fn of_margins(
    trial: &mut Trial,
    limit: Duration,
    warnings: &mut Vec<String>,
) -> Option<Surprise> {
    let (metadata, name) = (&trial.package.metadata, &trial.submission.name);
    let margin = metadata.lower_margin;
    if let Some(slowest) = trial
        .slowest_that_must_pass()
        .filter(|time| time.mul_f64(margin) > limit)
    {
        warnings.push(format!(
            "{name} takes {}, and the time limit is less than {margin} times that",
            Time(slowest)
        ));
    }
    let needed = limit.mul_f64(metadata.upper_margin);
    let mut with_more_time = trial.under(needed);
    for rule in trial.submission.rules().filter(|rule| rule.is_upper_bound) {
        if let Some(slowest) = with_more_time.time(&trial.cases_of(rule)) {
            let what = format!(
                "takes at most {}, and should need {} to be safely too slow",
                Time(slowest),
                Time(needed)
            );
            match metadata.version {
                Version::Current => return surprise(format!("it {what}"), None),
                _ => warnings.push(format!("{name} {what}")),
            }
        }
    }
    None
}
