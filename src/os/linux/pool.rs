//! The pool of reapers that wait for a program to start.

use std::os::fd::OwnedFd;
use std::sync::Mutex;

use anyhow::{Context, Result};

use super::packet;
use super::spawner::request_reaper;
use crate::os::scratch::Scratch;
use crate::os::unix::interrupt::halt_if_interrupted;

pub struct Reaper {
    pub socket: OwnedFd,
    pub pid: u64,
    pub scratch: Scratch,
    /// A program was started and its report not yet read.
    pub is_in_use: bool,
}

static IDLE_REAPERS: Mutex<Vec<Reaper>> = Mutex::new(Vec::new());

/// A reaper and its scratch folder, borrowed from a pool to run one program.
pub struct PooledReaper(Option<Reaper>);

impl PooledReaper {
    pub fn take() -> Result<Self> {
        if let Some(reaper) = IDLE_REAPERS.lock().ok().and_then(|mut idle| idle.pop()) {
            return Ok(Self(Some(reaper)));
        }
        let socket = request_reaper()?;
        let mut scratch = Scratch::default();
        // Made while the reaper is being forked.
        scratch.empty()?;
        let mut greeting = [0; 8];
        let greeted = packet::receive(&socket, &mut greeting);
        halt_if_interrupted();
        greeted.context(
            "cannot start a helper process; is the limit on processes (ulimit -u) too low?",
        )?;
        Ok(Self(Some(Reaper {
            socket,
            pid: packet::number(&greeting, 0),
            scratch,
            is_in_use: false,
        })))
    }

    pub fn get(&self) -> &Reaper {
        self.0.as_ref().expect("the reaper is taken only on drop")
    }

    pub fn get_mut(&mut self) -> &mut Reaper {
        self.0.as_mut().expect("the reaper is taken only on drop")
    }
}

impl Drop for PooledReaper {
    fn drop(&mut self) {
        // One that is still in use is dropped: with its socket closed, it kills its program and exits.
        if let (Some(reaper), Ok(mut idle)) = (
            self.0.take_if(|reaper| !reaper.is_in_use),
            IDLE_REAPERS.lock(),
        ) {
            idle.push(reaper);
        }
    }
}
