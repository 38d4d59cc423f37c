//! A problem's input validators and answer validators, ready to run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use crate::build::BuildError;
use crate::judging::tool::{Reply, TOOL_LOG, ToolRun};
use crate::judging::{Cache, Judge, Worker};
use crate::model::{MIB, Problem, Program, Source, Task};
use crate::os::{RealPath, files};

/// BAPCtools' way and testlib's way to ask which bounds an input reaches.
const CONSTRAINTS_FLAG: &str = "--constraints_file";
const OVERVIEW_FLAG: &str = "--testOverviewLogFileName";

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Input,
    Answer,
}

impl Side {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Answer => "answer",
        }
    }

    pub fn name_of(self, task: &Task) -> String {
        match self {
            Self::Input => format!("{}.in", task.case.name),
            Self::Answer => format!("{}.ans", task.case.name),
        }
    }

    pub fn file_of(self, task: &Task) -> Option<&Path> {
        match self {
            Self::Input => Some(&task.case.input),
            Self::Answer => task.case.answer.as_deref(),
        }
    }
}

/// Those of one side that can be run here.
pub struct Validators<'a> {
    judge: Judge<'a>,
    pub side: Side,
    pub all: Vec<Validator<'a>>,
    /// A warning for each of the others.
    pub skipped: Vec<String>,
}

pub struct Validator<'a> {
    cache: &'a Cache<'a>,
    problem: &'a Problem,
    side: Side,
    pub program: Program,
    /// It is written for checktestdata, and so takes no arguments and exits with 0.
    is_script: bool,
}

/// A file that a validator rejects.
pub struct Rejection<'t> {
    /// All the cases that have it.
    pub tasks: Vec<&'t Task>,
    pub validator: String,
    pub message: String,
}

impl<'a> Validators<'a> {
    pub fn build(
        judge: Judge<'a>,
        cache: &'a Cache<'a>,
        problem: &'a Problem,
        side: Side,
    ) -> Result<Self> {
        let programs = match side {
            Side::Input => &problem.input_validators,
            Side::Answer => &problem.answer_validators,
        };
        let mut found = Self {
            judge,
            side,
            all: Vec::new(),
            skipped: Vec::new(),
        };
        for program in programs.as_ref().map_err(|cause| anyhow!("{cause}"))? {
            let sources = program
                .source
                .path()
                .map(files::below)
                .transpose()?
                .unwrap_or_default();
            let is_script = !sources.is_empty()
                && sources
                    .iter()
                    .all(|file| files::has_extension(file, &["ctd"]));
            let mut program = program.clone();
            let unavailable = |program: &Program| match judge.builder.build(program) {
                Err(BuildError::Unavailable(reason)) => Some(reason),
                _ => None,
            };
            if is_script
                && unavailable(&program).is_some()
                && let Source::Path { language, .. } = &mut program.source
            {
                *language = Some("pyctd".to_owned());
            }
            if let Some(mut reason) = unavailable(&program) {
                if is_script {
                    reason = "neither `checktestdata` nor `pyctd` is on PATH; `pip install checktestdata` gives the second".into();
                }
                found
                    .skipped
                    .push(format!("{program} was not run: {reason}"));
                continue;
            }
            judge.builder.executable(&program)?;
            found.all.push(Validator {
                cache,
                problem,
                side,
                program,
                is_script,
            });
        }
        Ok(found)
    }

    /// Whether there is a validator, and every one can be run.
    pub fn are_complete(&self) -> bool {
        !self.all.is_empty() && self.skipped.is_empty()
    }

    /// Each validator's rejections in turn. Links to one file are validated once.
    pub fn rejections<'t>(
        &self,
        tasks: impl Iterator<Item = &'t Task> + Clone,
    ) -> Result<Vec<Rejection<'t>>> {
        let mut rejections = Vec::new();
        for validator in &self.all {
            let replies = self
                .judge
                .map(validator.alike(tasks.clone()), |worker, alike| {
                    let reply = validator.rejection(worker, alike[0]);
                    reply.map(|reply| (alike, reply))
                });
            for reply in replies {
                if let (tasks, Some(reply)) = reply? {
                    rejections.push(Rejection {
                        validator: validator.program.to_string(),
                        message: format!(
                            "{} is invalid: {} {}",
                            self.side.name_of(tasks[0]),
                            validator.program,
                            reply.describe()
                        ),
                        tasks,
                    });
                }
            }
        }
        Ok(rejections)
    }

    /// Those of `items` whose case no validator rejects.
    pub fn unrejected<T: Send + Sync>(
        &self,
        items: Vec<T>,
        task_of: impl Fn(&T) -> &Task + Sync,
    ) -> Result<Vec<T>> {
        let results = self.judge.map(items, |worker, item| {
            for validator in &self.all {
                if validator.rejection(worker, task_of(&item))?.is_some() {
                    return Ok(None);
                }
            }
            Ok(Some(item))
        });
        results.into_iter().filter_map(Result::transpose).collect()
    }
}

impl Validator<'_> {
    pub fn args(&self, task: &Task) -> Vec<String> {
        let rules = &task.rules;
        match self.side {
            _ if self.is_script => self.bounds_args().unwrap_or_default(),
            Side::Input => [rules.validator_args.of(&self.program), &rules.args].concat(),
            Side::Answer => rules.answer_validator_args.of(&self.program).to_vec(),
        }
    }

    /// The tasks that have its kind of file, in sets of those that it would see in the same way.
    pub fn alike<'t>(&self, tasks: impl Iterator<Item = &'t Task>) -> Vec<Vec<&'t Task>> {
        let real = |path: &Path| path.real_path().unwrap_or_else(|_| path.to_owned());
        let (mut sets, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
        for task in tasks {
            let Some(file) = self.side.file_of(task) else {
                continue;
            };
            let input = real(&task.case.input);
            let seen = (real(file), input, self.args(task), &task.rules.files);
            let place = *places.entry(seen).or_insert_with(|| {
                sets.push(Vec::new());
                sets.len() - 1
            });
            sets[place].push(task);
        }
        sets
    }

    /// The arguments that make it log the bounds which a file reaches, if it is known to take them.
    pub fn bounds_args(&self) -> Option<Vec<String>> {
        let Source::Path { path, language, .. } = &self.program.source else {
            return None;
        };
        let flag = if self.is_script {
            (language.as_deref() == Some("pyctd")).then_some(CONSTRAINTS_FLAG)?
        } else {
            let sources = files::below(path).ok()?;
            let text = Vec::from_iter(
                sources
                    .iter()
                    .flat_map(|file| files::read_start(file, MIB))
                    .flatten(),
            );
            let says = |word: &str| memchr::memmem::find(&text, word.as_bytes()).is_some();
            let flags = [
                ("constraints_file", CONSTRAINTS_FLAG),
                ("registerValidation(argc", OVERVIEW_FLAG),
            ];
            flags.into_iter().find(|(sign, _)| says(sign))?.1
        };
        Some(vec![flag.to_owned(), TOOL_LOG.to_owned()])
    }

    /// What it logs when it is run with `bounds_args`.
    pub fn log(&self, worker: &mut Worker, task: &Task, bounds_args: &[String]) -> Result<String> {
        let args = match self.is_script {
            true => self.args(task),
            false => [&self.args(task), bounds_args].concat(),
        };
        Ok(self.run(worker, task, args)?.log)
    }

    fn rejection(&self, worker: &mut Worker, task: &Task) -> Result<Option<Reply>> {
        let mut reply = self.run(worker, task, self.args(task))?;
        let is_valid = |status| {
            self.problem.valid_statuses.contains(&status) || (self.is_script && status == 0)
        };
        let is_rejected = !reply.status.is_some_and(is_valid);
        if reply.status == Some(0) {
            reply.ending += ", and only 42 accepts";
        }
        Ok(is_rejected.then_some(reply))
    }

    fn run(&self, worker: &mut Worker, task: &Task, args: Vec<String>) -> Result<Reply> {
        let input = self
            .side
            .file_of(task)
            .context("the case has no answer file")?
            .to_owned();
        let own_files = self.program.source.path().filter(|path| path.is_dir());
        let run = ToolRun {
            program: &self.program,
            named_file: (self.side == Side::Answer && !self.is_script).then_some(&*task.case.input),
            args,
            input: &input,
            folders: own_files
                .map(PathBuf::from)
                .into_iter()
                .chain(task.rules.files.clone())
                .collect(),
            time: self.problem.validation_time,
        };
        run.run(worker, Some(self.cache))
    }
}
