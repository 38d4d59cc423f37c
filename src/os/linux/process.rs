//! The judge's side of one running program: its pipes, its samples, and its reaper.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;

use super::cores::Pinned;
use super::packet::{self, Report};
use super::pool::PooledReaper;
use super::request;
use super::sample;
use super::sampler::Sampler;
use crate::os::process::{Exit, Interest, Launch, Reading, Ready, Totals};
use crate::os::unix::interrupt::halt_if_interrupted;
use crate::os::unix::pipe::{InputPipe, OutputPipe};
use crate::os::unix::status;

const SMALLEST_PIPE_SIZE: u64 = 4 << 10;
const DEFAULT_PIPE_SIZE: u64 = 64 << 10;
const WIDE_PIPE_SIZE: usize = 1 << 20;

/// A program and its descendants. Dropping it kills them.
pub struct Process {
    reaper: PooledReaper,
    sampler: Sampler,
    program: PathBuf,
    /// `None` for a program that reads a file.
    stdin: Option<InputPipe>,
    stdout: OutputPipe,
    stderr: OutputPipe,
    bytes_read: u64,
    _pinned: Option<Arc<Pinned>>,
}

impl Process {
    /// Starts a program on `input`, or on no input.
    pub fn start(launch: &Launch, input: Option<&Path>) -> Result<Self> {
        let input = input.unwrap_or(Path::new("/dev/null"));
        let stdin =
            File::open(input).with_context(|| format!("cannot read {}", input.display()))?;
        Self::spawn(launch, stdin.as_fd(), None)
    }

    /// Starts two programs whose input the judge writes. They share one core with the calling
    /// thread, which must be the one to drop them.
    pub fn start_pair(first: &Launch, second: &Launch) -> Result<[Self; 2]> {
        let pinned = Pinned::to_a_free_core().map(Arc::new);
        let start = |launch| -> Result<Self> {
            let stdin = InputPipe::new()?;
            let mut process = Self::spawn(launch, stdin.reader.as_fd(), pinned.clone())?;
            process.stdin = Some(stdin);
            Ok(process)
        };
        Ok([start(first)?, start(second)?])
    }

    fn spawn(launch: &Launch, stdin: BorrowedFd<'_>, pinned: Option<Arc<Pinned>>) -> Result<Self> {
        let mut pooled = PooledReaper::take()?;
        let reaper = pooled.get_mut();
        let folder = match launch.folder {
            Some(folder) => folder,
            None => reaper.scratch.empty()?,
        };
        let core = pinned.as_ref().map(|pinned| pinned.core);
        let request = request::encode(launch, folder, core)?;
        let sampler = Sampler::new(reaper.pid, launch, folder);
        let (stdout, stderr) = (OutputPipe::new()?, OutputPipe::new()?);
        let streams = [stdin, stdout.writer.as_fd(), stderr.writer.as_fd()];
        reaper.is_in_use = true;
        let sent = packet::send(&reaper.socket, &request, &streams);
        halt_if_interrupted();
        sent.context("the judge's helper process is gone")?;
        Ok(Self {
            reaper: pooled,
            sampler,
            program: PathBuf::from(&launch.argv[0]),
            stdin: None,
            stdout,
            stderr,
            bytes_read: 0,
            _pinned: pinned,
        })
    }

    pub fn wait(
        &self,
        interest: Interest,
        partner: Option<(&Self, Interest)>,
        timeout: Duration,
    ) -> io::Result<[Ready; 2]> {
        let (other, its_interest) = partner.unwrap_or((self, interest));
        let mut watched = [self.watched(interest), other.watched(its_interest)];
        let count = if partner.is_some() { 2 } else { 1 };
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        retry_on_intr(|| poll(watched[..count].as_flattened_mut(), Some(&timeout)))?;
        Ok(watched.map(|files| {
            let [errors, ended, output, room_for_input] =
                files.map(|file| !file.revents().is_empty());
            Ready {
                output,
                errors,
                room_for_input,
                ended,
            }
        }))
    }

    /// Standard error, the reaper, standard output and standard input.
    fn watched(&self, interest: Interest) -> [PollFd<'_>; 4] {
        let when = |wanted, flags| if wanted { flags } else { PollFlags::empty() };
        let stdin = self.stdin.as_ref().and_then(|pipe| pipe.writer.as_ref());
        let stdin = match stdin.filter(|_| interest.room_for_input) {
            Some(writer) => PollFd::new(writer, PollFlags::OUT),
            // Only fills the place: it is never ready.
            None => PollFd::new(&self.stdout.writer, PollFlags::empty()),
        };
        [
            PollFd::new(&self.stderr.reader, PollFlags::IN),
            PollFd::new(&self.reaper.get().socket, PollFlags::IN),
            PollFd::new(&self.stdout.reader, when(interest.output, PollFlags::IN)),
            stdin,
        ]
    }

    pub fn read_output(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stdout.read(buffer)?;
        let was_short = self.bytes_read < DEFAULT_PIPE_SIZE;
        self.bytes_read += length as u64;
        if was_short && self.bytes_read >= DEFAULT_PIPE_SIZE && self.stdin.is_none() {
            // Fewer switches between the two processes; a refusal only costs speed.
            let _ = rustix::pipe::fcntl_setpipe_size(&self.stdout.reader, WIDE_PIPE_SIZE);
        }
        Ok(length)
    }

    pub fn read_errors(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stderr.read(buffer)
    }

    pub fn write_input(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdin.as_ref().map_or(Ok(0), |pipe| pipe.write(bytes))
    }

    pub fn close_input(&mut self) {
        if let Some(pipe) = &mut self.stdin {
            pipe.writer = None;
        }
    }

    pub fn sleeps_with_no_input(&self) -> bool {
        self.stdin.as_ref().is_some_and(InputPipe::is_empty)
            && sample::all_sleep(self.reaper.get().pid)
    }

    pub fn output_may_be_full(&self) -> bool {
        self.stdout.unread_bytes() >= SMALLEST_PIPE_SIZE
    }

    pub fn sample(&mut self) -> Reading {
        self.sampler.read()
    }

    pub fn kill(&mut self) {
        // A reaper that is gone shows when its report is read.
        let _ = packet::send(&self.reaper.get().socket, packet::KILL, &[]);
    }

    pub fn collect(&mut self) -> io::Result<Exit> {
        let mut bytes = [0; Report::SIZE];
        let reaper = self.reaper.get_mut();
        let received = packet::receive(&reaper.socket, &mut bytes);
        halt_if_interrupted();
        received.ok_or_else(|| io::Error::other("the judge's helper process was killed"))?;
        reaper.is_in_use = false;
        let report = Report::from_bytes(&bytes);
        let errno = report.errno as i32;
        Ok(Exit {
            ending: status::ending(report.wait_status as i32),
            totals: Totals {
                cpu: Duration::from_micros(report.cpu_micros),
                wall: Duration::from_nanos(report.ended_nanos.saturating_sub(report.started_nanos)),
                peak_kib: report.peak_kib,
                starter_kib: report.reaper_kib,
                file_bytes: self.sampler.file_bytes(),
            },
            ended_at: Duration::from_nanos(report.ended_nanos),
            start_error: (errno != 0).then(|| status::start_error(&self.program, errno)),
        })
    }
}
