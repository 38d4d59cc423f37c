//! The one path from a solution and a case to a verdict. Every command goes through it.

mod batch;
mod interactive;
mod parallel;
mod snapshot;
mod unanswered;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};

use crate::build::{self, BuildError, Executable};
use crate::model::{Capture, Case, Checker, External, Finished, Limits, Program, Recording};
use crate::model::{Evidence, Outcome, Verdict};
use crate::os::{Scratch, files};
use crate::run::{self, Launch, System};
pub use parallel::{default_jobs, in_order};

/// How a case is run and checked.
#[derive(Clone, Default)]
pub struct Rules {
    pub limits: Limits,
    /// The solution's arguments.
    pub args: Vec<String>,
    /// `None` is the default checker, or none at all after an interactor.
    pub checker: Option<Checker>,
    /// The checker is a program named on the command line, which no case may get past.
    pub checks_every_case: bool,
    pub interactor: Option<External>,
    /// Folders whose files the solution finds in its working directory.
    pub files: Vec<PathBuf>,
}

impl Rules {
    /// The checkers and the interactor that are programs.
    pub fn tools(&self) -> impl Iterator<Item = &External> {
        let checkers = match &self.checker {
            Some(Checker::External(checkers)) => &checkers[..],
            _ => &[],
        };
        checkers.iter().chain(&self.interactor)
    }
}

#[derive(Clone)]
pub struct Task {
    pub case: Case,
    pub rules: Arc<Rules>,
}

impl Task {
    pub fn is_snapshot(&self) -> bool {
        self.case.answer.is_none() && self.rules.interactor.is_none()
    }
}

/// One solution and the cases it is judged on.
pub struct Suite {
    pub problem: String,
    /// It is of no workspace, and `problem` is only the name of `folder`.
    pub stands_alone: bool,
    /// Where the cases are.
    pub folder: PathBuf,
    pub solution: Arc<Program>,
    pub tasks: Vec<Task>,
    /// The names of cases that are only for the problem's own binary.
    pub left_out: Vec<String>,
    pub recording: Recording,
}

impl Suite {
    /// `PROBLEM/GROUP/CASE`: the name of a case's test, and the filter that selects it.
    pub fn name_of(&self, case: &Case) -> String {
        match self.stands_alone {
            true => case.name.clone(),
            false => format!("{}/{}", self.problem, case.name),
        }
    }
}

/// Builds all that the suites need. A solution that does not compile is left for its cases to tell.
pub fn prepare(suites: &[Suite], jobs: usize) -> Result<()> {
    let suites = suites.iter().filter(|suite| !suite.tasks.is_empty());
    build::build_together(suites.clone().map(|suite| &*suite.solution));
    let mut programs: Vec<(&Arc<Program>, bool)> = Vec::new();
    let mut known = HashSet::new();
    for suite in suites {
        programs.push((&suite.solution, true));
        for tool in suite.tasks.iter().flat_map(|task| task.rules.tools()) {
            if known.insert(Arc::as_ptr(&tool.program)) {
                programs.push((&tool.program, false));
            }
        }
    }
    build_all(programs, jobs)
}

/// Builds programs side by side. Only one that is marked as on trial may fail to compile.
pub fn build_all(programs: Vec<(&Arc<Program>, bool)>, jobs: usize) -> Result<()> {
    let build = |_: &mut Worker, (program, on_trial): (&Arc<Program>, bool)| match program.build() {
        Err(BuildError::Compile(_)) if on_trial => Ok(()),
        _ => program.executable().map(drop),
    };
    let stop_at_error = |built: Result<()>| {
        built
            .err()
            .map_or(ControlFlow::Continue(()), ControlFlow::Break)
    };
    in_order(programs, jobs, build, stop_at_error).map_or(Ok(()), Err)
}

/// Judges the suites on `jobs` threads, and hands over the outcomes in the order of the cases.
/// A compiler's message comes with a suite's first case only.
pub fn judge_all<'a>(
    suites: &'a [Suite],
    jobs: usize,
    mut take: impl FnMut(&'a Suite, &'a Task, Outcome) -> ControlFlow<()> + Send,
) {
    let tasks = suites
        .iter()
        .flat_map(|suite| suite.tasks.iter().map(move |task| (suite, task)));
    let judge = |worker: &mut Worker, (suite, task): (&'a Suite, &'a Task)| {
        (
            suite,
            task,
            worker.judge(&suite.solution, task, suite.recording),
        )
    };
    in_order(
        tasks.collect::<Vec<_>>(),
        jobs,
        judge,
        |(suite, task, mut outcome)| {
            if outcome.verdict == Verdict::CompileError && !std::ptr::eq(task, &suite.tasks[0]) {
                outcome.evidence = Evidence::default();
            }
            take(suite, task, outcome)
        },
    );
}

/// One thread's scratch folders.
#[derive(Default)]
pub struct Worker {
    working_directory: Scratch,
    output: Scratch,
    feedback: Scratch,
}

impl Worker {
    /// Whatever goes wrong that is not the solution's fault is the verdict JE.
    pub fn judge(&mut self, solution: &Program, task: &Task, recording: Recording) -> Outcome {
        let judged = match solution.build() {
            Ok(solution) => self.judge_built(solution, task, recording),
            Err(BuildError::Compile(message)) => Ok(Outcome::compile_error(message)),
            Err(error) => Err(anyhow!("{solution}: {error}")),
        };
        judged.unwrap_or_else(Outcome::judge_error)
    }

    fn judge_built(
        &mut self,
        solution: &Executable,
        task: &Task,
        recording: Recording,
    ) -> Result<Outcome> {
        let rules = &task.rules;
        files::ensure_ordinary(&task.case.input)?;
        let launch = Launch {
            folder: furnish(&mut self.working_directory, &rules.files)?,
            ..solution.launch(rules.limits, &rules.args)
        };
        let (output, feedback) = (&mut self.output, &mut self.feedback);
        match (&rules.interactor, &task.case.answer) {
            (Some(interactor), _) => {
                interactive::judge(&launch, interactor, task, output, feedback)
            }
            (None, Some(_)) => batch::judge(&launch, task, output, feedback),
            (None, None) if rules.checks_every_case => {
                unanswered::judge(&launch, task, recording, output, feedback)
            }
            (None, None) => snapshot::judge(&launch, &task.case, recording),
        }
    }

    /// Judges an output that is already in a file.
    pub fn check(&mut self, task: &Task, output: &Path) -> Outcome {
        batch::check_file(task, output, &mut self.feedback).unwrap_or_else(Outcome::judge_error)
    }

    /// Runs a program that is not on trial, among the files of the folders `files`.
    pub fn run_tool(
        &mut self,
        launch: Launch,
        files: &[PathBuf],
        input: &Path,
    ) -> Result<(Finished, Capture)> {
        files::ensure_ordinary(input)?;
        let folder = furnish(&mut self.working_directory, files)?;
        run::run_to_end(&System, &Launch { folder, ..launch }, Some(input))
    }
}

/// A working directory that holds the files of `folders`, if there are any.
fn furnish<'a>(scratch: &'a mut Scratch, folders: &[PathBuf]) -> Result<Option<&'a Path>> {
    if folders.is_empty() {
        return Ok(None);
    }
    let directory = scratch.empty()?;
    folders
        .iter()
        .try_for_each(|folder| files::copy_tree(folder, directory))?;
    Ok(Some(directory))
}
