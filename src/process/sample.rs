//! Reads from `/proc` what a keeper's descendants are using right now.

use std::fs;
use std::time::Duration;

use rustix::param::{clock_ticks_per_second, page_size};

#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    /// Whether any thread is running or waiting for a core.
    pub busy: bool,
    resident_kib: u64,
    processes: Vec<u64>,
}

impl Sample {
    /// A process that ends meanwhile is passed over: its time shows up in its parent's.
    pub fn below(keeper: u64) -> Self {
        let mut sample = Self::default();
        let mut ticks = 0;
        let mut pending = children(&format!("/proc/{keeper}/task/{keeper}"));
        while let Some(pid) = pending.pop() {
            let Some(stat) = Stat::read(&format!("/proc/{pid}")) else {
                continue;
            };
            ticks += stat.cpu_ticks;
            let mut resident_pages = stat.resident_pages;
            let mut threads = vec![format!("/proc/{pid}/task/{pid}")];
            sample.busy |= stat.busy;
            if stat.threads > 1 {
                let tasks = fs::read_dir(format!("/proc/{pid}/task")).into_iter();
                let tasks = tasks.flatten().flatten();
                threads = tasks
                    .map(|task| task.path().display().to_string())
                    .collect();
                for thread in threads.iter().filter_map(|thread| Stat::read(thread)) {
                    sample.busy |= thread.busy;
                    // A main thread that has exited shows no memory, though the others hold it.
                    resident_pages = resident_pages.max(thread.resident_pages);
                    if sample.busy && resident_pages > 0 {
                        break;
                    }
                }
            }
            sample.resident_kib += resident_pages * (page_size() as u64 / 1024);
            sample.processes.push(pid);
            pending.extend(threads.iter().flat_map(|thread| children(thread)));
        }
        sample.cpu = Duration::from_millis(ticks * 1000 / clock_ticks_per_second());
        sample
    }

    /// The memory in use, if that is above `known_kib`. Pages that processes share count once,
    /// which is slow to find out and so is asked only when it could matter.
    pub fn memory_above(&self, known_kib: u64) -> Option<u64> {
        let kib = if self.processes.len() > 1 && self.resident_kib > known_kib {
            self.processes
                .iter()
                .filter_map(|&pid| share_kib(pid))
                .sum()
        } else {
            self.resident_kib
        };
        (kib > known_kib).then_some(kib)
    }
}

fn children(thread: &str) -> Vec<u64> {
    let list = fs::read_to_string(format!("{thread}/children")).unwrap_or_default();
    list.split_whitespace().flat_map(str::parse).collect()
}

fn share_kib(pid: u64) -> Option<u64> {
    let rollup = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let line = rollup.lines().find_map(|line| line.strip_prefix("Pss:"))?;
    line.split_whitespace().next()?.parse().ok()
}

struct Stat {
    busy: bool,
    /// Its own time and that of the children it has waited for.
    cpu_ticks: u64,
    threads: u64,
    resident_pages: u64,
}

impl Stat {
    fn read(folder: &str) -> Option<Self> {
        let bytes = fs::read(format!("{folder}/stat")).ok()?;
        // The program's name comes second, in parentheses, and may hold any byte.
        let after_name = str::from_utf8(&bytes[memchr::memrchr(b')', &bytes)? + 1..]).ok()?;
        let fields: Vec<&str> = after_name.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            busy: *fields.first()? == "R",
            cpu_ticks: (14..=17).map(field).sum::<Option<u64>>()?,
            threads: field(20)?,
            resident_pages: field(24)?,
        })
    }
}
