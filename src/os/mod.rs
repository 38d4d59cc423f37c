//! All that knows the operating system.
//!
//! Each system has a folder that gives `Process`, `Session` and `possible_jobs`. `process` has the
//! data that they exchange with the layers above, and `unix` what any Unix can share.

#[cfg(not(target_os = "linux"))]
compile_error!("judge runs on Linux only; on Windows use WSL 2, on macOS a container");

pub mod files;
#[allow(unsafe_code, reason = "fork and clone have no safe interface")]
mod linux;
pub mod process;
mod scratch;
pub mod system;
#[allow(unsafe_code, reason = "signal handlers have no safe interface")]
mod unix;

pub use linux::{Process, Session, possible_jobs};
pub use scratch::{Scratch, is_temporary, temporary_folder};
pub use unix::interrupt::uninterrupted;
