//! `judge bundle`: a solution as one file, which is judged before it is written.

pub mod rust;

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result, anyhow, ensure};

use super::context::Context;
use super::select::{self, Request, Selection};
use super::{Status, test};
use crate::model::text::{count, escape, escape_line};
use crate::model::{Problem, Program, Recording, Source};
use crate::os::files::shown;
use crate::report::{self, Progress, print_aside, style};
use rust::{Bundle, Compiler, Linking, Provided, Pruning};

pub struct Options {
    pub problem: String,
    /// `None` is standard output.
    pub output: Option<PathBuf>,
    pub linking: Linking,
    pub max_bytes: usize,
    pub bundler: Bundler,
}

/// How a bundle is made and tested, by `bundle` and by `submit`.
pub struct Bundler {
    /// Crates that the judge has.
    pub provided: Vec<String>,
    pub all_modules: bool,
    pub edition: Option<String>,
    pub rustc: PathBuf,
    pub jobs: usize,
}

pub fn run(context: &Context, options: &Options) -> Result<Status> {
    let (bundler, linking) = (&options.bundler, options.linking);
    let is_binary = linking == Linking::Static;
    match &options.output {
        Some(path) => rust::check_replaceable(path)?,
        None => ensure!(
            !is_binary || !io::stdout().is_terminal(),
            "name a file for the executable with -o"
        ),
    }
    let problem = select::problem(context, &options.problem)?;
    let (bundle, executable) =
        bundler.build(context, &problem, options.max_bytes, None, linking)?;
    let status = match &executable {
        Some(executable) => {
            let selection = bundler.select(context, &problem, &bundled(executable))?;
            bundler.test(context, selection)?
        }
        None => Status::Failed,
    };
    let (Some(executable), Status::Passed) = (executable, status) else {
        print_aside("the bundle is not written\n");
        return Ok(status);
    };
    let bytes = match is_binary {
        true => fs::read(executable)?,
        false => bundle.text.into_bytes(),
    };
    write(options.output.as_deref(), &bytes, linking)?;
    Ok(Status::Passed)
}

fn write(output: Option<&Path>, bytes: &[u8], linking: Linking) -> Result<()> {
    let Some(path) = output else {
        let written = io::stdout().write_all(bytes);
        return written.context("cannot write to standard output");
    };
    rust::write(path, bytes, linking)?;
    let name = escape_line(shown(path).as_bytes());
    print_aside(&format!("wrote {name}, {}\n", count(bytes.len(), "byte")));
    Ok(())
}

/// A bundle's executable, as what is judged.
pub fn bundled(executable: &Path) -> Program {
    Program::new(Source::at(executable.to_owned()), "the bundle")
}

impl Bundler {
    /// The smallest bundle that compiles, and its executable. The compiler's messages are shown.
    pub fn build(
        &self,
        context: &Context,
        problem: &Problem,
        max_bytes: usize,
        sites_edition: Option<&str>,
        linking: Linking,
    ) -> Result<(Bundle, Option<PathBuf>)> {
        let compiler = Compiler {
            services: &context.builder.services,
            cwd: &context.cwd,
            rustc: self.rustc.clone(),
            edition: self.edition.clone().or(sites_edition.map(String::from)),
            linking,
        };
        let compile = |bundle: &Bundle| {
            let _spinner = Progress::spinner("building the bundle");
            compiler.build(bundle)
        };
        let pruning = if self.all_modules {
            Pruning::Nothing
        } else {
            Pruning::Items
        };
        let start = Instant::now();
        let mut bundle = self.bundle(context, problem, max_bytes, linking, pruning)?;
        let time = style::time(start.elapsed());
        let mut built = compile(&bundle)?;
        if built.executable.is_none() && pruning == Pruning::Items {
            let coarser = self.bundle(context, problem, max_bytes, linking, Pruning::Modules)?;
            if coarser.text != bundle.text {
                built = compile(&coarser)?;
                bundle = coarser;
            }
            if built.executable.is_some() {
                print_aside("whole modules are kept, since it does not compile with less\n");
            }
        }
        let size = bundle.text.len();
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
        if size > max_bytes && linking == Linking::Usual {
            report::warn(&format!(
                "no layout brings the bundle down to {max_bytes} bytes"
            ));
        }
        print_aside(&escape(built.messages.as_bytes()));
        if built.executable.is_none() {
            report::error(&anyhow!(
                "the bundle does not compile as edition {}; if `judge test` passes, try another --edition, or --all-modules",
                built.edition
            ));
        }
        Ok((bundle, built.executable))
    }

    fn bundle(
        &self,
        context: &Context,
        problem: &Problem,
        max_bytes: usize,
        linking: Linking,
        pruning: Pruning,
    ) -> Result<Bundle> {
        let (provided, max_bytes) = match linking {
            Linking::Static => (Provided::All, usize::MAX),
            Linking::Usual => (Provided::Named(self.provided.clone()), max_bytes),
        };
        let options = rust::Options {
            provided,
            pruning,
            max_bytes,
        };
        let solution = context.solution_of(problem)?.source;
        Bundle::of(
            &context.builder.services,
            &problem.name,
            &solution,
            &options,
        )
    }

    /// `program` stands for the problem's own solution, so it gets every case, those for that binary
    /// alone too. But it is not that solution, so it records no snapshot.
    pub fn select(
        &self,
        context: &Context,
        problem: &Problem,
        program: &Program,
    ) -> Result<Selection> {
        let request = Request {
            jobs: self.jobs,
            ..Request::default()
        };
        let selection = request.select_all(context, problem);
        let mut selection = selection.context("it cannot be tested")?;
        for suite in &mut selection.suites {
            suite.recording = Recording::Never;
            suite.solution = program.clone();
        }
        Ok(selection)
    }

    /// Judges it, and reports on standard error.
    pub fn test(&self, context: &Context, selection: Selection) -> Result<Status> {
        let (judge, suites) = (
            context.judge(self.jobs),
            test::with_warnings_shown(selection),
        );
        test::build(judge, &suites)?;
        let mut reporter = report::reporter_aside(&suites);
        Ok(test::judge_built(judge, &suites, &mut reporter, false))
    }
}
