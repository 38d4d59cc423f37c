//! Unpacking a zip archive.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use crate::formats::packages::ensure_links_stay_in;
use crate::model::{MIB, Size};
use crate::os::files::{open, shown};
use crate::os::temporary_folder;

const MAX_UNPACKED_BYTES: u64 = 8192 * MIB;

/// Returns the new temporary folder that holds its files.
pub fn unzip(path: &Path) -> Result<PathBuf> {
    let not_archive = || format!("{} is neither a folder nor a zip archive", shown(path));
    let cannot_unpack = || format!("cannot unpack {}", shown(path));
    let mut archive = ZipArchive::new(open(path)?)
        .ok()
        .with_context(not_archive)?;
    let size = unpacked_size(&mut archive).with_context(cannot_unpack)?;
    ensure!(
        size <= MAX_UNPACKED_BYTES,
        "{} unpacks to more than {}",
        shown(path),
        Size(MAX_UNPACKED_BYTES)
    );
    let folder = temporary_folder()?.join(path.file_stem().unwrap_or_default());
    archive
        .extract_unwrapped_root_dir(&folder, zip::read::root_dir_common_filter)
        .inspect_err(|_| drop(fs::remove_dir_all(&folder)))
        .with_context(cannot_unpack)?;
    ensure_links_stay_in(&folder, &[]).with_context(cannot_unpack)?;
    Ok(folder)
}

/// The total size in the archive's index, which streamed archives have too. No file unpacks to more
/// than its stated size.
fn unpacked_size(archive: &mut ZipArchive<File>) -> Result<u64> {
    let mut total = 0_u64;
    for index in 0..archive.len() {
        total = total.saturating_add(archive.by_index_raw(index)?.size());
    }
    Ok(total)
}
