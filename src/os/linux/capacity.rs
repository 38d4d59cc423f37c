//! How many cases the system's limits let the judge run at once.

use std::fs;
use std::os::unix::fs::MetadataExt;

use rustix::process::{Resource, getrlimit, getuid, setrlimit};

/// The pipes and sockets of a dialogue, a checker's, and the files of a case.
const FILES_PER_JOB: u64 = 24;
const FILES_OF_THE_JUDGE: u64 = 32;
const MOST_FILES: u64 = 1 << 16;
/// A thread, two reapers and two programs, with room for a runtime's threads: a solution that is
/// refused one would get a wrong verdict.
const TASKS_PER_JOB: u64 = 32;

/// As many of the `wanted` jobs as there is room for, and at least one.
pub fn possible_jobs(wanted: usize) -> usize {
    if wanted <= 1 {
        return wanted;
    }
    let needed_tasks = TASKS_PER_JOB.saturating_mul(wanted as u64);
    let tasks = [tasks_left_to_user(needed_tasks), tasks_left_to_container()];
    let files = getrlimit(Resource::Nofile).current;
    jobs_within(wanted, files, tasks.into_iter().flatten().min())
}

fn jobs_within(wanted: usize, files: Option<u64>, tasks: Option<u64>) -> usize {
    let by_files = files.map(|files| files.saturating_sub(FILES_OF_THE_JUDGE) / FILES_PER_JOB);
    let by_tasks = tasks.map(|tasks| tasks / TASKS_PER_JOB);
    let bounds = by_files.into_iter().chain(by_tasks);
    bounds.fold(wanted as u64, u64::min).max(1) as usize
}

pub fn allow_more_open_files() {
    let mut limit = getrlimit(Resource::Nofile);
    let most = limit.maximum.unwrap_or(u64::MAX).min(MOST_FILES);
    limit.current = limit.current.map(|current| current.max(most));
    // A refusal only means fewer jobs.
    let _ = setrlimit(Resource::Nofile, limit);
}

/// `None` where the limit is no concern.
fn tasks_left_to_user(needed: u64) -> Option<u64> {
    let user = getuid();
    let limit = getrlimit(Resource::Nproc)
        .current
        .filter(|_| !user.is_root())?;
    let of_all_users = u64::from(rustix::system::sysinfo().procs);
    if limit.saturating_sub(of_all_users) >= needed {
        return None;
    }
    let processes = fs::read_dir("/proc").ok()?.flatten();
    let processes = processes.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let task_folders =
        processes.filter_map(|process| fs::metadata(process.path().join("task")).ok());
    // A folder has two links of its own, and one for each folder in it.
    let used: u64 = task_folders
        .filter(|folder| folder.uid() == user.as_raw())
        .map(|folder| folder.nlink().saturating_sub(2))
        .sum();
    Some(limit.saturating_sub(used))
}

fn tasks_left_to_container() -> Option<u64> {
    let number = |name| {
        let text = fs::read_to_string(format!("/sys/fs/cgroup/pids.{name}")).ok()?;
        text.trim().parse::<u64>().ok()
    };
    Some(number("max")?.saturating_sub(number("current")?))
}
