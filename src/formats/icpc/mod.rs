//! ICPC problem packages, in the legacy format and in that of 2025-09.

mod data;
mod expectation;
mod grade;
mod metadata;
mod programs;
mod submission;
mod surprise;
mod timing;
mod trial;
mod validation;
pub mod verify;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::model::{Program, Source, Task, Time, natural_order};
use crate::os::files::shown;
use data::Data;
use metadata::Metadata;

pub struct Package {
    root: PathBuf,
    metadata: Metadata,
    data: Data,
    warnings: Vec<String>,
}

pub fn is_package(folder: &Path) -> bool {
    folder.join("data").is_dir() && has_metadata(folder)
}

fn has_metadata(folder: &Path) -> bool {
    folder.join("problem.yaml").exists() || folder.join("domjudge-problem.ini").exists()
}

impl Package {
    pub fn load(root: &Path) -> Result<Self> {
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
        Ok(Self {
            root: root.to_owned(),
            metadata,
            data,
            warnings,
        })
    }

    /// The cases under the package's limits and validator, in natural order. Where the package has
    /// files to include with a solution, `solution` becomes a copy with those.
    ///
    /// `fallback` is the time limit if neither `time` nor the package gives one.
    pub fn tasks_for(
        &self,
        solution: &mut Arc<Program>,
        time: Option<Duration>,
        fallback: Duration,
        jobs: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Task>> {
        warnings.extend_from_slice(&self.warnings);
        let time = match time.or(self.metadata.time_limit) {
            Some(time) => time,
            None => {
                let submissions = submission::all(self)?.runnable;
                let timing =
                    timing::measure(self, &submissions, timing::LONGEST_RUN, jobs, &|_| {});
                timing.derived_limit.unwrap_or_else(|| {
warnings.push(format!(
                        "the package states no time limit and has no accepted submission that runs here; using {}",
                        Time(fallback)
                    ));
                    fallback
                })
            }
        };
        let mut files = Vec::new();
        if let Source::Path { path, .. } = &solution.source
            && let Ok(language) = crate::build::language_of(path, None)
            && programs::included_for(&self.root, language).is_some()
        {
            let source;
            (source, files) = programs::submitted(self, path, language, None)?;
            *solution = Program::labelled(source, solution.to_string());
        }
        let cases = self.data.cases.iter();
        let mut tasks: Vec<Task> = cases.map(|case| case.task(time, &files)).collect();
        tasks.sort_by(|a, b| natural_order(&a.case.name, &b.case.name));
        Ok(tasks)
    }
}
