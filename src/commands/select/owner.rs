//! The problem that a folder given with `-d` belongs to, whose checker and limits hold for it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{library_checker, polygon};
use crate::formats::icpc;
use crate::formats::problem_toml::SETTINGS_FILE;
use crate::model::Rules;
use crate::os::files::{self, shown};

pub enum Owner {
    /// An ICPC package, and the folder's path under its `data/`.
    Package { root: PathBuf, group: String },
    /// A file that states the rules, and its reader.
    Settings(PathBuf, fn(&Path) -> Result<Rules>),
    /// A file whose rules are not applied, and what to do about that.
    Unread(PathBuf, String),
}

impl Owner {
    pub fn of(folder: &Path) -> Option<Self> {
        let folder = folder.canonicalize().ok()?;
        Self::package(&folder)
            .or_else(|| Self::with_settings(&folder))
            .or_else(|| Self::workspace_problem(&folder))
    }

    fn package(folder: &Path) -> Option<Self> {
        let is_data =
            |data: &&Path| data.ends_with("data") && data.parent().is_some_and(icpc::is_package);
        let data = folder.ancestors().find(is_data)?;
        let parts = folder.strip_prefix(data).ok()?.iter();
        let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
        Some(Self::Package {
            root: data.parent()?.to_owned(),
            group: parts.join("/"),
        })
    }

    fn with_settings(folder: &Path) -> Option<Self> {
        let file = |folder: &Path, name| Some(folder.join(name)).filter(|path| path.is_file());
        // Polygon keeps each set of tests in a folder beside the settings.
        let beside = folder.parent().filter(|_| {
            let name = files::name(folder);
            name.ends_with("tests") || name.starts_with("tests")
        });
        let xml = file(folder, "problem.xml").or_else(|| file(beside?, "problem.xml"));
        if let Some(path) = xml {
            return Some(Self::Settings(path, polygon::rules));
        }
        if let Some(path) = file(folder, "info.toml") {
            return Some(Self::Settings(path, library_checker::rules));
        }
        let advice = "give them with -t, -m and --checker".to_owned();
        file(folder, "task.yaml").map(|path| Self::Unread(path, advice))
    }

    fn workspace_problem(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|cases| {
            let root = cases
                .parent()
                .filter(|all| all.ends_with("cases"))?
                .parent()?;
            let name = files::name(cases);
            let places = [root.join("problems").join(&name), cases.to_owned()];
            let mut settings = places.iter().map(|place| place.join(SETTINGS_FILE));
            let advice = format!("to apply them, name the problem {name} in its workspace");
            Some(Self::Unread(settings.find(|path| path.is_file())?, advice))
        })
    }

    /// The rules of a problem that is no package, or else a warning.
    pub fn rules(&self, warnings: &mut Vec<String>) -> Option<Rules> {
        match self {
            Self::Package { .. } => None,
            Self::Settings(path, read) => read(path)
                .inspect_err(|error| warnings.push(not_applied(path, &format!("{error:#}"))))
                .ok(),
            Self::Unread(path, advice) => {
                warnings.push(not_applied(path, advice));
                None
            }
        }
    }
}

pub fn not_applied(settings: &Path, reason: &str) -> String {
    let settings = shown(settings);
    format!("the checker and limits of {settings} are not applied: {reason}")
}
