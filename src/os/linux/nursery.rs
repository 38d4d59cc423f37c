//! The nursery process, and the judge's link to it.

use std::cell::Cell;
use std::ffi::{OsStr, c_int};
use std::fs::Permissions;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::{io, panic, thread};

use anyhow::{Context, Result, anyhow};
use rustix::io::retry_on_intr;
use rustix::net::{self, Shutdown};
use rustix::process::{self, Pid, WaitOptions};

use super::{capacity, keeper, scratch, wire};

struct Nursery {
    pid: Pid,
    /// Carries the sockets of new keepers, and the folder that is to be removed in the end.
    /// Hanging it up ends the nursery and every keeper.
    lifeline: OwnedFd,
    scratch_root: OnceLock<PathBuf>,
    /// The socket to a keeper that is forked unasked, while the judge is still finding cases.
    first_keeper: Mutex<Option<OwnedFd>>,
}

/// The packet that leaves the nursery no folder to remove; one that does is an absolute path.
const NO_FOLDER: &[u8] = b"-";

static NURSERY: OnceLock<Nursery> = OnceLock::new();
static ENDING: AtomicBool = AtomicBool::new(false);
/// How many calls of [`uninterrupted`] are under way, and a signal that waits for them.
static WRITERS: AtomicUsize = AtomicUsize::new(0);
static PUT_OFF: AtomicI32 = AtomicI32::new(0);
/// The session is over, and no signal will end the judge any more.
static CLOSED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_WRITING: Cell<bool> = const { Cell::new(false) };
}

/// Programs can be run while this lives. Dropping it leaves no process and no scratch file.
pub struct Session(());

impl Session {
    /// Call once, before any thread starts and before much memory is in use.
    pub fn start() -> Result<Self> {
        let (lifeline, far_end) = wire::pair()?;
        let (first_keeper, its_end) = wire::pair()?;
        let Some(pid) = fork()
            .context("cannot start a process; is the limit on processes (ulimit -u) too low?")?
        else {
            drop((lifeline, first_keeper));
            run_and_exit(|| serve(&far_end, its_end));
        };
        // After the fork, so that programs keep the limit that the user has.
        capacity::allow_more_open_files();
        let nursery = Nursery {
            pid,
            lifeline,
            scratch_root: OnceLock::new(),
            first_keeper: Mutex::new(Some(first_keeper)),
        };
        (NURSERY.set(nursery)).map_err(|_| anyhow!("the judge is already running here"))?;
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            // A signal that the caller ignores, as nohup does, stays ignored.
            if set_handler(signal, on_signal as *const () as usize) == libc::SIG_IGN {
                set_handler(signal, libc::SIG_IGN);
            }
        }
        Ok(Self(()))
    }

    /// Call once, before anything is run.
    pub fn make_scratch_root(&self) -> Result<()> {
        let nursery = nursery()?;
        let root = tempfile::Builder::new()
            .prefix("judge-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context("cannot make a scratch folder")?;
        wire::send(&nursery.lifeline, root.path().as_os_str().as_bytes(), &[])
            .context("the judge's helper process is gone")?;
        nursery.scratch_root.get_or_init(|| root.keep());
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let Ok(nursery) = nursery() else { return };
        // From here on a signal is too late, and could only cut the clean-up short.
        if ENDING.swap(true, Ordering::SeqCst) {
            halt_if_interrupted();
        }
        CLOSED.store(true, Ordering::SeqCst);
        // Removing the folder here overlaps with the ends of the other processes.
        let _ = wire::send(&nursery.lifeline, NO_FOLDER, &[]);
        nursery.hang_up();
        let remove = || (nursery.scratch_root.get()).map(|root| scratch::remove_tree(root));
        let first_try = remove();
        nursery.wait();
        // A program that was still being killed may have written there.
        if let Some(Err(_)) = first_try {
            remove();
        }
    }
}

impl Nursery {
    fn hang_up(&self) {
        let _ = net::shutdown(&self.lifeline, Shutdown::Write);
    }

    fn wait(&self) {
        let _ = retry_on_intr(|| process::waitpid(Some(self.pid), WaitOptions::empty()));
    }
}

/// Waits for the clean-up, then dies of the signal. Makes only async-signal-safe calls.
extern "C" fn on_signal(signal: c_int) {
    PUT_OFF.store(signal, Ordering::SeqCst);
    if WRITERS.load(Ordering::SeqCst) > 0 {
        return;
    }
    if ENDING.swap(true, Ordering::SeqCst) {
        return;
    }
    if let Some(nursery) = NURSERY.get() {
        nursery.hang_up();
        nursery.wait();
    }
    set_handler(signal, libc::SIG_DFL);
    // SAFETY: `raise` has no preconditions.
    unsafe { libc::raise(signal) };
}

/// Puts off Ctrl-C until `write` is done, so that it leaves whole files or none. `write` must not
/// wait for anything but the disk.
pub fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    // A write inside another is part of it, and must not stop half way.
    if IS_WRITING.get() {
        return write();
    }
    let writer = Writer::enter();
    // The handler notes the signal before it counts writers, so one of the two sees the other.
    if PUT_OFF.load(Ordering::SeqCst) != 0 && !CLOSED.load(Ordering::SeqCst) {
        drop(writer);
        loop {
            thread::park();
        }
    }
    write()
}

/// Holds signals back while it lives. The last one to go acts on a signal that came meanwhile.
struct Writer(());

impl Writer {
    fn enter() -> Self {
        IS_WRITING.set(true);
        WRITERS.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        IS_WRITING.set(false);
        WRITERS.fetch_sub(1, Ordering::SeqCst);
        if let signal @ 1.. = PUT_OFF.load(Ordering::SeqCst) {
            on_signal(signal);
        }
    }
}

/// After Ctrl-C the keepers kill what runs. That is no verdict, so workers stop here for good.
pub(super) fn halt_if_interrupted() {
    while ENDING.load(Ordering::SeqCst) {
        thread::park();
    }
}

fn nursery() -> Result<&'static Nursery> {
    NURSERY.get().context("no process session was started")
}

/// The socket to a new keeper, whose first packet is its process id.
pub(super) fn request_keeper() -> Result<OwnedFd> {
    let nursery = nursery()?;
    let first = nursery
        .first_keeper
        .lock()
        .ok()
        .and_then(|mut first| first.take());
    let socket = first.map_or_else(|| order_keeper(&nursery.lifeline), Ok);
    halt_if_interrupted();
    socket.context("the judge's helper process is gone")
}

fn order_keeper(lifeline: &OwnedFd) -> io::Result<OwnedFd> {
    let (socket, far_end) = wire::pair()?;
    wire::send(lifeline, b"+", &[far_end.as_fd()])?;
    Ok(socket)
}

fn scratch_root() -> Result<&'static PathBuf> {
    (nursery()?.scratch_root.get()).context("the session has no scratch folder")
}

/// Whether a path lies in one of the session's own folders.
pub fn is_temporary(path: &Path) -> bool {
    scratch_root().is_ok_and(|root| path.starts_with(root))
}

/// A new empty folder that lasts until the session ends.
pub fn temporary_folder() -> Result<PathBuf> {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let name = MADE.fetch_add(1, Ordering::Relaxed).to_string();
    let folder = scratch_root()?.join(name);
    let made = std::fs::create_dir(&folder);
    halt_if_interrupted();
    made.with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

fn serve(lifeline: &OwnedFd, first_keeper: OwnedFd) {
    // Out of the terminal's reach, so that Ctrl-C cannot end the clean-up.
    let _ = process::setpgid(None, None);
    // An ignored signal survives exec, and Rust ignores SIGPIPE.
    for signal in 1..32 {
        set_handler(signal, libc::SIG_DFL);
    }
    let fork_keeper = |socket: OwnedFd| {
        if let Ok(None) = fork() {
            run_and_exit(|| keeper::serve(&socket, lifeline.as_fd()));
        }
    };
    fork_keeper(first_keeper);
    let mut packet = [0; libc::PATH_MAX as usize];
    let mut scratch_root = None;
    while let Some((length, mut sockets)) = wire::receive(lifeline, &mut packet) {
        match (sockets.pop(), &packet[..length]) {
            (Some(socket), _) => fork_keeper(socket),
            (None, NO_FOLDER) => scratch_root = None,
            (None, path) => scratch_root = Some(PathBuf::from(OsStr::from_bytes(path))),
        }
    }
    while process::wait(WaitOptions::empty()).is_ok() {}
    if let Some(root) = scratch_root {
        let _ = scratch::remove_tree(&root);
    }
}

/// The child's id in the parent, `None` in the child.
fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: both callers are single-threaded, so the child inherits no held lock.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}

/// Keeps a forked child from ever returning into its parent's code.
fn run_and_exit(body: impl FnOnce() + panic::UnwindSafe) -> ! {
    let panicked = panic::catch_unwind(body).is_err();
    // SAFETY: `_exit` has no preconditions, and skips the parent's buffers and exit hooks.
    unsafe { libc::_exit(panicked.into()) }
}

fn set_handler(signal: c_int, handler: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: the handler is SIG_DFL, SIG_IGN or `on_signal`, which is async-signal-safe.
    unsafe { libc::signal(signal, handler) }
}
