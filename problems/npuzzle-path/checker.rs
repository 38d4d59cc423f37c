//! Accepts any shortest path: replays each one, and holds its length against the answer's.
//!
//! An ICPC output validator: `checker INPUT ANSWER FEEDBACK_DIR < OUTPUT` exits
//! with 42 to accept, 43 to reject, and 1 when the case itself is at fault.
//! It has its own rule for a move, so that it shares no mistake with the solver.

#[allow(dead_code)]
#[path = "../lib/input/mod.rs"]
mod input;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::{env, process};

const ACCEPTED: i32 = 42;
const WRONG_ANSWER: i32 = 43;
const BAD_CASE: i32 = 1;

/// An exit status and the reason for it.
type Fault = (i32, String);

fn main() {
    let args: Vec<_> = env::args_os().skip(1).collect();
    if args.len() < 3 {
        eprintln!("usage: checker INPUT ANSWER FEEDBACK_DIR < OUTPUT");
        process::exit(BAD_CASE);
    }
    let (status, message) = match check(args[0].as_ref(), args[1].as_ref()) {
        Ok(()) => process::exit(ACCEPTED),
        Err(fault) => fault,
    };
    let feedback = Path::new(&args[2]).join("judgemessage.txt");
    if let Err(error) = fs::write(&feedback, message + "\n") {
        eprintln!("cannot write {}: {}", feedback.display(), error);
        process::exit(BAD_CASE);
    }
    process::exit(status);
}

fn check(input: &Path, answer: &Path) -> Result<(), Fault> {
    let bad = |path: &Path, cause: String| (BAD_CASE, format!("{}: {}", path.display(), cause));
    let open = |path| File::open(path).map_err(|error| bad(path, error.to_string()));
    let starts = read_starts(open(input)?).map_err(|error| bad(input, error.to_string()))?;
    let expected = read_text(open(answer)?)
        .and_then(|text| lengths(&starts, text.trim_start_matches('\u{feff}')))
        .map_err(|cause| bad(answer, cause))?;
    let found = read_text(io::stdin())
        .and_then(|text| lengths(&starts, &text))
        .map_err(|cause| (WRONG_ANSWER, cause))?;

    for (number, pair) in (1..).zip(found.into_iter().zip(expected)) {
        let (status, cause) = match pair {
            (found, expected) if found == expected => continue,
            (None, _) => (WRONG_ANSWER, "\"No path\", but there is one".to_string()),
            (_, None) => (
                BAD_CASE,
                "the answer is \"No path\", but the output is one".to_string(),
            ),
            (Some(found), Some(expected)) => (
                if found > expected {
                    WRONG_ANSWER
                } else {
                    BAD_CASE
                },
                format!("the path has {found} moves, and the answer's has {expected}"),
            ),
        };
        return Err((status, format!("puzzle {number}: {cause}")));
    }
    Ok(())
}

fn read_starts(file: File) -> input::Result<Vec<String>> {
    let (mut input, mut starts) = (input::Input::new(file), Vec::new());
    while input.peek()?.is_some() {
        input.number("the side N")?;
        input.eat(b',')?;
        starts.push(input.word("a board")?.to_ascii_uppercase());
    }
    Ok(starts)
}

fn read_text(source: impl Read) -> Result<String, String> {
    let mut text = String::new();
    let outcome = io::BufReader::new(source).read_to_string(&mut text);
    outcome.map(|_| text).map_err(|error| error.to_string())
}

/// The moves of the path from each start, or `None` for "No path".
fn lengths(starts: &[String], text: &str) -> Result<Vec<Option<usize>>, String> {
    let lines: Vec<(usize, &str)> = (1..).zip(text.lines().map(str::trim)).collect();
    let paths = lines.split(|line| line.1.is_empty());
    let paths: Vec<_> = paths.filter(|path| !path.is_empty()).collect();
    if paths.len() != starts.len() {
        let (expected, found) = (starts.len(), paths.len());
        return Err(format!(
            "expected {expected} answer(s), apart by blank lines, but found {found}"
        ));
    }
    starts
        .iter()
        .zip(paths)
        .map(|(start, path)| replay(start, path))
        .collect()
}

fn replay(start: &str, path: &[(usize, &str)]) -> Result<Option<usize>, String> {
    if let [(_, "No path")] = path {
        return Ok(None);
    }
    let (mut line, mut board) = path[0];
    if board != start {
        return Err(format!(
            "line {line}: expected the start, {start}, found {board:.40}"
        ));
    }
    for &(number, next) in &path[1..] {
        if !is_move(board.as_bytes(), next.as_bytes()) {
            return Err(format!(
                "line {number}: no move leads from {board} to {next:.40}"
            ));
        }
        (line, board) = (number, next);
    }
    // The blank sorts after the letters.
    let tiles: Vec<u8> = board.bytes().filter(|&byte| byte != b'/').collect();
    if tiles.windows(2).any(|pair| pair[0] > pair[1]) {
        return Err(format!(
            "line {line}: the path ends on {board}, which is not the goal"
        ));
    }
    Ok(Some(path.len() - 1))
}

/// Whether the blank changed places with a tile beside it, and nothing else changed.
fn is_move(before: &[u8], after: &[u8]) -> bool {
    let find = |board: &[u8], wanted| board.iter().position(|&byte| byte == wanted);
    match (find(before, b'_'), find(after, b'_'), find(before, b'/')) {
        (Some(from), Some(to), Some(side)) if before.len() == after.len() => {
            let mut moved = before.to_vec();
            moved.swap(from, to);
            [1, side + 1].contains(&from.abs_diff(to)) && before[to] != b'/' && moved == after
        }
        _ => false,
    }
}
