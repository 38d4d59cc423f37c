//! The spawner process, which forks reapers, and the judge's requests to it.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use anyhow::{Context, Result};
use rustix::process::{self, WaitOptions};

use super::{packet, reaper};
use crate::os::unix::{helper, interrupt};

/// Each socket that is sent to the spawner gets a reaper. Shutting its own socket down ends the
/// spawner and every reaper.
pub fn start(scratch_root: &Path) -> io::Result<()> {
    helper::start(packet::socket_pair()?, scratch_root, serve)
}

fn serve(control: OwnedFd) {
    while let Some((_, mut sockets)) = packet::receive(&control, &mut [0]) {
        if let Some(socket) = sockets.pop()
            && let Ok(None) = helper::fork()
        {
            helper::run_and_exit(|| reaper::serve(&socket, control.as_fd()));
        }
    }
    while process::wait(WaitOptions::empty()).is_ok() {}
}

/// The socket to a new reaper, whose first packet is its process id.
pub fn request_reaper() -> Result<OwnedFd> {
    let (socket, far_end) = packet::socket_pair()?;
    let sent = packet::send(helper::socket()?, b"+", &[far_end.as_fd()]);
    interrupt::halt_if_interrupted();
    sent.context("the judge's helper process is gone")?;
    Ok(socket)
}
