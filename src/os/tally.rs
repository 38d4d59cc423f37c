//! Sums over a run that every back end keeps in the same way.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use super::process::Launch;
use super::scratch::is_temporary;

/// A folder may hold many files, so it is not measured for every sample.
const SAMPLES_PER_WALK: u64 = 10;

/// The CPU time of all the processes or threads ever sampled, including those that are gone.
#[derive(Default)]
pub struct CpuTally<Id> {
    last_seen: HashMap<Id, Duration>,
    pub sum: Duration,
}

impl<Id: Eq + Hash> CpuTally<Id> {
    pub fn note(&mut self, id: Id, cpu: Duration) {
        let known = self.last_seen.entry(id).or_default();
        let more = cpu.saturating_sub(*known);
        *known += more;
        self.sum += more;
    }
}

/// The files that a program adds to its working directory, or to all that it may write if confined.
pub struct WrittenFiles {
    /// The folders whose files count, each with the bytes that it began with.
    folders: Vec<(PathBuf, u64)>,
    samples: u64,
}

impl WrittenFiles {
    pub fn new(launch: &Launch, folder: &Path) -> Self {
        let counts = launch.limits.counts_files && is_temporary(folder);
        let folders = match &launch.access {
            Some(access) => access.writable(folder),
            None => Vec::from_iter(counts.then_some(folder)),
        };
        let with_size = |counted: &Path| {
            let is_empty = counted == folder && launch.folder.is_none();
            let given_bytes = if is_empty { 0 } else { folder_bytes(counted) };
            (counted.to_owned(), given_bytes)
        };
        Self {
            folders: folders.into_iter().map(with_size).collect(),
            samples: 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        let added = |(folder, given): &(PathBuf, u64)| folder_bytes(folder).saturating_sub(*given);
        self.folders.iter().map(added).fold(0, u64::saturating_add)
    }

    /// Their size now and then, and 0 in between.
    pub fn sample(&mut self) -> u64 {
        self.samples += 1;
        match self.samples % SAMPLES_PER_WALK {
            0 => self.bytes(),
            _ => 0,
        }
    }
}

fn folder_bytes(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    // On Windows a folder's listing has an outdated size for a file that is still open.
    let sizes = files.filter_map(|file| Some(file.path().symlink_metadata().ok()?.len()));
    sizes.fold(0, u64::saturating_add)
}
