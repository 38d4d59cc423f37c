//! Puts into words how a program ended, or why it did not start.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use crate::model::{Crash, Ending};

/// The meaning of a status that `wait` gave.
pub fn ending(wait_status: i32) -> Ending {
    let status = ExitStatus::from_raw(wait_status);
    match status.code() {
        Some(code) => Ending::Exited(code),
        None => Ending::Crashed(crash(status.signal().unwrap_or_default())),
    }
}

pub fn start_error(program: &Path, errno: i32) -> String {
    let cause = match errno {
        libc::ENOEXEC => "it is no program and has no #! line",
        libc::ENOENT if program.exists() => {
            "its interpreter is missing, or its #! line ends in CRLF"
        }
        libc::EAGAIN => "the limit on processes (ulimit -u) is reached",
        _ => &io::Error::from_raw_os_error(errno).to_string(),
    };
    format!("cannot run {}: {cause}", program.display())
}

fn crash(signal: i32) -> Crash {
    Crash::Named(match signal {
        libc::SIGSEGV => "SIGSEGV (invalid memory access)",
        libc::SIGABRT => "SIGABRT (abort or failed assertion)",
        libc::SIGFPE => "SIGFPE (arithmetic error, such as division by zero)",
        libc::SIGILL => "SIGILL (illegal instruction)",
        libc::SIGBUS => "SIGBUS (bus error)",
        libc::SIGPIPE => "SIGPIPE (wrote to a closed pipe)",
        libc::SIGTRAP => "SIGTRAP",
        libc::SIGKILL => "SIGKILL",
        libc::SIGTERM => "SIGTERM",
        libc::SIGINT => "SIGINT",
        libc::SIGQUIT => "SIGQUIT",
        libc::SIGHUP => "SIGHUP",
        libc::SIGALRM => "SIGALRM",
        libc::SIGSYS => "SIGSYS",
        libc::SIGUSR1 => "SIGUSR1",
        libc::SIGUSR2 => "SIGUSR2",
        libc::SIGXCPU => "SIGXCPU",
        libc::SIGXFSZ => "SIGXFSZ",
        _ => return Crash::Signal(signal),
    })
}
