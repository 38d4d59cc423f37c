use std::io::Write;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::Status;
use crate::build::store;
use crate::model::MIB;

#[derive(Args)]
#[command(after_help = "\
Examples:
  judge cache dir
  judge cache clean")]
pub struct Cache {
    #[arg(value_enum)]
    action: Action,
}

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    /// Print the folder's path
    Dir,
    /// Remove every build that no running judge uses
    Clean,
}

impl Cache {
    pub(super) fn run(self) -> Result<Status> {
        let size = |bytes: u64| format!("{:.1} MiB", bytes as f64 / MIB as f64);
        let line = match self.action {
            Action::Dir => {
                let folder =
                    store::folder().context("there is no home folder to keep builds in")?;
                folder.display().to_string()
            }
            Action::Clean => match store::clean()? {
                store::Removal { removed, kept: 0 } => format!("removed {}", size(removed)),
                store::Removal { removed, kept } => {
                    format!(
                        "removed {}; a running judge uses the other {}",
                        size(removed),
                        size(kept)
                    )
                }
            },
        };
        writeln!(std::io::stdout(), "{line}").context("cannot write to standard output")?;
        Ok(Status::Passed)
    }
}
