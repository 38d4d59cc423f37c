//! Answers the calls that are harmless or not depending on their target, which a filter cannot see.
//!
//! Landlock lets a program change the permissions and times of any file of the user's, and linkers
//! need to do so for their own output. The program could change a path after it was checked, so the
//! reaper opens the file, checks where it lies, and makes the change itself.

use std::ffi::{CStr, CString, OsStr, c_long};
use std::fs::{self, File};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::{io, mem};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::calls;

/// Takes one waiting call. `writable` are the folders of the program that made it.
pub fn answer(listener: BorrowedFd<'_>, writable: &[&CStr]) {
    // SAFETY: it is plain numbers, and the kernel wants it zeroed.
    let mut call: libc::seccomp_notif = unsafe { mem::zeroed() };
    let listener = listener.as_raw_fd();
    // SAFETY: the request writes one such structure. It fails if the caller has gone meanwhile.
    if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } != 0 {
        return;
    }
    let (number, caller) = (c_long::from(call.data.nr), Caller(call.pid));
    let mut reply = libc::seccomp_notif_resp {
        id: call.id,
        val: 0,
        error: -libc::EPERM,
        flags: 0,
    };
    if !calls::SIGNALS.contains(&number) {
        let result = change_file(number, call.data.args, &caller, writable);
        reply.error =
            result.map_or_else(|error| -error.raw_os_error().unwrap_or(libc::EPERM), |()| 0);
    } else if may_signal(call.data.args[0] as i32) {
        (reply.error, reply.flags) = (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32);
    }
    // SAFETY: the request reads one such structure.
    unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut reply) };
}

/// A target is a process or a thread, the negative of a group, or 0 for the caller's own group.
fn may_signal(target: i32) -> bool {
    let parent = |pid: &u32| {
        let status = fs::read(format!("/proc/{pid}/status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let line = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
        line.trim().parse().ok()
    };
    let mut ancestors = std::iter::successors(parent(&target.unsigned_abs()), parent);
    target == 0 || ancestors.any(|pid| pid == std::process::id())
}

fn change_file(
    number: c_long,
    args: [u64; 6],
    caller: &Caller,
    writable: &[&CStr],
) -> io::Result<()> {
    // The descriptor that the path starts from, the path's address, and the new mode or times.
    let (start, path, value) = match number {
        libc::SYS_fchmod => (args[0] as i32, 0, args[1]),
        _ if Some(number) == calls::CHMOD => (libc::AT_FDCWD, args[0], args[1]),
        _ => (args[0] as i32, args[1], args[2]),
    };
    let file = caller.open(start, path)?;
    let name = format!("/proc/self/fd/{}", file.as_raw_fd());
    let place = fs::read_link(&name)?;
    let holds_it = |folder: &&CStr| {
        let folder = fs::canonicalize(OsStr::from_bytes(folder.to_bytes()));
        folder.is_ok_and(|folder| place.starts_with(&folder) && place != folder)
    };
    if !writable.iter().any(holds_it) {
        return Err(Errno::PERM.into());
    }
    let name = CString::new(name)?;
    let mut times = [0; 2 * size_of::<libc::timespec>()];
    let (call, value) = match (number, value) {
        (libc::SYS_utimensat, 0) => (number, 0),
        (libc::SYS_utimensat, address) => {
            caller.memory()?.read_exact_at(&mut times, address)?;
            (number, times.as_ptr() as c_long)
        }
        (_, mode) => (libc::SYS_fchmodat, (mode & 0o777) as c_long),
    };
    let args = [libc::AT_FDCWD.into(), name.as_ptr() as c_long, value, 0];
    // SAFETY: both calls take a C string, and `utimensat` null or two times, which outlive them.
    match unsafe { calls::unsupervised(call, args) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// The thread that made a call.
struct Caller(u32);

impl Caller {
    fn in_proc(&self, name: impl AsRef<Path>) -> PathBuf {
        Path::new("/proc").join(self.0.to_string()).join(name)
    }

    fn memory(&self) -> io::Result<File> {
        File::open(self.in_proc("mem"))
    }

    /// The file that it means by a descriptor and the path at `address`, which may be null.
    fn open(&self, start: i32, address: u64) -> io::Result<OwnedFd> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        if address != 0 {
            // The read stops short at the end of a mapping.
            let _length = self.memory()?.read_at(&mut bytes, address)?;
        }
        let path = CStr::from_bytes_until_nul(&bytes).map_err(|_| Errno::NAMETOOLONG)?;
        let path = Path::new(OsStr::from_bytes(path.to_bytes()));
        let start = match start {
            libc::AT_FDCWD => self.in_proc("cwd"),
            number => self.in_proc(format!("fd/{number}")),
        };
        let whole = match path.strip_prefix("/proc/self") {
            Ok(own) => self.in_proc(own),
            Err(_) if path.as_os_str().is_empty() => start,
            Err(_) => start.join(path),
        };
        let flags = OFlags::PATH | OFlags::CLOEXEC;
        Ok(rustix::fs::open(whole, flags, Mode::empty())?)
    }
}
