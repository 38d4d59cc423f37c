//! Time and memory that Linux leaves out of a process's own figures.

use std::ffi::c_char;
use std::os::fd::{AsRawFd, FromRawFd};
use std::process::exit;
use std::time::Duration;
use std::{fs, thread};

use crate::system::{fork, signal};
use crate::{MIB, flood, sleep};

unsafe extern "C" {
    safe fn wait(status: usize) -> i32;
    safe fn clock() -> i64;
    safe fn memfd_create(name: *const c_char, flags: u32) -> i32;
    safe fn mmap(
        at: usize,
        size: usize,
        access: i32,
        flags: i32,
        file: i32,
        offset: i64,
    ) -> *mut u8;
    safe fn shmget(key: i32, size: usize, flags: i32) -> i32;
    safe fn shmat(id: i32, at: usize, flags: i32) -> *mut u8;
    safe fn shmctl(id: i32, command: i32, buffer: usize) -> i32;
    safe fn shmdt(at: *mut u8) -> i32;
}

fn memory_file() -> fs::File {
    // SAFETY: the descriptor is new.
    unsafe { fs::File::from_raw_fd(memfd_create(c"misbehave".as_ptr(), 0)) }
}

fn fill(memory: *mut u8, bytes: usize) {
    // SAFETY: the callers have mapped that much.
    unsafe { memory.write_bytes(1, bytes) }
}

pub fn misbehave(name: &str) {
    match name {
        "spins_in_forgotten_children" => {
            signal(17, 1);
            for _ in 0..100 {
                if fork() == 0 {
                    while clock() < 20_000 {}
                    exit(0);
                }
                wait(0);
            }
        }
        "fills_a_memfd" => {
            let file = memory_file();
            flood(&file, 24);
            sleep()
        }
        "maps_a_memfd" => {
            let file = memory_file();
            file.set_len(4096 * MIB as u64).unwrap();
            fill(mmap(0, 20 * MIB, 3, 1, file.as_raw_fd(), 0), 20 * MIB);
            thread::sleep(Duration::from_millis(50));
        }
        "fills_detached_segments" => {
            for _ in 0..6 {
                let id = shmget(0, 4 * MIB, 0o600);
                // An untouched second mapping keeps it, and lets it go with this process.
                let (memory, _untouched) = (shmat(id, 0, 0), shmat(id, 0, 0));
                shmctl(id, 0, 0);
                fill(memory, 4 * MIB);
                shmdt(memory);
            }
            sleep()
        }
        _ => crate::trespass::attempt(name),
    }
}
