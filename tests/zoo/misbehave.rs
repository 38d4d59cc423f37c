//! A program that misbehaves in the way its input names. The right output is `ok`.
//! Called with arguments, it is a checker that misbehaves in the way the answer names.

use std::ffi::c_char;
use std::hint::black_box;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, exit};
use std::time::Duration;
use std::{env, fs, io, thread};

unsafe extern "C" {
    safe fn signal(signal: i32, handler: usize) -> usize;
    safe fn raise(signal: i32) -> i32;
    safe fn setsid() -> i32;
    safe fn fork() -> i32;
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

const MIB: usize = 1 << 20;

fn spin() -> ! {
    loop {
        black_box(());
    }
}

fn sleep() -> ! {
    loop {
        thread::sleep(Duration::from_secs(60));
    }
}

fn touch(bytes: usize) -> Vec<u8> {
    black_box(vec![1; bytes])
}

fn recurse(depth: usize) -> usize {
    let frame = black_box([depth as u8; 1024]);
    if depth == 0 {
        0
    } else {
        recurse(depth - 1) + usize::from(black_box(&frame)[1] & 1)
    }
}

fn flood(mut stream: impl Write, mebibytes: usize) {
    for _ in 0..mebibytes * 16 {
        let _ = stream.write_all(&[b'x'; 64 << 10]);
    }
}

fn memory_file() -> fs::File {
    // SAFETY: the descriptor is new.
    unsafe { fs::File::from_raw_fd(memfd_create(c"misbehave".as_ptr(), 0)) }
}

fn fill(memory: *mut u8, bytes: usize) {
    // SAFETY: the callers have mapped that much.
    unsafe { memory.write_bytes(1, bytes) }
}

/// Runs `child` in a grandchild that has left the process group and lost its parent.
fn daemon(child: fn() -> !) {
    let (mut ready, signal_ready) = io::pipe().unwrap();
    if fork() == 0 {
        setsid();
        if fork() == 0 {
            drop(signal_ready);
            child();
        }
        exit(0);
    }
    drop(signal_ready);
    ready.read_to_end(&mut Vec::new()).unwrap();
}

fn main() {
    let mut name = String::new();
    match env::args().nth(2) {
        Some(answer) => name = fs::read_to_string(answer).unwrap(),
        None => drop(io::stdin().read_line(&mut name)),
    }
    match name.trim() {
        "behaves" => {}
        "spins" => spin(),
        "sleeps" | "checker_hangs" => sleep(),
        "ignores_signals" => {
            (1..32).for_each(|number| _ = signal(number, 1));
            spin()
        }
        "stops_itself" => _ = raise(19),
        "spins_in_threads" => {
            (0..3).for_each(|_| drop(thread::spawn(|| spin())));
            sleep()
        }
        "spins_in_a_child" => {
            if fork() == 0 {
                spin()
            } else {
                sleep()
            }
        }
        "spins_in_a_daemon" => {
            daemon(spin);
            sleep()
        }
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
        "fits_a_tiny_limit" => thread::sleep(Duration::from_millis(30)),
        "outgrows_a_tiny_limit" => {
            let _memory = touch(3 * MIB / 2);
            sleep()
        }
        "writes_a_big_file" => flood(fs::File::create("big").unwrap(), 2),
        "writes_many_files" => {
            (0..20).for_each(|name| fs::write(name.to_string(), [0; MIB / 8]).unwrap())
        }
        "writes_a_deleted_file" => {
            let mut file = fs::File::create("gone").unwrap();
            fs::remove_file("gone").unwrap();
            for _ in 0..1000 {
                file.write_all(&[0; MIB / 8]).unwrap();
                thread::sleep(Duration::from_millis(2));
            }
        }
        "writes_a_small_file" => fs::write("small", [0; MIB / 2]).unwrap(),
        "touches_too_much" => drop(touch(96 * MIB)),
        "grows_forever" => loop {
            std::mem::forget(touch(MIB));
        },
        "touches_too_much_together" => {
            fork();
            fork();
            let _memory = touch(24 * MIB);
            sleep()
        }
        "shares_memory_with_children" => {
            let _memory = touch(40 * MIB);
            if fork() == 0 || fork() == 0 {
                sleep();
            }
            thread::sleep(Duration::from_millis(50));
        }
        "starts_other_programs" => {
            let _memory = touch(40 * MIB);
            (0..50).for_each(|_| drop(Command::new("true").status()));
        }

        "only_reserves" => drop(black_box(Vec::<u8>::with_capacity(1024 * MIB))),
        "floods_stdout" => flood(io::stdout(), usize::MAX / 16),
        "floods_stderr" => flood(io::stderr(), 20),
        "crashes" | "checker_crashes" => {
            signal(11, 0);
            raise(11);
        }
        "exits_3" => {
            println!("ok");
            exit(3)
        }
        "recurses_deeply" => drop(black_box(recurse(20_000))),
        "recurses_forever" => drop(black_box(recurse(usize::MAX))),
        "leaves_a_child_on_stdout" => {
            if fork() == 0 {
                sleep()
            }
        }
        "leaves_a_daemon" => daemon(sleep),
        "signals_its_group" => drop(Command::new("sh").args(["-c", "kill -TERM 0"]).status()),
        "prints_invalid_utf8" => io::stdout().write_all(b"\xff\xfe").unwrap(),
        "litters" => {
            assert_eq!(fs::read_dir(".").unwrap().count(), 0);
            fs::create_dir_all("locked/inside").unwrap();
            fs::set_permissions("locked", fs::Permissions::from_mode(0)).unwrap();
        }
        "checker_exits_0" => exit(0),
        "checker_leaves_a_daemon" => {
            daemon(sleep);
            exit(42)
        }
        "waits_for_ctrl_c" => {
            daemon(sleep);
            fs::write(env::var_os("STARTED_FILE").unwrap(), "").unwrap();
            sleep()
        }
        other => panic!("no behaviour is called {other}"),
    }
    println!("ok");
}
