//! Supervises a batch run or a dialogue under limits.

pub use crate::os::linux::{BatchRun, Dialogue, Launch, converse, run_to_end};

/// Starts programs.
pub trait Runner: Send + Sync {}

/// Starts real processes.
pub struct System;

impl Runner for System {}
