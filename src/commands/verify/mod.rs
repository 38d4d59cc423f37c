//! Checks that a problem's submissions get the verdicts they should.

mod expected;
mod submission;
mod validation;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};

use super::Status;
use super::context::Context;
use super::select::{self, Request};
use crate::build::BuildError;
use crate::formats::{self, archive};
use crate::judging::{self, CaseSet, Judge, Runs};
use crate::model::{
    Grading, OwnSolution, Problem, Submission, Submissions, Time, Verdict, Verification,
};
use crate::report::{Format, Progress, verification};

pub struct Options {
    /// A package's folder or archive, or a problem of the workspace.
    pub target: PathBuf,
    /// Goes before the problem's own.
    pub time_limit: Option<Duration>,
    pub jobs: usize,
    pub format: Format,
}

pub fn run(context: &Context, options: &Options) -> Result<Status> {
    let problem = read(context, &options.target)?;
    let progress = Progress::spinner("reading");
    let found = verify(context, &problem, options, &|doing| progress.say(doing))?;
    drop(progress);
    verification::show(&found, &problem.name, options.format);
    let mut verdicts = found.submissions.iter().map(|judged| judged.verdict);
    Ok(match found.passed() {
        true => Status::Passed,
        false if verdicts.any(|verdict| verdict == Verdict::JudgeError) => Status::Error,
        false => Status::Failed,
    })
}

fn read(context: &Context, target: &Path) -> Result<Problem> {
    let name = target.to_string_lossy();
    let is_in_workspace = context.workspace().and_then(|all| all.has(&name));
    if is_in_workspace.unwrap_or(false) && !target.exists() {
        return select::problem(context, &name);
    }
    formats::read_package(&archive::folder_or_archive(target)?)
}

/// `say` hears what is being done.
fn verify(
    context: &Context,
    problem: &Problem,
    options: &Options,
    say: &dyn Fn(&str),
) -> Result<Verification> {
    ensure!(!problem.tasks.is_empty(), "{} has no cases", problem.name);
    let judge = context.judge(options.jobs);
    let mut found = Verification {
        warnings: [&problem.warnings[..], &problem.setter_warnings].concat(),
        ..Verification::default()
    };
    say("building");
    for tool in problem.tasks[0].rules.tools() {
        judge.builder.executable(&tool.program)?;
    }
    let submissions = runnable(judge, submissions_of(context, problem)?, &mut found)?;
    say("validating the inputs");
    validation::check_inputs(judge, problem, &mut found)?;
    validation::check_outputs(judge, problem, &mut found);

    let cases = CaseSet::of(problem);
    let pass_fail = || Grading::pass_fail(problem.tasks.len());
    let grading = problem.grading.clone().unwrap_or_else(pass_fail);
    let time = options.time_limit;
    for runs in settle_time_limit(judge, &cases, &submissions, time, say, &mut found)? {
        say(&format!("judging {}", runs.submission.name));
        let judged = submission::judge(&mut runs.under(found.time_limit), &grading, &mut found);
        found.submissions.push(judged);
    }
    Ok(found)
}

/// A problem's own solution counts as an accepted submission.
fn submissions_of(context: &Context, problem: &Problem) -> Result<Submissions> {
    let mut submissions = problem
        .submissions
        .clone()
        .map_err(|cause| anyhow!(cause))?;
    if !matches!(problem.solution, OwnSolution::None) {
        let own = Submission::accepted(Request::default().solution_for(context, problem)?);
        submissions.all.insert(0, own);
    }
    Ok(submissions)
}

/// Builds the submissions, and notes those that cannot be run here.
fn runnable(
    judge: Judge,
    submissions: Submissions,
    found: &mut Verification,
) -> Result<Vec<Submission>> {
    found.skipped = submissions.skipped;
    found.warnings.extend(submissions.warnings);
    let build = |_: &mut _, each: &Submission| drop(judge.builder.build(&each.program));
    judge.in_order(&submissions.all, build, ControlFlow::<()>::Continue);
    let mut runnable = Vec::new();
    for each in submissions.all {
        match judge.builder.build(&each.program) {
            Err(BuildError::Unavailable(reason)) => found.skipped.push((each.name, reason)),
            _ => runnable.push(each),
        }
    }
    found.skipped.sort();
    let reasons = found.skipped.iter();
    let reasons = String::from_iter(reasons.map(|(name, reason)| format!("\n{name}: {reason}")));
    ensure!(
        !runnable.is_empty(),
        "there is no submission that can be run{reasons}"
    );
    if !runnable.iter().any(|each| each.is_in("accepted")) {
        found.warnings.push("no accepted submission was run".into());
    }
    Ok(runnable)
}

/// Sets the time limit, and returns for each submission the runs that were made on the way.
fn settle_time_limit<'a>(
    judge: Judge<'a>,
    cases: &'a CaseSet<'a>,
    submissions: &'a [Submission],
    time: Option<Duration>,
    say: &dyn Fn(&str),
    found: &mut Verification,
) -> Result<Vec<Runs<'a>>> {
    let own = &cases.problem.time_limit;
    let stated = time.or(own.stated);
    let cap = match stated {
        None => judging::LONGEST_RUN,
        Some(hint) if time.is_none() && own.is_hint => 10 * hint,
        Some(limit) => limit,
    };
    let timing = judging::measure(judge, cases, submissions, cap, say);
    let fits = |limit: &Duration| cap == *limit || timing.slowest <= Some(*limit);
    let is_built = |each: &Submission| judge.builder.build(&each.program).is_ok();
    let is_any_built = submissions.iter().any(is_built);
    found.time_limit_is_derived = stated.filter(fits).is_none();
    found.time_limit = (stated.filter(fits).or(timing.derived_limit))
        .or((!is_any_built).then_some(own.resolution))
        .context("the package states no time limit, and no accepted submission can be timed; give one with -t")?;
    if let (Some(hint), Some(slowest), true) = (stated, timing.slowest, found.time_limit_is_derived)
    {
        found.warnings.push(format!(
            "an accepted submission takes {} here, more than the {} that the package gives DOMjudge, so the limit is derived; -t sets it",
            Time(slowest),
            Time(hint)
        ));
    }
    Ok(timing.runs)
}
