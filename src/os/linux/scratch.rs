//! Folders that are empty at the start of each use.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::os::temporary_folder;

/// A folder that is made on first use, and replaced only when a run left something in it.
#[derive(Default)]
pub struct Scratch(Option<PathBuf>);

impl Scratch {
    pub fn empty(&mut self) -> Result<&Path> {
        if let Some(used) = self.0.take_if(|folder| !is_pristine(folder)) {
            // What cannot be removed now goes with the whole scratch root.
            let _ = remove_tree(&used);
        }
        match &mut self.0 {
            Some(folder) => Ok(folder),
            unmade => Ok(unmade.insert(temporary_folder()?)),
        }
    }
}

fn is_pristine(folder: &Path) -> bool {
    let is_open = |found: fs::Metadata| found.permissions().mode() & 0o700 == 0o700;
    fs::metadata(folder).is_ok_and(is_open)
        && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
}

/// Removes a tree, even where a program took away its own permissions.
pub(super) fn remove_tree(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        unlock(folder)?;
        fs::remove_dir_all(folder)
    })
}

fn unlock(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            unlock(&entry.path())?;
        }
    }
    Ok(())
}
