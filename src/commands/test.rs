//! `judge test`, and what every command that judges suites shares.

use std::ops::ControlFlow;

use anyhow::Result;

use super::Status;
use super::context::Context;
use super::select::{Request, Selection};
use crate::judging::Judge;
use crate::model::Suite;
use crate::report::{self, Format, Progress, Reporter};

pub struct Options {
    pub fail_fast: bool,
    pub verbose: bool,
    pub format: Format,
    /// What has to follow a case's name on a command line to repeat its run.
    pub flags: String,
}

pub fn run(context: &Context, request: &Request, options: &Options) -> Result<Status> {
    let suites = with_warnings_shown(request.select(context)?);
    judge_and_report(context.judge(request.jobs), &suites, options)
}

pub fn with_warnings_shown(selection: Selection) -> Vec<Suite> {
    selection
        .warnings
        .iter()
        .for_each(|text| report::warn(text));
    selection.suites
}

pub fn build(judge: Judge, suites: &[Suite]) -> Result<()> {
    let _spinner = Progress::spinner("building");
    judge.prepare(suites)
}

pub fn judge_and_report(judge: Judge, suites: &[Suite], options: &Options) -> Result<Status> {
    build(judge, suites)?;
    let flags = options.flags.clone();
    let mut reporter = report::reporter(options.format, suites, flags, options.verbose);
    Ok(judge_built(
        judge,
        suites,
        &mut *reporter,
        options.fail_fast,
    ))
}

pub fn judge_built(
    judge: Judge,
    suites: &[Suite],
    reporter: &mut dyn Reporter,
    fail_fast: bool,
) -> Status {
    let mut status = Status::Passed;
    judge.judge_all(suites, |suite, task, outcome| {
        reporter.case(suite, task, &outcome);
        status = status.max(outcome.verdict.into());
        match fail_fast && !outcome.passed() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    });
    reporter.finish(suites);
    status
}
