//! The judge's side of one running program: start it, watch its limits, collect its end.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::pipe::{PipeFlags, pipe_with};

use super::meter::{Meter, Totals};
use super::nursery::halt_if_interrupted;
use super::request;
use super::sample::Sample;
use super::sampler::Sampler;
use super::slot::Slot;
use super::wire::{self, Report};
use crate::model::{Capture, Ending, Finished, Usage};
use crate::run::Launch;

/// A pipe from a program. The judge holds both ends: a descendant may keep the pipe open, so the
/// end of a stream is the keeper's report and never end-of-file.
pub(super) struct Outlet {
    pub reader: OwnedFd,
    pub writer: OwnedFd,
}

impl Outlet {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = pipe_with(PipeFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        Ok(Self { reader, writer })
    }

    /// How many bytes wait to be read.
    pub fn waiting(&self) -> u64 {
        rustix::io::ioctl_fionread(&self.reader).unwrap_or(0)
    }

    /// Reads what is there; 0 when that is nothing.
    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        match retry_on_intr(|| rustix::io::read(&self.reader, &mut *buffer)) {
            Err(Errno::AGAIN) => Ok(0),
            read => Ok(read?),
        }
    }
}

pub(super) struct Running {
    slot: Slot,
    sampler: Sampler,
    meter: Meter,
    stderr_pipe: Outlet,
    stderr: Capture,
    program: String,
    started: Instant,
    next_sample: Instant,
    report: Option<Report>,
}

impl Running {
    /// Starts a program, on `core` alone if there is one.
    pub fn start(
        launch: &Launch,
        stdin: BorrowedFd<'_>,
        stdout: BorrowedFd<'_>,
        core: Option<usize>,
    ) -> Result<Self> {
        let mut slot = Slot::take()?;
        let keeper = slot.keeper_mut();
        let folder = match launch.folder {
            Some(folder) => folder,
            None => keeper.scratch.empty()?,
        };
        let request = request::encode(launch, folder, core)?;
        let sampler = Sampler::new(keeper.pid, launch, folder);
        let stderr_pipe = Outlet::new()?;
        let streams = [stdin, stdout, stderr_pipe.writer.as_fd()];
        keeper.occupied = true;
        let sent = wire::send(&keeper.socket, &request, &streams);
        halt_if_interrupted();
        sent.context("the judge's helper process is gone")?;
        let started = Instant::now();
        Ok(Self {
            slot,
            next_sample: started + sampler.interval(),
            sampler,
            meter: Meter::new(launch.limits),
            stderr_pipe,
            stderr: Capture::default(),
            program: launch.argv[0].to_string_lossy().into_owned(),
            started,
            report: None,
        })
    }

    /// When it ended on the monotonic clock, once nothing of it is left.
    pub fn ended_at(&self) -> Option<u64> {
        self.report.as_ref().map(|report| report.ended_nanos)
    }

    pub fn watched(&self) -> [PollFd<'_>; 2] {
        [
            PollFd::new(&self.stderr_pipe.reader, PollFlags::IN),
            PollFd::new(&self.slot.keeper().socket, PollFlags::IN),
        ]
    }

    /// Handles what `poll` said of the descriptors from [`Self::watched`].
    pub fn attend(&mut self, [stderr_ready, report_ready]: [bool; 2]) -> io::Result<()> {
        if report_ready {
            let mut bytes = [0; Report::SIZE];
            let keeper = self.slot.keeper_mut();
            let received = wire::receive(&keeper.socket, &mut bytes);
            halt_if_interrupted();
            received.ok_or_else(|| io::Error::other("the judge's helper process was killed"))?;
            keeper.occupied = false;
            self.report = Some(Report::from_bytes(&bytes));
            self.meter.count_files(self.sampler.file_bytes());
        }
        if stderr_ready || report_ready {
            let mut buffer = [0; 16 << 10];
            // A pipe's worth at most, so that a flood cannot keep the limits from being checked.
            for _ in 0..64 {
                match self.stderr_pipe.read(&mut buffer)? {
                    0 => break,
                    length => self.stderr.push(&buffer[..length]),
                }
            }
        }
        Ok(())
    }

    pub fn until_next_sample(&self) -> Duration {
        self.next_sample.saturating_duration_since(Instant::now())
    }

    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    pub fn sample(&self) -> Sample {
        Sample::below(self.slot.keeper().pid)
    }

    /// Kills the program if `sample` shows it past a limit. The time since the last sample counts
    /// as idle unless `busy`; `partner_cpu` is time that it spent waiting for another program.
    pub fn enforce(&mut self, sample: &Sample, busy: bool, partner_cpu: Duration) {
        let reading = self.sampler.read(sample);
        let now = Instant::now();
        self.next_sample = now + self.sampler.interval();
        let was_within = self.meter.exceeded().is_none();
        self.meter
            .record(&reading, now - self.started, busy, partner_cpu);
        if was_within && self.meter.exceeded().is_some() {
            self.kill();
        }
    }

    /// Counts bytes of standard output. False once they are past the limit.
    pub fn count_output(&mut self, length: usize) -> bool {
        let was_within = self.meter.exceeded().is_none();
        let allowed = self.meter.count_output(length as u64);
        if was_within && !allowed {
            self.kill();
        }
        allowed
    }

    pub fn kill(&self) {
        if self.report.is_none() {
            // A keeper that is gone shows when its report is read.
            let _ = wire::send(&self.slot.keeper().socket, wire::KILL, &[]);
        }
    }

    /// How it ended, once it has.
    pub fn outcome(&self) -> Option<(Ending, Usage)> {
        let report = self.report.as_ref()?;
        let (limit, usage) = self.meter.conclude(&Totals {
            cpu: Duration::from_micros(report.cpu_micros),
            wall: Duration::from_nanos(report.ended_nanos.saturating_sub(report.started_nanos)),
            peak_kib: report.peak_kib,
            starter_kib: report.keeper_kib,
        });
        let status = ExitStatus::from_raw(report.wait_status as i32);
        let ending = match (limit, status.code()) {
            (Some(limit), _) => Ending::Exceeded(limit),
            (None, Some(code)) => Ending::Exited(code),
            (None, None) => Ending::Signalled(status.signal().unwrap_or_default()),
        };
        Some((ending, usage))
    }

    pub fn finish(&self) -> Result<Finished> {
        let (ending, usage) = self.outcome().context("the program has not ended")?;
        let program = &self.program;
        match self.report.as_ref().map_or(0, |report| report.errno as i32) {
            0 => {}
            libc::ENOEXEC => bail!("cannot run {program}: it is no program and has no #! line"),
            libc::ENOENT if Path::new(program).exists() => {
                bail!(
                    "cannot run {program}: its interpreter is missing, or its #! line ends in CRLF"
                )
            }
            libc::EAGAIN => {
                bail!("cannot run {program}: the limit on processes (ulimit -u) is reached")
            }
            errno => bail!(
                "cannot run {program}: {}",
                io::Error::from_raw_os_error(errno)
            ),
        }
        Ok(Finished {
            ending,
            usage,
            stderr: self.stderr.clone(),
        })
    }
}

/// Waits for any of `watched`, or for `timeout`.
pub(super) fn wait_for(watched: &mut [PollFd<'_>], timeout: Duration) -> io::Result<()> {
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    retry_on_intr(|| poll(watched, Some(&timeout)))?;
    Ok(())
}

pub(super) fn is_ready(watched: &PollFd<'_>) -> bool {
    !watched.revents().is_empty()
}
