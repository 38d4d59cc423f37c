//! The pool of keepers that wait for a program to start.

use std::os::fd::OwnedFd;
use std::sync::Mutex;

use anyhow::{Context, Result};

use super::nursery::{halt_if_interrupted, request_keeper};
use super::wire;
use crate::os::Scratch;

pub struct Keeper {
    pub socket: OwnedFd,
    pub pid: u64,
    pub scratch: Scratch,
    /// A program was started and its report not yet read.
    pub occupied: bool,
}

static IDLE_KEEPERS: Mutex<Vec<Keeper>> = Mutex::new(Vec::new());

/// A keeper and its scratch folder, borrowed from a pool to run one program.
pub struct Slot(Option<Keeper>);

impl Slot {
    pub fn take() -> Result<Self> {
        if let Some(keeper) = IDLE_KEEPERS.lock().ok().and_then(|mut idle| idle.pop()) {
            return Ok(Self(Some(keeper)));
        }
        let socket = request_keeper()?;
        let mut scratch = Scratch::default();
        // Made while the keeper is being forked.
        scratch.empty()?;
        let mut greeting = [0; 8];
        let greeted = wire::receive(&socket, &mut greeting);
        halt_if_interrupted();
        greeted.context(
            "cannot start a helper process; is the limit on processes (ulimit -u) too low?",
        )?;
        Ok(Self(Some(Keeper {
            socket,
            pid: wire::number(&greeting, 0),
            scratch,
            occupied: false,
        })))
    }

    pub fn keeper(&self) -> &Keeper {
        self.0
            .as_ref()
            .expect("a slot has its keeper until dropped")
    }

    pub fn keeper_mut(&mut self) -> &mut Keeper {
        self.0
            .as_mut()
            .expect("a slot has its keeper until dropped")
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // Closing an occupied keeper's socket makes it kill its program and leave.
        if let (Some(keeper), Ok(mut idle)) = (
            self.0.take_if(|keeper| !keeper.occupied),
            IDLE_KEEPERS.lock(),
        ) {
            idle.push(keeper);
        }
    }
}
