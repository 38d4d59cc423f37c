//! The files that a new problem starts with.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::formats::workspace::Workspace;
use crate::os::files::{self, shown};

pub const FOLDER: &str = "template";
pub const MAIN: &str = include_str!("../../../templates/main.rs");
pub const READER: &str = include_str!("../../../templates/input.rs");
pub const SETTINGS: &str = include_str!("../../../templates/problem.toml");

/// The user's template for all workspaces, if there is one.
pub fn personal() -> Option<PathBuf> {
    let folder = crate::os::paths::config_folder()?
        .join("judge")
        .join(FOLDER);
    folder.is_dir().then_some(folder)
}

/// The folder of the template that applies; `None` for the built-in one.
pub fn find(workspace: &Workspace) -> Option<PathBuf> {
    let own = workspace.root.join(FOLDER);
    own.is_dir().then_some(own).or_else(personal)
}

/// Fills an empty folder from a template.
pub fn copy(template: Option<&Path>, into: &Path) -> Result<()> {
    let Some(template) = template else {
        // A workspace that `init` did not make may have any library, or none.
        let main = MAIN.replace(
            "extern crate contest;\nuse contest::",
            "mod input;\nuse self::",
        );
        let write = |name, text| fs::write(into.join(name), text);
        return (write("main.rs", &*main).and_then(|()| write("input.rs", READER)))
            .context("cannot write the template");
    };
    let mut entries = files::entries(template)?;
    entries.retain(|path| !files::name(path).ends_with('~'));
    ensure!(!entries.is_empty(), "{} is empty", shown(template));
    for entry in entries {
        for file in files::below(&entry)? {
            files::copy(&file, &into.join(file.strip_prefix(template)?))?;
        }
    }
    Ok(())
}
