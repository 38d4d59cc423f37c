//! Finding the problems in a contest's folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{is_package_root, yaml};
use crate::os::files::{self, shown};
use crate::os::paths::inside;

/// As in Library Checker's repository, or in one with a folder for each round.
const DEPTH: usize = 3;

#[derive(Deserialize)]
struct Listed {
    id: String,
}

/// The packages that its `problems.yaml` lists; without one, all that lie in or below it.
pub fn problems_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = folder.join("problems.yaml");
    let listed: Vec<Listed> = yaml::read(&list, |text| text)?;
    if listed.is_empty() {
        return below(folder, DEPTH);
    }
    let paths = listed.iter().map(|problem| inside(folder, &problem.id));
    paths.collect::<Result<_>>().with_context(|| shown(&list))
}

fn below(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let entries = files::entries(folder)?;
    let mut found = Vec::new();
    for path in entries.iter().filter(|path| path.is_dir()) {
        if is_package_root(path) {
            found.push(path.clone());
        } else if depth > 1 {
            found.extend(below(path, depth - 1)?);
        }
    }
    // Archives beside folders are taken to be exports of those.
    if found.is_empty() && depth == DEPTH {
        let is_archive = |path: &PathBuf| {
            path.extension()
                .is_some_and(|end| end == "zip" || end == "kpp")
        };
        found.extend(entries.into_iter().filter(is_archive));
    }
    Ok(found)
}
