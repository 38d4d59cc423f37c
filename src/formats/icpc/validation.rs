//! Runs a package's input validators, and the cases that test its validators.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::data::DataCase;
use super::{Package, programs};
use crate::build::{BuildError, Executable};
use crate::judging::{self, Worker};
use crate::model::{Ending, Limits, Verdict, Verification};
use crate::os::files;

/// Beyond these, a validator's rejections are only counted.
const LISTED_REJECTIONS: usize = 3;

pub fn check_inputs(package: &Package, jobs: usize, found: &mut Verification) -> Result<()> {
    let mut paths = Vec::new();
    for folder in ["input_validators", "input_format_validators"] {
        paths.extend(programs::entries(&package.root.join(folder))?);
    }
    paths.retain(|path| programs::is_program(path));
    if paths.is_empty() {
        found.warnings.push("there is no input validator".into());
    }
    let tests = package.data.validator_tests.iter();
    let (mut unrejected, valid): (Vec<_>, Vec<_>) =
        tests.partition(|test| test.case.name.starts_with("invalid_input/"));
    let valid: Vec<&DataCase> = package.data.cases.iter().chain(valid).collect();
    let mut all_ran = !paths.is_empty();
    for path in &paths {
        let program = programs::tool(&package.root, &package.metadata, path)?;
        if let Err(BuildError::Unavailable(reason)) = program.build() {
            found
                .warnings
                .push(format!("{program} was not run: {reason}"));
            all_ran = false;
            continue;
        }
        let validator = InputValidator {
            package,
            path,
            executable: program.executable()?,
            jobs,
        };
        let mut seen = HashSet::new();
        let distinct = valid
            .iter()
            .filter(|case| seen.insert((&case.identity, case.args_for_input_validator(path))));
        let rejections = validator.rejections(distinct.copied().collect())?;
        for (case, said) in rejections.iter().take(LISTED_REJECTIONS) {
            found.errors.push(format!(
                "{}.in is invalid: {program} {}",
                case.case.name,
                said.trim_end()
            ));
        }
        if let Some(more @ 1..) = rejections.len().checked_sub(LISTED_REJECTIONS) {
            found.errors.push(format!("{program} rejects {more} more"));
        }
        let rejected = validator.rejections(unrejected.clone())?;
        unrejected.retain(|test| {
            !rejected
                .iter()
                .any(|(case, _)| case.case.name == test.case.name)
        });
    }
    for test in unrejected.iter().filter(|_| all_ran) {
        found
            .errors
            .push(format!("no input validator rejects {}.in", test.case.name));
    }
    Ok(())
}

struct InputValidator<'a> {
    package: &'a Package,
    path: &'a Path,
    executable: &'a Executable,
    jobs: usize,
}

impl InputValidator<'_> {
    fn rejections<'c>(&self, cases: Vec<&'c DataCase>) -> Result<Vec<(&'c DataCase, String)>> {
        let limits = Limits::for_tool(self.package.metadata.validation_time);
        let own_files = self.path.is_dir().then(|| self.path.to_owned());
        let validate = |worker: &mut Worker, case: &'c DataCase| {
            let launch = self
                .executable
                .launch(limits, case.args_for_input_validator(self.path));
            let files: Vec<PathBuf> = own_files.iter().chain(&case.rules.files).cloned().collect();
            let run = worker.run_tool(launch, &files, &case.case.input);
            (
                case,
                run.map(|(finished, stdout)| {
                    let (ending, stderr) = (finished.ending, finished.stderr);
                    (ending != Ending::Exited(42))
                        .then(|| format!("{ending}\n{}{}", stdout.text(), stderr.text()))
                }),
            )
        };
        let mut rejections = Vec::new();
        let error = judging::in_order(cases, self.jobs, validate, |(case, validated)| {
            match validated {
                Ok(rejection) => rejections.extend(rejection.map(|said| (case, said))),
                Err(error) => return ControlFlow::Break(error),
            }
            ControlFlow::Continue(())
        });
        error.map_or(Ok(rejections), Err)
    }
}

/// The output validator has to accept `valid_output/` and reject `invalid_output/`.
pub fn check_outputs(package: &Package, found: &mut Verification) {
    let mut worker = Worker::default();
    for test in &package.data.validator_tests {
        let expected = match test.case.name.split('/').next() {
            Some("valid_output") => Verdict::Accepted,
            Some("invalid_output") => Verdict::WrongAnswer,
            _ => continue,
        };
        let output = test.case.input.with_extension("out");
        if package.metadata.is_interactive {
            found.warnings.push(format!(
                "{} is not checked: the problem is interactive",
                test.case.name
            ));
            continue;
        }
        let outcome = worker.check(&test.task(test.rules.limits.time, &[]), &output);
        if outcome.verdict != expected {
            let (output, verdict) = (files::shown(&output), outcome.verdict);
            found.errors.push(format!(
                "{output} gets {verdict}, not {expected}\n{}",
                outcome.message
            ));
        }
    }
}
