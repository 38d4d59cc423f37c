use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::commands::{Status, cache};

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
        match self.action {
            Action::Dir => cache::show_folder(),
            Action::Clean => cache::clean(),
        }
    }
}
