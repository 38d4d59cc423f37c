//! Checks that a package's submissions get the verdicts they should.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::expectation::Class;
use super::grade::{self, Grade, Grader, Grading};
use super::submission::{self, Submission};
use super::surprise::{self, surprise};
use super::trial::Trial;
use super::{Package, timing, validation};
use crate::build::BuildError;
use crate::judging;
use crate::model::{Case, Outcome, Time, Verdict};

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
                .all(|judged| judged.unexpected.is_none())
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
    pub deciding_case: Option<(Case, Outcome)>,
    /// How it missed what was expected of it.
    pub unexpected: Option<String>,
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

    for trial in settle_time_limit(package, &submissions, time, jobs, say, &mut found)? {
        say(&format!("judging {}", trial.submission.name));
        let judged = judge(&mut trial.under(found.time_limit), &mut found);
        found.submissions.push(judged);
    }
    Ok(found)
}

/// Sets the time limit, and returns a trial for each submission with the runs made on the way.
fn settle_time_limit<'a>(
    package: &'a Package,
    submissions: &'a [Submission],
    time: Option<Duration>,
    jobs: usize,
    say: &dyn Fn(&str),
    found: &mut Verification,
) -> Result<Vec<Trial<'a>>> {
    let metadata = &package.metadata;
    let stated = time.or(metadata.time_limit);
    let cap = match stated {
        None => timing::LONGEST_RUN,
        Some(hint) if time.is_none() && metadata.time_limit_is_a_hint => 10 * hint,
        Some(limit) => limit,
    };
    let timing = timing::measure(package, submissions, cap, jobs, say);
    let fits = |limit: &Duration| cap == *limit || timing.slowest <= Some(*limit);
    let is_any_built = submissions.iter().any(|each| each.program.build().is_ok());
    found.time_limit_is_derived = stated.filter(fits).is_none();
    found.time_limit = (stated.filter(fits).or(timing.derived_limit))
        .or((!is_any_built).then_some(metadata.time_resolution))
        .context("the package states no time limit, and no accepted submission can be timed; give one with -t")?;
    if let (Some(hint), Some(slowest), true) = (stated, timing.slowest, found.time_limit_is_derived)
    {
        found.warnings.push(format!(
            "an accepted submission takes {} here, more than the {} that the package gives DOMjudge, so the limit is derived; -t sets it",
            Time(slowest),
            Time(hint)
        ));
    }
    Ok(timing.trials)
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
            surprise("it does not compile", grade.culprit)
                .filter(|_| !submission.expected().contains(&Class::Ce))
        }
        (Err(error), _) => {
            grade.verdict = Verdict::JudgeError;
            surprise(format!("{error:#}"), None)
        }
        _ if grade.verdict == Verdict::JudgeError => {
            surprise("it could not be judged", grade.culprit)
        }
        _ if is_partial => {
            // Since 2025-09 a scoring problem has no overall verdict; a score above 0 stands for AC.
            if matches!(package.data.root.grading, Grading::Current(_)) && grade.score > 0.0 {
                grade.verdict = Verdict::Accepted;
            }
            let accepted = found
                .submissions
                .iter()
                .find(|judged| judged.name.starts_with("accepted/"));
            surprise::of_partial_score(trial, &grade, accepted.and_then(|judged| judged.score))
        }
        _ => surprise::of_rules(trial, &grade, &groups)
            .or_else(|| surprise::of_margins(trial, found.time_limit, &mut found.warnings)),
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
        deciding_case: culprit.and_then(|index| {
            Some((
                package.data.cases[index].case.clone(),
                trial.known(index)?.clone(),
            ))
        }),
        unexpected: surprise.map(|surprise| surprise.what),
    }
}
