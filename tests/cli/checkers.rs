//! Checkers and interactors that are programs.

mod insta_settings;
mod scores;

use predicates::str::contains;

use crate::support::{Folder, text};

fn judged(tool: &str, solution: &str, flags: &str) -> (String, String) {
    let folder = Folder::with(&[("test/1.in", "input\n"), ("test/1.ans", "answer\n")]);
    folder.write("tool", format!("#!/bin/sh\n{tool}"));
    folder.write("solution", format!("#!/bin/sh\n{solution}"));
    folder.write("log-checker", "#!/bin/sh\ncat \"$2\" >&2; exit 1");
    let report = folder.json(&format!("test -s solution -d test {flags}"));
    let case = &report["cases"][0];
    (text(&case["verdict"]).into(), text(&case["message"]).into())
}

#[test]
fn each_protocol_passes_its_files_in_its_order() {
    let icpc = r#"echo $(cat "$1" "$2" -) > "$3"judgemessage.txt; exit 43"#;
    assert_eq!(
        judged(icpc, "echo output", "--checker icpc:tool"),
        ("WA".into(), "input answer output".into())
    );
    let testlib = r#"echo $(cat "$1" "$2" "$3") >&2"#;
    assert_eq!(
        judged(testlib, "echo output", "--checker testlib:tool"),
        ("AC".into(), "input output answer".into())
    );
}

#[test]
fn exit_statuses_mean_what_the_protocol_says() {
    for (protocol, status, verdict) in [
        ("icpc", 42, "AC"),
        ("icpc", 1, "JE"),
        ("testlib", 1, "WA"),
        ("testlib", 2, "WA"),
        ("testlib", 3, "JE"),
        ("testlib", 42, "JE"),
    ] {
        let flags = format!("--checker {protocol}:tool");
        assert_eq!(
            judged(&format!("exit {status}"), "", &flags).0,
            verdict,
            "{protocol} {status}"
        );
    }
    assert_eq!(judged("exit 1", "exit 3", "--checker icpc:tool").0, "RE");
}

#[test]
fn a_checker_that_does_not_compile_is_no_fault_of_the_solution() {
    let folder = Folder::with(&[("test/1.in", ""), ("test/1.ans", ""), ("check.rs", "fn")]);
    let mut judge = folder.judge("test -c cat -d test --checker icpc:check.rs");
    judge
        .assert()
        .code(2)
        .stderr(contains("check.rs does not compile"));
}

#[test]
fn interactive_verdicts_follow_their_precedence() {
    let asks = r#"echo 1; read reply; [ "$reply" = 2 ] && exit 42; exit 43"#;
    for (interactor, solution, verdict) in [
        (asks, "read n; echo 2", "AC"),
        (asks, "read n; echo 3", "WA"),
        (asks, "read n; echo 3; while :; do :; done", "WA"),
        (asks, "read n; echo 3; read more; exit 1", "WA"),
        (asks, "exit 1", "RE"),
        (asks, "read n; echo 2; read more; exit 1", "RE"),
        (asks, "read n; echo 2; while :; do :; done", "TLE"),
        (asks, "read n; read never", "TLE"),
        (asks, "exit 0", "WA"),
        (
            "while read n; do i=0; while [ $i -lt 999 ]; do i=$((i+1)); done; echo; done; exit 43",
            "while echo; do read n; done",
            "TLE",
        ),
        ("read reply; kill -SEGV $$", "exit 1", "JE"),
        ("exit 0", "read n", "JE"),
        // Neither reads before it has written far more than a pipe holds.
        (
            "head -c 3000000 /dev/zero; cat > /dev/null; exit 42",
            "head -c 3000000 /dev/zero",
            "AC",
        ),
        ("cat > /dev/null; exit 42", "cat /dev/zero", "OLE"),
    ] {
        let flags = "--interactor icpc:tool -t 300ms --output-limit 4";
        assert_eq!(
            judged(interactor, solution, flags).0,
            verdict,
            "{interactor} with {solution}"
        );
    }
}

#[test]
fn a_testlib_interactors_log_goes_to_the_checker() {
    let interactor = r#"cat "$1"; read reply; echo "got $reply" > "$2""#;
    let solution = "read word; echo $word";
    assert_eq!(
        judged(interactor, solution, "--interactor testlib:tool").0,
        "AC"
    );
    let checked = judged(
        interactor,
        solution,
        "--interactor testlib:tool --checker testlib:log-checker",
    );
    assert_eq!(checked, ("WA".into(), "got input".into()));
}

#[test]
fn an_interactor_of_the_other_protocol_cannot_destroy_the_answer() {
    let folder = Folder::with(&[
        ("test/1.in", ""),
        ("test/1.ans", "kept"),
        ("testlib", "#!/bin/sh\n: > $2"),
    ]);
    assert_eq!(
        folder.verdicts("-c cat -d test --interactor icpc:testlib"),
        ["1 JE"]
    );
    assert_eq!(folder.read("test/1.ans"), "kept");
}

#[test]
fn a_checker_beside_an_icpc_interactor_is_not_passed_over() {
    assert_eq!(
        judged("exit 42", "", "--interactor icpc:tool --checker exact").0,
        "JE"
    );
}

#[test]
fn a_number_at_the_very_tolerance_passes() {
    let folder = Folder::with(&[
        ("test/1.in", "1.01"),
        ("test/1.ans", "1.00"),
        ("test/2.in", "1.0100000000000000001"),
        ("test/2.ans", "1.00"),
    ]);
    assert_eq!(
        folder.verdicts("-c cat --checker float:1e-2"),
        ["1 AC", "2 WA"]
    );
}

#[test]
fn a_rust_checker_can_use_the_library() {
    let manifest = "[package]\nname = 'contest'\nversion = '0.1.0'\nedition = '2021'\n\
                    [lib]\npath = 'lib/lib.rs'";
    let folder = Folder::with(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['problems']\nresolver = '2'",
        ),
        ("problems/Cargo.toml", manifest),
        ("problems/lib/lib.rs", "pub const ACCEPTED: i32 = 42;"),
        (
            "problems/a/problem.toml",
            "solution = 'run'\nchecker = 'icpc:check.rs'",
        ),
        ("problems/a/run", "#!/bin/sh\necho other"),
        (
            "problems/a/check.rs",
            "fn main() { std::process::exit(contest::ACCEPTED) }",
        ),
        ("cases/a/1.in", ""),
        ("cases/a/1.ans", "answer"),
    ]);
    assert_eq!(folder.verdicts(""), ["1 AC"]);
}
