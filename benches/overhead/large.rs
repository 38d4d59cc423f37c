//! Outputs so large that checking them is all the work there is. The solution is `cat`.

use crate::measure::{Bench, compare};

/// Numbers of one to nine digits, each followed by `gap`, filling about this many megabytes.
fn numbers(megabytes: usize, gap: &str) -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..megabytes * 170_000).map(move |_| {
        let bound = 10_u32.pow(random.u32(1..=9));
        format!("{}{gap}", random.u32(..bound))
    })
}

pub fn tokens(bench: &Bench) {
    for (folder, gap) in [("same", "\n"), ("spaces", " "), ("crlf", " \r\n")] {
        bench.write(&format!("{folder}/1.in"), numbers(50, gap));
        bench.write(&format!("{folder}/1.out"), numbers(50, "\n"));
    }
    let contenders = [
        bench.contender(
            "pipe into cmp",
            "sh -c 'cat < same/1.in | cmp - same/1.out'",
        ),
        bench.contender("judge, same bytes", "judge test -c cat -d same"),
        bench.contender("judge, spaces for newlines", "judge test -c cat -d spaces"),
        bench.contender(
            "judge, a space and CR at each end",
            "judge test -c cat -d crlf",
        ),
    ];
    compare(
        "50 MB of tokens",
        9,
        contenders.into_iter().chain(bench.oj("-c cat -d same")),
    );

    bench.write("huge/1.in", numbers(500, "\n"));
    std::fs::hard_link(bench.path("huge/1.in"), bench.path("huge/1.out")).unwrap();
    let sizes = [
        bench.contender("50 MB", "judge test -c cat -d same"),
        bench.contender("500 MB", "judge test -c cat -d huge --output-limit 1G"),
    ];
    compare("Ten times the output", 3, sizes);
}

pub fn floats(bench: &Bench) {
    for (file, digits) in [("test/1.in", 9), ("test/1.out", 7)] {
        let mut random = fastrand::Rng::with_seed(1);
        bench.write(
            file,
            (0..1_000_000).map(|_| format!("{:.digits$}\n", 1.0 + random.f64() * 1000.0)),
        );
    }
    let judge = bench.contender("judge", "judge test -c cat -d test --checker float:1e-6");
    compare(
        "A million floats",
        9,
        [judge].into_iter().chain(bench.oj("-c cat -e 1e-6")),
    );
}
