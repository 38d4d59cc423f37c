//! All that knows the operating system.
//!
//! Each system has a back end, a folder that gives `Process`, `Session` and `possible_jobs`.
//! `process` has the data that they exchange with the layers above, and `unix` what any Unix can
//! share. `files` and `scratch` are portable; `system` has a file for each family of systems.

pub mod files;
pub mod line_ends;
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "fork and clone have no safe interface")]
mod linux;
pub mod paths;
pub mod process;
mod scratch;
pub mod system;
#[cfg(unix)]
#[allow(unsafe_code, reason = "signal handlers have no safe interface")]
mod unix;
#[cfg(windows)]
#[allow(unsafe_code, reason = "job objects have no safe interface")]
mod windows;

#[cfg(target_os = "linux")]
pub use linux::{Process, Session, possible_jobs};
pub use paths::RealPath;
pub use scratch::{Scratch, is_temporary, temporary_folder};
#[cfg(windows)]
pub use windows::{Process, Session, possible_jobs};

// Each family of systems has a `folders` and an `interrupt` with the same functions.
pub use family::interrupt::uninterrupted;
#[cfg(unix)]
use unix as family;
#[cfg(windows)]
use windows as family;
