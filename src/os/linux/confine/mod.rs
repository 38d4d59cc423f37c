//! Confines programs with what Linux gives any user.
//!
//! What is slow to set up is done once, by the reaper to itself, and each program inherits it:
//!
//! - `namespaces`, where they are allowed, hide other processes and the network;
//! - it leaves the terminal's session and gives up all capabilities;
//! - `calls` filters system calls. Some are passed to the reaper, and `supervisor` answers those.
//!
//! Each program then gets its own Landlock rules from `files`, and its own resource limits.

mod calls;
mod files;
mod namespaces;
mod supervisor;

use std::ffi::CStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::{fs, io};

pub use namespaces::fork as fork_into_namespaces;
use rustix::process::{self, Gid, Resource, Rlimit, Uid};

use crate::os::confinement::MOST_TASKS;
use files::Landlock;

pub const WHY_ABSENT: Option<&str> = None;

/// What a system may be unable to deny. A set of gaps has one bit for each, in this order.
const GAPS: [&str; 5] = [
    "read and write all your files, as Landlock is not available (Linux 5.13)",
    "inspect your other processes, as neither Landlock nor user namespaces are available",
    "use sockets and change your other processes' limits, as seccomp filters are not available",
    "change the permissions and times of your files, as a seccomp listener is not available",
    "signal your other processes, as that needs Linux 6.12, user namespaces or a seccomp listener",
];

pub fn describe(gaps: u64) -> Vec<&'static str> {
    let present = (0..GAPS.len()).filter(|bit| gaps >> bit & 1 == 1);
    present.map(|bit| GAPS[bit]).collect()
}

/// Sends SIGKILL as `kill` does, from a reaper of any kind.
pub fn kill(target: i32) {
    // SAFETY: `kill` takes numbers only.
    unsafe { calls::unsupervised(libc::SYS_kill, [target.into(), libc::SIGKILL.into(), 0, 0]) };
}

/// A reaper's means of confining its programs.
pub struct Confiner {
    /// As the judge knows it.
    pid: u64,
    has_namespaces: bool,
    landlock: Option<Landlock>,
    has_filter: bool,
    /// Readable when a program waits for the supervisor.
    listener: Option<OwnedFd>,
}

impl Confiner {
    /// Confines the calling process, as far as it is shared by all its programs.
    pub fn new() -> io::Result<Self> {
        Self::confine(std::process::id().into(), false)
    }

    /// The same for a child of [`fork_into_namespaces`]. `user` is who its parent is.
    pub fn in_namespaces(user: (Uid, Gid)) -> io::Result<Self> {
        let outer_pid = fs::read_link("/proc/self")?.to_string_lossy().parse();
        namespaces::set_up(user)?;
        Self::confine(outer_pid.map_err(io::Error::other)?, true)
    }

    fn confine(pid: u64, has_namespaces: bool) -> io::Result<Self> {
        process::setsid()?;
        hide_open_files()?;
        drop_privileges()?;
        // A write past the limit then fails, and does not kill.
        // SAFETY: SIG_IGN is a valid handler.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        let landlock = Landlock::new(has_namespaces);
        let version = landlock.as_ref().map_or(0, |landlock| landlock.version);
        let supervises_signals = !has_namespaces && version < files::SCOPES_SIGNALS;
        Ok(Self {
            pid,
            has_namespaces,
            landlock,
            has_filter: calls::install_denials(version).is_ok(),
            listener: calls::install_supervision(supervises_signals).ok(),
        })
    }

    /// Its process id and its gaps.
    pub fn greeting(&self) -> [u64; 2] {
        let version = self.landlock.as_ref().map(|landlock| landlock.version);
        let sees_processes = !self.has_namespaces;
        let is_unsupervised = self.listener.is_none() || !self.has_filter;
        let present: [bool; GAPS.len()] = [
            version.is_none(),
            version.is_none() && sees_processes,
            !self.has_filter,
            is_unsupervised,
            version < Some(files::SCOPES_SIGNALS) && sees_processes && is_unsupervised,
        ];
        let bits = present.iter().enumerate();
        let gaps = bits.map(|(bit, &is_present)| u64::from(is_present) << bit);
        [self.pid, gaps.sum()]
    }

    /// For a program that reads `input`, and may write files of up to `file_bytes`.
    pub fn restriction<'a>(
        &'a self,
        readable: &[&CStr],
        writable: Vec<&'a CStr>,
        input: BorrowedFd<'_>,
        file_bytes: u64,
    ) -> io::Result<Restriction<'a>> {
        let rules = |landlock: &Landlock| landlock.rules(readable, &writable, input);
        Ok(Restriction {
            confiner: self,
            rules: self.landlock.as_ref().map(rules).transpose()?,
            writable,
            file_bytes,
            tasks: self.task_limit(),
        })
    }

    /// Outside a user namespace, Linux counts all the user's tasks. There the judge's samples
    /// enforce the limit, and this one only keeps the machine usable between two of them.
    fn task_limit(&self) -> u64 {
        match self.has_namespaces && namespaces::count_tasks_apart() {
            // The reaper is one.
            true => MOST_TASKS + 1,
            false => u64::from(rustix::system::sysinfo().procs) + 4 * MOST_TASKS,
        }
    }
}

/// What one program is confined to.
pub struct Restriction<'a> {
    confiner: &'a Confiner,
    rules: Option<OwnedFd>,
    writable: Vec<&'a CStr>,
    file_bytes: u64,
    tasks: u64,
}

impl Restriction<'_> {
    /// Confines the calling process, or sets `errno`. Makes only system calls.
    pub fn enter(&self) -> bool {
        lower_limit(Resource::Fsize, self.file_bytes);
        lower_limit(Resource::Nproc, self.tasks);
        lower_limit(Resource::Core, 0);
        let enter = |rules: &OwnedFd| files::enter(rules.as_fd(), self.confiner.has_namespaces);
        self.rules.as_ref().is_none_or(enter)
    }

    /// Readable when there is a call for [`Self::answer_call`].
    pub fn pending_calls(&self) -> Option<BorrowedFd<'_>> {
        self.confiner.listener.as_ref().map(AsFd::as_fd)
    }

    pub fn answer_call(&self) {
        if let Some(listener) = self.pending_calls() {
            supervisor::answer(listener, &self.writable);
        }
    }
}

/// For good: the program cannot raise it again.
fn lower_limit(resource: Resource, wanted: u64) {
    let limit = Some(wanted.min(process::getrlimit(resource).current.unwrap_or(u64::MAX)));
    let (current, maximum) = (limit, limit);
    let _ = process::setrlimit(resource, Rlimit { current, maximum });
}

/// The user's shell may have left a terminal or a socket open in the judge.
fn hide_open_files() -> io::Result<()> {
    for entry in fs::read_dir("/proc/self/fd")? {
        if let Ok(number @ 3..) = entry?.file_name().to_string_lossy().parse::<i32>() {
            // SAFETY: this sets a flag, and fails for a number that is not open.
            unsafe { libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    Ok(())
}

/// With `NO_NEW_PRIVS`, no exec gives capabilities back, not even to root.
fn drop_privileges() -> io::Result<()> {
    const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
    let (mut header, no_capabilities) = ([CAPABILITY_VERSION_3, 0], [0_u32; 6]);
    // SAFETY: `capset` takes a version and a process id, and two sets of three masks.
    let is_done = unsafe {
        libc::syscall(
            libc::SYS_capset,
            &raw mut header,
            &raw const no_capabilities,
        ) == 0
            && libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64) == 0
    };
    is_done.then_some(()).ok_or_else(io::Error::last_os_error)
}
