//! A search that cannot finish is neither silent nor endless.

#[path = "support/flow_boards.rs"]
mod flow_boards;
mod support;

/// A program, and what it does with two puzzles.
struct Example {
    program: &'static str,
    easy: &'static str,
    answer: &'static str,
    /// It would take hours or more.
    hard: String,
    /// How the program's account of what it has proved starts.
    proved: &'static str,
}

fn examples() -> [Example; 3] {
    // It has no solution, and the open space makes the proof very long.
    let open_board = flow_boards::Grid {
        width: 20,
        height: 20,
        ends: vec![220, 343, 383, 388, 385, 386],
    };
    [
        Example {
            program: env!("CARGO_BIN_EXE_npuzzle-moves"),
            easy: "2 1 2 0 3\n",
            answer: "1\n",
            hard: "5 0 24 23 22 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1\n".into(),
            proved: "a solution needs at least ",
        },
        Example {
            program: env!("CARGO_BIN_EXE_npuzzle-path"),
            easy: "2 AB/_C\n",
            answer: "AB/_C\nAB/C_\n",
            hard: "5 _XWVU/TSRQP/ONMLK/JIHGF/EDCBA\n".into(),
            proved: "a path needs at least ",
        },
        Example {
            program: env!("CARGO_BIN_EXE_flow-paths"),
            easy: "3 1\nR.R\n",
            answer: "solvable\nR 1 1 RR\n",
            hard: open_board.to_string(),
            proved: "the pairs can be joined, but ",
        },
    ]
}

#[test]
fn the_limit_keeps_earlier_answers_and_says_what_is_proved() {
    for example in examples() {
        let until_hard = [example.easy, &example.hard].concat();
        let run = support::run(
            example.program,
            &["--time-limit", "1.5"],
            until_hard.clone() + example.easy,
        );
        assert_eq!((run.status, &*run.stdout), (Some(3), example.answer));
        let line = until_hard.trim_end().lines().count();
        let start = format!(
            "error: line {line}: gave up after 1.5 s; {}",
            example.proved
        );
        assert!(run.stderr.starts_with(&start), "{}", run.stderr);
        assert_eq!(run.stderr.matches(char::is_control).count(), 1);
    }
}

#[test]
fn a_limit_must_be_a_positive_number() {
    for example in examples() {
        for limit in ["", "0", "-1", "NaN", "2s", "1,5"] {
            let run = support::run(example.program, &["--time-limit", limit], example.easy);
            let error =
                format!("error: --time-limit takes seconds above 0, such as 2.5, not {limit:?}\n");
            assert_eq!((run.status, &*run.stdout, run.stderr), (Some(2), "", error));
        }
        let run = support::run(example.program, &["--time-limit", "1e30"], example.easy);
        assert_eq!((run.status, &*run.stdout), (Some(0), example.answer));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_search_shows_what_it_has_proved_on_a_terminal() {
    use std::fs::File;
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::io::FromRawFd;
    #[link(name = "util")]
    extern "C" {
        fn openpty(ours: &mut i32, theirs: &mut i32, name: usize, mode: usize, size: usize) -> i32;
    }
    for example in examples() {
        let (mut ours, mut theirs) = (0, 0);
        // SAFETY: the last three arguments may be null, and the two descriptors are new.
        let (screen, terminal) = unsafe {
            assert_eq!(openpty(&mut ours, &mut theirs, 0, 0, 0), 0);
            (File::from_raw_fd(ours), File::from_raw_fd(theirs))
        };
        // The limit ends the wait if nothing is shown.
        let mut command = support::piped(example.program, &["--time-limit", "30"]);
        let mut child = command.stderr(terminal).spawn().unwrap();
        drop(command);
        child
            .stdin
            .take()
            .unwrap()
            .write_all(example.hard.as_bytes())
            .unwrap();
        // Each text follows a carriage return, and the next one ends it.
        let mut texts = BufReader::new(screen).split(b'\r').map(Result::unwrap);
        let shown = texts.find(|text| !text.is_empty()).unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        let shown = String::from_utf8(shown).unwrap();
        assert!(
            shown.starts_with("searching, ") && shown.contains(example.proved),
            "{shown:?}"
        );
    }
}
