//! Signals and forks.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, exit};
use std::time::Duration;
use std::{fs, io, thread};

use crate::{MIB, sleep, spin, touch};

unsafe extern "C" {
    pub safe fn signal(signal: i32, handler: usize) -> usize;
    pub safe fn fork() -> i32;
    safe fn raise(signal: i32) -> i32;
    safe fn setsid() -> i32;
}

const SIGSEGV: i32 = 11;
const SIGSTOP: i32 = if cfg!(target_os = "macos") { 17 } else { 19 };

pub fn begin() {}

pub fn child(behaviour: &str) {
    if fork() == 0 {
        crate::misbehave(behaviour);
        exit(0);
    }
}

/// A grandchild that has left the session and lost its parent.
pub fn daemon(behaviour: &str) {
    let (mut ready, signal_ready) = io::pipe().unwrap();
    if fork() == 0 {
        setsid();
        if fork() == 0 {
            drop(signal_ready);
            crate::misbehave(behaviour);
        }
        exit(0);
    }
    drop(signal_ready);
    ready.read_to_end(&mut Vec::new()).unwrap();
}

pub fn crash() {
    signal(SIGSEGV, 0);
    raise(SIGSEGV);
}

pub fn lock(folder: &str) {
    fs::set_permissions(folder, fs::Permissions::from_mode(0o000)).unwrap();
}

pub fn misbehave(name: &str) {
    match name {
        "ignores_signals" => {
            (1..32).for_each(|number| _ = signal(number, 1));
            spin()
        }
        "stops_itself" => _ = raise(SIGSTOP),
        "shares_memory_with_children" => {
            let _memory = touch(40 * MIB);
            for _ in 0..2 {
                if fork() == 0 {
                    sleep();
                }
            }
            thread::sleep(Duration::from_millis(50));
        }
        "starts_other_programs" => {
            let _memory = touch(40 * MIB);
            (0..50).for_each(|_| drop(Command::new("true").status()));
        }
        "signals_its_group" => drop(Command::new("sh").args(["-c", "kill -TERM 0"]).status()),
        #[cfg(target_os = "linux")]
        _ => crate::linux::misbehave(name),
        #[cfg(not(target_os = "linux"))]
        _ => panic!("no behaviour is called {name}"),
    }
}
