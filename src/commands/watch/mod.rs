//! `judge test --watch`: judges again after each save.

mod changes;
mod failing;

use anyhow::Result;

use super::Status;
use super::context::Context;
use super::select::Request;
use super::test::{self, Options};
use crate::report::style::FAINT;
use crate::report::{self, print_aside};
use changes::Watch;
use failing::Failing;

/// Ends only by a signal or when the report cannot be written, or at once if there is nothing to watch.
pub fn run(context: &Context, request: &Request, options: &Options) -> Result<Status> {
    let (mut watch, mut last_error) = (Watch::new(&context.builder.languages), None);
    let mut failing = Failing::default();
    loop {
        let has_reported = match judge_affected(context, request, options, &mut watch, &mut failing)
        {
            Ok(has_judged) => {
                last_error = None;
                has_judged
            }
            Err(error) if watch.is_empty() => return Err(error),
            Err(error) => {
                watch.forget();
                let text = format!("{error:#}");
                let is_new = last_error.replace(text.clone()) != Some(text);
                if is_new {
                    report::not_started(options.format, &error);
                    report::error(&error);
                }
                is_new
            }
        };
        if report::output_failed() {
            return Ok(Status::Error);
        }
        if has_reported {
            print_aside(&format!(
                "{FAINT}watching for changes; Ctrl-C ends{FAINT:#}\n\n"
            ));
        }
        watch.wait();
    }
}

/// False if no case was affected.
fn judge_affected(
    context: &Context,
    request: &Request,
    options: &Options,
    watch: &mut Watch,
    failing: &mut Failing,
) -> Result<bool> {
    watch.begin_round();
    let mut context = context.renewed();
    context.builder.keeps_inputs = true;
    watch.follow(&context, request);
    let mut selection = request.select(&context)?;
    watch.follow_suites(&context.builder, &selection.suites);
    let judge = context.judge(request.jobs);
    test::build(judge, &selection.suites)?;
    let is_any_gone = failing.keep_among(&selection.suites);
    watch.keep_affected(&context.builder, &mut selection.suites);
    if selection.suites.is_empty() {
        if is_any_gone {
            print_aside("a case that failed is gone\n");
            failing.show_unaffected(&[]);
        }
        return Ok(is_any_gone);
    }
    let suites = test::with_warnings_shown(selection);
    let mut reporter = failing.noting(test::reporter(judge, &suites, options)?);
    let status = test::judge_built(judge, &suites, &mut reporter, options.fail_fast);
    drop(reporter);
    failing.show_unaffected(&suites);
    context.prepare_next_builds();
    watch.stopped_early = options.fail_fast && status != Status::Passed;
    Ok(true)
}
