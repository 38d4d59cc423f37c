//! The spawner process: forks reapers, and cleans up after the judge.

use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::{io, panic};

use rustix::process::{self, Pid, WaitOptions};

use super::{packet, reaper};
use crate::os::unix::{folders, interrupt};

/// Forks the spawner, and returns it with its control socket. Each socket that is sent there gets
/// a reaper. Shutting the control socket down ends the spawner and every reaper.
pub fn start(scratch_root: &Path) -> io::Result<(Pid, OwnedFd)> {
    let (control, far_end) = packet::socket_pair()?;
    let Some(pid) = fork()? else {
        drop(control);
        run_and_exit(|| serve(&far_end, scratch_root));
    };
    Ok((pid, control))
}

fn serve(control: &OwnedFd, scratch_root: &Path) {
    // In a process group of its own, so that Ctrl-C cannot end the clean-up.
    let _ = process::setpgid(None, None);
    interrupt::restore_default_handlers();
    while let Some((_, mut sockets)) = packet::receive(control, &mut [0]) {
        if let Some(socket) = sockets.pop()
            && let Ok(None) = fork()
        {
            run_and_exit(|| reaper::serve(&socket, control.as_fd()));
        }
    }
    while process::wait(WaitOptions::empty()).is_ok() {}
    let _ = folders::remove_tree(scratch_root);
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
