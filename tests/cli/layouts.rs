//! Finding cases with `-d`.

use std::io::Write;

use predicates::str::contains;

use crate::support::Folder;

/// Judges `cat` on these inputs and answers, of which each pair has a content of its own.
fn found(pairs: &[(&str, &str)], others: &[&str]) -> Vec<String> {
    let folder = Folder::with(&[]);
    for (number, (input, answer)) in pairs.iter().enumerate() {
        folder.write(&format!("d/{input}"), number.to_string());
        folder.write(&format!("d/{answer}"), number.to_string());
    }
    others
        .iter()
        .for_each(|name| folder.write(&format!("d/{name}"), "#!/bin/sh"));
    folder.verdicts("-c cat -d d")
}

#[test]
fn reads_the_layouts_that_contests_publish() {
    assert_eq!(
        found(&[("sample-1.in", "sample-1.out")], &["a.out", "main.cpp"]),
        ["sample-1 AC"]
    );
    assert_eq!(
        found(
            &[("secret/g1/a.in", "secret/g1/a.ans")],
            &["secret/g1/a.out"]
        ),
        ["secret/g1/a AC"]
    );
    assert_eq!(
        found(
            &[("A/in/01.txt", "A/out/01.txt"), ("A/in/x", "A/out/x")],
            &[]
        ),
        ["A/01 AC", "A/x AC"]
    );
    assert_eq!(
        found(
            &[("in/e_00.in", "out/e_00.out")],
            &["info.toml", "gen/e_00.in"]
        ),
        ["e_00 AC"]
    );
    assert_eq!(
        found(&[("I.1", "O.1"), ("I.10", "O.10")], &[]),
        ["1 AC", "10 AC"]
    );
    assert_eq!(
        found(
            &[("input/input0.txt", "output/output0.txt")],
            &["task.yaml"]
        ),
        ["0 AC"]
    );
    assert_eq!(
        found(&[("01", "01.a"), ("02", "02.a")], &[]),
        ["01 AC", "02 AC"]
    );
    assert_eq!(
        found(
            &[("tests/01", "tests/01.a")],
            &["problem.xml", "files/tests/01"]
        ),
        ["tests/01 AC"]
    );
}

#[test]
fn names_keep_spaces_and_dots_and_come_in_natural_order() {
    let pairs = [
        ("10.in", "10.ans"),
        ("2.IN", "2.Ans"),
        ("a b.1.in", "a b.1.OUT"),
    ];
    assert_eq!(
        found(&pairs, &[".hidden.ans"]),
        ["2 AC", "10 AC", "a b.1 AC"]
    );
}

#[test]
fn reads_a_zip_archive() {
    let folder = Folder::with(&[]);
    let mut archive = zip::ZipWriter::new(std::fs::File::create(folder.path("tests.zip")).unwrap());
    for name in ["1.in", "1.out"] {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(b"7\n").unwrap();
    }
    archive.finish().unwrap();
    assert_eq!(folder.verdicts("-c cat -d tests.zip"), ["1 AC"]);
}

#[test]
fn nothing_is_skipped_silently() {
    for (files, arguments, error) in [
        (
            &["d/1.in", "d/1.ans", "d/2.ans"][..],
            "",
            "d/2.ans is an answer with no input",
        ),
        (
            &["d/1.in", "d/2.snap"],
            "",
            "d/2.snap is a snapshot with no input",
        ),
        (&["d/1.in", "d/1.IN"], "", "are both the case `1`"),
        (&["d/I.1"], "", "d/I.1 has no answer file"),
        (&["d/1.in.txt"], "", "d has no cases"),
        (&["d/notes.txt"], "", "d has no cases"),
        (&["d/10.in", "d/10.ans"], "1", "no case matches `1`"),
        (&["e/1.in"], "", "cannot read d"),
    ] {
        let folder = Folder::with(&files.iter().map(|name| (*name, "")).collect::<Vec<_>>());
        let mut judge = folder.judge(&format!("test -c cat -d d {arguments}"));
        judge.assert().code(2).stdout("").stderr(contains(error));
    }
}

#[test]
fn an_editors_traces_are_told_from_misnamed_cases() {
    let folder = Folder::with(&[
        ("d/1.in", ""),
        ("d/1.ans", ""),
        ("d/1.in~", ""),
        ("d/2.in.txt", ""),
    ]);
    std::os::unix::fs::symlink("nowhere", folder.path("d/.#1.in")).unwrap();
    let warning = "warning: d/2.in.txt is no case: those end in .in, .ans or .snap\n";
    folder
        .judge("test -c cat -d d")
        .assert()
        .success()
        .stderr(warning);
}
