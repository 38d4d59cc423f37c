//! What the problems share: reading input, boards and searches.

pub mod board;
pub mod eight;
pub mod flow;
pub mod flowfree;
pub mod input;
pub mod inversions;
pub mod program;
pub mod progress;
mod sat;
pub mod shortest;
pub mod terminal;
pub mod tiles;
