use anyhow::Result;
use clap::Args;

use crate::commands::{Context, Status, listen};

#[derive(Args)]
#[command(after_help = "\
Example:
  judge listen --once  then click the extension's plus on a problem or a contest")]
pub struct Listen {
    /// The local port to listen on [default: the first free one that the extension posts to]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// Stop after one problem, or one whole contest
    #[arg(long)]
    once: bool,
}

impl Listen {
    pub(super) fn run(self, context: &Context) -> Result<Status> {
        listen::run(context, self.port, self.once)
    }
}
