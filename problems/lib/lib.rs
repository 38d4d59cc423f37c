//! What the problems share: reading input, boards and searches.

pub mod board;
pub mod input;
pub mod program;
pub mod tiles;
