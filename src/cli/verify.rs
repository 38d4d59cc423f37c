use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::options::Jobs;
use crate::formats::archive;
use crate::formats::icpc::{Package, verify};
use crate::model::{Time, Verdict};
use crate::os::files;
use crate::report::{Format, Progress, verification};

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
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Verify {
    pub(super) fn run(self) -> Result<Status> {
        self.verify()
            .inspect_err(|error| verification::not_started(self.format, error))
    }

    fn verify(&self) -> Result<Status> {
        let root = archive::folder_or_archive(&self.package)?;
        let package = Package::load(&root)?;
        let progress = Progress::spinner("reading");
        let time = self.time_limit.map(|time| time.0);
        let found = verify::verify(&package, time, self.jobs.get(), &|doing| {
            progress.say(doing)
        })?;
        drop(progress);
        verification::show(&found, &files::name(&root), self.format);
        Ok(match found.passed() {
            true => Status::Passed,
            false
                if found
                    .submissions
                    .iter()
                    .any(|judged| judged.verdict == Verdict::JudgeError) =>
            {
                Status::Error
            }
            false => Status::Failed,
        })
    }
}
