//! Files and commands on Linux and macOS.

use std::ffi::OsString;
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use tempfile::NamedTempFile;

pub(super) fn change_time_and_inode(_: &Path, file: &Metadata) -> Option<(SystemTime, u64)> {
    let seconds = file.ctime().try_into().unwrap_or(0);
    let changed = UNIX_EPOCH + Duration::new(seconds, file.ctime_nsec() as u32);
    Some((changed, file.ino()))
}

pub(in crate::os) fn may_run(_: &Path, file: &Metadata) -> bool {
    file.mode() & 0o111 != 0
}

pub(in crate::os) fn make_writable(path: &Path) -> io::Result<()> {
    let mode = fs::metadata(path)?.mode();
    fs::set_permissions(path, Permissions::from_mode(mode | 0o200))
}

/// A temporary file with the permissions of any new file.
pub(in crate::os) fn new_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    // The user's umask narrows this.
    tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)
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
