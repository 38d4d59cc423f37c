//! All that knows the operating system.

pub mod files;
#[allow(
    unsafe_code,
    reason = "forks, signal handlers and clone have no safe interface"
)]
pub mod linux;
pub mod system;

pub use linux::{Scratch, Session, is_temporary, possible_jobs, temporary_folder, uninterrupted};
