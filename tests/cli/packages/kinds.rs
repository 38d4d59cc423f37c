//! Multi-pass and submit-answer problems, custom graders, answer validators and checktestdata.

use predicates::str::contains;

use super::{CURRENT, package, verified, with_cases};

/// Gives back what the solution printed, and then wants the first input again.
const TWO_PASSES: &str = r#"read said
if [ -e $3/first ]; then [ "$said" = "$(cat $3/first)" ] && exit 42; exit 43; fi
cp $1 $3/first; echo "back $said" > $3/nextpass.in; exit 42"#;

#[test]
fn each_pass_reads_what_the_validator_wrote_and_keeps_no_files() {
    let submissions = [
        ("submissions/accepted/cat.sh", "read a b; echo ${b:-$a}"),
        (
            "submissions/wrong_answer/file.sh",
            "read a b; [ -z \"$b\" ] && echo $a > kept; cat kept > /dev/null 2>&1 && [ -n \"$b\" ] && cat kept || echo x",
        ),
    ];
    for (kind, start) in [
        ("multi-pass", ""),
        ("[multi-pass, interactive]", "cat $1\n"),
    ] {
        let folder = with_cases(&format!("{CURRENT}type: {kind}"), &submissions);
        folder.write("p/output_validator/v.sh", format!("{start}{TWO_PASSES}"));
        assert_eq!(verified(&folder), ["cat.sh AC", "file.sh WA"], "{kind}");
        let wrong = folder
            .judge("test -s p/submissions/wrong_answer/file.sh -d p -t 5")
            .assert();
        wrong.code(1).stdout(contains("pass 2: "));
    }
}

#[test]
fn a_pass_too_many_or_after_a_rejection_is_the_validators_fault() {
    for (kind, status, error) in [
        ("multi-pass", 42, "more than the 2 passes"),
        ("multi-pass", 43, "and yet rejected"),
        ("pass-fail", 42, "is not multi-pass"),
    ] {
        let folder = with_cases(&format!("{CURRENT}type: {kind}"), &[]);
        folder.write(
            "p/output_validator/v.sh",
            format!("echo 1 > $3/nextpass.in; exit {status}"),
        );
        folder
            .judge("verify p")
            .assert()
            .code(2)
            .stdout(contains(error));
    }
}

#[test]
fn a_custom_grader_combines_a_groups_results() {
    let folder = with_cases(
        "type: scoring",
        &[
            (
                "data/testdata.yaml",
                "on_reject: continue\ngrader_flags: ignore_sample",
            ),
            (
                "data/secret/testdata.yaml",
                "grading: custom\ngrader_flags: 7",
            ),
            ("graders/times.sh", "echo AC $(($(grep -c '^AC 1$') * $1))"),
            ("submissions/partially_accepted/two.sh", "echo 2"),
        ],
    );
    assert_eq!(verified(&folder), ["cat.sh AC 14", "two.sh AC 7"]);
    folder.write("p/graders/times.sh", "echo fine");
    folder
        .judge("verify p")
        .assert()
        .code(2)
        .stdout(contains("printed `fine`, not a verdict and a score"));
}

#[test]
fn a_submission_may_be_the_answers_themselves() {
    let folder = package(
        &format!("{CURRENT}type: submit-answer"),
        &[
            ("data/secret/a.in", "1\n"),
            ("data/secret/b.in", "2\n"),
            ("submissions/accepted/files/a.txt", "1"),
            ("submissions/accepted/files/secret/b.ans", "2"),
            ("submissions/wrong_answer/half/a.out", "1"),
            ("submissions/wrong_answer/one.txt", "1"),
        ],
    );
    assert_eq!(
        verified(&folder),
        ["cat.sh AC", "files AC", "half WA", "one.txt WA"]
    );
    assert_eq!(
        folder.verdicts("-s p/submissions/wrong_answer/half -d p"),
        ["secret/a AC", "secret/b WA"]
    );
}

#[test]
fn answer_validators_get_the_input_and_read_the_answer() {
    let validator = (
        "answer_validators/same.sh",
        "cmp -s - $1 && exit 42; exit 43",
    );
    let folder = with_cases(CURRENT, &[validator, ("data/invalid_answer/1.in", "1\n")]);
    folder
        .judge("verify p")
        .assert()
        .code(1)
        .stdout(contains("no answer validator rejects invalid_answer/1.ans"));
    folder.write("p/data/invalid_answer/1.ans", "2\n");
    folder.judge("verify p").assert().success();
    folder.write("p/data/secret/2.ans", "2 \n");
    folder
        .judge("verify p")
        .assert()
        .code(1)
        .stdout(contains("secret/2.ans is invalid"));
}

#[test]
fn a_ctd_file_runs_in_whichever_interpreter_is_installed() {
    for interpreter in ["checktestdata", "pyctd"] {
        let folder = with_cases("", &[("input_validators/v.ctd", "10")]);
        // It stands in for the real one, whose status is 0 for a valid input.
        folder.write(
            &format!("bin/{interpreter}"),
            "#!/bin/sh\nread n; read most < $1; [ $n -le $most ]",
        );
        for tool in ["sh", "cat"] {
            std::fs::copy(
                which::which(tool).unwrap(),
                folder.path(&format!("bin/{tool}")),
            )
            .unwrap();
        }
        let verify = || {
            folder
                .judge("verify p")
                .env("PATH", folder.path("bin"))
                .assert()
        };
        verify().success();
        folder.write("p/input_validators/v.ctd", "9");
        verify().code(1).stdout(contains("secret/10.in is invalid"));
        std::fs::remove_file(folder.path(&format!("bin/{interpreter}"))).unwrap();
        verify()
            .success()
            .stderr(contains("pip install checktestdata"));
    }
}

#[test]
fn an_interactive_problem_has_no_small_output_limit() {
    let folder = package(
        "validation: custom interactive\nlimits: {time_limit: 5}",
        &[
            ("data/secret/1.in", "1\n"),
            ("output_validators/v.sh", "cat > /dev/null; exit 42"),
        ],
    );
    let verdicts = folder.verdicts("-c 'head -c 9000000 /dev/zero' -d p");
    assert_eq!(verdicts, ["secret/1 AC"]);
}
