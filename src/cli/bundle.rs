use std::fs;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::options::Jobs;
use super::{Status, test};
use crate::build::{Program, Source};
use crate::bundle::{self, Compiler, Linking, Options, Provided};
use crate::check::snapshot::Recording;
use crate::judging::{self, Suite};
use crate::plan::Request;
use crate::problem::Problem;
use crate::report::{self, Progress, Reporter, print_aside, style};
use crate::text::{count, escape, escape_line};
use crate::workspace::Workspace;

/// Put a Rust solution and the library code it uses into one file
///
/// The file is built with plain rustc and run on the problem's cases. It is written only if they
/// all pass.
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
    /// The file to write, over nothing but an earlier bundle [default: standard output]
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

/// What `bundle` and `submit` share.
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
            Some(path) => bundle::check_replaceable(path)?,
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
        let suites = own_cases(&problem)?;
        let (status, executable) = match self.flags.compile(&bundle, None, linking)? {
            Some(executable) => (
                prove(suites, Some(&executable), self.flags.jobs.get())?,
                executable,
            ),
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
                bundle::write(path, &bytes, linking)?;
                let name = escape_line(crate::files::shown(path).as_bytes());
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
    ) -> Result<bundle::Bundle> {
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
        let bundle = bundle::Bundle::of(&problem.name, &problem.solution()?, &options)?;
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
        bundle: &bundle::Bundle,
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

/// The problem called `name`, which may be its folder as the shell completes it.
pub(super) fn named_problem(name: &str) -> Result<Problem> {
    Workspace::find()?.problem(&crate::plan::tidy(name))
}

/// Every case of the problem, those for its own binary too.
pub(super) fn own_cases(problem: &Problem) -> Result<Vec<Suite>> {
    let request = Request {
        filters: vec![problem.name.clone()],
        ..Request::default()
    };
    test::planned(&request).context("nothing can be proved")
}

/// Judges `executable`, or else the problem's own solution, and reports on standard error.
pub(super) fn prove(
    mut suites: Vec<Suite>,
    executable: Option<&Path>,
    jobs: usize,
) -> Result<Status> {
    for suite in &mut suites {
        suite.recording = Recording::Never;
        if let Some(executable) = executable {
            suite.solution = Program::labelled(Source::at(executable)?, "the bundle".to_owned());
        }
    }
    test::build(&suites, jobs)?;
    let (mut reporter, mut status) = (report::reporter_aside(&suites), Status::Passed);
    judging::judge_all(&suites, jobs, |suite, task, outcome| {
        reporter.case(suite, task, &outcome);
        status = status.max(outcome.verdict.into());
        ControlFlow::Continue(())
    });
    reporter.finish(&suites);
    Ok(status)
}
