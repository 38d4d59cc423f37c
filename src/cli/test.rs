use std::ops::ControlFlow;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::options::Selection;
use crate::judging::{self, Suite};
use crate::plan::Request;
use crate::report::{self, Format, Progress};

/// Judge solutions against their cases
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge test                            every problem of this workspace
  judge test flowfree/sample            one group of one problem
  judge test -s a.cpp -d test -t 500ms  any source file on any folder of cases
  judge test -c 'pypy3 a.py' -d test    any command")]
pub struct Test {
    /// Stop at the first case that fails
    #[arg(long)]
    fail_fast: bool,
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
        let request = self.selection.request()?;
        self.judge(&planned(&request)?, request.jobs)
    }

    fn judge(&self, suites: &[Suite], jobs: usize) -> Result<Status> {
        build(suites, jobs)?;
        let mut reporter =
            report::reporter(self.format, suites, self.selection.as_typed(), self.verbose);
        let mut status = Status::Passed;
        judging::judge_all(suites, jobs, |suite, task, outcome| {
            reporter.case(suite, task, &outcome);
            status = status.max(outcome.verdict.into());
            match self.fail_fast && !outcome.passed() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        reporter.finish(suites);
        Ok(status)
    }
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
