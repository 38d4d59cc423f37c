use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueHint};

use crate::commands::{Status, scaffold};

#[derive(Args)]
#[command(after_help = "\
Examples:
  judge init contests
  judge init --judge-source ~/src/judge  in this folder, naming the judge's source")]
pub struct Init {
    /// The folder, which may exist; no file in it is overwritten
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// Where `cargo test` gets the judge's library [default: what this judge was built from]
    #[arg(long, value_name = "URL|PATH", value_hint = ValueHint::DirPath)]
    judge_source: Option<String>,
}

impl Init {
    pub(super) fn run(self) -> Result<Status> {
        scaffold::init(&self.folder, self.judge_source.as_deref())
    }
}
