//! What is printed. Verdicts are asserted elsewhere, so a snapshot cannot bless a wrong one.

mod errors;

use insta::assert_snapshot;
use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{Folder, redacted};

/// Each case's input is the shell script that its solution runs.
fn failures() -> Folder {
    Folder::with(&[
        ("test/1 right.in", "echo 1"),
        ("test/1 right.ans", "1\n"),
        (
            "test/2 space.in",
            "printf 'a\\nb \\r\\n\\tc'\necho debug >&2",
        ),
        ("test/2 space.ans", "a\nb\nc\n"),
        ("test/3 <bytes>.in", "printf '\\033[2J\\377&\\n'"),
        ("test/3 <bytes>.ans", "ok\n"),
        ("test/4 crash.in", "seq 100 >&2; kill -ABRT $$"),
        ("test/4 crash.ans", "ok\n"),
        ("test/5 new.in", "echo 'trailing '; exit 2"),
    ])
}

#[test]
fn failures_for_a_person() {
    let transcript = failures().transcript("test -c sh -d test --checker exact");
    redacted().bind(|| assert_snapshot!(transcript));
}

#[test]
fn failures_as_junit() {
    let transcript =
        failures().transcript("test -c sh -d test --format junit '1 right' '3 <bytes>'");
    redacted().bind(|| assert_snapshot!(transcript));
}

#[test]
fn failures_as_json() {
    let transcript = failures()
        .transcript("test -c sh -d test --format json '1 right' '2 space' --checker exact");
    let mut settings = redacted();
    settings.add_filter(r#"(_ms|_kib)":[\d.]+"#, r#"$1":0"#);
    settings.bind(|| assert_snapshot!(transcript));
}

#[test]
fn huge_output_is_cut_around_the_first_difference() {
    let numbers: Vec<String> = (1..=300_000).map(|number| number.to_string()).collect();
    let folder = Folder::with(&[
        ("test/lines.in", "seq 300000 | sed s/^123456$/wrong/"),
        ("test/lines.ans", &numbers.join("\n")),
        (
            "test/one line.in",
            "seq -s ' ' 300000 | sed 's/ 123456 / wrong /'",
        ),
        ("test/one line.ans", &numbers.join(" ")),
    ]);
    redacted().bind(|| assert_snapshot!(folder.transcript("test -c sh -d test")));
}

#[test]
fn an_interactive_failure_shows_its_transcript() {
    let folder = Folder::with(&[
        ("test/1.in", "7\n"),
        (
            "guess",
            "#!/bin/sh\nfor n in 1 2 3; do echo $n; read reply; done; read more",
        ),
        (
            "oracle",
            "#!/bin/sh\nfor n in 1 2 3; do read guess; echo higher; done\necho out of guesses >&2; exit 43",
        ),
    ]);
    redacted().bind(|| {
        assert_snapshot!(folder.transcript("test -s guess -d test --interactor icpc:oracle"))
    });
}

#[test]
fn the_largest_error_is_reported() {
    let folder = Folder::with(&[("test/1.in", "0.5002 1"), ("test/1.ans", "0.5 1")]);
    let mut judge = folder.judge("test -c cat -d test --checker float:1e-3");
    judge
        .assert()
        .success()
        .stdout(contains("largest error 2.00e-4"));
}

#[test]
fn the_rerun_command_reruns_just_that_case() {
    let folder = failures();
    for cases in ["-d test", ""] {
        let report = folder.transcript(&format!(
            "test -c 'sh -s' {cases} -t 1500ms -m 1G --checker exact"
        ));
        let command = report
            .lines()
            .find_map(|line| line.strip_prefix("  rerun  judge test "));
        assert_eq!(folder.verdicts(command.unwrap()), ["2 space WA"]);
    }
    assert_eq!(folder.verdicts("-c sh 'test/1 right.in'"), ["1 right AC"]);
}

#[test]
fn colour_is_for_those_who_want_it() {
    let folder = failures();
    let judge = || folder.judge("test -c sh -d test");
    judge().assert().stdout(contains("\x1b").not()).stderr("");
    judge()
        .env("CLICOLOR_FORCE", "1")
        .assert()
        .stdout(contains("\x1b[31m").and(contains("\x1b[2J").not()));
    judge()
        .env("CLICOLOR_FORCE", "1")
        .env("NO_COLOR", "1")
        .assert()
        .stdout(contains("\x1b").not());
}

#[test]
fn a_failure_names_a_file_that_was_saved_oddly() {
    let utf16 = b"\xff\xfe1\0\n\0";
    for (input, answer, hint) in [
        (
            &utf16[..],
            &b"2"[..],
            "test/1.in is UTF-16; save it as UTF-8",
        ),
        (&utf16[2..], b"2", "test/1.in is UTF-16"),
        (b"1\n", utf16, "test/1.ans is UTF-16"),
        (
            b"\xef\xbb\xbf1\n",
            b"2",
            "test/1.in starts with a byte-order mark",
        ),
        (b"1\r\n", b"2", "test/1.in has CRLF"),
    ] {
        let folder = Folder::with(&[("check", "#!/bin/sh\ncmp -s $2 $3")]);
        folder.write("test/1.in", input);
        folder.write("test/1.ans", answer);
        for flags in ["-c cat", "-c false", "-c cat --checker testlib:check"] {
            let command = format!("test {flags}");
            assert_eq!(
                folder.transcript(&command).matches(hint).count(),
                1,
                "{flags}"
            );
            assert!(folder.json(&command).to_string().contains(hint), "{flags}");
        }
        folder.write("test/1.ans", input);
        let mut passing = folder.judge("test -c cat -v");
        passing.assert().success().stdout(contains("test/1").not());
    }
}
