use std::ops::ControlFlow;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::options::Selection;
use crate::commands::select::Request;
use crate::commands::watch::changes::Watch;
use crate::judging;
use crate::model::Suite;
use crate::report::style::FAINT;
use crate::report::{self, Format, Progress, Reporter};

#[derive(Args)]
#[command(after_help = "\
Examples:
  judge test                            every problem of this workspace
  judge test flowfree/sample            one group of one problem
  judge test flowfree --watch           again after each save
  judge test -s a.cpp -d test -t 500ms  any source file on any folder of cases
  judge test -c 'pypy3 a.py' -d test    any command")]
pub struct Test {
    /// Stop at the first case that fails
    #[arg(long)]
    fail_fast: bool,
    /// Keep running, and judge again what each saved file affects
    #[arg(long)]
    watch: bool,
    /// List every case, and show every failure in full
    #[arg(short, long)]
    verbose: bool,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    selection: Selection,
}

impl Test {
    pub(super) fn run(self) -> Result<Status> {
        self.start()
            .inspect_err(|error| report::not_started(self.format, error))
    }

    fn start(&self) -> Result<Status> {
        let request = self.selection.request()?;
        if self.watch {
            return self.watch();
        }
        self.judge(&planned(&request)?, request.jobs)
    }

    /// Ends only by a signal or when the report cannot be written, or at once if there is nothing to watch.
    fn watch(&self) -> Result<Status> {
        let (mut watch, mut last_error) = (Watch::default(), None);
        loop {
            let has_reported = match self.judge_affected(&mut watch) {
                Ok(has_judged) => {
                    last_error = None;
                    has_judged
                }
                Err(error) if watch.is_empty() => return Err(error),
                Err(error) => {
                    watch.forget();
                    let text = format!("{error:#}");
                    let is_news = last_error.replace(text.clone()) != Some(text);
                    if is_news {
                        report::not_started(self.format, &error);
                        report::error(&error);
                    }
                    is_news
                }
            };
            if report::output_failed() {
                return Ok(Status::Error);
            }
            if has_reported {
                report::print_aside(&format!(
                    "{FAINT}watching for changes; Ctrl-C ends{FAINT:#}\n\n"
                ));
            }
            watch.wait();
        }
    }

    /// False if no case was affected.
    fn judge_affected(&self, watch: &mut Watch) -> Result<bool> {
        watch.begin_round();
        // Made anew, because a request's checker remembers its build.
        let request = self.selection.request()?;
        watch.follow(&request);
        let mut plan = request.plan()?;
        watch.follow_suites(&plan.suites);
        build(&plan.suites, request.jobs)?;
        watch.keep_affected(&mut plan.suites);
        if plan.suites.is_empty() {
            return Ok(false);
        }
        plan.warnings.iter().for_each(|text| report::warn(text));
        let status = self.judge(&plan.suites, request.jobs)?;
        watch.stopped_early = self.fail_fast && status != Status::Passed;
        Ok(true)
    }

    fn judge(&self, suites: &[Suite], jobs: usize) -> Result<Status> {
        build(suites, jobs)?;
        let mut reporter =
            report::reporter(self.format, suites, self.selection.as_typed(), self.verbose);
        Ok(tell(&mut *reporter, suites, jobs, self.fail_fast))
    }
}

/// Tells `reporter` how built suites do.
pub(super) fn tell(
    reporter: &mut dyn Reporter,
    suites: &[Suite],
    jobs: usize,
    fail_fast: bool,
) -> Status {
    let mut status = Status::Passed;
    judging::judge_all(suites, jobs, |suite, task, outcome| {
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

/// The suites of a request, once its warnings are shown.
pub(super) fn planned(request: &Request) -> Result<Vec<Suite>> {
    let plan = request.plan()?;
    plan.warnings
        .iter()
        .for_each(|warning| report::warn(warning));
    Ok(plan.suites)
}

pub(super) fn build(suites: &[Suite], jobs: usize) -> Result<()> {
    let _spinner = Progress::spinner("building");
    judging::prepare(suites, jobs)
}
