use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use clap::Args;

use super::options::Selection;
use super::{Status, test};
use crate::check::snapshot::SnapshotFile;
use crate::judging;
use crate::model::text::{count, escape_line};
use crate::model::{Recording, Shown, Task};
use crate::os::files;
use crate::report::failure::{self, Hints};
use crate::report::print;

#[derive(Args)]
#[command(after_help = "Example:\n  judge accept flowfree/invalid")]
pub struct Accept {
    #[command(flatten)]
    selection: Selection,
}

impl Accept {
    pub(super) fn run(self) -> Result<Status> {
        let request = self.selection.request()?;
        let mut suites = test::planned(&request)?;
        for suite in &mut suites {
            ensure!(
                suite.recording != Recording::Refused,
                "snapshots are not recorded into an archive, nor of another solution among a problem's own cases"
            );
            suite.tasks.retain(Task::is_snapshot);
            suite.recording = Recording::Always;
        }
        test::build(&suites, request.jobs)?;
        let hints = Hints::Judge {
            flags: self.selection.as_typed(),
        };
        let (mut status, mut recorded, mut unchanged, mut refused) = (Status::Passed, 0, 0, 0);

        judging::judge_all(&suites, request.jobs, |suite, task, outcome| {
            status = status.max(outcome.verdict.into());
            if !outcome.passed() {
                refused += 1;
                if !outcome.is_repeat() {
                    print(&failure::describe(
                        &suite.name_of(&task.case),
                        &task.case,
                        &outcome,
                        &hints,
                    ));
                }
            } else if let Shown::Snapshot { .. } = outcome.evidence.shown {
                recorded += 1;
                let path = files::shown(SnapshotFile::beside(&task.case.input).path());
                print(&format!("recorded {}\n", escape_line(path.as_bytes())));
            } else {
                unchanged += 1;
            }
            ControlFlow::Continue(())
        });
        let recorded = count(recorded, "snapshot");
        print(&format!(
            "{recorded} recorded, {unchanged} unchanged, {refused} refused\n"
        ));
        Ok(status)
    }
}
