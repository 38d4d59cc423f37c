//! Judges one case at a time, on one thread or on several.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::attempt::Attempt;
use super::{batch, hints, interactive, parallel, sanitizer, snapshot, unanswered};
use crate::build::{BuildError, Builder, Executable};
use crate::model::{Capture, Finished, Outcome, Program, Recording, Task};
use crate::os::{Scratch, files};
use crate::run::{self, Launch, Runner};

/// What judging needs from the command's context.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub builder: &'a Builder,
    pub runner: &'a dyn Runner,
    /// How many cases run at once.
    pub jobs: usize,
}

impl<'a> Judge<'a> {
    pub fn worker(self) -> Worker<'a> {
        Worker {
            judge: self,
            working_directory: Scratch::default(),
            output: Scratch::default(),
            feedback: Scratch::default(),
        }
    }

    /// Gives each item to `work` with a worker of its thread, and each result to `take` in the order
    /// of the items, until that breaks.
    pub fn in_order<Item, Output: Send, Stop: Send>(
        self,
        items: impl IntoIterator<Item = Item, IntoIter: Send>,
        work: impl Fn(&mut Worker<'a>, Item) -> Output + Sync,
        take: impl FnMut(Output) -> ControlFlow<Stop> + Send,
    ) -> Option<Stop> {
        parallel::in_order(items, self.jobs, || self.worker(), work, take)
    }
}

/// One thread's scratch folders.
pub struct Worker<'a> {
    judge: Judge<'a>,
    working_directory: Scratch,
    output: Scratch,
    feedback: Scratch,
}

impl Worker<'_> {
    /// Whatever goes wrong that is not the solution's fault is the verdict JE.
    pub fn judge(&mut self, solution: &Program, task: &Task, recording: Recording) -> Outcome {
        let judged = match self.judge.builder.build(solution) {
            Ok(built) => self
                .judge_built(&built, task, recording)
                .map(|mut outcome| {
                    if built.has_sanitizers {
                        sanitizer::apply(&mut outcome);
                    }
                    hints::add(&mut outcome, self.judge.builder, solution, &task.rules);
                    outcome
                }),
            Err(BuildError::Compile(message)) => Ok(Outcome::compile_error(&message)),
            Err(error) => Err(anyhow!("{solution}: {error}")),
        };
        self.with_real_paths(judged.unwrap_or_else(Outcome::judge_error))
    }

    /// Starts a program on a case's input, through the files that its rules name.
    #[cfg(feature = "cli")]
    pub fn start(
        &mut self,
        launch: Launch,
        task: &Task,
    ) -> Result<super::solution_run::SolutionRun> {
        let has_named_files = task.rules.has_named_files();
        let folder = has_named_files.then(|| self.working_directory.empty());
        let launch = Launch {
            folder: folder.transpose()?,
            ..launch
        };
        super::solution_run::SolutionRun::start(self.judge.runner, task, &launch)
    }

    fn judge_built(
        &mut self,
        solution: &Executable,
        task: &Task,
        recording: Recording,
    ) -> Result<Outcome> {
        let rules = &task.rules;
        files::ensure_ordinary(&task.case.input)?;
        let folders = [&solution.files[..], &rules.files].concat();
        let has_named_files = rules.has_named_files();
        ensure!(
            !has_named_files || rules.interactor.is_none(),
            "an interactive problem cannot have a named input or output file"
        );
        let folder = match has_named_files && folders.is_empty() {
            true => Some(self.working_directory.empty()?),
            false => filled_with(&mut self.working_directory, &folders)?,
        };
        let launch = Launch {
            folder,
            ..solution.launch(rules.limits, &rules.args)
        };
        let attempt = &mut Attempt {
            builder: self.judge.builder,
            runner: self.judge.runner,
            task,
            feedback: &mut self.feedback,
        };
        let output = &mut self.output;
        match (&rules.interactor, &task.case.answer) {
            (Some(interactor), _) => interactive::judge(attempt, &launch, interactor, output),
            (None, Some(_)) => batch::judge(attempt, &launch, output),
            (None, None) if rules.checks_every_case => {
                unanswered::judge(attempt, &launch, recording, output)
            }
            (None, None) => Ok(snapshot::judge(attempt, &launch, recording)?.0),
        }
    }

    /// A traceback has to name the user's file, and not the copy that was run.
    fn with_real_paths(&self, mut outcome: Outcome) -> Outcome {
        let services = &self.judge.builder.services;
        if let Some(message) = services.with_real_paths(outcome.message.as_bytes()) {
            outcome.message = String::from_utf8_lossy(&message).into();
        }
        if let Some(stderr) = services.with_real_paths(&outcome.evidence.stderr.bytes()) {
            outcome.evidence.stderr = Capture::default();
            outcome.evidence.stderr.push(&stderr);
        }
        outcome
    }

    /// Judges an output that is already in a file.
    pub fn check(&mut self, task: &Task, output: &Path) -> Outcome {
        let mut attempt = Attempt {
            builder: self.judge.builder,
            runner: self.judge.runner,
            task,
            feedback: &mut self.feedback,
        };
        batch::check_file(&mut attempt, output).unwrap_or_else(Outcome::judge_error)
    }

    /// Runs a validator or the like, among the files of `folders`.
    pub fn run_tool(
        &mut self,
        launch: Launch,
        folders: &[PathBuf],
        input: &Path,
    ) -> Result<(Finished, Capture)> {
        files::ensure_ordinary(input)?;
        let folder = filled_with(&mut self.working_directory, folders)?;
        run::run_to_end(self.judge.runner, &Launch { folder, ..launch }, Some(input))
    }
}

/// A working directory that holds the files of `folders`, if there are any.
fn filled_with<'a>(scratch: &'a mut Scratch, folders: &[PathBuf]) -> Result<Option<&'a Path>> {
    if folders.is_empty() {
        return Ok(None);
    }
    let directory = scratch.empty()?;
    for folder in folders {
        files::copy_tree(folder, directory)?;
    }
    Ok(Some(directory))
}
