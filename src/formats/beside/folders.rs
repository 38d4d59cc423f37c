//! Folders of cases beside a source, such as oj's `test/` and atcoder-cli's `tests/`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::sources::{Sources, is_among, subject};
use super::store::Store;
use super::{OWN_CASES, USUAL_FOLDERS, pairs};
use crate::formats::{self, SETTINGS_FILE, cases};
use crate::os::files::{self, shown};

/// Subfolders that divide one problem's cases. Any other may be another problem's.
const GROUPS: &str = "sample samples secret custom stress manual hack hacks random subtask group";

/// `STEM/`, `test/STEM/`, and `test/STEM-1.in`.
pub fn named(home: &Sources) -> Result<Vec<Store>> {
    let mut stores = Vec::new();
    let is_reserved = |name: &&str| name.eq_ignore_ascii_case(&home.stem);
    let mut reserved = USUAL_FOLDERS.iter().chain(&[OWN_CASES, "target"]);
    if !reserved.any(is_reserved) && !subject(&home.stem).is_empty() {
        stores.extend(own_subfolder(home, &home.folder)?);
    }
    for folder in usual_folders(home) {
        stores.extend(own_subfolder(home, &folder)?);
        stores.extend(pairs::named(home, &folder)?);
    }
    Ok(stores)
}

pub fn unnamed(home: &Sources) -> Result<Vec<Store>> {
    let mut stores = Vec::new();
    for folder in usual_folders(home) {
        let Some(mut store) = read(&folder)? else {
            continue;
        };
        let is_unnamed = |name: &str| match name.split_once('/') {
            Some((group, _)) => is_among(&group.to_lowercase(), GROUPS),
            None => !pairs::starts_with_label(name),
        };
        let named = Vec::from_iter(store.cases.extract_if(.., |case| !is_unnamed(&case.name)));
        let is_own = |name: &str| {
            let first = name.split('/').next().unwrap_or_default();
            home.is_own_name(first) || pairs::own_part(home, name).is_some()
        };
        if let Some(other) = named.iter().find(|case| !is_own(&case.name)) {
            store.warnings.push(format!(
                "cases such as {} are left out, as they may be another problem's; -d {} takes all",
                shown(&other.input),
                shown(&folder)
            ));
        }
        stores.push(store);
    }
    Ok(stores)
}

fn usual_folders(home: &Sources) -> impl Iterator<Item = PathBuf> {
    let folders = USUAL_FOLDERS.iter().map(|name| home.folder.join(name));
    folders.filter(|folder| folder.is_dir())
}

fn own_subfolder(home: &Sources, folder: &Path) -> Result<Option<Store>> {
    let is_own = |path: &PathBuf| home.is_own_name(&files::name(path)) && path.is_dir();
    let own = files::entries(folder)?.into_iter().find(is_own);
    own.map_or(Ok(None), |folder| read(&folder))
}

fn read(folder: &Path) -> Result<Option<Store>> {
    if formats::has_format(folder) {
        let name = shown(folder);
        let warning = format!(
            "{name} has its own checker and limits, and is left out; to use it, say -d {name}"
        );
        return Ok(Some(Store::without_cases(folder, warning)));
    }
    let (cases, warnings) = cases::find(folder)?.with_warnings(cases::looks_like_a_case);
    let mut found = match Store::of(folder, cases, warnings) {
        None => pairs::unnamed(folder)?,
        found => found,
    };
    let settings = folder.join(SETTINGS_FILE);
    if let Some(store) = found.as_mut().filter(|_| settings.is_file()) {
        let advice = "move the file beside the source, or to cases/NAME/ for the source NAME";
        store.warnings.push(formats::not_applied(&settings, advice));
    }
    Ok(found)
}
