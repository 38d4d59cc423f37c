//! Writes a bundle to a file, never over anything but an earlier bundle.

use std::fs::{self, Permissions};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Linking;
use crate::files::{self, shown};

/// What a source bundle starts with.
pub const HEADING: &str = "// Made by `judge bundle` from the sources of";
/// What a bundled executable ends with. The loader does not read it.
pub const TRAILER: &[u8] = b"\nMade by `judge bundle --binary`\n";

pub fn check_replaceable(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    let is_bundle = path.is_file()
        && (files::read_start(path, HEADING.len() as u64)? == HEADING.as_bytes()
            || has_trailer(path)?);
    ensure!(
        is_bundle,
        "{} exists and is not an earlier bundle; remove it or name another file",
        shown(path)
    );
    Ok(())
}

fn has_trailer(path: &Path) -> Result<bool> {
    let (mut file, mut end) = (files::open(path)?, [0; TRAILER.len()]);
    let read = file
        .seek(SeekFrom::End(-(end.len() as i64)))
        .and_then(|_| file.read_exact(&mut end));
    Ok(read.is_ok() && end == TRAILER)
}

/// `Linking::Static` is for an executable.
pub fn write(path: &Path, bytes: &[u8], linking: Linking) -> Result<()> {
    check_replaceable(path)?;
    files::replace(path, bytes)?;
    if linking == Linking::Static {
        let mode = fs::metadata(path)?.permissions().mode();
        let runnable = Permissions::from_mode(mode | (mode & 0o444) >> 2);
        fs::set_permissions(path, runnable)
            .with_context(|| format!("cannot write {}", shown(path)))?;
    }
    Ok(())
}
