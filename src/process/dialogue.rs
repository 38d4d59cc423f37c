//! Two programs that talk to each other, relayed by the judge so that it can keep a transcript.
//!
//! Neither sees end-of-file before the other has exited, which makes the order of their exits mean
//! something, and neither can be killed by SIGPIPE.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::pipe::{PipeFlags, pipe_with};

use super::running::{Outlet, Running, is_ready, wait_for};
use super::{Ending, Finished, Launch};

/// How far a program may write ahead of its partner's reading before it has to wait.
const LARGEST_BACKLOG: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Solution,
    Interactor,
}

/// The last lines of a dialogue, each cut to a length that fits a screen.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    pub earlier_lines: u64,
    pub lines: VecDeque<(Speaker, Vec<u8>)>,
    line_is_open: bool,
}

impl Transcript {
    const LINES: usize = 30;
    const LINE_LENGTH: usize = 512;

    fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !self.line_is_open || self.lines.back().is_none_or(|line| line.0 != speaker) {
                if self.lines.len() == Self::LINES {
                    self.lines.pop_front();
                    self.earlier_lines += 1;
                }
                self.lines.push_back((speaker, Vec::new()));
            }
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(piece.iter().take(Self::LINE_LENGTH - line.len()));
            }
            self.line_is_open = !piece.ends_with(b"\n");
        }
    }
}

pub struct Dialogue {
    pub solution: Finished,
    pub interactor: Finished,
    pub interactor_ended_first: bool,
    pub transcript: Transcript,
}

struct Party {
    speaker: Speaker,
    running: Running,
    stdout: Outlet,
    /// Closed once the partner has ended and all that it said is delivered.
    stdin: Option<OwnedFd>,
    /// Held so that writing to a party that has ended is no error.
    _stdin_reader: OwnedFd,
    undelivered: VecDeque<u8>,
}

impl Party {
    fn start(speaker: Speaker, launch: &Launch) -> Result<Self> {
        let (stdin_reader, stdin) = pipe_with(PipeFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&stdin, true)?;
        let stdout = Outlet::new()?;
        Ok(Self {
            speaker,
            running: Running::start(launch, stdin_reader.as_fd(), stdout.writer.as_fd())?,
            stdout,
            stdin: Some(stdin),
            _stdin_reader: stdin_reader,
            undelivered: VecDeque::new(),
        })
    }

    fn has_ended(&self) -> bool {
        self.running.ended_at().is_some()
    }

    /// Standard error, the keeper, standard output and standard input; none once it has ended.
    fn watched(&self, listener: &Self) -> Vec<PollFd<'_>> {
        if self.has_ended() {
            return Vec::new();
        }
        let mut watched = Vec::from(self.running.watched());
        let mut listen = PollFlags::IN;
        listen.set(PollFlags::IN, listener.undelivered.len() < LARGEST_BACKLOG);
        watched.push(PollFd::new(&self.stdout.reader, listen));
        let stdin = self.stdin.as_ref().filter(|_| !self.undelivered.is_empty());
        watched.extend(stdin.map(|stdin| PollFd::new(stdin, PollFlags::OUT)));
        watched
    }

    fn relay(
        &mut self,
        ready: &[bool],
        listener: &mut Self,
        transcript: &mut Transcript,
        buffer: &mut [u8],
    ) -> io::Result<()> {
        if let [stderr, report, output, ..] = *ready {
            self.running.attend([stderr, report])?;
            let mut more = output || report;
            while more {
                let length = self.stdout.read(buffer)?;
                if self.running.count_output(length) {
                    transcript.record(self.speaker, &buffer[..length]);
                    listener.undelivered.extend(&buffer[..length]);
                }
                more = report && length > 0;
            }
        }
        listener.deliver()?;
        if self.has_ended() && listener.undelivered.is_empty() {
            listener.stdin = None;
        }
        Ok(())
    }

    fn deliver(&mut self) -> io::Result<()> {
        if self.has_ended() {
            self.undelivered.clear();
        }
        while let Some(stdin) = self.stdin.as_ref().filter(|_| !self.undelivered.is_empty()) {
            match rustix::io::write(stdin, self.undelivered.as_slices().0) {
                Ok(length) => drop(self.undelivered.drain(..length)),
                Err(Errno::AGAIN | Errno::INTR) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

/// Runs both to their ends. If the interactor ends in a way that `accepts` refuses, the verdict is
/// settled and the solution is killed.
pub fn converse(
    solution: &Launch,
    interactor: &Launch,
    accepts: impl Fn(Ending) -> bool,
) -> Result<Dialogue> {
    let mut interactor = Party::start(Speaker::Interactor, interactor)?;
    let mut solution = Party::start(Speaker::Solution, solution)?;
    let mut transcript = Transcript::default();
    let mut buffer = vec![0; 64 << 10];
    while !(solution.has_ended() && interactor.has_ended()) {
        let mut watched = interactor.watched(&solution);
        let split = watched.len();
        watched.extend(solution.watched(&interactor));
        wait_for(&mut watched, until_next_sample([&solution, &interactor]))?;
        let ready: Vec<bool> = watched.iter().map(is_ready).collect();

        let was_running = !interactor.has_ended();
        interactor.relay(&ready[..split], &mut solution, &mut transcript, &mut buffer)?;
        solution.relay(
            &ready[split..],
            &mut interactor,
            &mut transcript,
            &mut buffer,
        )?;
        let outcome = interactor.running.outcome();
        if was_running && outcome.is_some_and(|(ending, _)| !accepts(ending)) {
            solution.running.kill();
        }
        if until_next_sample([&solution, &interactor]).is_zero() {
            enforce_limits(&mut solution, &mut interactor);
        }
    }
    Ok(Dialogue {
        interactor_ended_first: interactor.running.ended_at() < solution.running.ended_at(),
        solution: solution.running.finish()?,
        interactor: interactor.running.finish()?,
        transcript,
    })
}

fn until_next_sample(parties: [&Party; 2]) -> Duration {
    let running = parties.into_iter().filter(|party| !party.has_ended());
    let waits = running.map(|party| party.running.until_next_sample());
    waits.min().unwrap_or(Duration::MAX)
}

fn enforce_limits(solution: &mut Party, interactor: &mut Party) {
    let (of_solution, of_interactor) = (solution.running.sample(), interactor.running.sample());
    // While the interactor is at work, the solution's clock follows the interactor's CPU time.
    let busy = of_solution.busy || of_interactor.busy;
    if !solution.has_ended() {
        solution
            .running
            .enforce(&of_solution, busy, interactor.running.cpu_so_far());
    }
    if !interactor.has_ended() {
        // When both wait, it is the solution's time that runs out.
        let excused = busy || !solution.has_ended();
        interactor
            .running
            .enforce(&of_interactor, excused, Duration::ZERO);
    }
}
