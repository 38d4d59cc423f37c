//! Stress rounds whose three programs do next to nothing.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::measure::{Bench, compare};

const GENERATOR: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(int count, char **args) {
    int size = count > 2 ? atoi(args[2]) : 1;
    srand(count > 1 ? atoi(args[1]) : 1);
    printf("%d\n", size);
    while (size--) printf("%d ", rand() % 1000);
}"#;

const SUM: &str = r#"#include <stdio.h>
int main(void) { long sum = 0, value; while (scanf("%ld", &value) == 1) sum += value; printf("%ld\n", sum); }"#;

const SHELL_LOOP: &str = "sh -c 'for i in $(seq 0 999); do ./generate $i $((1 + i / 10)) > in; \
                          ./reference < in > ans; ./sum < in | cmp -s - ans || exit 1; done'";

pub fn rounds(bench: &Bench) {
    bench.compile("generate", GENERATOR);
    bench.compile("reference", SUM);
    bench.compile("sum", SUM);
    bench.write("fixed.in", ["1\n5\n".to_owned()]);
    let bare_starts = || {
        let mut commands =
            ["generate", "reference", "sum"].map(|name| Command::new(bench.path(name)));
        for command in &mut commands {
            command.env_remove("LD_LIBRARY_PATH").stdout(Stdio::null());
        }
        for _ in 0..1000 {
            for command in &mut commands {
                let input = File::open(bench.path("fixed.in")).unwrap();
                assert!(command.stdin(input).status().unwrap().success());
            }
        }
        None
    };
    let [one, two] = [1, 2].map(|jobs| {
        format!("judge stress -s sum --generator generate --reference reference --seed 0 -j {jobs}")
    });
    let contenders = [
        (
            "three bare starts, checking nothing",
            Box::new(bare_starts) as _,
        ),
        bench.contender("judge -j 1", &one),
        bench.contender("judge -j 2", &two),
        bench.contender("shell loop with cmp", SHELL_LOOP),
    ];
    compare("1,000 stress rounds", 7, contenders);
}
