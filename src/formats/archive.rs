//! Zip archives, unpacked for as long as the judge runs.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use crate::model::{MIB, Size};
use crate::os::files::{open, shown};
use crate::os::temporary_folder;

const LARGEST_UNPACKED: u64 = 8192 * MIB;

struct Unpacked {
    /// The archive's length and time of change.
    version: (u64, Option<SystemTime>),
    folder: PathBuf,
}

/// `--watch` asks for the same archive in every round.
static UNPACKED: Mutex<BTreeMap<PathBuf, Unpacked>> = Mutex::new(BTreeMap::new());

/// A folder as it is, or an archive unpacked for this run.
pub fn folder_or_archive(path: &Path) -> Result<PathBuf> {
    let found = fs::metadata(path).with_context(|| format!("cannot read {}", shown(path)))?;
    let path = std::path::absolute(path)?;
    if found.is_dir() {
        return Ok(path);
    }
    let version = (found.len(), found.modified().ok());
    let mut unpacked = UNPACKED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(earlier) = unpacked.get(&path) {
        if earlier.version == version {
            return Ok(earlier.folder.clone());
        }
        let _ = fs::remove_dir_all(&earlier.folder);
        unpacked.remove(&path);
    }
    let folder = unpack(&path)?;
    let entry = Unpacked {
        version,
        folder: folder.clone(),
    };
    unpacked.insert(path, entry);
    Ok(folder)
}

fn unpack(path: &Path) -> Result<PathBuf> {
    let not_archive = || format!("{} is neither a folder nor a zip archive", shown(path));
    let cannot_unpack = || format!("cannot unpack {}", shown(path));
    let mut archive = ZipArchive::new(open(path)?)
        .ok()
        .with_context(not_archive)?;
    let size = unpacked_size(&mut archive).with_context(cannot_unpack)?;
    ensure!(
        size <= LARGEST_UNPACKED,
        "{} unpacks to more than {}",
        shown(path),
        Size(LARGEST_UNPACKED)
    );
    let folder = temporary_folder()?.join(path.file_stem().unwrap_or_default());
    archive
        .extract_unwrapped_root_dir(&folder, zip::read::root_dir_common_filter)
        .inspect_err(|_| drop(fs::remove_dir_all(&folder)))
        .with_context(cannot_unpack)?;
    Ok(folder)
}

/// By the archive's index, which a streamed archive has too. No file unpacks to more than it says.
fn unpacked_size(archive: &mut ZipArchive<File>) -> Result<u64> {
    let mut total = 0_u64;
    for index in 0..archive.len() {
        total = total.saturating_add(archive.by_index_raw(index)?.size());
    }
    Ok(total)
}
