//! A case on which the solution runs again for as long as the validator gives it a new input.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::check::external::NEXT_PASS;
use crate::model::{Outcome, Task, Usage};
use crate::os::files;

/// `judge_pass` is given each pass's case and the feedback folder. `folder` is empty.
pub fn judge(
    task: &Task,
    folder: &Path,
    mut judge_pass: impl FnMut(&Task, &Path) -> Result<Outcome>,
) -> Result<Outcome> {
    let (feedback, passes) = (folder.join("feedback"), task.rules.passes());
    fs::create_dir(&feedback).context("cannot make a feedback folder")?;
    let next = feedback.join(NEXT_PASS);
    let (mut task, mut most) = (task.clone(), Usage::default());
    for pass in 1..=passes {
        let mut outcome = judge_pass(&task, &feedback)?;
        // The limits apply to each pass by itself.
        most = Usage {
            cpu: most.cpu.max(outcome.usage.cpu),
            wall: most.wall.max(outcome.usage.wall),
            memory_kib: most.memory_kib.max(outcome.usage.memory_kib),
        };
        outcome.usage = most;
        if !outcome.passed() {
            outcome.message = format!("pass {pass}: {}", outcome.message);
            if pass > 1 {
                let start = files::read_start(&task.case.input, 512)?;
                let start = String::from_utf8_lossy(&start);
                outcome.message += &format!("\nthe input of that pass starts with:\n{start}");
            }
            return Ok(outcome);
        }
        if !next.exists() {
            return Ok(outcome);
        }
        task.case.input = folder.join(NEXT_PASS);
        files::rename(&next, &task.case.input).context("cannot take the next pass's input")?;
    }
    bail!("the validator asks for more than the {passes} passes of `validation_passes`")
}
