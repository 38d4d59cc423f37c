//! Files and commands: what the judge needs of the operating system beyond the standard library's portable part.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
#[allow(unsafe_code, reason = "a file's change time has no safe interface")]
mod windows;

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::SystemTime;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// What the file system tells of a file or folder without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// The last write or move. Unlike `modified`, copying or unpacking a file does not set it back.
    pub changed: SystemTime,
    pub length: u64,
    pub is_file: bool,
    pub is_executable: bool,
    modified: SystemTime,
    inode: u64,
}

impl Stamp {
    /// Through links.
    pub fn at(path: &Path) -> Option<Self> {
        Self::of(path, &fs::metadata(path).ok()?)
    }

    /// For a caller that has the metadata of `path` already.
    pub fn of(path: &Path, file: &Metadata) -> Option<Self> {
        let (changed, inode) = change_time_and_inode(path, file)?;
        Some(Self {
            changed,
            length: file.len(),
            is_file: file.is_file(),
            is_executable: may_run(path, file),
            modified: file.modified().ok()?,
            inode,
        })
    }
}
