//! A program that misbehaves in the way its input names. The right output is `ok`.
//! Called with arguments, it is a checker that misbehaves in the way the answer names.

use std::hint::black_box;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, exit};
use std::time::Duration;
use std::{env, fs, io, thread};

unsafe extern "C" {
    safe fn signal(signal: i32, handler: usize) -> usize;
    safe fn raise(signal: i32) -> i32;
    safe fn setsid() -> i32;
    safe fn fork() -> i32;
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
        "touches_too_much" => drop(touch(96 * MIB)),
        "grows_forever" => loop {
            std::mem::forget(touch(MIB));
        },
        "touches_too_much_together" => {
            fork();
            fork();
            let _held = touch(24 * MIB);
            sleep()
        }
        "shares_memory_with_children" => {
            let _held = touch(40 * MIB);
            if fork() == 0 || fork() == 0 {
                sleep();
            }
            thread::sleep(Duration::from_millis(50));
        }
        "starts_other_programs" => {
            let _held = touch(40 * MIB);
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
            fs::write(env::current_exe().unwrap().with_file_name("started"), "").unwrap();
            sleep()
        }
        other => panic!("no animal is called {other}"),
    }
    println!("ok");
}
