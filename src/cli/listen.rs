use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;

use super::Status;
use crate::commands::listen::{self, Imported, Server};
use crate::formats::workspace::Workspace;
use crate::model::text::count;
use crate::os::files::{self, shown};
use crate::report;

/// How long `--once` waits for the next problem of a contest.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Args)]
#[command(after_help = "\
Example:
  judge listen --once  then click the extension's plus on a problem or a contest")]
pub struct Listen {
    /// The port on loopback [default: the first free one that the extension posts to]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// Stop after one problem, or one whole contest
    #[arg(long)]
    once: bool,
}

impl Listen {
    pub(super) fn run(self) -> Result<Status> {
        let workspace = Workspace::find()?;
        let server = Server::start(self.port)?;
        report::say(&format!("listening on localhost:{}", server.port));
        let mut status = Status::Passed;
        // How many problems each contest that has begun to arrive still owes.
        let mut owed = HashMap::<String, usize>::new();
        loop {
            let message = match server.next(PATIENCE) {
                Some(Ok(message)) => message,
                Some(Err(refusal)) => {
                    report::warn(&format!("refused a request: {}", refusal.reason));
                    continue;
                }
                None if self.once && !owed.is_empty() => {
                    let missing = count(owed.values().sum(), "problem");
                    bail!("{missing} of the contest never arrived; import it again")
                }
                None => continue,
            };
            match listen::import(&workspace, &message) {
                Ok(imported) => tell(&imported),
                Err(error) => {
                    report::error(&error.context(format!("cannot import `{}`", message.name)));
                    status = Status::Error;
                }
            }
            if let Some(batch) = message.batch {
                let left = owed.entry(batch.id).or_insert(batch.size);
                *left = left.saturating_sub(1);
                owed.retain(|_, left| *left > 0);
            }
            if self.once && owed.is_empty() {
                return Ok(status);
            }
        }
    }
}

fn tell(imported: &Imported) {
    for warning in &imported.warnings {
        report::warn(&format!("{}: {warning}", files::name(&imported.folder)));
    }
    let (folder, samples) = (
        shown(&imported.folder),
        count(imported.samples_added, "sample"),
    );
    report::say(&match imported.is_new {
        true => format!("made {folder} with {samples}"),
        false => format!("kept {folder}, and added {samples}"),
    });
}
