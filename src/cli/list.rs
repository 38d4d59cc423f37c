use anyhow::Result;
use clap::Args;

use crate::commands::{Context, Status, list};

#[derive(Args)]
#[command(after_help = "Example:\n  judge list")]
pub struct List {}

impl List {
    pub(super) fn run(self, context: &Context) -> Result<Status> {
        list::run(context)
    }
}
