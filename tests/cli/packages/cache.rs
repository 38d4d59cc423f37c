//! Which runs `verify` repeats.

use super::{SPIN, busy_for, logged, logging, package, verified, with_cases};
use crate::support::Folder;

#[test]
fn only_what_an_edit_affects_runs_again() {
    let folder = with_cases("validation: custom\nlimits: {time_limit: 5}", &[]);
    let save = |name: &str, word: &str, rest: &str| {
        folder.write(&format!("p/{name}"), logging(&folder, word) + rest)
    };
    save("submissions/accepted/cat.sh", "cat", "cat");
    save("submissions/accepted/other.sh", "other", "cat");
    let checker = "cmp -s - $2 && exit 42; exit 43";
    folder.write("p/output_validators/v.sh", checker);
    let rerun = |flags: &str| {
        let reused = folder.json(&format!("verify p --no-sandbox {flags}"))["reused"]
            .as_u64()
            .unwrap();
        format!("{reused}: {}", logged(&folder))
    };
    let all = "0: cat cat cat other other other";
    assert_eq!(rerun(""), all);
    assert_eq!(rerun(""), "6: ");
    save("submissions/accepted/other.sh", "other", "cat # edited");
    assert_eq!(rerun(""), "3: other other other");
    for file in ["2.in", "2.ans"] {
        folder.write(&format!("p/data/secret/{file}"), "3\n");
    }
    assert_eq!(rerun(""), "4: cat other");
    folder.write("p/data/sample/testdata.yaml", "output_validator_flags: new");
    assert_eq!(rerun(""), "4: cat other");
    folder.write("p/output_validators/v.sh", format!("{checker} # edited"));
    assert_eq!(rerun(""), all);
    assert_eq!(rerun("-t 4"), all);
    assert_eq!(rerun("--no-cache"), all);
    folder.write("p/include/default/extra", "");
    assert_eq!(rerun(""), all);

    for _ in 0..2 {
        folder
            .judge("test -s p/submissions/accepted/cat.sh -d p --no-sandbox")
            .assert()
            .success();
        assert_eq!(logged(&folder), "cat cat cat");
    }
}

#[test]
fn validators_are_not_run_again_either() {
    let folder = with_cases("validation: custom", &[]);
    folder.write(
        "p/input_validators/v.sh",
        logging(&folder, "input") + "exit 42",
    );
    folder.write(
        "p/output_validators/v.sh",
        logging(&folder, "output") + "exit 42",
    );
    let first = folder.json("verify p --no-sandbox");
    assert!(logged(&folder).contains("input output"));
    assert_eq!(
        folder.json("verify p --no-sandbox")["warnings"],
        first["warnings"]
    );
    assert_eq!(logged(&folder), "");
}

#[test]
fn a_run_close_to_the_limit_is_repeated_and_one_far_past_it_is_not() {
    let folder = package("limits: {time_limit: 0.5}", &[("data/secret/1.in", "1\n")]);
    folder.write(
        "p/submissions/either/close.sh",
        logging(&folder, "close") + &busy_for(48),
    );
    folder.write(
        "p/submissions/time_limit_exceeded/spin.sh",
        logging(&folder, "spin") + SPIN,
    );
    for expected in ["close spin", "close"] {
        let report = folder.json("verify p --no-sandbox");
        assert_eq!(report["submissions"][2]["verdict"], "TLE");
        assert_eq!(logged(&folder), expected);
    }
}

#[test]
fn a_file_that_a_checker_reads_beside_itself_counts() {
    let folder = with_cases(
        "validation: custom",
        &[(
            "output_validators/v.sh",
            "exit $(cat $(dirname $0)/status.txt)",
        )],
    );
    for (status, result) in [("42", "cat.sh AC"), ("43", "cat.sh WA !")] {
        folder.write("p/output_validators/status.txt", status);
        assert_eq!(verified(&folder), [result]);
    }
}

#[test]
fn a_result_is_not_kept_if_its_answer_changed_during_the_run() {
    let folder: Folder = package("limits: {time_limit: 5}", &[("data/secret/1.in", "1\n")]);
    let [flag, answer] =
        ["flag", "p/data/secret/1.ans"].map(|name| folder.path(name).display().to_string());
    folder.write(
        "p/submissions/accepted/cat.sh",
        format!("[ -e {flag} ] && echo 2 > {answer}; cat"),
    );
    folder.write("flag", "");
    folder.json("verify p --no-sandbox");
    std::fs::remove_file(flag).unwrap();
    folder.write("p/data/secret/1.ans", "1\n");
    let report = folder.json("verify p --no-sandbox");
    assert_eq!(
        (&report["passed"], &report["reused"]),
        (&true.into(), &0.into())
    );
}

#[test]
fn what_the_machine_may_have_caused_is_not_kept() {
    let folder = package("limits: {time_limit: 0.1}", &[("data/secret/1.in", "1\n")]);
    folder.write("p/submissions/either/killed.sh", "kill -9 $$");
    folder.write("p/submissions/either/stalled.sh", "sleep 60");
    folder.json("verify p");
    assert_eq!(folder.json("verify p")["reused"], 1);
}
