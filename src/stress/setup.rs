//! From what the user named to the programs of a stress test, and the place for its finding.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::round::{Programs, Referee};
use crate::build::Source;
use crate::cases::Case;
use crate::files::shown;
use crate::judging::Rules;
use crate::linked;
use crate::package;
use crate::plan::{Overrides, USUAL_CASES};
use crate::problem::{Helpers, Problem, SETTINGS_FILE};
use crate::scaffold::case::{Contents, Place};

const GROUP: &str = "stress/";

pub struct Setup {
    pub problem: Option<Problem>,
    /// In place of the problem's own, as are the fields below.
    pub solution: Option<Source>,
    pub helpers: Helpers,
    pub cases: Option<PathBuf>,
    pub overrides: Overrides,
}

impl Setup {
    pub fn referee(&self) -> Result<Referee> {
        let solution = match (&self.solution, &self.problem) {
            (Some(source), _) => source.clone(),
            (None, Some(problem)) => problem.solution()?,
            (None, None) => bail!("name a problem, or a solution with -s or -c"),
        };
        let (folder, _) = self.destination();
        ensure!(
            !folder.is_file() && !package::is_package(folder),
            "{} cannot take a new case; name a plain folder with -d",
            shown(folder)
        );
        let rules = self.overrides.apply(&self.rules());
        let helper = |role: fn(&Helpers) -> &Option<String>| {
            let source = match (role(&self.helpers), &self.problem) {
                (Some(text), _) => Some(file_or_command(text)),
                (None, Some(problem)) => role(&problem.helpers).as_ref().map(|file| {
                    let settings = shown(&problem.folder.join(SETTINGS_FILE));
                    Source::at(&problem.folder.join(file)).context(settings)
                }),
                (None, None) => None,
            };
            source.map(|source| linked::program(source?)).transpose()
        };
        let missing =
            |role| format!("name a {role} with --{role}, or as `{role}` in {SETTINGS_FILE}");
        let programs = Programs {
            solution: linked::program(solution)?,
            generator: helper(|named| &named.generator)?.with_context(|| missing("generator"))?,
            reference: helper(|named| &named.reference)?,
            validator: helper(|named| &named.validator)?,
        };
        let can_check = programs.reference.is_some() || rules.interactor.is_some();
        ensure!(can_check, missing("reference"));
        Ok(Referee::new(programs, Arc::new(rules)))
    }

    /// Saves a finding as a case, unless an earlier run has.
    pub fn save(&self, contents: &Contents) -> Result<Case> {
        let (folder, prefix) = self.destination();
        Place::numbered(folder, prefix, contents)?.save(contents)
    }

    /// The folder that `judge test` reads with the same flags, and how a finding's name starts.
    fn destination(&self) -> (&Path, &str) {
        match (&self.cases, &self.problem) {
            (Some(folder), _) => (folder, "stress-"),
            (None, Some(problem)) => (&problem.cases_folder, GROUP),
            (None, None) => (Path::new(USUAL_CASES), "stress-"),
        }
    }

    /// Those that the saved case will have.
    fn rules(&self) -> Arc<Rules> {
        let case = Case {
            name: self.destination().1.to_owned(),
            input: PathBuf::new(),
            answer: None,
        };
        (self.problem.as_ref()).map_or_else(Arc::default, |problem| problem.task(case).rules)
    }
}

fn file_or_command(text: &str) -> Result<Source> {
    let is_command = text.contains(char::is_whitespace) || which::which(text).is_ok();
    match is_command && !Path::new(text).exists() {
        true => Ok(Source::Command(text.to_owned())),
        false => Source::at(Path::new(text)),
    }
}
