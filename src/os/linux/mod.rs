//! Starts, samples, kills and reaps programs on Linux.
//!
//! Three kinds of process take part:
//!
//! - The **spawner** is forked once, while the judge is still small. It forks reapers on request.
//!   When the judge ends or dies, it waits for them and removes the scratch folders.
//! - A **reaper** starts one program at a time and, as a subreaper, inherits whatever that program
//!   orphans. When the program exits, or on request, it kills and reaps all its descendants and
//!   reports what they used. Linux counts a parent's memory into its child's peak, which is why
//!   programs descend from this small process and not from the judge.
//! - The **judge** reads and writes the pipes, samples `/proc`, and asks the reaper to kill.

mod capacity;
mod cores;
mod open_files;
mod packet;
mod pool;
mod process;
mod reaper;
mod request;
mod sample;
mod sampler;
mod session;
mod spawner;
#[cfg(test)]
mod tests;

pub use capacity::possible_jobs;
pub use process::Process;
pub use session::Session;
