//! Checks that a package's submissions get the verdicts they should.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::expectation::{Class, Rule};
use super::grade::{self, Grade, Grader, Grading};
use super::metadata::Version;
use super::submission::{self, Submission};
use super::trial::{self, Trial};
use super::{Package, validation};
use crate::build::BuildError;
use crate::cases::Case;
use crate::judging::{self, Outcome, Verdict};
use crate::limits::Time;

#[derive(Default)]
pub struct Verification {
    pub time_limit: Duration,
    pub time_limit_is_derived: bool,
    pub submissions: Vec<Judged>,
    /// Submissions that cannot be run here, each with the reason.
    pub skipped: Vec<(String, String)>,
    /// What is wrong with the package besides its submissions.
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

impl Verification {
    pub fn passed(&self) -> bool {
        self.errors.is_empty()
            && self
                .submissions
                .iter()
                .all(|judged| judged.surprise.is_none())
    }
}

pub struct Judged {
    pub name: String,
    pub expected: String,
    pub verdict: Verdict,
    /// For a scoring problem.
    pub score: Option<f64>,
    pub group_scores: Vec<(String, f64)>,
    pub slowest: Duration,
    /// The case behind the surprise, or else behind the verdict.
    pub culprit: Option<(Case, Outcome)>,
    /// How it missed what was expected of it.
    pub surprise: Option<String>,
}

struct Surprise {
    what: String,
    case: Option<usize>,
}

/// `time` goes before the package's own limit; `say` hears what is being done.
pub fn verify(
    package: &Package,
    time: Option<Duration>,
    jobs: usize,
    say: &dyn Fn(&str),
) -> Result<Verification> {
    let mut found = Verification {
        warnings: package.warnings.clone(),
        ..Verification::default()
    };
    if !["statement", "problem_statement"]
        .iter()
        .any(|folder| package.root.join(folder).is_dir())
    {
        found.warnings.push("there is no statement".into());
    }
    say("building");
    for tool in package.data.cases[0].rules.tools() {
        tool.program.executable()?;
    }
    let submissions = runnable_submissions(package, jobs, &mut found)?;
    say("validating the inputs");
    validation::check_inputs(package, jobs, &mut found)?;
    validation::check_outputs(package, &mut found);

    let mut trials: Vec<Trial> = submissions
        .iter()
        .map(|each| Trial::new(package, each, jobs))
        .collect();
    let stated = time.or(package.metadata.time_limit);
    found.time_limit_is_derived = stated.is_none();
    let is_any_built = submissions.iter().any(|each| each.program.build().is_ok());
    found.time_limit = (stated.or_else(|| trial::derive_time_limit(package, &mut trials, say)))
        .or_else(|| (!is_any_built).then_some(package.metadata.time_resolution))
        .context("the package states no time limit, and no accepted submission can be timed; give one with -t")?;
    for trial in &mut trials {
        say(&format!("judging {}", trial.submission.name));
        trial.set_time_limit(found.time_limit);
        let judged = judge(trial, &mut found);
        found.submissions.push(judged);
    }
    Ok(found)
}

fn runnable_submissions(
    package: &Package,
    jobs: usize,
    found: &mut Verification,
) -> Result<Vec<Submission>> {
    let all = submission::all(package)?;
    found.skipped = all.unknown;
    found.warnings.extend(all.warnings);
    let build = |_: &mut _, each: &Submission| each.program.build().is_ok();
    judging::in_order(&all.runnable, jobs, build, |_| {
        ControlFlow::<()>::Continue(())
    });
    let mut runnable = Vec::new();
    for each in all.runnable {
        match each.program.build() {
            Err(BuildError::Unavailable(reason)) => found.skipped.push((each.name, reason.clone())),
            _ => runnable.push(each),
        }
    }
    found.skipped.sort();
    let reasons: String = found
        .skipped
        .iter()
        .map(|(name, reason)| format!("\n{name}: {reason}"))
        .collect();
    ensure!(
        !runnable.is_empty(),
        "there is no submission that can be run{reasons}"
    );
    if !runnable.iter().any(|each| each.is_in("accepted")) {
        found.warnings.push("no accepted submission was run".into());
    }
    Ok(runnable)
}

fn judge(trial: &mut Trial, found: &mut Verification) -> Judged {
    let (package, submission) = (trial.package, trial.submission);
    let is_scoring = package.metadata.is_scoring;
    let mut grader = Grader::new(trial);
    let graded = grader.grade(&package.data.root);
    let groups = grader.groups;
    let mut grade = graded.as_ref().cloned().unwrap_or_default();
    let is_partial = submission.is_in("partially_accepted") && submission.expected().is_empty();
    let surprise = match (graded, submission.program.build()) {
        (_, Err(BuildError::Compile(_))) => {
            grade = Grade {
                verdict: Verdict::CompileError,
                score: 0.0,
                culprit: Some(0),
            };
            Some(Surprise::new("it does not compile", grade.culprit))
        }
        (Err(error), _) => {
            grade.verdict = Verdict::JudgeError;
            Some(Surprise::new(format!("{error:#}"), None))
        }
        _ if grade.verdict == Verdict::JudgeError => {
            Some(Surprise::new("it could not be judged", grade.culprit))
        }
        _ if is_partial => partial_surprise(package, &mut grade, found),
        _ => rule_surprise(trial, &grade, &groups).or_else(|| margin_surprise(trial, found)),
    };
    let culprit = surprise
        .as_ref()
        .map_or(grade.culprit, |surprise| surprise.case);
    let subtasks = groups
        .into_iter()
        .filter(|(name, _)| is_scoring && name.starts_with("secret/"));
    Judged {
        name: submission.name.clone(),
        expected: if is_partial {
            "partial score".into()
        } else {
            Class::list(&submission.expected())
        },
        verdict: grade.verdict,
        score: is_scoring.then_some(grade::rounded(grade.score)),
        group_scores: subtasks
            .map(|(name, grade)| (name, grade::rounded(grade.score)))
            .collect(),
        slowest: trial
            .slowest(0..package.data.cases.len())
            .unwrap_or_default(),
        culprit: culprit
            .and_then(|index| Some((package.data.cases[index].case.clone(), trial.known(index)?))),
        surprise: surprise.map(|surprise| surprise.what),
    }
}

impl Surprise {
    fn new(what: impl Into<String>, case: Option<usize>) -> Self {
        let what = what.into();
        Self { what, case }
    }
}

/// Accepted, with less than the best score.
fn partial_surprise(
    package: &Package,
    grade: &mut Grade,
    found: &Verification,
) -> Option<Surprise> {
    let lower_is_better = package.metadata.lower_is_better;
    let score = grade::rounded(grade.score);
    if !package.metadata.is_scoring {
        return Some(Surprise::new(
            "partially_accepted/ is for scoring problems",
            None,
        ));
    }
    // Since 2025-09 a scoring problem has no overall verdict; a score above 0 stands for AC.
    if matches!(package.data.root.grading, Grading::Current(_)) && score > 0.0 {
        grade.verdict = Verdict::Accepted;
    }
    let of_accepted = || {
        found
            .submissions
            .iter()
            .find(|judged| judged.name.starts_with("accepted/"))?
            .score
    };
    let best = grade::best_score(&package.data.root, lower_is_better).or_else(of_accepted);
    if grade.verdict != Verdict::Accepted {
        Some(Surprise::new(
            format!("it gets {} and no partial score", grade.verdict),
            grade.culprit,
        ))
    } else if best.is_some_and(|best| {
        if lower_is_better {
            score <= best
        } else {
            score >= best
        }
    }) {
        Some(Surprise::new("it gets the best score", None))
    } else {
        None
    }
}

fn rule_surprise(trial: &mut Trial, grade: &Grade, groups: &[(String, Grade)]) -> Option<Surprise> {
    let (package, submission) = (trial.package, trial.submission);
    let mut rules = submission.rules.iter();
    if matches!(package.data.root.grading, Grading::Legacy(_)) {
        // As in problemtools, a legacy folder speaks of the overall verdict alone.
        let expected = submission.expected();
        if !expected.is_empty()
            && Class::of(grade.verdict).is_none_or(|class| !expected.contains(&class))
        {
            let what = format!("it gets {}, not {}", grade.verdict, Class::list(&expected));
            return Some(Surprise::new(what, grade.culprit));
        }
        let best = grade::best_score(&package.data.root, package.metadata.lower_is_better);
        let is_short = best.is_some_and(|best| grade::rounded(grade.score) != best);
        if submission.is_in("accepted")
            && package.metadata.is_scoring
            && !package.metadata.has_custom_scores
            && is_short
        {
            let failed = groups.iter().find_map(|(_, grade)| grade.culprit);
            return Some(Surprise::new("it does not get the best score", failed));
        }
        rules.next();
    }
    rules.find_map(|rule| broken(trial, rule, groups))
}

fn broken(trial: &mut Trial, rule: &Rule, groups: &[(String, Grade)]) -> Option<Surprise> {
    let cases = trial.cases_of(rule);
    let scope = rule
        .cases
        .as_ref()
        .map(|pattern| format!(" of {}", pattern.text()))
        .unwrap_or_default();
    if cases.is_empty() {
        return Some(Surprise::new(
            format!("submissions.yaml speaks{scope}, which matches no case"),
            None,
        ));
    }
    if rule.permitted.is_some() || rule.required.is_some() || rule.message.is_some() {
        trial.run(cases.iter().copied(), |_| false);
    }
    let outcomes: Vec<(usize, Outcome)> = cases
        .iter()
        .filter_map(|&index| Some((index, trial.known(index)?)))
        .collect();
    let is_among = |classes: &[Class], outcome: &Outcome| {
        Class::of(outcome.verdict).is_some_and(|class| classes.contains(&class))
    };
    if let Some(permitted) = &rule.permitted
        && let Some((index, outcome)) = outcomes
            .iter()
            .find(|(_, outcome)| !is_among(permitted, outcome))
    {
        let what = format!(
            "it gets {} where only {} is permitted",
            outcome.verdict,
            Class::list(permitted)
        );
        return Some(Surprise::new(what, Some(*index)));
    }
    if let Some(required) = &rule.required
        && !outcomes
            .iter()
            .any(|(_, outcome)| is_among(required, outcome))
    {
        return Some(Surprise::new(
            format!("no case{scope} gets {}", Class::list(required)),
            None,
        ));
    }
    if let Some(message) = &rule.message
        && !outcomes
            .iter()
            .any(|(_, outcome)| outcome.message.contains(message))
    {
        return Some(Surprise::new(
            format!("the validator says `{message}` of no case{scope}"),
            None,
        ));
    }
    let range = rule.score.as_ref()?;
    let is_meant = |name: &str| {
        rule.cases
            .as_ref()
            .map_or(name.is_empty(), |pattern| pattern.matches(name))
    };
    let mut scores = groups
        .iter()
        .filter(|(name, _)| is_meant(name))
        .map(|(_, grade)| grade::rounded(grade.score));
    let score = scores.find(|score| !range.contains(score))?;
    Some(Surprise::new(
        format!(
            "the score{scope} is {score}, outside {} to {}",
            range.start(),
            range.end()
        ),
        None,
    ))
}

/// Too little room around the time limit. Before 2025-09 that is only a warning, and so is a slow
/// accepted run under a stated limit, which says more about this machine than about the package.
fn margin_surprise(trial: &mut Trial, found: &mut Verification) -> Option<Surprise> {
    let (metadata, submission) = (&trial.package.metadata, trial.submission);
    let (name, limit) = (&submission.name, found.time_limit);
    if let Some(slowest) = trial
        .slowest_that_must_pass()
        .filter(|time| time.mul_f64(metadata.lower_margin) > limit)
    {
        let margin = metadata.lower_margin;
        found.warnings.push(format!(
            "{name} takes {}, and the time limit is less than {margin} times that",
            Time(slowest)
        ));
    }
    let needed = limit.mul_f64(metadata.upper_margin);
    for rule in submission.rules.iter().filter(|rule| rule.is_upper_bound) {
        let cases = trial.cases_of(rule);
        let is_slow_enough = |outcome: &Outcome| outcome.verdict == Verdict::TimeLimit;
        let was_slow_enough = |trial: &Trial| {
            cases
                .iter()
                .filter_map(|&index| trial.as_run(index))
                .any(is_slow_enough)
        };
        if !was_slow_enough(trial) {
            trial.run(cases.iter().copied(), is_slow_enough);
        }
        if !was_slow_enough(trial) {
            let slowest = Time(trial.slowest(cases).unwrap_or_default());
            let what = format!(
                "takes at most {slowest}, and should need {} to be safely too slow",
                Time(needed)
            );
            match metadata.version {
                Version::Current => return Some(Surprise::new(format!("it {what}"), None)),
                _ => found.warnings.push(format!("{name} {what}")),
            }
        }
    }
    None
}
