//! From what the user named to the programs of a stress test, and the place for its finding.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::round::{Programs, Referee};
use crate::build::cargo::loose_file;
use crate::commands::scaffold::case::Place;
use crate::commands::select::{Request, USUAL_CASES};
use crate::formats::cases::FOUND_BY_STRESS;
use crate::formats::icpc;
use crate::formats::problem_toml::{Helpers, Problem, SETTINGS_FILE};
use crate::model::{Case, Contents, Overrides, Program, Rules, Source};
use crate::os::files::shown;
use crate::os::uninterrupted;

const GROUP: &str = "stress/";

pub struct Saved {
    pub case: Case,
    /// This run wrote it, and so may take it back.
    is_new: bool,
}

pub struct Setup {
    pub problem: Option<Problem>,
    /// In place of the problem's own, as are the fields below.
    pub solution: Option<Source>,
    pub helpers: Helpers,
    pub cases: Option<PathBuf>,
    pub overrides: Overrides,
}

impl Setup {
    pub fn referee(&self, jobs: usize, warnings: &mut Vec<String>) -> Result<Referee> {
        let solution = match (&self.solution, &self.problem) {
            (Some(source), _) => source.clone(),
            (None, Some(problem)) => problem.solution()?,
            (None, None) => bail!("name a problem, or a solution with -s or -c"),
        };
        let (folder, _) = self.destination();
        ensure!(
            !folder.is_file() && !icpc::is_package(folder),
            "{} cannot take a new case; name a plain folder with -d",
            shown(folder)
        );
        let mut solution = loose_file::program(solution)?;
        let rules = self.rules(&mut solution, jobs, warnings)?;
        let rules = self.overrides.apply(&rules);
        let helper = |role: fn(&Helpers) -> &Option<String>| {
            let source = match (role(&self.helpers), &self.problem) {
                (Some(text), _) => Some(file_or_command(text)),
                (None, Some(problem)) => role(&problem.helpers).as_ref().map(|file| {
                    let settings = shown(&problem.folder.join(SETTINGS_FILE));
                    Source::at(&problem.folder.join(file)).context(settings)
                }),
                (None, None) => None,
            };
            source
                .map(|source| loose_file::program(source?))
                .transpose()
        };
        let missing =
            |role| format!("name a {role} with --{role}, or as `{role}` in {SETTINGS_FILE}");
        let programs = Programs {
            solution,
            generator: helper(|named| &named.generator)?.with_context(|| missing("generator"))?,
            reference: helper(|named| &named.reference)?,
            validator: helper(|named| &named.validator)?,
        };
        let can_check = programs.reference.is_some() || rules.interactor.is_some();
        ensure!(can_check, missing("reference"));
        Ok(Referee::new(programs, Arc::new(rules)))
    }

    /// Saves a finding as a case, unless an earlier run has, in place of a larger one.
    pub fn save(&self, contents: &Contents, larger: Option<Saved>) -> Result<Saved> {
        let (folder, prefix) = self.destination();
        uninterrupted(|| {
            if let Some(Saved { case, is_new: true }) = larger {
                for path in case.answer.iter().chain([&case.input]) {
                    fs::remove_file(path)
                        .with_context(|| format!("cannot replace {}", shown(path)))?;
                }
            }
            let place = Place::numbered(folder, prefix, contents)?;
            let is_new = !place.holds(contents);
            let case = place.save(contents)?;
            Ok(Saved { case, is_new })
        })
    }

    /// The folder that `judge test` reads with the same flags, and how a finding's name starts.
    fn destination(&self) -> (&Path, &str) {
        match (&self.cases, &self.problem) {
            (Some(folder), _) => (folder, FOUND_BY_STRESS),
            (None, Some(problem)) => (&problem.cases_folder, GROUP),
            (None, None) => (Path::new(USUAL_CASES), FOUND_BY_STRESS),
        }
    }

    /// Those that the saved case will have.
    fn rules(
        &self,
        solution: &mut Arc<Program>,
        jobs: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Arc<Rules>> {
        let (folder, problem) = (self.destination().0, self.problem.as_ref());
        let request = Request {
            cases: self.cases.clone(),
            overrides: self.overrides.clone(),
            jobs,
            ..Request::default()
        };
        warnings.extend(problem.iter().flat_map(|problem| problem.warnings.clone()));
        if let Some(mut tasks) = request.package_tasks(folder, problem, solution, warnings)? {
            return Ok(tasks.swap_remove(0).rules);
        }
        if let Some(rules) = request.stated_rules(folder, problem, warnings) {
            return Ok(Arc::new(rules));
        }
        let case = Case {
            name: self.destination().1.to_owned(),
            input: PathBuf::new(),
            answer: None,
        };
        Ok(problem.map_or_else(Arc::default, |problem| problem.task(case).rules))
    }
}

fn file_or_command(text: &str) -> Result<Source> {
    let is_command = text.contains(char::is_whitespace) || which::which(text).is_ok();
    match is_command && !Path::new(text).exists() {
        true => Ok(Source::Command(text.to_owned())),
        false => Source::at(Path::new(text)),
    }
}
