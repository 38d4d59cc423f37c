//! The checker of `flow-paths` takes every right answer, and names what is wrong with the rest.

#[path = "support/checker.rs"]
mod checker;
mod support;

use checker::{Checker, ACCEPTED};

const BOARD: &str = "R.G\n...\n...\nR.G\n";
const ANSWER: &str = "solvable\nR 1 1 DDD\nG 1 3 LDRDLDR\n";
const CROSSED: &str = "RG\nGR\n";

#[test]
fn accepts_any_solution_in_any_order_and_spacing() {
    let checker = Checker::build("flow-paths");
    for output in [
        ANSWER,
        "solvable\nG 1 3 DDD\nR 1 1 RDLDRDL\n",
        "solvable \r\n\r\nR  1\t1 DDD\r\nG 1 3 LDRDLDR",
    ] {
        for answer in [ANSWER, "solvable\n", "\u{feff}solvable\r\n"] {
            assert_eq!(checker.judge(BOARD, answer, output), (ACCEPTED, "".into()));
        }
    }
    let (input, output) = (
        format!("{BOARD}\n{CROSSED}"),
        format!("{ANSWER}not solvable\n"),
    );
    assert_eq!(
        checker.judge(&input, "solvable\nnot solvable\n", &output).0,
        ACCEPTED
    );
}

#[test]
fn rejects_each_fault_by_name() {
    let checker = Checker::build("flow-paths");
    let rejects = |output: &str, cause: &str| {
        let (status, message) = checker.judge(BOARD, ANSWER, output);
        assert_eq!(status, Some(43), "{output}");
        assert!(message.contains(cause), "{output}: {message}");
    };
    for (paths, cause) in [
        ("R 1 1 DDD\nG 1 3 DDD", "no path covers row 1, column 2"),
        (
            "R 1 1 DRDLD\nG 1 3 LDRDD",
            "G crosses path R at row 2, column 2",
        ),
        (
            "R 1 1 DRULD\nG 1 3 DDD",
            "R crosses path R at row 1, column 1",
        ),
        (
            "R 1 1 RR\nG 1 3 DDD",
            "R runs into an end of G at row 1, column 3",
        ),
        ("R 1 1 DD\nG 1 3 LDRDLDR", "R stops at row 3, column 1"),
        ("R 1 1 DDDRUUU\nG 1 3 DDD", "R stops at row 1, column 2"),
        ("R 4 1 UUU\nG 1 3 LDRDLDR", "R must start on its first end"),
        ("R 1 x DDD\nG 1 3 LDRDLDR", "R must start on its first end"),
        ("R 1 1 LDDDR\nG 1 3 LDRDLDR", "R leaves the board"),
        ("R 1 1 ddd\nG 1 3 LDRDLDR", "R has the move 'd'"),
        ("R 1 1 DDD\nR 1 1 RDDDL", "R is given twice"),
        ("r 1 1 DDD\nG 1 3 LDRDLDR", "no path is called \"r\""),
        ("R 1 1 DDD", "expected path 2 of 2"),
    ] {
        rejects(&format!("solvable\n{paths}\n"), cause);
    }
    rejects("not solvable\n", "but it has a solution");
    rejects("solvable\n", "expected path 1 of 2");
    rejects("", "found nothing more");
    rejects(&ANSWER.repeat(2), "left over");

    let claim = "solvable\nR 1 1 RD\nG 1 2 DL\n";
    assert_eq!(checker.judge(CROSSED, "not solvable\n", claim).0, Some(43));
}

#[test]
fn blames_the_case_when_it_is_at_fault() {
    let checker = Checker::build("flow-paths");
    for (input, answer, cause) in [
        (
            BOARD,
            "not solvable\n",
            "case.ans: board 1: said to be not solvable",
        ),
        (
            BOARD,
            "solvable\nR 1 1 DDD\nG 1 3 DDD\n",
            "case.ans: board 1: no path covers",
        ),
        (
            BOARD,
            "solvable\nsolvable\n",
            "case.ans: \"solvable\" is left over",
        ),
        ("R..\n", ANSWER, "case.in: line 1: 'R' occurs only once"),
        ("", "", "case.in: there is no board"),
    ] {
        let (status, message) = checker.judge(input, answer, ANSWER);
        assert_eq!(status, Some(1), "{cause}");
        assert!(message.contains(cause), "{message}");
    }
}
