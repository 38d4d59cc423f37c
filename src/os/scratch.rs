//! The temporary folders of a session, all below one root that goes when the session ends.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};

use super::family::folders::{is_as_new, remove_tree};
use super::family::interrupt::halt_if_interrupted;

static ROOT: OnceLock<PathBuf> = OnceLock::new();

pub(super) fn set_root(root: PathBuf) {
    ROOT.get_or_init(|| root);
}

/// Whether a path lies in one of the session's own folders.
pub fn is_temporary(path: &Path) -> bool {
    ROOT.get().is_some_and(|root| path.starts_with(root))
}

/// A new empty folder that lasts until the session ends.
pub fn temporary_folder() -> Result<PathBuf> {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let name = MADE.fetch_add(1, Ordering::Relaxed).to_string();
    let root = ROOT.get().context("no process session was started")?;
    let folder = root.join(name);
    let made = std::fs::create_dir(&folder);
    halt_if_interrupted();
    made.with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

/// A folder that is made on first use, and replaced only when a run left something in it.
#[derive(Default)]
pub struct Scratch(Option<PathBuf>);

impl Scratch {
    pub fn empty(&mut self) -> Result<&Path> {
        if let Some(used) = self.0.take_if(|folder| !is_as_new(folder)) {
            // What cannot be removed now goes with the whole scratch root.
            let _ = remove_tree(&used);
        }
        match &mut self.0 {
            Some(folder) => Ok(folder),
            unmade => Ok(unmade.insert(temporary_folder()?)),
        }
    }
}
