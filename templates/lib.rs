//! What the problems share. `judge bundle` takes only the modules that a solution uses.

pub mod input;
