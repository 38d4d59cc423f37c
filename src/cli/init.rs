use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueHint};

use super::Status;
use crate::commands::scaffold::origin::Origin;
use crate::commands::scaffold::workspace;
use crate::os::files::shown;
use crate::report;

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
        let named = self.judge_source.as_deref().map(Origin::named);
        let origin =
            (named.transpose().context("--judge-source")?).unwrap_or_else(Origin::of_this_build);
        for path in workspace::create(&self.folder, &origin)? {
            report::say(&format!("kept {}, which was there", shown(&path)));
        }
        if let Err(cause) = origin.check() {
            report::warn(&format!(
                "this judge was built from {origin}, which is gone: {cause}\n\
                 `judge` works here, but `cargo test` needs that source: name it in {}, \
                 or start over with --judge-source URL|PATH",
                shown(&self.folder.join("Cargo.toml"))
            ));
        }
        report::say(&format!("made a workspace in {}", shown(&self.folder)));
        report::say("add problems to it with `judge new NAME` or `judge listen`");
        Ok(Status::Passed)
    }
}
