//! The problem of a source file, from the cases and settings that lie beside it.
//!
//! Cases that are stored under the source's name are always its own. Those that carry no name, as in
//! `test/`, are its own only if the folder holds no solution to another problem.

mod atcoder_tools;
mod cargo_compete;
mod cph;
mod folders;
mod pairs;
pub mod sources;
mod store;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::problem_toml::{self, SETTINGS_FILE};
use super::{not_applied, plain, program_at, with_programs_of};
use crate::model::{OwnSolution, Problem};
use crate::os::files::{self, shown};
use crate::os::system::quote_word;
use sources::Sources;
use store::Store;

/// Where `listen`, `add` and `stress` put cases: in a folder for each source.
pub const OWN_CASES: &str = "cases";
/// The folders of oj and of atcoder-cli.
pub const USUAL_FOLDERS: [&str; 2] = ["test", "tests"];

pub struct SourceFile<'a> {
    /// Absolute.
    pub path: &'a Path,
    /// The root of its Cargo package and the name of its binary, if it is one.
    pub binary: Option<(PathBuf, String)>,
    /// Of all languages.
    pub extensions: &'a [String],
}

impl SourceFile<'_> {
    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(self.path)
    }

    fn own_cases(&self, home: &Sources) -> PathBuf {
        match &self.binary {
            Some((root, binary)) => root.join(OWN_CASES).join(binary),
            None => {
                let (all, stem) = (self.folder().join(OWN_CASES), sources::stem(self.path));
                let is_own = |folder: &PathBuf| home.is_own_name(&files::name(folder));
                let exact = Some(all.join(&stem)).filter(|folder| folder.is_dir());
                let alike = || files::entries(&all).ok()?.into_iter().find(is_own);
                exact.or_else(alike).unwrap_or(all.join(stem))
            }
        }
    }
}

/// The folders in which a source's cases are looked for, each with the sources that share it.
fn homes(source: &SourceFile) -> Result<Vec<Sources>> {
    let mut homes = vec![Sources::beside(source.path, source.extensions)?];
    if let Some((root, _)) = source.binary.as_ref().filter(|b| b.0 != source.folder()) {
        homes.push(Sources::of_package(root, source.path)?);
    }
    Ok(homes)
}

/// As [`read`], for a command that judges nothing: an error among the cases is only a warning.
pub fn read_settings(source: &SourceFile) -> Result<Problem> {
    let found = with_cases(source).map(|(problem, _)| problem);
    found.or_else(|error| {
        let mut stored = Store::default();
        stored.warnings.push(format!("{error:#}"));
        problem(source, &homes(source)?, stored)
    })
}

pub fn read(source: &SourceFile) -> Result<Problem> {
    let (mut problem, unclaimed) = with_cases(source)?;
    problem.warnings.extend(unclaimed);
    Ok(problem)
}

/// The problem, and a warning of any cases that may or may not be the source's.
fn with_cases(source: &SourceFile) -> Result<(Problem, Option<String>)> {
    let homes = homes(source)?;
    let (mut stores, mut places, mut unclaimed) = (Vec::new(), Vec::new(), None);
    for home in &homes {
        stores.extend(named_stores(home)?);
        let usual =
            USUAL_FOLDERS
                .iter()
                .chain(&[".cph", "testcases", "metadata.json", SETTINGS_FILE]);
        places.extend(usual.map(|name| home.folder.join(name)));
        match home.other_problem() {
            None => stores.extend(unnamed_stores(home)?),
            Some(other) => {
                let found = unnamed_stores(home)
                    .unwrap_or_default()
                    .into_iter()
                    .find(|store| !store.cases.is_empty());
                unclaimed = unclaimed.or(found.map(|store| (store.origin, other)));
            }
        }
    }
    places.extend(stores.iter().flat_map(Store::files));
    let mut stored = Store::merged(stores);
    let cases = std::mem::take(&mut stored.cases);
    let mut problem = problem(source, &homes, stored)?;
    if problem.cases_folder.is_dir() {
        plain::find_cases(&mut problem, super::cases::looks_like_a_case)?;
    }
    store::add_cases(&mut problem, cases);
    let name = quote_word(&problem.name);
    let unclaimed = unclaimed.map(|(origin, other)| {
        let (origin, other) = (shown(&origin), shown(&other));
        format!(
            "the cases in {origin} are left out, as they may be those of {other}; if they are for {name}, say -d {}",
            quote_word(&origin)
        )
    });
    problem.why_no_cases = Some(format!(
        "there are no cases beside {name}; paste one with `judge add {name}`, or use another source's with `judge test OTHER -s {name}`"
    ));
    problem.other_case_places = places;
    Ok((problem, unclaimed))
}

/// A folder named with `-d` that has no ordinary case, in the layout of another tool.
pub fn read_folder(plain: Problem, solution: Option<&Path>) -> Result<Problem> {
    let sources = Sources::visiting(&plain.cases_folder, solution);
    let mut stores = named_stores(&sources)?;
    stores.extend(cph::in_folder(&sources.folder, &sources.path)?);
    stores.extend(cargo_compete::in_folder(&sources.folder, &sources.stem)?);
    if stores.is_empty() {
        stores.extend(atcoder_tools::read(&sources)?);
    }
    if stores.is_empty() {
        return Ok(plain);
    }
    let mut stored = Store::merged(stores);
    let cases = std::mem::take(&mut stored.cases);
    let mut problem = match stored.stated.is_empty() {
        true => plain,
        false => {
            let other = plain::with_rules(&plain.cases_folder, stored.stated.rules());
            with_programs_of(plain, other)
        }
    };
    problem.warnings.extend(stored.warnings);
    store::add_cases(&mut problem, cases);
    Ok(problem)
}

fn named_stores(home: &Sources) -> Result<Vec<Store>> {
    let mut stores = folders::named(home)?;
    stores.extend(pairs::named(home, &home.folder)?);
    stores.extend(cph::in_folder(&home.folder.join(".cph"), &home.path)?);
    let suites = home.folder.join("testcases");
    stores.extend(cargo_compete::in_folder(&suites, &home.stem)?);
    Ok(stores)
}

fn unnamed_stores(home: &Sources) -> Result<Vec<Store>> {
    let mut stores = folders::unnamed(home)?;
    stores.extend(atcoder_tools::read(home)?);
    Ok(stores)
}

/// The problem without its cases. What `problem.toml` says goes before what other tools stored.
fn problem(source: &SourceFile, homes: &[Sources], stored: Store) -> Result<Problem> {
    let (cases, mut warnings) = (source.own_cases(&homes[0]), stored.warnings);
    let mut folder = cases.clone();
    for home in homes {
        let settings = home.folder.join(SETTINGS_FILE);
        if !settings.is_file() {
            warnings.extend(super::misnamed(&home.folder, SETTINGS_FILE));
        } else if home.other_problem().is_none() && !folder.join(SETTINGS_FILE).exists() {
            folder.clone_from(&home.folder);
        } else {
            let own = shown(&cases.join(SETTINGS_FILE));
            let reason = format!("those of {} belong in {own}", files::name(source.path));
            warnings.push(not_applied(&settings, &reason));
        }
    }
    let for_all = cases.with_file_name(SETTINGS_FILE);
    if for_all.is_file() {
        warnings.push(not_applied(
            &for_all,
            "each source has its own, in its folder there",
        ));
    }
    let name = crate::os::paths::slashed(shown(source.path));
    let mut problem = problem_toml::read_over(stored.stated.rules(), &name, &folder, &cases)?;
    problem.solution = OwnSolution::Named(program_at(source.path)?);
    problem.is_source_file = true;
    problem.stress_prefix = Some("stress/");
    problem.url = problem.url.or(stored.stated.url);
    problem.warnings.extend(warnings);
    Ok(problem)
}
