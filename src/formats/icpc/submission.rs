//! The programs under `submissions/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::expectation::{Class, Entry, Pattern, Rule};
use super::metadata::Version;
use super::{Package, programs};
use crate::build::{self, BuildError};
use crate::formats::yaml;
use crate::model::Program;
use crate::os::files::{self, shown};

pub struct Submission {
    /// Its path under `submissions/`.
    pub name: String,
    pub program: Arc<Program>,
    /// Folders whose files it finds in its working directory.
    pub files: Vec<PathBuf>,
    pub folder_rule: Rule,
    /// From `submissions.yaml`.
    pub further_rules: Vec<Rule>,
}

impl Submission {
    pub fn rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        [&self.folder_rule].into_iter().chain(&self.further_rules)
    }

    pub fn is_in(&self, folder: &str) -> bool {
        self.name.split('/').next() == Some(folder)
    }

    /// The overall verdicts that its rules leave open; empty when that is all of them.
    pub fn expected(&self) -> Vec<Class> {
        let rules = self.rules().filter(|rule| rule.cases.is_none());
        let required = rules.clone().find_map(|rule| rule.required.clone());
        let permitted = || rules.into_iter().find_map(|rule| rule.permitted.clone());
        required.or_else(permitted).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Submissions {
    pub runnable: Vec<Submission>,
    /// Names, each with the reason.
    pub unknown: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

pub fn all(package: &Package) -> Result<Submissions> {
    let root = package.root.join("submissions");
    let settings = root.join("submissions.yaml");
    let entries: BTreeMap<String, Option<Entry>> = yaml::read(&settings, |text| text)?;
    let mut patterns = Vec::new();
    for (pattern, entry) in entries {
        patterns.push((
            Pattern::new(&pattern).with_context(|| shown(&settings))?,
            entry.unwrap_or_default(),
        ));
    }
    let mut all = Submissions::default();
    let mut names = Vec::new();
    for folder in programs::entries(&root)? {
        if folder.is_file() && folder != settings && programs::is_program(&folder) {
            all.unknown.push((
                files::name(&folder),
                "it is in no folder that tells its verdict".into(),
            ));
        }
        for path in programs::entries(&folder)?
            .iter()
            .filter(|path| programs::is_program(path))
        {
            let name = format!("{}/{}", files::name(&folder), files::name(path));
            names.push(name.clone());
            let matching: Vec<_> = patterns
                .iter()
                .filter(|(pattern, _)| pattern.covers(&name))
                .collect();
            let language = matching
                .iter()
                .rev()
                .find_map(|(_, entry)| entry.language.as_deref());
            let entry = matching
                .iter()
                .rev()
                .find_map(|(_, entry)| entry.entrypoint.clone());
            let language = match build::language_of(path, language) {
                Ok(language) => language,
                Err(BuildError::Unavailable(reason)) => {
                    all.unknown.push((name, reason));
                    continue;
                }
                Err(error) => bail!("{error}"),
            };
            let (source, files) = programs::submitted(package, path, language, entry)?;
            let mut rules = rules(package, path, &matching).with_context(|| shown(&settings))?;
            all.runnable.push(Submission {
                folder_rule: rules.remove(0),
                further_rules: rules,
                program: Program::labelled(source, name.clone()),
                files,
                name,
            });
        }
    }
    for (pattern, _) in patterns {
        if !names.iter().any(|name| pattern.covers(name)) {
            all.warnings.push(format!(
                "{}: `{}` matches no submission",
                shown(&settings),
                pattern.text()
            ));
        }
    }
    Ok(all)
}

/// The folder's rule first.
fn rules(package: &Package, path: &Path, matching: &[&(Pattern, Entry)]) -> Result<Vec<Rule>> {
    let folder = files::name(path.parent().unwrap_or(path));
    let mut of_folder = Entry::for_folder(&folder);
    if ![
        "accepted",
        "wrong_answer",
        "time_limit_exceeded",
        "run_time_error",
    ]
    .contains(&folder.as_str())
    {
        let source = files::read_start(path, 64 << 10).unwrap_or_default();
        of_folder = Entry::from_comment(&String::from_utf8_lossy(&source)).unwrap_or(of_folder);
    }
    let mut rules = Vec::new();
    for (pattern, entry) in matching {
        match pattern.text() == folder {
            true => of_folder = entry.clone().over(of_folder),
            false => rules.extend(entry.rules()?),
        }
    }
    rules.splice(..0, of_folder.rules()?);
    if package.metadata.version != Version::Current && folder != "accepted" {
        rules
            .iter_mut()
            .for_each(|rule| rule.is_lower_bound = false);
    }
    Ok(rules)
}
