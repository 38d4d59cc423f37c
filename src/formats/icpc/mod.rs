//! ICPC problem packages, in the legacy format and in that of 2025-09.

mod data;
mod default_validator;
mod expectations;
mod group_settings;
mod metadata;
mod programs;
mod submissions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::cases::FOUND_BY_STRESS;
use super::{Format, folder_name};
use crate::model::{Grading, Packaging, Problem, Rules, is_under};
use crate::os::RealPath;
use crate::os::files::shown;
use data::Data;
#[cfg(test)]
pub use default_validator::token_rules;
use metadata::Metadata;

/// For a package's `data/`, or a folder under it.
pub const FORMAT: Format = Format {
    find: package_around,
    read: read_part,
};

pub fn is_package(folder: &Path) -> bool {
    folder.join("data").is_dir() && has_metadata(folder)
}

fn has_metadata(folder: &Path) -> bool {
    folder.join("problem.yaml").exists() || folder.join("domjudge-problem.ini").exists()
}

fn package_around(folder: &Path) -> Option<PathBuf> {
    let data_folders = folder.ancestors().filter(|data| data.ends_with("data"));
    let mut roots = data_folders.filter_map(Path::parent);
    roots.find(|root| is_package(root)).map(PathBuf::from)
}

fn read_part(root: &Path, folder: &Path) -> Result<Problem> {
    let real_folder = folder.real_path()?;
    let parts = real_folder.strip_prefix(root.join("data"))?.iter();
    let group = Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/");
    let mut problem = read(root)?;
    let mut tasks = problem.tasks.iter();
    let Some(first) = tasks.find(|task| is_under(&task.case.name, &group)) else {
        anyhow::bail!("it judges no case in {}", shown(folder));
    };
    // A case that is added to the folder gets the rules of those that are there.
    problem.groups[0].rules = first.rules.clone();
    Ok(Problem {
        name: folder_name(folder),
        cases_folder: folder.to_owned(),
        chosen_group: group,
        stress_prefix: Some(FOUND_BY_STRESS),
        ..problem
    })
}

pub fn read(root: &Path) -> Result<Problem> {
    ensure!(
        has_metadata(root),
        "{} is no problem package: it has no problem.yaml",
        shown(root)
    );
    let mut warnings = Vec::new();
    let metadata = Metadata::read(root, &mut warnings)?;
    ensure!(
        root.join("data").is_dir(),
        "{} has no folder data/",
        shown(root)
    );
    let data = Data::read(root, &metadata, &mut warnings)?;
    let packaging = Arc::new(Packaging {
        include_folder: root.join("include"),
        constants: metadata.constants.clone(),
    });
    let input_validators = programs::input_validators(root, &metadata);
    let deferred = |error: anyhow::Error| format!("{error:#}");
    let rules = Rules::clone(&data.tasks[0].rules);
    Ok(Problem {
        setter_warnings: missing_parts(root, input_validators.as_ref().is_ok_and(Vec::is_empty)),
        submissions: submissions::read(root, metadata.version, &packaging).map_err(deferred),
        packaging: Some(packaging),
        input_validators: input_validators.map_err(deferred),
        valid_statuses: &[42],
        validation_time: metadata.validation_time,
        validator_tests: data.validator_tests,
        tasks: data.tasks,
        grading: Some(Grading {
            root: data.root,
            is_scoring: metadata.is_scoring,
            has_custom_scores: metadata.has_custom_scores,
            lower_is_better: metadata.lower_is_better,
        }),
        time_limit: metadata.time_limit,
        warnings,
        ..Problem::new(folder_name(root), root.to_owned(), rules)
    })
}

fn missing_parts(root: &Path, lacks_input_validator: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    if !root.join("statement").is_dir() && !root.join("problem_statement").is_dir() {
        warnings.push("there is no statement".to_owned());
    }
    if lacks_input_validator {
        warnings.push("there is no input validator".to_owned());
    }
    warnings
}
