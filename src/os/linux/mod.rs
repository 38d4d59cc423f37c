//! Runs programs under limits. Everything that is particular to Linux is in this module.
//!
//! Three kinds of process take part:
//!
//! - The **nursery** is forked once, while the judge is still small. It forks keepers on request,
//!   and removes the scratch folders if the judge dies before it can.
//! - A **keeper** starts one program at a time and, as a subreaper, inherits whatever that program
//!   orphans. When the program exits, or on request, it kills and reaps all its descendants and
//!   reports what they used. Linux counts a parent's memory into its child's peak, which is why
//!   programs descend from this small process and not from the judge.
//! - The **judge** drains the pipes, samples `/proc` and asks the keeper to kill at a limit.
//!
//! `meter`, `closing` and `transcript` only decide and record: they make no system call.

#[cfg(not(target_os = "linux"))]
compile_error!("judge runs on Linux only; on Windows use WSL 2, on macOS a container");

mod batch;
mod capacity;
mod closing;
mod cores;
mod dialogue;
mod held;
mod keeper;
mod meter;
mod nursery;
mod relay;
mod request;
mod running;
mod sample;
mod sampler;
mod scratch;
mod slot;
#[cfg(test)]
mod tests;
mod wire;

use std::ffi::OsString;
use std::path::Path;

pub use batch::{BatchRun, run_to_end};
pub use capacity::possible_jobs;
pub use dialogue::{Dialogue, converse};
pub use nursery::{Session, is_temporary, temporary_folder, uninterrupted};
pub use scratch::Scratch;

use crate::model::Limits;

/// What to start, and under which limits.
pub struct Launch<'a> {
    /// The first word is the path of the executable.
    pub argv: Vec<OsString>,
    pub limits: Limits,
    /// The working directory; the slot's empty scratch folder when `None`.
    pub folder: Option<&'a Path>,
    /// Changes to the judge's own environment: a variable's new value, or `None` to remove it.
    pub env: Vec<(OsString, Option<OsString>)>,
}
