//! Many short round trips between two programs.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, mem};

use crate::measure::{Bench, compare};

const INTERACTOR: &str = r#"#include <stdio.h>
int main(void) {
    int trips = 100000, query;
    printf("%d\n", trips);
    fflush(stdout);
    for (int trip = 0; trip < trips; trip++) {
        if (scanf("%d", &query) != 1 || query != trip) return 43;
        printf("%d\n", query + 1);
        fflush(stdout);
    }
    return 42;
}"#;

const SOLUTION: &str = r#"#include <stdio.h>
int main(void) {
    int trips, value = 0;
    if (scanf("%d", &trips) != 1) return 1;
    while (trips--) {
        printf("%d\n", value);
        fflush(stdout);
        if (scanf("%d", &value) != 1) return 1;
    }
}"#;

pub fn round_trips(bench: &Bench) {
    bench.compile("interactor", INTERACTOR);
    bench.compile("solution", SOLUTION);
    bench.write("one/1.in", []);
    (1..=12).for_each(|number| bench.write(&format!("twelve/{number}.in"), []));
    let plain = |cases| {
        move || {
            (0..cases).for_each(|_| join_by_pipes(bench));
            None
        }
    };
    let one = "judge test -s solution -d one --interactor icpc:interactor";
    let contenders = [
        ("plain pipes on one core", Box::new(plain(1)) as _),
        bench.contender("judge", one),
    ];
    compare("100,000 round trips", 7, contenders);
    let twelve = "judge test -s solution -d twelve --interactor icpc:interactor -j 12";
    let contenders = [
        ("plain pipes, one after another", Box::new(plain(12)) as _),
        bench.contender("judge -j 12", twelve),
    ];
    compare("12 cases of 100,000 round trips", 1, contenders);
}

fn join_by_pipes(bench: &Bench) {
    // SAFETY: `sched_getcpu` has no preconditions.
    let core = unsafe { libc::sched_getcpu() } as usize;
    let (queries, to_interactor) = io::pipe().unwrap();
    let (replies, to_solution) = io::pipe().unwrap();
    let start = |name, input: io::PipeReader, output: io::PipeWriter| {
        let mut command = Command::new(bench.path(name));
        command.env_remove("LD_LIBRARY_PATH");
        // SAFETY: `hold_to` makes one system call.
        unsafe { command.pre_exec(move || hold_to(core)) };
        command.stdin(input).stdout(output).spawn().unwrap()
    };
    let mut interactor = start("interactor", queries, to_solution);
    let mut solution = start("solution", replies, to_interactor);
    assert_eq!(interactor.wait().unwrap().code(), Some(42));
    assert!(solution.wait().unwrap().success());
}

fn hold_to(core: usize) -> io::Result<()> {
    // SAFETY: the set is plain bits, and the call reads no more than its size.
    let status = unsafe {
        let mut cores: libc::cpu_set_t = mem::zeroed();
        libc::CPU_SET(core, &mut cores);
        libc::sched_setaffinity(0, mem::size_of_val(&cores), &cores)
    };
    match status {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
