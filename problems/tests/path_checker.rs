//! The checker of `npuzzle-path` accepts every shortest path and nothing else.

mod support;

use std::{fs, path::Path};

/// The farthest 2×2 board has two shortest paths, one each way round.
const CLOCKWISE: &str = "_C/BA\nC_/BA\nCA/B_\nCA/_B\n_A/CB\nA_/CB\nAB/C_\n";
const ANTICLOCKWISE: &str = "_C/BA\nBC/_A\nBC/A_\nB_/AC\n_B/AC\nAB/_C\nAB/C_\n";
const ONE_MOVE: &str = "AB/_C\nAB/C_\n";
const THREE_MOVES: &str = "AB/_C\n_B/AC\nAB/_C\nAB/C_\n";

#[test]
fn each_output_gets_its_verdict_and_reason() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("path-checker");
    fs::create_dir_all(&folder).unwrap();
    let file = |name: &str| format!("{}/{name}", folder.display());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/npuzzle-path/checker.rs");
    let built = support::run("rustc", &[source, "-o", &file("checker")], "");
    assert_eq!(built.status, Some(0), "{}", built.stderr);

    let judge = |input: &str, answer: &str, output: &str, status: i32, reason: &str| {
        for (name, text) in [("in", input), ("ans", answer), ("judgemessage.txt", "")] {
            fs::write(file(name), text).unwrap();
        }
        let run = support::run(
            file("checker"),
            &[&file("in"), &file("ans"), &file("")],
            output,
        );
        let message = fs::read_to_string(file("judgemessage.txt")).unwrap();
        assert_eq!(run.status, Some(status), "{output:?}: {message}");
        assert!(message.contains(reason), "{output:?}: {message}");
    };

    judge("2 _C/BA", CLOCKWISE, ANTICLOCKWISE, 42, "");
    judge("2 AC/B_", "No path\n", "No path\n", 42, "");
    judge(
        "\u{feff}2, ab/_c // typed\r\n",
        "\u{feff}AB/_C \r\nAB/C_",
        ONE_MOVE,
        42,
        "",
    );
    let both = format!("{ONE_MOVE}\nNo path\n");
    judge("2 AB/_C\n2 AC/B_", &both, &both, 42, "");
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
    judge(
        "2 AB/_C",
        THREE_MOVES,
        ONE_MOVE,
        1,
        "has 1 moves, and the answer's has 3",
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
