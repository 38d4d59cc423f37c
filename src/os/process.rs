//! What is asked of a process and what is learnt of it, in the same terms on every system.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use crate::model::{Ending, Limits};

/// The usual time between two samples of a running program.
pub const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
/// What the loader and the C++ library make resident before `main` begins.
pub const START_UP_KIB: u64 = 4 << 10;
/// A memory limit below this leaves the cost of starting out.
pub const SMALL_LIMIT_KIB: u64 = 2 * START_UP_KIB;

/// What to start, and under which limits.
pub struct Launch<'a> {
    /// The first word is the path of the executable.
    pub argv: Vec<OsString>,
    pub limits: Limits,
    /// The working directory; an empty scratch folder when `None`.
    pub folder: Option<&'a Path>,
    /// Changes to the judge's own environment: a variable's new value, or `None` to remove it.
    pub env: Vec<(OsString, Option<OsString>)>,
}

/// What ends a wait for a program, besides its standard error and its end, which always do.
#[derive(Clone, Copy)]
pub struct Interest {
    pub output: bool,
    pub room_for_input: bool,
}

/// What a wait found.
#[derive(Clone, Copy, Default)]
pub struct Ready {
    pub output: bool,
    pub errors: bool,
    pub room_for_input: bool,
    /// The program and all its descendants are gone, and all that they wrote can be read.
    pub ended: bool,
}

impl Ready {
    pub fn any(self) -> bool {
        self.output || self.errors || self.room_for_input || self.ended
    }
}

/// What a running program and its descendants have used so far.
#[derive(Default)]
pub struct Reading {
    pub cpu: Duration,
    pub memory_kib: u64,
    /// The memory of its largest process, without code. Read only under a small limit.
    pub data_kib: u64,
    pub file_bytes: u64,
    /// Whether any thread is running or waiting for a core.
    pub busy: bool,
    /// The time until the next sample, where [`SAMPLE_INTERVAL`] would miss too much.
    pub shorter_interval: Option<Duration>,
}

/// What a program and its descendants used in all.
#[derive(Default)]
pub struct Totals {
    pub cpu: Duration,
    pub wall: Duration,
    pub peak_kib: u64,
    /// The peak of the process that started it, below which `peak_kib` says nothing.
    pub starter_kib: u64,
    pub file_bytes: u64,
}

/// What the system says of a program that has ended.
pub struct Exit {
    /// Its status or its crash. Limits are not the system's concern.
    pub ending: Ending,
    pub totals: Totals,
    /// When it ended, on a clock fine enough to tell which of two programs ended first.
    pub ended_at: Duration,
    /// The error, if it turned out that the program could not be started.
    pub start_error: Option<String>,
}
