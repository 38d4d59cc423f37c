//! The judge's side of one running program: start it, watch its limits, collect its end.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::pipe::{PipeFlags, pipe_with};

use super::nursery::{halt_if_interrupted, request_keeper};
use super::sample::Sample;
use super::wire::{self, Report};
use super::{Capture, Ending, Finished, Launch, Limit, Scratch, Usage};
use crate::limits::Limits;

const SAMPLE_EVERY: Duration = Duration::from_millis(10);

struct Keeper {
    socket: OwnedFd,
    pid: u64,
    scratch: Scratch,
    /// A program was started and its report not yet read.
    occupied: bool,
}

static IDLE_KEEPERS: Mutex<Vec<Keeper>> = Mutex::new(Vec::new());

/// A keeper and its scratch folder, borrowed from a pool to run one program.
struct Slot(Option<Keeper>);

impl Slot {
    fn take() -> Result<Self> {
        if let Some(keeper) = IDLE_KEEPERS.lock().ok().and_then(|mut idle| idle.pop()) {
            return Ok(Self(Some(keeper)));
        }
        let socket = request_keeper()?;
        let mut scratch = Scratch::default();
        // Made while the keeper is being forked.
        scratch.empty()?;
        let mut greeting = [0; 8];
        let greeted = wire::receive(&socket, &mut greeting);
        halt_if_interrupted();
        greeted.context("cannot start a helper process")?;
        Ok(Self(Some(Keeper {
            socket,
            pid: wire::number(&greeting, 0),
            scratch,
            occupied: false,
        })))
    }

    fn keeper(&self) -> &Keeper {
        self.0
            .as_ref()
            .expect("a slot has its keeper until dropped")
    }

    fn keeper_mut(&mut self) -> &mut Keeper {
        self.0
            .as_mut()
            .expect("a slot has its keeper until dropped")
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // Closing an occupied keeper's socket makes it kill its program and leave.
        if let (Some(keeper), Ok(mut idle)) = (
            self.0.take_if(|keeper| !keeper.occupied),
            IDLE_KEEPERS.lock(),
        ) {
            idle.push(keeper);
        }
    }
}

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
    limits: Limits,
    stderr_pipe: Outlet,
    stderr: Capture,
    program: String,
    started: Instant,
    sampled: Instant,
    /// The highest figures sampled so far.
    seen: Usage,
    /// Those of the last sample.
    processes: Vec<u64>,
    /// Time in which it neither ran nor waited for a core.
    idle: Duration,
    written: u64,
    exceeded: Option<Limit>,
    report: Option<Report>,
}

impl Running {
    pub fn start(launch: &Launch, stdin: BorrowedFd<'_>, stdout: BorrowedFd<'_>) -> Result<Self> {
        let mut slot = Slot::take()?;
        let keeper = slot.keeper_mut();
        let folder = match launch.folder {
            Some(folder) => folder,
            None => keeper.scratch.empty()?,
        };
        let request = request(launch, folder)?;
        let stderr_pipe = Outlet::new()?;
        let streams = [stdin, stdout, stderr_pipe.writer.as_fd()];
        keeper.occupied = true;
        let sent = wire::send(&keeper.socket, &request, &streams);
        halt_if_interrupted();
        sent.context("the judge's helper process is gone")?;
        let now = Instant::now();
        Ok(Self {
            slot,
            limits: launch.limits,
            stderr_pipe,
            stderr: Capture::default(),
            program: launch.argv[0].to_string_lossy().into_owned(),
            started: now,
            sampled: now,
            seen: Usage::default(),
            processes: Vec::new(),
            idle: Duration::ZERO,
            written: 0,
            exceeded: None,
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
        SAMPLE_EVERY.saturating_sub(self.sampled.elapsed())
    }

    pub fn cpu_so_far(&self) -> Duration {
        self.seen.cpu
    }

    pub fn sample(&self) -> Sample {
        Sample::below(self.slot.keeper().pid)
    }

    /// Kills the program if `sample` shows it past a limit. The time since the last sample counts
    /// as idle unless `busy`; `partner_cpu` is time that it spent waiting for another program.
    pub fn enforce(&mut self, sample: &Sample, busy: bool, partner_cpu: Duration) {
        let now = Instant::now();
        if !busy {
            // A long gap means that the judge was suspended, and the program stood at a full pipe.
            self.idle += (now - self.sampled).min(20 * SAMPLE_EVERY);
        }
        self.sampled = now;
        self.seen.cpu = self.seen.cpu.max(sample.cpu);
        self.seen.memory_kib = sample.peak_memory_kib(self.seen.memory_kib, &self.processes);
        self.processes = sample.processes().collect();
        // Waiting for a core is the machine's doing, so a loaded run gets an unloaded run's verdict.
        let own_wall = (now - self.started).min(self.idle + self.seen.cpu + partner_cpu);
        let overdue = (own_wall > self.limits.wall()).then_some(Limit::Wall);
        if let Some(limit) = self.broken_limit(self.seen).or(overdue) {
            self.stop_for(limit);
        }
    }

    fn broken_limit(&self, usage: Usage) -> Option<Limit> {
        if usage.memory_kib > self.limits.memory / 1024 {
            Some(Limit::Memory)
        } else {
            (usage.cpu > self.limits.time).then_some(Limit::Cpu)
        }
    }

    /// Counts bytes of standard output. False once they are past the limit.
    pub fn count_output(&mut self, length: usize) -> bool {
        self.written += length as u64;
        let allowed = self.written <= self.limits.output;
        if !allowed {
            self.stop_for(Limit::Output);
        }
        allowed
    }

    fn stop_for(&mut self, limit: Limit) {
        if self.exceeded.is_none() {
            self.exceeded = Some(limit);
            self.kill();
        }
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
        let usage = Usage {
            cpu: Duration::from_micros(report.cpu_micros).max(self.seen.cpu),
            wall: Duration::from_nanos(report.ended_nanos.saturating_sub(report.started_nanos)),
            memory_kib: report.peak_kib.max(self.seen.memory_kib),
        };
        let status = ExitStatus::from_raw(report.wait_status as i32);
        let ending = match (self.exceeded.or(self.broken_limit(usage)), status.code()) {
            (Some(limit), _) => Ending::Exceeded(limit),
            (None, Some(code)) => Ending::Exited(code),
            (None, None) => Ending::Signalled(status.signal().unwrap_or_default()),
        };
        Some((ending, usage))
    }

    pub fn finish(self) -> Result<Finished> {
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
            errno => bail!(
                "cannot run {program}: {}",
                io::Error::from_raw_os_error(errno)
            ),
        }
        Ok(Finished {
            ending,
            usage,
            stderr: self.stderr,
        })
    }
}

fn request(launch: &Launch, folder: &Path) -> Result<Vec<u8>> {
    // Threads get stacks of this size too, and the kernel refuses to reserve more than there is.
    let system = rustix::system::sysinfo();
    let stack = launch
        .limits
        .memory
        .min(system.totalram as u64 * u64::from(system.mem_unit) / 2);
    // The kernel's own CPU limit is a backstop for a judge that is suspended.
    let numbers = [
        stack,
        launch.limits.time.as_secs() + 5,
        launch.argv.len() as u64,
    ];
    let mut request = numbers.map(u64::to_ne_bytes).concat();
    let environment = changed_environment(launch);
    let arguments = launch
        .argv
        .iter()
        .chain(&environment)
        .map(|word| word.as_bytes());
    for word in [folder.as_os_str().as_bytes()].into_iter().chain(arguments) {
        ensure!(!word.contains(&0), "an argument holds a NUL byte");
        request.extend_from_slice(word);
        request.push(0);
    }
    let largest = wire::LARGEST_REQUEST;
    ensure!(
        request.len() <= largest,
        "the command is longer than {largest} bytes"
    );
    Ok(request)
}

/// `NAME=value` for every variable; nothing if the launch changes none.
fn changed_environment(launch: &Launch) -> Vec<OsString> {
    if launch.env.is_empty() {
        return Vec::new();
    }
    let mut variables: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    for (name, value) in launch.env.iter().cloned() {
        match value {
            Some(value) => variables.insert(name, value),
            None => variables.remove(&name),
        };
    }
    let assignment = |(name, value)| OsString::from_iter([name, "=".into(), value]);
    variables.into_iter().map(assignment).collect()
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
