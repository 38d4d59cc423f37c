//! Files and commands: what the judge needs of the operating system beyond the standard library's portable part.

use std::ffi::OsString;
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// What the file system tells of a file or folder without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// The last write or move. Unlike `modified`, no program can set it.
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
        Self::of(&fs::metadata(path).ok()?)
    }

    pub fn of(file: &Metadata) -> Option<Self> {
        let seconds = file.ctime().try_into().unwrap_or(0);
        Some(Self {
            changed: UNIX_EPOCH + Duration::new(seconds, file.ctime_nsec() as u32),
            length: file.len(),
            is_file: file.is_file(),
            is_executable: file.mode() & 0o111 != 0,
            modified: file.modified().ok()?,
            inode: file.ino(),
        })
    }
}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Whether a path belongs to the system's packages, which nobody edits by hand.
pub fn is_installed(path: &Path) -> bool {
    let folders = "/usr/include /usr/lib /usr/lib64 /usr/libexec /usr/bin /usr/sbin /usr/share \
                   /lib /lib64 /bin /sbin";
    folders.split(' ').any(|folder| path.starts_with(folder))
}

/// Where the linker looks by itself.
pub const LIBRARY_FOLDERS: [&str; 2] = ["/usr/local/lib", "/usr/lib"];

/// Whether a path stands for the kernel's state, and so is no input of a build.
pub fn is_virtual(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/sys")
}

/// A file that is always empty.
pub const EMPTY_FILE: &str = "/dev/null";

/// What an executable mentions if it looks for files beside itself.
pub const SELF_REFERENCES: [&str; 2] = ["$ORIGIN", "/proc/self/exe"];

/// The command that runs `script` in the system's shell. Further words become the script's arguments.
pub fn shell_command(script: &str) -> Vec<OsString> {
    ["/bin/sh", "-c", script, "sh"].map(OsString::from).into()
}

/// Lets whoever may read a file run it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    let mode = fs::metadata(path)?.mode();
    fs::set_permissions(path, Permissions::from_mode(mode | (mode & 0o444) >> 2))
}
