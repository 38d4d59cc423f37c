//! Cases so small that starting the solution is all the work there is.

use std::fs::File;
use std::process::Stdio;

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

/// Starts a command on each of the 1,000 cases.
fn starts<'a>(bench: &'a Bench, name: &'a str, line: String) -> Contender<'a> {
    let spawn_and_wait = move || {
        let mut command = bench.command(&line);
        command.stdout(Stdio::null());
        for number in 0..1000 {
            let input = File::open(bench.path(&format!("test/{number}.in"))).unwrap();
            assert!(command.stdin(input).status().unwrap().success());
        }
        None
    };
    (name, Box::new(spawn_and_wait))
}

fn bare_starts(bench: &Bench) -> Contender<'_> {
    let sum = format!("'{}'", bench.path("sum").display());
    starts(bench, "spawn and wait, checking nothing", sum)
}

/// `bwrap` takes part if it is on PATH.
#[cfg(target_os = "linux")]
pub fn confined(bench: &Bench) {
    bench.compile("sum", SUM);
    write_cases(bench, "test", 1000);
    let in_bwrap = which::which("bwrap").ok().map(|_| {
        let line = "bwrap --unshare-all --die-with-parent --new-session --ro-bind /usr /usr \
                    --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 --ro-bind sum /sum \
                    --proc /proc --dev /dev --tmpfs /tmp /sum";
        starts(bench, "bwrap for each, checking nothing", line.into())
    });
    let contenders = [
        bare_starts(bench),
        bench.contender("judge -j 1", "judge test -s sum -d test -j 1"),
        bench.contender(
            "judge -j 1 --sandbox",
            "judge test -s sum -d test -j 1 --sandbox",
        ),
    ];
    compare(
        "1,000 tiny cases, confined",
        9,
        contenders.into_iter().chain(in_bwrap),
    );
}

pub fn many(bench: &Bench) {
    bench.compile("sum", SUM);
    write_cases(bench, "test", 1000);
    write_cases(bench, "more", 10_000);
    let contenders = [
        bare_starts(bench),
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
