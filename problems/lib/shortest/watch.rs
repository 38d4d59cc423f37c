//! Counts a search's nodes and keeps its caller informed.

use std::ops::ControlFlow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoSolution {
    Unsolvable,
    /// The listener stopped the search.
    Abandoned,
}

pub type Outcome<T> = Result<T, NoSolution>;

/// The directions with which a solution starts, if the bound allows one.
pub type Found = Outcome<Option<Vec<usize>>>;

/// A few milliseconds of search.
const NODES_PER_POLL: u64 = 1 << 19;

pub struct Watch<'a> {
    listener: &'a mut dyn FnMut(usize) -> ControlFlow<()>,
    /// No solution is shorter than this.
    pub bound: usize,
    pub nodes: u64,
}

impl<'a> Watch<'a> {
    pub fn new(listener: &'a mut dyn FnMut(usize) -> ControlFlow<()>) -> Self {
        let (bound, nodes) = (0, 0);
        Watch {
            listener,
            bound,
            nodes,
        }
    }

    #[inline]
    pub fn count(&mut self, nodes: u64) -> Outcome<()> {
        self.nodes += nodes;
        if self.nodes % NODES_PER_POLL < nodes {
            self.poll()?;
        }
        Ok(())
    }

    pub fn poll(&mut self) -> Outcome<()> {
        match (self.listener)(self.bound) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(NoSolution::Abandoned),
        }
    }
}
