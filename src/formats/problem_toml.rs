//! One problem of a workspace: its folder, its `problem.toml` and its cases.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::cases;
use crate::build::{self, language};
use crate::check::CheckerName;
use crate::model::{Case, Limits, Rules, Size, Source, Task, Time};
use crate::os::files::{self, shown};

pub const SETTINGS_FILE: &str = "problem.toml";

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    time_limit: Option<Time>,
    memory_limit: Option<Size>,
    output_limit: Option<Size>,
    checker: Option<Spanned<CheckerName>>,
    interactor: Option<Spanned<CheckerName>>,
    solution: Option<Spanned<PathBuf>>,
    generator: Option<String>,
    reference: Option<String>,
    validator: Option<String>,
    title: Option<String>,
    url: Option<String>,
    #[serde(default)]
    groups: BTreeMap<Spanned<String>, GroupSettings>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GroupSettings {
    args: Option<Vec<String>>,
    time_limit: Option<Time>,
    memory_limit: Option<Size>,
    output_limit: Option<Size>,
    checker: Option<Spanned<CheckerName>>,
    own_binary_only: Option<bool>,
}

/// The rules for the cases under one folder.
#[derive(Clone)]
struct Group {
    name: String,
    rules: Arc<Rules>,
    own_binary_only: bool,
}

/// The programs of a stress test, as they are named.
pub struct Helpers {
    pub generator: Option<String>,
    pub reference: Option<String>,
    pub validator: Option<String>,
}

pub struct Problem {
    pub name: String,
    /// Holds `problem.toml`; paths in that file start here.
    pub folder: PathBuf,
    pub cases_folder: PathBuf,
    pub url: Option<String>,
    pub checker_name: String,
    pub helpers: Helpers,
    manifest: PathBuf,
    solution: Option<Source>,
    /// The whole problem first, then its groups, each after the groups around it.
    groups: Vec<Group>,
    /// Of its settings.
    pub warnings: Vec<String>,
}

impl Problem {
    /// `manifest` is the Cargo package that has the problem's binary, if that is in Rust.
    pub fn load(
        name: &str,
        folder: PathBuf,
        cases_folder: PathBuf,
        manifest: PathBuf,
    ) -> Result<Self> {
        let path = folder.join(SETTINGS_FILE);
        let text = if path.exists() {
            files::read_text(&path)?
        } else {
            String::new()
        };
        let settings: Settings = files::parse_toml(&path, &text)?;
        let place = |offset: usize| {
            format!(
                "{}:{}",
                shown(&path),
                files::line_at(text.as_bytes(), offset)
            )
        };
        let checker = |name: &Spanned<CheckerName>| {
            (name.get_ref().checker(&folder)).with_context(|| place(name.span().start))
        };
        let interactor = |name: &Spanned<CheckerName>| {
            (name.get_ref().external(&folder)).with_context(|| place(name.span().start))
        };
        let solution = |file: &Spanned<PathBuf>| {
            Source::at(&folder.join(file.get_ref())).with_context(|| place(file.span().start))
        };

        let mut groups = vec![Group {
            name: String::new(),
            rules: Arc::new(Rules {
                limits: Limits::default().with(
                    settings.time_limit,
                    settings.memory_limit,
                    settings.output_limit,
                ),
                checker: settings.checker.as_ref().map(checker).transpose()?,
                interactor: settings.interactor.as_ref().map(interactor).transpose()?,
                ..Rules::default()
            }),
            own_binary_only: false,
        }];
        let mut named: Vec<_> = (settings.groups.iter())
            .map(|(key, changes)| (group_name(key.get_ref()), key, changes))
            .collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, key, changes) in &named {
            let group_folder = cases_folder.join(name);
            let place = place(key.span().start);
            ensure!(
                group_folder.is_dir(),
                "{place}: there is no folder {}",
                shown(&group_folder)
            );
            let outer = innermost(&groups, name);
            let mut rules = Rules::clone(&outer.rules);
            rules.limits = rules.limits.with(
                changes.time_limit,
                changes.memory_limit,
                changes.output_limit,
            );
            rules.args = changes.args.clone().unwrap_or(rules.args);
            rules.checker = changes
                .checker
                .as_ref()
                .map(checker)
                .transpose()?
                .or(rules.checker);
            groups.push(Group {
                name: name.to_owned(),
                rules: Arc::new(rules),
                own_binary_only: changes.own_binary_only.unwrap_or(outer.own_binary_only),
            });
        }
        let of_groups = settings.groups.values().map(|group| &group.checker);
        let checkers = of_groups.chain([&settings.checker]).flatten();
        let warning = |name: &Spanned<CheckerName>| {
            let warning = name.get_ref().warning()?;
            Some(format!("{}: {warning}", place(name.span().start)))
        };
        let mut warnings: Vec<String> = checkers.filter_map(warning).collect();
        let misplaced = cases_folder.join(SETTINGS_FILE);
        if misplaced != path && misplaced.is_file() {
            let (misplaced, path) = (shown(&misplaced), shown(&path));
            warnings.push(format!(
                "{misplaced} is not read: the settings belong in {path}"
            ));
        }
        let named = settings.interactor.as_ref().or(settings.checker.as_ref());
        Ok(Self {
            name: name.to_owned(),
            checker_name: named
                .map_or("tokens", |name| name.get_ref().as_str())
                .to_owned(),
            solution: settings.solution.as_ref().map(solution).transpose()?,
            url: settings.url,
            helpers: Helpers {
                generator: settings.generator,
                reference: settings.reference,
                validator: settings.validator,
            },
            folder,
            cases_folder,
            manifest,
            groups,
            warnings,
        })
    }

    /// What a problem's settings say of the page that it comes from.
    pub fn title_and_url(folder: &Path) -> Result<(Option<String>, Option<String>)> {
        let path = folder.join(SETTINGS_FILE);
        let settings: Settings = files::parse_toml(&path, &files::read_text(&path)?)?;
        Ok((settings.title, settings.url))
    }

    /// The rules of a case that is in no group.
    pub fn rules(&self) -> &Rules {
        &self.groups[0].rules
    }

    /// The `solution` of `problem.toml`; else the folder's `main.*`; else the Cargo binary.
    pub fn solution(&self) -> Result<Source> {
        if let Some(source) = &self.solution {
            return Ok(source.clone());
        }
        let mut mains = Vec::new();
        for path in files::entries(&self.folder)? {
            if build::is_main(&path) && language::of(&path)?.is_some() {
                mains.push(path);
            }
        }
        let is_for_cargo = |main: &Path| main.ends_with("main.rs") && self.manifest.is_file();
        match &mains[..] {
            [main] if !is_for_cargo(main) => Source::at(main),
            [] | [_] => Ok(Source::Cargo {
                manifest: self.manifest.clone(),
                binary: self.name.clone(),
            }),
            [first, second, ..] => bail!(
                "{} has both {} and {}; choose one with `solution = \"…\"` in {SETTINGS_FILE}",
                shown(&self.folder),
                files::name(first),
                files::name(second)
            ),
        }
    }

    /// Its own cases, and a warning for each file among them that is part of none.
    pub fn cases(&self) -> Result<(Vec<Case>, Vec<String>)> {
        if !self.cases_folder.is_dir() {
            return Ok(Default::default());
        }
        let is_expected = |name: &str| name == SETTINGS_FILE || name.ends_with(".md");
        let found = cases::find(&self.cases_folder)?;
        let (cases, mut warnings) = found.with_warnings(|name| !is_expected(name));
        let names: BTreeSet<&Path> = (cases.iter())
            .flat_map(|case| Path::new(&case.name).ancestors())
            .collect();
        for Group { name, .. } in &self.groups[1..] {
            let has_files = || files::walk(&self.cases_folder.join(name)).next().is_some();
            if !names.contains(Path::new(name)) && has_files() {
                let settings = shown(&self.folder.join(SETTINGS_FILE));
                warnings.push(format!(
                    "{settings}: no case's name starts with `{name}/`, so that group's settings are not applied"
                ));
            }
        }
        Ok((cases, warnings))
    }

    pub fn task(&self, case: Case) -> Task {
        let rules = innermost(&self.groups, &case.name).rules.clone();
        Task { case, rules }
    }

    /// Whether the case tests this problem's own binary, and means nothing for another solution.
    pub fn is_own_binary_only(&self, case: &Case) -> bool {
        innermost(&self.groups, &case.name).own_binary_only
    }
}

/// A group's folder as the names of its cases have it: `./a//b/` is `a/b`.
fn group_name(written: &str) -> String {
    let mut parts = Vec::new();
    for part in written.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn innermost<'a>(groups: &'a [Group], name: &str) -> &'a Group {
    let mut around = groups.iter().rev();
    around
        .find(|group| cases::is_under(name, &group.name))
        .unwrap_or(&groups[0])
}
