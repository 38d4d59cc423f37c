//! Keeps a long search from being silent or endless: shows on a terminal what it
//! has proved so far, and gives it up at the `--time-limit`.

use crate::args::Args;
use crate::program::{self, Status};
use crate::terminal::{self, Stream};
use std::fmt::Display;
use std::io::{stderr, Write};
use std::time::Instant;

/// A search that ends sooner shows nothing.
const QUIET_SECONDS: f64 = 0.25;

/// The seconds that one puzzle may take.
#[derive(Clone, Copy)]
pub struct TimeLimit(f64);

impl TimeLimit {
    pub fn parse(args: &mut Args) -> TimeLimit {
        let seconds = |text: String| match text.parse() {
            Ok(seconds) if seconds > 0.0 => seconds,
            _ => program::fail(format!(
                "--time-limit takes seconds above 0, such as 2.5, not {text:?}"
            )),
        };
        TimeLimit(args.value("--time-limit").map_or(f64::INFINITY, seconds))
    }
}

/// Watches the search for one puzzle. Dropping it clears the terminal's line.
pub struct Progress {
    limit: TimeLimit,
    line: usize,
    start: Instant,
    shown: String,
}

impl Progress {
    /// For the puzzle that ends on `line`.
    pub fn start(limit: TimeLimit, line: usize) -> Progress {
        Progress {
            limit,
            line,
            start: Instant::now(),
            shown: String::new(),
        }
    }

    /// Takes what the search has `proved`. Past the time limit, it ends the program.
    pub fn report(&mut self, proved: impl Display) {
        let (seconds, TimeLimit(limit)) = (self.start.elapsed().as_secs_f64(), self.limit);
        if seconds > limit {
            self.show(String::new());
            let cause = format!("line {}: gave up after {limit} s; {proved}", self.line);
            program::exit(Status::OutOfTime, cause);
        }
        if seconds > QUIET_SECONDS && terminal::shows(Stream::Error) {
            self.show(format!("searching, {seconds:.0} s: {proved}"));
        }
    }

    fn show(&mut self, text: String) {
        if text != self.shown {
            // Spaces erase the old text, as not every console knows escape codes.
            let erased = " ".repeat(self.shown.len());
            let _ = stderr().write_all(format!("\r{erased}\r{text}").as_bytes());
            self.shown = text;
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show(String::new());
    }
}
