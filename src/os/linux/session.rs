//! The time in which programs can be run, and the judge's link to the spawner.

use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use rustix::io::retry_on_intr;
use rustix::net::{self, Shutdown};
use rustix::process::{self, Pid, WaitOptions};

use super::{capacity, packet, spawner};
use crate::os::scratch;
use crate::os::unix::{folders, interrupt};

/// The spawner and its control socket.
static SPAWNER: OnceLock<(Pid, OwnedFd)> = OnceLock::new();

/// Programs can be run while this lives. Dropping it leaves no process and no scratch file.
pub struct Session {
    scratch_root: PathBuf,
}

impl Session {
    /// Call once, before any thread starts and before much memory is in use.
    pub fn start() -> Result<Self> {
        ensure!(SPAWNER.get().is_none(), "the judge is already running here");
        let root = folders::make_private("judge-").context("cannot make a scratch folder")?;
        let spawner = spawner::start(root.path())
            .context("cannot start a process; is the limit on processes (ulimit -u) too low?")?;
        SPAWNER.get_or_init(|| spawner);
        interrupt::handle_signals(stop_spawner);
        // After the fork, so that programs keep the limit that the user has.
        capacity::allow_more_open_files();
        let scratch_root = root.keep();
        scratch::set_root(scratch_root.clone());
        Ok(Self { scratch_root })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        interrupt::ignore_later_signals();
        stop_spawner();
        // The spawner has removed it already, unless somebody killed the spawner.
        let _ = folders::remove_tree(&self.scratch_root);
    }
}

/// Returns once all programs and scratch folders are gone. Makes only async-signal-safe calls.
fn stop_spawner() {
    if let Some((pid, control)) = SPAWNER.get() {
        let _ = net::shutdown(control, Shutdown::Write);
        let _ = retry_on_intr(|| process::waitpid(Some(*pid), WaitOptions::empty()));
    }
}

/// The socket to a new reaper, whose first packet is its process id.
pub(super) fn request_reaper() -> Result<OwnedFd> {
    let (_, control) = SPAWNER.get().context("no process session was started")?;
    let (socket, far_end) = packet::socket_pair()?;
    let sent = packet::send(control, b"+", &[far_end.as_fd()]);
    interrupt::halt_if_interrupted();
    sent.context("the judge's helper process is gone")?;
    Ok(socket)
}
