use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::Jobs;
use crate::commands::{Context, Status, verify};
use crate::model::Time;
use crate::report::{Format, verification};

#[derive(Args)]
#[command(after_help = "Example:\n  judge verify contest/hello")]
pub struct Verify {
    /// The package's folder, or a .zip or .kpp of it
    package: PathBuf,
    /// CPU time [default: the package's, or derived from its accepted submissions]
    #[arg(short, long, value_name = "TIME")]
    time_limit: Option<Time>,
    #[command(flatten)]
    jobs: Jobs,
    /// The report's format
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Verify {
    pub(super) fn run(self, context: &Context) -> Result<Status> {
        let options = verify::Options {
            target: self.package,
            time_limit: self.time_limit.map(|time| time.0),
            jobs: self.jobs.get(),
            format: self.format,
        };
        verify::run(context, &options)
            .inspect_err(|error| verification::not_started(self.format, error))
    }
}
