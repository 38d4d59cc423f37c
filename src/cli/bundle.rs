use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::options::{Jobs, named_problem};
use super::{Status, test};
use crate::commands::bundle::check;
use crate::commands::bundle::rust::{self, Compiler, Linking, Options, Provided};
use crate::commands::select::Plan;
use crate::formats::problem_toml::Problem;
use crate::model::text::{count, escape, escape_line};
use crate::model::{Program, Source};
use crate::report::{self, Progress, print_aside, style};

#[derive(Args)]
#[command(after_help = "\
Examples:
  judge bundle flowfree -o submission.rs
  judge bundle flowfree --edition 2015 > submission.rs    as stock DOMjudge builds it
  judge bundle abc300-a --provided proconio,itertools     crates that the judge has
  judge bundle flowfree --binary -o flowfree")]
pub struct Bundle {
    /// A problem of this workspace
    problem: String,
    /// The file to write, over nothing but an unedited bundle [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A statically linked executable in place of source
    #[arg(long, conflicts_with_all = ["provided", "max_bytes"])]
    binary: bool,
    /// Over this size, library code gives up indentation and comments
    #[arg(long, value_name = "N", default_value_t = 63_999)]
    max_bytes: usize,
    #[command(flatten)]
    flags: BundleFlags,
}

// What `bundle` and `submit` share.
#[derive(Args)]
pub(super) struct BundleFlags {
    /// Crates that the judge has, which are left out
    #[arg(long, value_name = "CRATE,...", value_delimiter = ',')]
    provided: Vec<String>,
    /// Keep the modules that seem unused, too
    #[arg(long)]
    all_modules: bool,
    /// The edition that the judge builds with
    #[arg(long, value_parser = ["2015", "2018", "2021", "2024"])]
    edition: Option<String>,
    /// The compiler that proves the bundle
    #[arg(long, value_name = "PATH", default_value = "rustc")]
    rustc: PathBuf,
    #[command(flatten)]
    pub jobs: Jobs,
}

impl Bundle {
    pub(super) fn run(self) -> Result<Status> {
        match &self.output {
            Some(path) => rust::check_replaceable(path)?,
            None => ensure!(
                !self.binary || !io::stdout().is_terminal(),
                "name a file for the executable with -o"
            ),
        }
        let linking = if self.binary {
            Linking::Static
        } else {
            Linking::Usual
        };
        let problem = named_problem(&self.problem)?;
        let bundle = self.flags.bundle(&problem, self.max_bytes, linking)?;
        let (status, executable) = match self.flags.compile(&bundle, None, linking)? {
            Some(executable) => {
                let plan = check::plan(&problem, &bundled(&executable)?)?;
                (prove(&plan, self.flags.jobs.get())?, executable)
            }
            None => (Status::Failed, PathBuf::new()),
        };
        if status != Status::Passed {
            print_aside("the bundle is not written\n");
            return Ok(status);
        }
        let bytes = if self.binary {
            fs::read(executable)?
        } else {
            bundle.text.into_bytes()
        };
        match &self.output {
            Some(path) => {
                rust::write(path, &bytes, linking)?;
                let name = escape_line(crate::os::files::shown(path).as_bytes());
                print_aside(&format!("wrote {name}, {}\n", count(bytes.len(), "byte")));
            }
            None => io::stdout()
                .write_all(&bytes)
                .context("cannot write to standard output")?,
        }
        Ok(Status::Passed)
    }
}

impl BundleFlags {
    pub fn bundle(
        &self,
        problem: &Problem,
        max_bytes: usize,
        linking: Linking,
    ) -> Result<rust::Bundle> {
        let start = Instant::now();
        let (provided, max_bytes) = match linking {
            Linking::Static => (Provided::All, usize::MAX),
            Linking::Usual => (Provided::Named(self.provided.clone()), max_bytes),
        };
        let options = Options {
            provided,
            all_modules: self.all_modules,
            max_bytes,
        };
        let bundle = rust::Bundle::of(&problem.name, &problem.solution()?, &options)?;
        let (size, time) = (bundle.text.len(), style::time(start.elapsed()));
        let modules = match bundle.modules.join(", ") {
            none if none.is_empty() => none,
            modules => format!(", with {modules}"),
        };
        print_aside(&format!("bundled {size} bytes in {time}{modules}\n"));
        if let Some(loss) = bundle.loss {
            print_aside(&format!(
                "to fit in {max_bytes} bytes, the library code {loss}\n"
            ));
        }
        if size > max_bytes {
            report::warn(&format!(
                "no layout brings the bundle down to {max_bytes} bytes"
            ));
        }
        Ok(bundle)
    }

    /// The bundle's executable, if it compiles. The compiler's messages are shown.
    pub fn compile(
        &self,
        bundle: &rust::Bundle,
        judges_edition: Option<&str>,
        linking: Linking,
    ) -> Result<Option<PathBuf>> {
        let compiler = Compiler {
            rustc: self.rustc.clone(),
            edition: self.edition.clone().or(judges_edition.map(String::from)),
            linking,
        };
        let spinner = Progress::spinner("building the bundle");
        let built = compiler.build(bundle)?;
        drop(spinner);
        print_aside(&escape(built.messages.as_bytes()));
        if built.executable.is_none() {
            report::error(&anyhow::anyhow!(
                "the bundle does not compile as edition {}; if `judge test` passes, try another --edition, or --all-modules",
                built.edition
            ));
        }
        Ok(built.executable)
    }
}

/// A bundle's executable, as what is judged.
pub(super) fn bundled(executable: &Path) -> Result<Arc<Program>> {
    Ok(Program::labelled(
        Source::at(executable)?,
        "the bundle".to_owned(),
    ))
}

/// Judges a proof, and reports on standard error.
pub(super) fn prove(plan: &Plan, jobs: usize) -> Result<Status> {
    plan.warnings.iter().for_each(|text| report::warn(text));
    test::build(&plan.suites, jobs)?;
    let mut reporter = report::reporter_aside(&plan.suites);
    Ok(test::tell(&mut reporter, &plan.suites, jobs, false))
}
