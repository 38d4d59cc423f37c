//! From what the user named to the programs of a stress test, and the place for its finding.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};

use super::tester::{Programs, Tester};
use crate::commands::context::Context;
use crate::commands::scaffold::case::Place;
use crate::commands::select::{self, Request, USUAL_CASES};
use crate::formats::{self, SETTINGS_FILE, program_at};
use crate::model::{Case, Contents, Deferred, Problem, Program, Source};
use crate::os::files::shown;
use crate::os::uninterrupted;
use crate::report;

/// What the user named, in place of the problem's own. Each is a file or a command line.
pub struct Helpers {
    pub generator: Option<String>,
    pub reference: Option<String>,
    pub validator: Option<String>,
}

/// The problem `name`, with its cases in the folder that `request` names.
pub fn problem(context: &Context, name: Option<&str>, request: &Request) -> Result<Problem> {
    let named = name
        .map(|name| select::settings(context, name))
        .transpose()?;
    let folder = match (&request.cases, named) {
        (None, Some(named)) => return Ok(named),
        (Some(folder), Some(named)) => {
            return formats::read_settings(&context.cwd.join(folder), Some(named));
        }
        (folder, None) => folder.as_deref().unwrap_or(Path::new(USUAL_CASES)),
    };
    let mut problem = formats::read_settings(&context.cwd.join(folder), None)?;
    // Of a folder that was named only for its cases, the rules apply but not the validators.
    problem.input_validators = Ok(Vec::new());
    Ok(problem)
}

pub fn tester<'a>(
    context: &'a Context,
    problem: &Problem,
    request: &Request,
    helpers: &Helpers,
    destination: &Destination,
) -> Result<Tester<'a>> {
    let missing = |role| format!("name a {role} with --{role}, or as `{role}` in {SETTINGS_FILE}");
    let first_validator = problem
        .input_validators
        .clone()
        .map(|all| all.into_iter().next());
    let programs = Programs {
        solution: request.solution_for(context, problem)?,
        generator: helper(&helpers.generator, problem.generator.clone())?
            .with_context(|| missing("generator"))?,
        reference: helper(&helpers.reference, problem.reference.clone())?,
        validator: helper(&helpers.validator, first_validator.transpose())?,
    };
    let mut warnings = problem.warnings.clone();
    let overrides = request.overrides_for(context, problem, &mut warnings)?;
    warnings.iter().for_each(|warning| report::warn(warning));
    // The rules that the saved case will have.
    let rules = overrides.apply(problem.rules_of(destination.prefix));
    let can_check = programs.reference.is_some() || rules.interactor.is_some();
    ensure!(can_check, missing("reference"));
    let judge = context.judge(request.jobs);
    Ok(Tester::new(judge, programs, Arc::new(rules)))
}

fn helper(named: &Option<String>, own: Option<Deferred<Program>>) -> Result<Option<Program>> {
    let Some(text) = named else {
        return own.transpose().map_err(|cause| anyhow!(cause));
    };
    let is_command = text.contains(char::is_whitespace) || which::which(text).is_ok();
    Ok(Some(match is_command && !Path::new(text).exists() {
        true => Program::new(Source::Command(text.clone()), text),
        false => program_at(Path::new(text))?,
    }))
}

/// Where a finding is saved: the folder that `judge test` reads with the same flags.
pub struct Destination {
    folder: PathBuf,
    prefix: &'static str,
    /// The smallest finding so far.
    pub saved: Option<Case>,
    /// This run wrote that case, and so may replace it.
    is_own: bool,
}

impl Destination {
    pub fn of(problem: &Problem) -> Result<Self> {
        let folder = problem.cases_folder.clone();
        let prefix = problem.stress_prefix.filter(|_| !folder.is_file());
        let prefix = prefix.with_context(|| {
            let folder = shown(&folder);
            format!("{folder} cannot take a new case; name a plain folder with -d")
        })?;
        Ok(Self {
            folder,
            prefix,
            saved: None,
            is_own: false,
        })
    }

    /// Saves a finding in place of the one before it, unless an earlier run has saved the same.
    pub fn save(&mut self, contents: &Contents) -> Result<()> {
        uninterrupted(|| {
            if let Some(larger) = self.saved.take().filter(|_| self.is_own) {
                for path in larger.answer.iter().chain([&larger.input]) {
                    fs::remove_file(path)
                        .with_context(|| format!("cannot replace {}", shown(path)))?;
                }
            }
            let place = Place::numbered(&self.folder, self.prefix, contents)?;
            self.is_own = !place.holds(contents);
            self.saved = Some(place.save(contents)?);
            Ok(())
        })
    }
}
