//! Seeded random numbers and measured child processes, for tests and benchmarks.
//!
//! A test says `mod support;`, and a benchmark puts
//! `#[path = "../tests/support/mod.rs"]` before that.

// Each test and benchmark compiles its own copy, and uses a part of it.
#![allow(dead_code)]

use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

/// SplitMix64 (Steele, Lea and Flood 2014).
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(seed)
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(bits ^ (bits >> 31)) * bound as u128) >> 64) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// What a finished program did.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// User and system time, on Unix. Only right while no other thread runs a child.
    pub cpu_time: Duration,
}

/// Runs `program`, such as `env!("CARGO_BIN_EXE_flowfree")`, on `input`.
pub fn run(program: impl AsRef<OsStr>, args: &[&str], input: impl AsRef<[u8]>) -> Run {
    let before = children_cpu_time();
    let mut child = piped(program, args).spawn().expect("the program starts");
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = thread::scope(|scope| {
        // The write fails when the program refuses its input early, which is fine.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    Run {
        status: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
        cpu_time: children_cpu_time() - before,
    }
}

/// A command with all three streams piped.
pub fn piped(program: impl AsRef<OsStr>, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).stdin(Stdio::piped());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[cfg(not(unix))]
fn children_cpu_time() -> Duration {
    Duration::ZERO
}

#[cfg(unix)]
fn children_cpu_time() -> Duration {
    use std::os::raw::{c_int, c_long};
    const RUSAGE_CHILDREN: c_int = -1;
    extern "C" {
        fn getrusage(who: c_int, usage: *mut [c_long; 18]) -> c_int;
    }
    let mut usage = [0; 18];
    // SAFETY: `struct rusage` is 18 longs: two pairs of seconds and microseconds, then counters.
    assert_eq!(unsafe { getrusage(RUSAGE_CHILDREN, &mut usage) }, 0);
    Duration::from_secs((usage[0] + usage[2]) as u64)
        + Duration::from_micros((usage[1] + usage[3]) as u64)
}
