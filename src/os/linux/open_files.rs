//! Finds what processes use outside their resident memory: files and shared memory.

use std::collections::HashMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use walkdir::WalkDir;

/// A device and an inode.
pub type FileId = (u64, u64);

pub struct OpenFile {
    pub id: FileId,
    /// A memfd, or POSIX shared memory.
    pub is_memory: bool,
    pub length: u64,
    /// Without its holes.
    pub stored_bytes: u64,
    pub created: Option<SystemTime>,
}

/// Each regular file that the processes can write to, except those inherited from `reaper`.
pub fn open_for_writing(processes: &[u64], reaper: u64) -> Vec<OpenFile> {
    let files = processes.iter().flat_map(|&pid| files_of(pid));
    let mut files: HashMap<FileId, OpenFile> = files.map(|file| (file.id, file)).collect();
    if !files.is_empty() {
        for inherited in files_of(reaper) {
            files.remove(&inherited.id);
        }
    }
    files.into_values().collect()
}

fn files_of(pid: u64) -> impl Iterator<Item = OpenFile> {
    let links = fs::read_dir(format!("/proc/{pid}/fd")).into_iter();
    links.flatten().flatten().filter_map(|link| {
        // A link's own permissions say how its file was opened.
        if link.metadata().ok()?.mode() & 0o200 == 0 {
            return None;
        }
        let file = fs::metadata(link.path())
            .ok()
            .filter(fs::Metadata::is_file)?;
        let target = fs::read_link(link.path()).ok()?;
        let is_memory = target.as_os_str().as_bytes().starts_with(b"/memfd:")
            || target.parent() == Some(Path::new("/dev/shm"));
        Some(OpenFile {
            id: (file.dev(), file.ino()),
            is_memory,
            length: file.len(),
            stored_bytes: file.blocks() * 512,
            created: file.created().ok(),
        })
    })
}

/// The resident size of the System V segments that the processes have made.
pub fn segments_kib(processes: &[u64]) -> u64 {
    const CREATOR: usize = 4;
    const RESIDENT_BYTES: usize = 14;
    let table = fs::read_to_string("/proc/sysvipc/shm").unwrap_or_default();
    let size = |row: &str| {
        let column = |index| row.split_whitespace().nth(index)?.parse::<u64>().ok();
        let is_theirs = processes.contains(&column(CREATOR)?);
        column(RESIDENT_BYTES).filter(|_| is_theirs)
    };
    table.lines().skip(1).filter_map(size).sum::<u64>() / 1024
}

/// The size of all the files below a folder.
pub fn folder_bytes(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    let sizes = files.filter_map(|file| Some(file.metadata().ok()?.len()));
    sizes.fold(0, u64::saturating_add)
}
