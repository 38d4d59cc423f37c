//! A Polygon problem's programs, and what its solutions should get.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::file::{Asset, ProblemFile, Resource, TestSet};
use crate::model::{
    Class, Content, Expectation, Layout, Pattern, Preparation, Program, Source, Submission,
    Submissions, Task,
};
use crate::os::files;
use crate::os::paths::inside;

/// Resources of these kinds are put beside each program, which may include or import them.
const MODULES: [&str; 5] = ["h", "hpp", "hh", "inc", "py"];

pub struct Programs<'a> {
    pub root: &'a Path,
    pub file: &'a ProblemFile,
}

impl Programs<'_> {
    /// `role` is what the file calls this kind of asset.
    pub fn program(&self, asset: &Asset, role: &str) -> Result<Program> {
        let path = inside(self.root, &asset.source.path)?;
        let kind = &asset.source.kind;
        let name = files::name(&path);
        // As in `cpp.g++17` and `cpp.gcc11-64-winlibs-g++20`. Older code builds as C++17 too.
        let standard = kind
            .rsplit_once("++")
            .and_then(|(_, year)| year.parse().ok());
        let mut layout = Layout {
            cpp_standard: standard.map(|year: u8| year.max(17)),
            ..Layout::default()
        };
        let mut has_grader = false;
        for resource in &self.file.files.resources.all {
            let source = inside(self.root, &resource.path)?;
            let is_linked = is_built_with(resource, kind, role);
            let is_module = files::has_extension(&source, &MODULES);
            has_grader |= is_linked && !is_module;
            if (is_linked || is_module) && source.is_file() {
                layout
                    .files
                    .push((files::name(&source).into(), Content::File(source)));
            }
        }
        // A tool may also use headers that lie beside it and are not listed.
        let neighbours = files::entries(path.parent().unwrap_or(self.root))?.into_iter();
        let headers = neighbours.filter(|other| files::has_extension(other, &["h", "hpp"]));
        for file in headers.chain([path.clone()]) {
            layout
                .files
                .push((files::name(&file).into(), Content::File(file)));
        }
        let is_python2 = kind.starts_with("python.2") || kind.starts_with("python.pypy2");
        let source = Source::Path {
            path,
            language: is_python2.then(|| "python2".to_owned()),
            entry: None,
        };
        let place = if has_grader {
            PathBuf::new()
        } else {
            name.into()
        };
        let preparation = Preparation::Among {
            layout: Arc::new(layout),
            place,
        };
        Ok(Program::new(source, &asset.source.path).prepared(preparation))
    }

    /// The executable that a test's command names.
    pub fn generator(&self, name: &str) -> Result<Program> {
        let is_named =
            |asset: &&Asset| Path::new(&asset.source.path).file_stem() == Some(name.as_ref());
        match self.file.files.executables.all.iter().find(is_named) {
            Some(asset) => self.program(asset, "generator"),
            // That matters only if the test has to be made.
            None => {
                let source = Source::at(inside(&self.root.join("files"), name)?);
                let mut program = Program::new(source, name);
                program.distrust();
                Ok(program)
            }
        }
    }

    pub fn main_solution(&self) -> Result<Option<Program>> {
        let mut solutions = self.file.assets.solutions.all.iter();
        let main = solutions.find(|solution| solution.tag == "main");
        main.map(|main| self.program(main, "solution")).transpose()
    }

    /// `tasks` start with those of `tests`, in their order.
    pub fn submissions(&self, tests: &TestSet, tasks: &[Task]) -> Result<Submissions> {
        let mut found = Submissions::default();
        for solution in &self.file.assets.solutions.all {
            let name = solution.source.path.clone();
            if solution.tag == "failed" {
                found
                    .skipped
                    .push((name, "it is meant to make the checker fail".to_owned()));
                continue;
            } else if solution.tag == "do-not-run" {
                continue;
            }
            let expected =
                expectation(&solution.tag).with_context(|| format!("problem.xml: {name}"))?;
            let mut submission =
                Submission::new(name, self.program(solution, "solution")?, expected);
            for extra in solution
                .extra_tags
                .all
                .iter()
                .filter(|extra| extra.group.is_some())
            {
                let members = tests
                    .tests
                    .all
                    .iter()
                    .zip(tasks)
                    .filter(|(test, _)| test.group == extra.group);
                let names = Vec::from_iter(members.map(|(_, task)| task.case.name.as_str()));
                submission.further_expectations.push(Expectation {
                    cases: Some(Pattern::new(&format!("{{{}}}", names.join(",")))?),
                    ..expectation(&extra.tag)?
                });
            }
            found.all.push(submission);
        }
        found
            .all
            .sort_by_key(|submission| !submission.is_accepted());
        Ok(found)
    }
}

fn is_built_with(resource: &Resource, kind: &str, role: &str) -> bool {
    let matches =
        |pattern: &str| Pattern::new(pattern.trim()).is_ok_and(|pattern| pattern.matches(kind));
    let mut patterns = resource
        .for_types
        .iter()
        .flat_map(|patterns| patterns.split(';'));
    patterns.any(matches) && resource.assets.all.iter().any(|asset| asset.name == role)
}

fn expectation(tag: &str) -> Result<Expectation> {
    use Class::{Ac, Rte, Tle, Wa};
    let (permitted, required): (&[Class], &[Class]) = match tag {
        "main" | "accepted" => (&[Ac], &[]),
        "wrong-answer" | "presentation-error" => (&[Ac, Wa], &[Wa]),
        "time-limit-exceeded" => (&[Ac, Tle], &[Tle]),
        "time-limit-exceeded-or-accepted" => (&[Ac, Tle], &[]),
        "time-limit-exceeded-or-memory-limit-exceeded" => (&[Ac, Tle, Rte], &[Tle, Rte]),
        "memory-limit-exceeded" | "runtime-error" => (&[Ac, Rte], &[Rte]),
        "rejected" => (&[], &[Wa, Tle, Rte]),
        _ => bail!("the tag `{tag}` is unknown"),
    };
    Ok(Expectation::verdicts(permitted, required))
}
