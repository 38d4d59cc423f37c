//! A program that reads a file and whose output is read as it comes.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags};

use super::running::{Outlet, Running, is_ready, wait_for};
use crate::model::{Capture, Finished};
use crate::run::Launch;
use crate::run::Runner;

const SMALLEST_PIPE_SIZE: u64 = 4 << 10;
const DEFAULT_PIPE_SIZE: u64 = 64 << 10;
const WIDE_PIPE_SIZE: usize = 1 << 20;

/// A running program. Reading gives its standard output, and meanwhile enforces its limits.
pub struct BatchRun {
    running: Running,
    stdout: Outlet,
    length: u64,
    at_end: bool,
}

impl BatchRun {
    /// Starts a program on `input`, or on no input.
    pub fn start(_: &dyn Runner, launch: &Launch, input: Option<&Path>) -> Result<Self> {
        let input = input.unwrap_or(Path::new("/dev/null"));
        let stdin =
            File::open(input).with_context(|| format!("cannot read {}", input.display()))?;
        let stdout = Outlet::new()?;
        Ok(Self {
            running: Running::start(launch, stdin.as_fd(), stdout.writer.as_fd(), None)?,
            stdout,
            length: 0,
            at_end: false,
        })
    }

    /// Discards the rest of the output and waits until nothing of the program is left.
    pub fn finish(mut self) -> Result<Finished> {
        if !self.at_end {
            io::copy(&mut self, &mut io::sink())?;
        }
        self.running.finish()
    }

    /// Sleeps until something happens. True if output is waiting.
    fn attend(&mut self) -> io::Result<bool> {
        let [stderr, keeper] = self.running.watched();
        let mut watched = [
            stderr,
            keeper,
            PollFd::new(&self.stdout.reader, PollFlags::IN),
        ];
        wait_for(&mut watched, self.running.until_next_sample())?;
        let [stderr, report, output] = watched.each_ref().map(is_ready);
        self.running.attend([stderr, report])?;
        if !report && self.running.until_next_sample().is_zero() {
            let sample = self.running.sample();
            // A program that stands at a full pipe waits for the judge.
            let busy = sample.busy || self.stdout.waiting() >= SMALLEST_PIPE_SIZE;
            self.running.enforce(&sample, busy, Duration::ZERO);
        }
        Ok(output)
    }
}

impl Read for BatchRun {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.at_end && !buffer.is_empty() {
            let ended = self.running.ended_at().is_some();
            if !ended && !self.attend()? {
                continue;
            }
            let length = self.stdout.read(buffer)?;
            self.at_end = ended && length == 0;
            let before = self.length;
            self.length += length as u64;
            if before < DEFAULT_PIPE_SIZE && self.length >= DEFAULT_PIPE_SIZE {
                // Fewer switches between the two processes; a refusal only costs speed.
                let _ = rustix::pipe::fcntl_setpipe_size(&self.stdout.reader, WIDE_PIPE_SIZE);
            }
            if length > 0 && self.running.count_output(length) {
                return Ok(length);
            }
        }
        Ok(0)
    }
}

/// Runs a tool, such as a compiler or a checker, and keeps the ends of its standard output.
pub fn run_to_end(
    runner: &dyn Runner,
    launch: &Launch,
    input: Option<&Path>,
) -> Result<(Finished, Capture)> {
    let mut run = BatchRun::start(runner, launch, input)?;
    let mut stdout = Capture::default();
    let mut buffer = [0; 8 << 10];
    loop {
        match run.read(&mut buffer)? {
            0 => return Ok((run.finish()?, stdout)),
            length => stdout.push(&buffer[..length]),
        }
    }
}
