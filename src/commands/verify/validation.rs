//! Runs a problem's input validators, and the cases that test its validators.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::build::BuildError;
use crate::judging::{self, Judge, Worker};
use crate::model::{Ending, Limits, Problem, Program, Task, Verdict, Verification};
use crate::os::files;

/// Beyond these, a validator's rejections are only counted.
const LISTED_REJECTIONS: usize = 3;

pub fn check_inputs(judge: Judge, problem: &Problem, found: &mut Verification) -> Result<()> {
    let programs = problem.input_validators.as_ref();
    let programs = programs.map_err(|cause| anyhow!("{cause}"))?;
    let tests = problem.validator_tests.iter();
    let (mut unrejected, valid): (Vec<_>, Vec<_>) =
        tests.partition(|test| test.case.name.starts_with("invalid_input/"));
    let valid: Vec<&Task> = problem.tasks.iter().chain(valid).collect();
    let mut all_ran = !programs.is_empty();
    for program in programs {
        if let Err(BuildError::Unavailable(reason)) = judge.builder.build(program) {
            let warning = format!("{program} was not run: {reason}");
            found.warnings.push(warning);
            all_ran = false;
            continue;
        }
        let validator = InputValidator {
            judge,
            problem,
            program,
        };
        let mut seen = HashSet::new();
        let is_new = |task: &&Task| seen.insert((judging::identity(task), validator.args(task)));
        let rejections = validator.rejections(valid.iter().copied().filter(is_new).collect())?;
        for (task, said) in rejections.iter().take(LISTED_REJECTIONS) {
            let (name, said) = (&task.case.name, said.trim_end());
            let error = format!("{name}.in is invalid: {program} {said}");
            found.errors.push(error);
        }
        if let Some(more @ 1..) = rejections.len().checked_sub(LISTED_REJECTIONS) {
            found.errors.push(format!("{program} rejects {more} more"));
        }
        let rejected = validator.rejections(unrejected.clone())?;
        let rejected: HashSet<_> = rejected.iter().map(|(task, _)| &task.case.name).collect();
        unrejected.retain(|test| !rejected.contains(&test.case.name));
    }
    for test in unrejected.iter().filter(|_| all_ran) {
        let error = format!("no input validator rejects {}.in", test.case.name);
        found.errors.push(error);
    }
    Ok(())
}

struct InputValidator<'a> {
    judge: Judge<'a>,
    problem: &'a Problem,
    program: &'a Program,
}

impl InputValidator<'_> {
    fn path(&self) -> &Path {
        self.program.source.path().unwrap_or(Path::new(""))
    }

    fn args(&self, task: &Task) -> Vec<String> {
        let args = &task.rules.validator_args;
        let stem = self
            .path()
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let by_name = args.by_name.get(&files::name(self.path()));
        let own = by_name.or(args.by_name.get(&*stem));
        [&own.unwrap_or(&args.for_all)[..], &task.rules.args].concat()
    }

    /// The cases that it rejects, each with what it said.
    fn rejections<'t>(&self, tasks: Vec<&'t Task>) -> Result<Vec<(&'t Task, String)>> {
        let validate = |worker: &mut Worker, task: &'t Task| (task, self.rejection(worker, task));
        let mut rejections = Vec::new();
        let error = self.judge.in_order(tasks, validate, |(task, validated)| {
            match validated {
                Ok(rejection) => rejections.extend(rejection.map(|said| (task, said))),
                Err(error) => return ControlFlow::Break(error),
            }
            ControlFlow::Continue(())
        });
        error.map_or(Ok(rejections), Err)
    }

    fn rejection(&self, worker: &mut Worker, task: &Task) -> Result<Option<String>> {
        let executable = self.judge.builder.executable(self.program)?;
        let limits = Limits::for_tool(self.problem.validation_time);
        let launch = executable.launch(limits, self.args(task));
        let own_files = self.path().is_dir().then(|| self.path().to_owned());
        let files: Vec<PathBuf> = own_files.iter().chain(&task.rules.files).cloned().collect();
        let (finished, stdout) = worker.run_tool(launch, &files, &task.case.input)?;
        Ok(match finished.ending {
            Ending::Exited(status) if self.problem.valid_statuses.contains(&status) => None,
            ending => Some(format!(
                "{ending}\n{}{}",
                stdout.text(),
                finished.stderr.text()
            )),
        })
    }
}

/// The output validator has to accept `valid_output/` and reject `invalid_output/`.
pub fn check_outputs(judge: Judge, problem: &Problem, found: &mut Verification) {
    let mut worker = judge.worker();
    for test in &problem.validator_tests {
        let name = &test.case.name;
        let expected = match name.split('/').next() {
            Some("valid_output") => Verdict::Accepted,
            Some("invalid_output") => Verdict::WrongAnswer,
            _ => continue,
        };
        if problem.is_interactive() {
            let warning = format!("{name} is not checked: the problem is interactive");
            found.warnings.push(warning);
            continue;
        }
        let output = test.case.input.with_extension("out");
        let outcome = worker.check(test, &output);
        if outcome.verdict != expected {
            let (output, verdict) = (files::shown(&output), outcome.verdict);
            found.errors.push(format!(
                "{output} gets {verdict}, not {expected}\n{}",
                outcome.message
            ));
        }
    }
}
