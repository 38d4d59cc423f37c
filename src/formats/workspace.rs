//! A folder with `problems/` and `cases/`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};

use super::problem_toml::{Problem, SETTINGS_FILE};
use crate::build::{self, cargo};
use crate::os::files::{self, shown};

pub struct Workspace {
    pub root: PathBuf,
    /// Listed once, as each problem is looked up among them.
    names: OnceLock<BTreeSet<String>>,
    binaries: OnceLock<BTreeSet<String>>,
}

impl Workspace {
    pub fn at(root: PathBuf) -> Self {
        Self {
            root,
            names: OnceLock::new(),
            binaries: OnceLock::new(),
        }
    }

    /// The nearest workspace at or above the current folder.
    pub fn find() -> Result<Self> {
        let here = std::env::current_dir().context("cannot read the current folder")?;
        let is_root = |folder: &&Path| {
            let has = |name| folder.join(name).exists();
            has("problems/Cargo.toml") || (has("cases") && (has("problems") || has("Cargo.toml")))
        };
        let root = here.ancestors().find(is_root).context(
            "no workspace here or above: make one with `judge init`, or judge one file with `judge test -s SOLUTION -d CASES`",
        )?;
        Ok(Self::at(root.into()))
    }

    pub fn problems_folder(&self) -> PathBuf {
        self.root.join("problems")
    }

    pub fn problems_manifest(&self) -> PathBuf {
        self.problems_folder().join("Cargo.toml")
    }

    pub fn cases_folder(&self) -> PathBuf {
        self.root.join("cases")
    }

    /// Every name that has a problem's folder or a folder of cases, in natural order.
    pub fn names(&self) -> Result<Vec<String>> {
        let mut folders = files::entries(&self.problems_folder())?;
        folders.retain(|folder| is_problem(folder));
        for path in files::entries(&self.cases_folder())? {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            if path.is_dir() {
                folders.push(path);
            } else if extension == "in" || extension == "ans" || extension == "out" {
                bail!(
                    "{} belongs to no problem: move it to cases/PROBLEM/",
                    shown(&path)
                );
            }
        }
        let mut names: Vec<String> = folders.iter().map(|folder| files::name(folder)).collect();
        names.sort_by(|a, b| crate::model::natural_order(a, b));
        names.dedup();
        Ok(names)
    }

    pub fn problem(&self, name: &str) -> Result<Problem> {
        if !remembered(&self.names, || self.names())?.contains(name) {
            let names = self.names()?;
            match names.is_empty() {
                true => bail!("there is no problem `{name}`; make one with `judge new`"),
                false => bail!(
                    "there is no problem `{name}`; there are {}",
                    names.join(", ")
                ),
            }
        }
        let (folder, cases) = (
            self.problems_folder().join(name),
            self.cases_folder().join(name),
        );
        if is_problem(&folder) {
            return Problem::load(name, folder, cases, self.problems_manifest());
        }
        // In an ordinary Rust project, cases are named after a binary of the root package.
        let manifest = self.root.join("Cargo.toml");
        if manifest.is_file()
            && remembered(&self.binaries, || cargo::binaries(&manifest))?.contains(name)
        {
            return Problem::load(name, cases.clone(), cases, manifest);
        }
        bail!(
            "{} has no problem: there is no {}",
            shown(&cases),
            shown(&folder.join("main.rs"))
        )
    }
}

fn remembered(
    known: &OnceLock<BTreeSet<String>>,
    list: impl FnOnce() -> Result<Vec<String>>,
) -> Result<&BTreeSet<String>> {
    if let Some(names) = known.get() {
        return Ok(names);
    }
    let names = list()?;
    Ok(known.get_or_init(|| names.into_iter().collect()))
}

fn is_problem(folder: &Path) -> bool {
    folder.join(SETTINGS_FILE).is_file()
        || files::entries(folder)
            .is_ok_and(|entries| entries.iter().any(|path| build::is_main(path)))
}
