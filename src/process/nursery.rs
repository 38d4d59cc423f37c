//! The nursery process, and the judge's link to it.

use std::ffi::c_int;
use std::fs::Permissions;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::{io, panic, thread};

use anyhow::{Context, Result, anyhow};
use rustix::io::retry_on_intr;
use rustix::net::{self, Shutdown};
use rustix::process::{self, Pid, WaitOptions};

use super::{keeper, scratch, wire};

struct Nursery {
    pid: Pid,
    /// Carries requests for keepers. Hanging it up ends the nursery and every keeper.
    lifeline: OwnedFd,
    scratch_root: PathBuf,
    /// The socket to a keeper that is forked unasked, while the judge is still finding cases.
    first_keeper: Mutex<Option<OwnedFd>>,
}

static NURSERY: OnceLock<Nursery> = OnceLock::new();
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Programs can be run while this lives. Dropping it leaves no process and no scratch file.
pub struct Session(());

impl Session {
    /// Call once, before any thread starts and before much memory is in use.
    pub fn start() -> Result<Self> {
        let scratch_root = tempfile::Builder::new()
            .prefix("judge-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context("cannot make a scratch folder")?
            .keep();
        let (lifeline, far_end) = wire::pair()?;
        let first_keeper = order_keeper(&lifeline)?;
        let Some(pid) = fork().context("cannot start a process")? else {
            drop((lifeline, first_keeper));
            run_and_exit(|| serve(&far_end, &scratch_root));
        };
        let nursery = Nursery {
            pid,
            lifeline,
            scratch_root,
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
}

impl Drop for Session {
    fn drop(&mut self) {
        // The nursery would remove it too, but only after the keepers have gone.
        hang_up(|nursery| drop(scratch::remove_tree(&nursery.scratch_root)));
    }
}

fn hang_up(meanwhile: fn(&Nursery)) {
    if let Some(nursery) = NURSERY.get() {
        let _ = net::shutdown(&nursery.lifeline, Shutdown::Write);
        meanwhile(nursery);
        let _ = retry_on_intr(|| process::waitpid(Some(nursery.pid), WaitOptions::empty()));
    }
}

/// Waits for the clean-up, then dies of the signal. Makes only async-signal-safe calls.
extern "C" fn on_signal(signal: c_int) {
    if INTERRUPTED.swap(true, Ordering::SeqCst) {
        return;
    }
    hang_up(|_| {});
    set_handler(signal, libc::SIG_DFL);
    // SAFETY: `raise` has no preconditions.
    unsafe { libc::raise(signal) };
}

/// After Ctrl-C the keepers kill what runs. That is no verdict, so workers stop here for good.
pub(super) fn halt_if_interrupted() {
    while INTERRUPTED.load(Ordering::SeqCst) {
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

/// Whether a path lies in one of the session's own folders.
pub fn is_temporary(path: &Path) -> bool {
    nursery().is_ok_and(|nursery| path.starts_with(&nursery.scratch_root))
}

/// A new empty folder that lasts until the session ends.
pub fn temporary_folder() -> Result<PathBuf> {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let name = MADE.fetch_add(1, Ordering::Relaxed).to_string();
    let folder = nursery()?.scratch_root.join(name);
    let made = std::fs::create_dir(&folder);
    halt_if_interrupted();
    made.with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

fn serve(lifeline: &OwnedFd, scratch_root: &Path) {
    // Out of the terminal's reach, so that Ctrl-C cannot end the clean-up.
    let _ = process::setpgid(None, None);
    // An ignored signal survives exec, and Rust ignores SIGPIPE.
    for signal in 1..32 {
        set_handler(signal, libc::SIG_DFL);
    }
    while let Some((_, mut sockets)) = wire::receive(lifeline, &mut [0]) {
        if let (Some(socket), Ok(None)) = (sockets.pop(), fork()) {
            run_and_exit(|| keeper::serve(&socket, lifeline.as_fd()));
        }
    }
    while process::wait(WaitOptions::empty()).is_ok() {}
    let _ = scratch::remove_tree(scratch_root);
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
