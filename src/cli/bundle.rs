use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::Jobs;
use crate::commands::bundle::rust::Linking;
use crate::commands::bundle::{self, Bundler};
use crate::commands::{Context, Status};

#[derive(Args)]
#[command(after_help = "\
Examples:
  judge bundle flowfree -o submission.rs
  judge bundle flowfree --edition 2015 > submission.rs    DOMjudge's default edition
  judge bundle abc300-a --provided proconio,itertools     crates that the site provides
  judge bundle flowfree --binary -o flowfree")]
pub struct Bundle {
    /// A problem of this workspace
    problem: String,
    /// The file to write; only an empty file or an unedited bundle is overwritten [default:
    /// standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Make a statically linked executable instead of source
    #[arg(long, conflicts_with_all = ["provided", "max_bytes"])]
    binary: bool,
    /// Above this size, remove the library code's comments and indentation
    #[arg(long, value_name = "N", default_value_t = 63_999)]
    max_bytes: usize,
    #[command(flatten)]
    flags: BundleFlags,
}

// What `bundle` and `submit` share.
#[derive(Args)]
pub(super) struct BundleFlags {
    /// Leave out these crates, which the site provides
    #[arg(long, value_name = "CRATE,...", value_delimiter = ',')]
    provided: Vec<String>,
    /// Keep the modules that seem unused, too
    #[arg(long)]
    all_modules: bool,
    /// The edition that the site compiles with
    #[arg(long, value_parser = ["2015", "2018", "2021", "2024"])]
    edition: Option<String>,
    /// The compiler that the bundle is tested with
    #[arg(long, value_name = "PATH", default_value = "rustc")]
    rustc: PathBuf,
    #[command(flatten)]
    jobs: Jobs,
}

impl Bundle {
    pub(super) fn run(self, context: &Context) -> Result<Status> {
        let options = bundle::Options {
            problem: self.problem,
            output: self.output,
            linking: if self.binary {
                Linking::Static
            } else {
                Linking::Usual
            },
            max_bytes: self.max_bytes,
            bundler: self.flags.bundler(),
        };
        bundle::run(context, &options)
    }
}

impl BundleFlags {
    pub fn bundler(self) -> Bundler {
        Bundler {
            provided: self.provided,
            all_modules: self.all_modules,
            edition: self.edition,
            rustc: self.rustc,
            jobs: self.jobs.get(),
        }
    }
}
