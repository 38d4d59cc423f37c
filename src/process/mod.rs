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
mod capture;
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
mod transcript;
mod wire;

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::time::Duration;

pub use batch::{BatchRun, run_to_end};
pub use capacity::possible_jobs;
pub use capture::Capture;
pub use dialogue::{Dialogue, converse};
pub use nursery::{Session, is_temporary, temporary_folder, uninterrupted};
pub use scratch::Scratch;
pub use transcript::{Speaker, Transcript};

use crate::limits::Limits;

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

/// What a program and all its descendants used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_kib: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Cpu,
    Wall,
    Memory,
    Output,
    Files,
}

/// How a run ended. A broken limit hides the exit status that followed from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Exceeded(Limit),
}

pub struct Finished {
    pub ending: Ending,
    pub usage: Usage,
    pub stderr: Capture,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Signalled(signal) => match signal_name(signal) {
                Some(name) => write!(f, "was killed by {name}"),
                None => write!(f, "was killed by signal {signal}"),
            },
            Self::Exceeded(Limit::Cpu) => f.write_str("passed the CPU time limit"),
            Self::Exceeded(Limit::Wall) => f.write_str("passed the wall time limit"),
            Self::Exceeded(Limit::Memory) => f.write_str("passed the memory limit"),
            Self::Exceeded(Limit::Output) => f.write_str("passed the output limit"),
            Self::Exceeded(Limit::Files) => f.write_str("wrote files past the output limit"),
        }
    }
}

fn signal_name(signal: i32) -> Option<&'static str> {
    Some(match signal {
        libc::SIGSEGV => "SIGSEGV (invalid memory access)",
        libc::SIGABRT => "SIGABRT (abort or failed assertion)",
        libc::SIGFPE => "SIGFPE (arithmetic error, such as division by zero)",
        libc::SIGILL => "SIGILL (illegal instruction)",
        libc::SIGBUS => "SIGBUS (bus error)",
        libc::SIGPIPE => "SIGPIPE (wrote to a closed pipe)",
        libc::SIGTRAP => "SIGTRAP",
        libc::SIGKILL => "SIGKILL",
        libc::SIGTERM => "SIGTERM",
        libc::SIGINT => "SIGINT",
        libc::SIGQUIT => "SIGQUIT",
        libc::SIGHUP => "SIGHUP",
        libc::SIGALRM => "SIGALRM",
        libc::SIGSYS => "SIGSYS",
        libc::SIGUSR1 => "SIGUSR1",
        libc::SIGUSR2 => "SIGUSR2",
        libc::SIGXCPU => "SIGXCPU",
        libc::SIGXFSZ => "SIGXFSZ",
        _ => return None,
    })
}
