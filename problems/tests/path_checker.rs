//! The checker of `npuzzle-path` accepts every shortest path and nothing else.

#[path = "support/checker.rs"]
mod checker;
mod support;

use checker::{Checker, ACCEPTED};

/// The farthest 2×2 board has two shortest paths, one each way round.
const CLOCKWISE: &str = "_C/BA\nC_/BA\nCA/B_\nCA/_B\n_A/CB\nA_/CB\nAB/C_\n";
const ANTICLOCKWISE: &str = "_C/BA\nBC/_A\nBC/A_\nB_/AC\n_B/AC\nAB/_C\nAB/C_\n";
const ONE_MOVE: &str = "AB/_C\nAB/C_\n";
const THREE_MOVES: &str = "AB/_C\n_B/AC\nAB/_C\nAB/C_\n";

#[test]
fn each_output_gets_its_verdict_and_reason() {
    let checker = Checker::build("npuzzle-path");
    let judge = |input: &str, answer: &str, output: &str, status: i32, reason: &str| {
        let (found, message) = checker.judge(input, answer, output);
        assert_eq!(found, Some(status), "{input:?}, {output:?}: {message}");
        assert!(message.contains(reason), "{input:?}, {output:?}: {message}");
    };

    let both = format!("{ONE_MOVE}\nNo path\n");
    for (input, answer, output) in [
        ("2 _C/BA", CLOCKWISE, ANTICLOCKWISE),
        ("2 AC/B_", "No path\n", "No path\n"),
        (
            "\u{feff}2, ab/_c // typed\r\n",
            "\u{feff}AB/_C \r\nAB/C_",
            ONE_MOVE,
        ),
        ("2 AB/_C\n2 AC/B_", &both, &both),
    ] {
        assert_eq!(checker.judge(input, answer, output), (ACCEPTED, "".into()));
    }
    judge(
        "2 AB/_C\n2 AC/B_",
        &both,
        &both.replace("\n\n", "\n"),
        43,
        "but found 1",
    );

    for (output, reason) in [
        ("", "but found 0"),
        (&both, "but found 2"),
        (THREE_MOVES, "has 3 moves, and the answer's has 1"),
        ("No path\n", "but there is one"),
        ("AB/C_\n", "line 1: expected the start"),
        ("\u{feff}AB/_C\nAB/C_\n", r#"found "\u{feff}AB/_C""#),
        ("AB/_C\n\u{1b}[1mAB/C_\n", r#"to "\u{1b}[1mAB/C_""#),
        ("AB/_C\n", "not the goal"),
        ("AB/_C\n_B/AC\n", "line 2: the path ends on _B/AC"),
        ("AB/_C\nAB/_C\n", "line 2: no move"),
        ("AB/_C\nA_/BC\n", "line 2: no move"),
        ("AB/_C\nAB_/C\n", "line 2: no move"),
        ("AB/_C\nBA/C_\n", "line 2: no move"),
        ("AB/_C\nAB/C_/\n", "line 2: no move"),
        ("AB/_C\nab/c_\n", "line 2: no move"),
    ] {
        judge("2 AB/_C", ONE_MOVE, output, 43, reason);
    }

    // Here the case is at fault, not the solution.
    judge("", "", "", 1, "in: line 1: expected the side");
    for (side, board) in [
        (2, "AA/B_"),
        (2, "AB/CD"),
        (2, "AB/D_"),
        (2, "ABC/_"),
        (3, "AB/C_"),
        (1, "_"),
        (2, "/"),
    ] {
        judge(
            &format!("{side} {board}"),
            board,
            board,
            1,
            "is no board of side",
        );
    }
    judge(
        "2 AB/_C",
        THREE_MOVES,
        ONE_MOVE,
        1,
        "ans: puzzle 1: the path has 1 moves, and the answer's has 3",
    );
    judge("2 AB/_C", "No path\n", ONE_MOVE, 1, "the output is one");
    judge(
        "2 AB/_C",
        CLOCKWISE,
        ONE_MOVE,
        1,
        "ans: line 1: expected the start",
    );
    judge(
        "two AB/_C",
        ONE_MOVE,
        ONE_MOVE,
        1,
        "in: line 1: expected the side",
    );
}
