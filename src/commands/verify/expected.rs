//! Compares a graded submission with what was expected of it.

use std::time::Duration;

use crate::judging::Runs;
use crate::judging::grade::{self, Grade};
use crate::model::{Class, Expectation, Grading, GroupGrading, Outcome, Time, Verdict};

/// How a submission missed what was expected of it.
pub struct Unexpected {
    pub what: String,
    pub case: Option<usize>,
}

pub fn unexpected(what: impl Into<String>, case: Option<usize>) -> Option<Unexpected> {
    let what = what.into();
    Some(Unexpected { what, case })
}

/// `partially_accepted/`: accepted, with less than the best score. Where the package states no
/// best score, that of an accepted submission stands in.
pub fn check_partial_score(
    grading: &Grading,
    grade: &Grade,
    accepted_score: Option<f64>,
) -> Option<Unexpected> {
    let score = grade::rounded(grade.score);
    let best = grading.best_score().or(accepted_score);
    let reaches = |best| {
        if grading.lower_is_better {
            score <= best
        } else {
            score >= best
        }
    };
    if !grading.is_scoring {
        unexpected("partially_accepted/ is for scoring problems", None)
    } else if grade.verdict != Verdict::Accepted {
        unexpected(
            format!("it gets {} and no partial score", grade.verdict),
            grade.deciding_case,
        )
    } else if best.is_some_and(reaches) {
        unexpected("it gets the best score", None)
    } else {
        None
    }
}

pub fn check_verdicts(
    runs: &mut Runs,
    grading: &Grading,
    grade: &Grade,
    groups: &[(String, Grade)],
) -> Option<Unexpected> {
    let submission = runs.submission;
    let of_folder = match grading.root.grading {
        GroupGrading::Legacy(_) => check_overall_verdict(runs, grade, groups),
        GroupGrading::Current(_) => check_expectation(runs, &submission.expectation, groups),
    };
    of_folder.or_else(|| {
        submission
            .further_expectations
            .iter()
            .find_map(|expectation| check_expectation(runs, expectation, groups))
    })
}

/// As in problemtools, a legacy folder speaks of the overall verdict.
fn check_overall_verdict(
    runs: &Runs,
    grade: &Grade,
    groups: &[(String, Grade)],
) -> Option<Unexpected> {
    let expected = runs.submission.expected();
    if !expected.is_empty()
        && Class::of(grade.verdict).is_none_or(|class| !expected.contains(&class))
    {
        return unexpected(
            format!("it gets {}, not {}", grade.verdict, Class::list(&expected)),
            grade.deciding_case,
        );
    }
    // One subtask is enough for an overall AC, but not for `accepted/`.
    let mut secret = groups.iter().filter(|(name, _)| name.starts_with("secret"));
    let (name, failed) =
        secret.find(|(_, grade)| expected == [Class::Ac] && grade.deciding_case.is_some())?;
    unexpected(format!("it fails the group {name}"), failed.deciding_case)
}

fn check_expectation(
    runs: &mut Runs,
    expectation: &Expectation,
    groups: &[(String, Grade)],
) -> Option<Unexpected> {
    let cases = runs.cases_of(expectation);
    let scope = expectation
        .cases
        .as_ref()
        .map(|pattern| format!(" of {}", pattern.text()))
        .unwrap_or_default();
    if cases.is_empty() {
        return unexpected(
            format!("submissions.yaml speaks{scope}, which matches no case"),
            None,
        );
    }
    if expectation.permitted.is_some()
        || expectation.required.is_some()
        || expectation.message.is_some()
    {
        runs.run(cases.iter().copied(), |_| false);
    }
    let outcomes = || {
        cases
            .iter()
            .filter_map(|&index| Some((index, runs.known(index)?)))
    };
    let is_among = |classes: &[Class], outcome: &Outcome| {
        Class::of(outcome.verdict).is_some_and(|class| classes.contains(&class))
    };
    if let Some(permitted) = &expectation.permitted
        && let Some((index, outcome)) =
            outcomes().find(|(_, outcome)| !is_among(permitted, outcome))
    {
        let (verdict, permitted) = (outcome.verdict, Class::list(permitted));
        return unexpected(
            format!("it gets {verdict} where only {permitted} is permitted"),
            Some(index),
        );
    }
    if let Some(required) = &expectation.required
        && !outcomes().any(|(_, outcome)| is_among(required, outcome))
    {
        return unexpected(
            format!("no case{scope} gets {}", Class::list(required)),
            None,
        );
    }
    if let Some(message) = &expectation.message
        && !outcomes().any(|(_, outcome)| outcome.message.contains(message))
    {
        return unexpected(
            format!("the validator says `{message}` of no case{scope}"),
            None,
        );
    }
    let range = expectation.score.as_ref()?;
    let is_meant = |name: &str| {
        expectation
            .cases
            .as_ref()
            .map_or(name.is_empty(), |pattern| pattern.matches(name))
    };
    let meant = groups.iter().filter(|(name, _)| is_meant(name));
    let scores: Vec<f64> = meant
        .map(|(_, grade)| grade::rounded(grade.score))
        .collect();
    if scores.is_empty() {
        return unexpected(
            format!("submissions.yaml gives a score{scope}, which is no group"),
            None,
        );
    }
    let score = scores.iter().find(|score| !range.contains(score))?;
    let (low, high) = (range.start(), range.end());
    unexpected(
        format!("the score{scope} is {score}, outside {low} to {high}"),
        None,
    )
}

/// Too little room around the time limit. Before 2025-09 that is only a warning, and so is a slow
/// accepted run under a stated limit, which says more about this machine than about the package.
pub fn check_margins(
    runs: &mut Runs,
    limit: Duration,
    warnings: &mut Vec<String>,
) -> Option<Unexpected> {
    let (time_limit, name) = (&runs.problem().time_limit, &runs.submission.name);
    let margin = time_limit.lower_margin;
    if let Some(slowest) = runs
        .slowest_that_must_pass()
        .filter(|time| time.mul_f64(margin) > limit)
    {
        warnings.push(format!(
            "{name} takes {}, and the time limit is less than {margin} times that",
            Time(slowest)
        ));
    }
    let needed = limit.mul_f64(time_limit.upper_margin);
    let mut with_more_time = runs.under(needed);
    for expectation in runs
        .submission
        .expectations()
        .filter(|expectation| expectation.is_upper_bound)
    {
        if let Some(slowest) = with_more_time.time(&runs.cases_of(expectation)) {
            let what = format!(
                "takes at most {}, and should need {} to be safely too slow",
                Time(slowest),
                Time(needed)
            );
            match time_limit.upper_margin_is_required {
                true => return unexpected(format!("it {what}"), None),
                false => warnings.push(format!("{name} {what}")),
            }
        }
    }
    None
}
