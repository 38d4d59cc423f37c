//! Adds the samples of one run up to readings, with what Linux leaves out of its own figures.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::open_files::{self, FileId};
use super::sample::{Sample, status_kib};
use crate::os::process::{Launch, Reading, SMALL_LIMIT_KIB};
use crate::os::scratch::is_temporary;

/// Linux keeps no total for the children of a process that ignores SIGCHLD, so only samples count them.
const SHORT_INTERVAL: Duration = Duration::from_millis(1);
/// A folder may hold many files, so it is not measured for every sample.
const SAMPLES_PER_WALK: u64 = 10;

pub struct Sampler {
    reaper: u64,
    has_small_limit: bool,
    started: SystemTime,
    samples: u64,
    /// The own time of every process ever seen, by its id and start, and their sum.
    own_cpu: HashMap<(u64, u64), Duration>,
    own_cpu_sum: Duration,
    /// Those of the last sample.
    processes: Vec<u64>,
    peak_kib: u64,
    /// The working directory, if its files count, and the bytes that it began with.
    folder: Option<(PathBuf, u64)>,
    /// The first and the last size of each file seen open for writing, wherever it lies.
    files: HashMap<FileId, (u64, u64)>,
    file_growth: u64,
}

impl Sampler {
    pub fn new(reaper: u64, launch: &Launch, folder: &Path) -> Self {
        let counts_folder = launch.limits.counts_files && is_temporary(folder);
        let given_bytes = || launch.folder.map_or(0, open_files::folder_bytes);
        Self {
            reaper,
            has_small_limit: launch.limits.memory / 1024 < SMALL_LIMIT_KIB,
            started: SystemTime::now(),
            samples: 0,
            own_cpu: HashMap::new(),
            own_cpu_sum: Duration::ZERO,
            processes: Vec::new(),
            peak_kib: 0,
            folder: counts_folder.then(|| (folder.to_owned(), given_bytes())),
            files: HashMap::new(),
            file_growth: 0,
        }
    }

    pub fn read(&mut self) -> Reading {
        let sample = &Sample::below(self.reaper);
        self.samples += 1;
        self.peak_kib = sample.peak_memory_kib(self.peak_kib, &self.processes);
        let processes: Vec<u64> = sample
            .processes()
            .iter()
            .map(|process| process.pid)
            .collect();
        let open = open_files::open_for_writing(&processes, self.reaper);
        let (in_memory, on_disk): (Vec<_>, Vec<_>) = open.iter().partition(|file| file.is_memory);
        on_disk.into_iter().for_each(|file| self.note_file(file));
        let in_files_kib: u64 = in_memory.iter().map(|file| file.stored_bytes / 1024).sum();
        let shared_kib = in_files_kib + open_files::segments_kib(&processes);
        let memory_kib = self.peak_kib.max(self.memory_with(sample, shared_kib));
        let data = processes.iter().filter(|_| self.has_small_limit);
        let data_kib = data.map(|&pid| status_kib(pid, "RssAnon:")).max();
        self.processes = processes;
        Reading {
            cpu: self.cpu(sample),
            memory_kib,
            busy: sample.busy,
            shorter_interval: sample.forgets_children.then_some(SHORT_INTERVAL),
            data_kib: data_kib.unwrap_or(0),
            file_bytes: match self.samples % SAMPLES_PER_WALK {
                0 => self.file_bytes(),
                _ => self.file_growth,
            },
        }
    }

    /// The size of the files that it has written.
    pub fn file_bytes(&self) -> u64 {
        let added = |(folder, given): &(PathBuf, u64)| {
            open_files::folder_bytes(folder).saturating_sub(*given)
        };
        self.folder.as_ref().map_or(0, added).max(self.file_growth)
    }

    /// The better of two lower bounds. The sample's own misses children that nobody waited for, and
    /// the sum over all processes misses those that lived between two samples.
    fn cpu(&mut self, sample: &Sample) -> Duration {
        for process in sample.processes() {
            let known = self
                .own_cpu
                .entry((process.pid, process.start))
                .or_default();
            let more = process.own_cpu.saturating_sub(*known);
            *known += more;
            self.own_cpu_sum += more;
        }
        sample.cpu.max(self.own_cpu_sum)
    }

    /// Resident memory together with shared memory, of which the mapped part is in both.
    fn memory_with(&self, sample: &Sample, shared_kib: u64) -> u64 {
        if shared_kib == 0 {
            return 0;
        }
        let resident_kib = sample.peak_memory_kib(0, &self.processes);
        let processes = sample.processes().iter();
        let mapped_kib: u64 = processes
            .map(|process| status_kib(process.pid, "RssShmem:"))
            .sum();
        // Read after the resident size, so what is unmapped meanwhile would count twice.
        let resident_after_kib = Sample::below(self.reaper).peak_memory_kib(0, &self.processes);
        resident_kib.min(resident_after_kib) + shared_kib.saturating_sub(mapped_kib)
    }

    /// A file that was there before counts by what it has grown.
    fn note_file(&mut self, file: &open_files::OpenFile) {
        let is_new = file.created.is_some_and(|created| created >= self.started);
        let start = if is_new { 0 } else { file.length };
        let (first, last) = self.files.entry(file.id).or_insert((start, start));
        self.file_growth -= *last - *first;
        *first = file.length.min(*first);
        *last = file.length;
        self.file_growth += *last - *first;
    }
}
