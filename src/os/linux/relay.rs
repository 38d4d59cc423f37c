//! Carries the messages between two programs, and keeps their transcript.
//!
//! The judge holds both ends of every pipe. So neither program sees end-of-file until the judge
//! gives it, and neither can be killed by SIGPIPE.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::pipe::{PipeFlags, pipe_with};

use super::running::{Outlet, Running, is_ready, wait_for};
use crate::model::{Speaker, Transcript};
use crate::run::Launch;

/// How far a program may write ahead of its partner's reading before it has to wait.
const LARGEST_BACKLOG: usize = 64 << 20;
/// How many messages are carried between two looks at the clock.
const MESSAGES_PER_BURST: usize = 32;

pub struct Party {
    pub running: Running,
    stdout: Outlet,
    stdin: Option<OwnedFd>,
    stdin_reader: OwnedFd,
    undelivered: VecDeque<u8>,
}

impl Party {
    fn start(launch: &Launch, core: Option<usize>) -> Result<Self> {
        let (stdin_reader, stdin) = pipe_with(PipeFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&stdin, true)?;
        let stdout = Outlet::new()?;
        Ok(Self {
            running: Running::start(launch, stdin_reader.as_fd(), stdout.writer.as_fd(), core)?,
            stdout,
            stdin: Some(stdin),
            stdin_reader,
            undelivered: VecDeque::new(),
        })
    }

    pub fn has_ended(&self) -> bool {
        self.running.ended_at().is_some()
    }

    /// Whether more was said to it than its pipe holds.
    pub fn has_backlog(&self) -> bool {
        !self.undelivered.is_empty()
    }

    pub fn has_read_all(&self) -> bool {
        !self.has_backlog() && rustix::io::ioctl_fionread(&self.stdin_reader) == Ok(0)
    }

    /// Gives it end-of-file.
    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Standard error, the keeper, standard output and standard input.
    fn watched(&self, listener: &Self) -> [PollFd<'_>; 4] {
        let when = |wanted, flags| if wanted { flags } else { PollFlags::empty() };
        let [stderr, keeper] = self.running.watched();
        let has_room = listener.undelivered.len() < LARGEST_BACKLOG;
        let stdin = self.stdin.as_ref().filter(|_| self.has_backlog());
        [
            stderr,
            keeper,
            PollFd::new(&self.stdout.reader, when(has_room, PollFlags::IN)),
            PollFd::new(
                stdin.unwrap_or(&self.stdout.writer),
                when(stdin.is_some(), PollFlags::OUT),
            ),
        ]
    }

    fn hear(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.has_ended() {
            return Ok(());
        }
        let delivered = if self.has_backlog() {
            0
        } else {
            self.write(bytes)?
        };
        if delivered < bytes.len() {
            self.undelivered.extend(&bytes[delivered..]);
        }
        Ok(())
    }

    fn deliver_backlog(&mut self) -> io::Result<()> {
        let delivered = self.write(self.undelivered.as_slices().0)?;
        self.undelivered.drain(..delivered);
        Ok(())
    }

    /// Writes as much as the pipe takes.
    fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        match self
            .stdin
            .as_ref()
            .map(|stdin| rustix::io::write(stdin, bytes))
        {
            None | Some(Err(Errno::AGAIN | Errno::INTR)) => Ok(0),
            Some(written) => Ok(written?),
        }
    }
}

pub struct Relay {
    pub solution: Party,
    pub interactor: Party,
    pub transcript: Transcript,
    /// Whether anything was said or delivered since this was last cleared.
    pub has_moved: bool,
    /// Who is likely to speak next.
    turn: Speaker,
    buffer: Vec<u8>,
}

impl Relay {
    pub fn start(solution: &Launch, interactor: &Launch, core: Option<usize>) -> Result<Self> {
        Ok(Self {
            interactor: Party::start(interactor, core)?,
            solution: Party::start(solution, core)?,
            transcript: Transcript::default(),
            has_moved: false,
            turn: Speaker::Interactor,
            buffer: vec![0; 64 << 10],
        })
    }

    /// Carries messages for as long as each reply is there already, at one read and one write each.
    /// False once one is not.
    pub fn carry_burst(&mut self) -> io::Result<bool> {
        for _ in 0..MESSAGES_PER_BURST {
            let has_backlog = self.solution.has_backlog() || self.interactor.has_backlog();
            if has_backlog || !self.carry(self.turn)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Sleeps until either program needs the judge, or for `timeout`, and serves them.
    pub fn attend(&mut self, timeout: Duration) -> io::Result<()> {
        let [of_interactor, of_solution] = self.wait(timeout)?;
        self.serve(Speaker::Interactor, of_interactor)?;
        self.serve(Speaker::Solution, of_solution)
    }

    /// Whether either program is waiting for the judge.
    pub fn is_behind(&self) -> io::Result<bool> {
        Ok(self.wait(Duration::ZERO)?.as_flattened().contains(&true))
    }

    /// What is ready of the interactor's descriptors, and of the solution's.
    fn wait(&self, timeout: Duration) -> io::Result<[[bool; 4]; 2]> {
        let mut watched = [
            self.interactor.watched(&self.solution),
            self.solution.watched(&self.interactor),
        ];
        let living = match (self.interactor.has_ended(), self.solution.has_ended()) {
            (true, _) => 1..2,
            (_, true) => 0..1,
            _ => 0..2,
        };
        wait_for(watched[living].as_flattened_mut(), timeout)?;
        Ok(watched.map(|party| party.each_ref().map(is_ready)))
    }

    fn serve(&mut self, speaker: Speaker, ready: [bool; 4]) -> io::Result<()> {
        let [stderr, report, output, has_room] = ready;
        let party = match speaker {
            Speaker::Solution => &mut self.solution,
            Speaker::Interactor => &mut self.interactor,
        };
        party.running.attend([stderr, report])?;
        if report {
            party.undelivered = VecDeque::new();
            while self.carry(speaker)? {}
            return Ok(());
        }
        if has_room {
            party.deliver_backlog()?;
            self.has_moved = true;
        }
        if output {
            self.carry(speaker)?;
        }
        Ok(())
    }

    /// Passes on what `speaker` has written. False if that is nothing.
    fn carry(&mut self, speaker: Speaker) -> io::Result<bool> {
        let (party, listener, next) = match speaker {
            Speaker::Solution => (
                &mut self.solution,
                &mut self.interactor,
                Speaker::Interactor,
            ),
            Speaker::Interactor => (&mut self.interactor, &mut self.solution, Speaker::Solution),
        };
        let length = party.stdout.read(&mut self.buffer)?;
        if length > 0 && party.running.count_output(length) {
            let message = &self.buffer[..length];
            self.transcript.record(speaker, message);
            self.has_moved = true;
            self.turn = next;
            listener.hear(message)?;
        }
        Ok(length > 0)
    }
}
