//! Counts a search's nodes and keeps its caller informed.

use std::ops::ControlFlow;

const NODES_BETWEEN_CALLS: u64 = 1 << 19;

/// The caller has asked to stop.
pub struct Abandoned;

/// The directions with which a solution starts, if the bound allows one.
pub type Found = Result<Option<Vec<usize>>, Abandoned>;

pub struct Watch<'a> {
    listener: &'a mut dyn FnMut(usize) -> ControlFlow<()>,
    /// No solution is shorter than this, and none longer is looked for.
    pub bound: usize,
    pub nodes: u64,
    next_call: u64,
}

impl<'a> Watch<'a> {
    pub fn new(listener: &'a mut dyn FnMut(usize) -> ControlFlow<()>) -> Self {
        Watch {
            listener,
            bound: 0,
            nodes: 0,
            next_call: NODES_BETWEEN_CALLS,
        }
    }

    #[inline(always)]
    pub fn count(&mut self, nodes: usize) -> Result<(), Abandoned> {
        self.nodes += nodes as u64;
        if self.nodes >= self.next_call {
            self.poll()?;
        }
        Ok(())
    }

    #[cold]
    pub fn poll(&mut self) -> Result<(), Abandoned> {
        self.next_call = self.nodes + NODES_BETWEEN_CALLS;
        match (self.listener)(self.bound) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Abandoned),
        }
    }
}
