//! Cases so small that starting the solution is all the work there is.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::measure::{Bench, Contender, compare, run};

const SUM: &str = r#"#include <stdio.h>
int main(void) { long a, b; if (scanf("%ld %ld", &a, &b) == 2) printf("%ld\n", a + b); }"#;

const SHELL_LOOP: &str =
    r#"sh -c 'for f in test/*.in; do ./sum < $f | cmp -s - ${f%in}out || exit 1; done'"#;

fn write_cases(bench: &Bench, folder: &str, count: usize) {
    for number in 0..count {
        bench.write(&format!("{folder}/{number}.in"), [format!("{number} 1\n")]);
        bench.write(
            &format!("{folder}/{number}.out"),
            [format!("{}\n", number + 1)],
        );
    }
}

pub fn many(bench: &Bench) {
    bench.compile("sum", SUM);
    write_cases(bench, "test", 1000);
    write_cases(bench, "more", 10_000);
    let spawn_and_wait = || {
        let mut command = Command::new(bench.path("sum"));
        command.env_remove("LD_LIBRARY_PATH").stdout(Stdio::null());
        for number in 0..1000 {
            let input = File::open(bench.path(&format!("test/{number}.in"))).unwrap();
            assert!(command.stdin(input).status().unwrap().success());
        }
        None
    };
    let contenders = [
        (
            "spawn and wait, checking nothing",
            Box::new(spawn_and_wait) as _,
        ),
        bench.contender("judge -j 1", "judge test -s sum -d test -j 1"),
        bench.contender("judge -j 2", "judge test -s sum -d test -j 2"),
        bench.contender("shell loop with cmp", SHELL_LOOP),
    ];
    compare(
        "1,000 tiny cases",
        9,
        contenders.into_iter().chain(bench.oj("-c ./sum")),
    );
    let sizes = [
        bench.contender("1,000 cases", "judge test -s sum -d test -j 1"),
        bench.contender("10,000 cases", "judge test -s sum -d more -j 1"),
    ];
    compare("Ten times the cases", 3, sizes);
}

pub fn in_workspace(bench: &Bench) {
    let contender = |name, line| -> Contender {
        let run_at_root = move || {
            run(bench.command(line).current_dir(env!("CARGO_MANIFEST_DIR")));
            None
        };
        (name, Box::new(run_at_root))
    };
    let check = format!(
        "'{}' build --release -p puzzles --bin flowfree",
        env!("CARGO")
    );
    let contenders = [
        contender("cargo build, nothing to do", check.as_str()),
        contender("judge", "judge test flowfree/sample/1"),
    ];
    compare("One case of this workspace", 20, contenders);
}
