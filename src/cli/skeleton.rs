use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::commands::Status;
use crate::commands::scaffold::skeleton::{self, Role};

#[derive(Args)]
#[command(after_help = "\
Examples:
  judge skeleton generator gen.py
  judge skeleton checker check.cpp")]
pub struct Skeleton {
    role: Role,
    /// The file to write, which ends in .cpp, .py or .rs
    file: PathBuf,
}

impl Skeleton {
    pub(super) fn run(self) -> Result<Status> {
        skeleton::write(self.role, &self.file)
    }
}
