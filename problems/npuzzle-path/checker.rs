//! Accepts any shortest path: replays each one, and holds its length against the answer's.
//!
//! It has its own rules for a board and a move, so that it shares no mistake with
//! the solver.

#[path = "../lib/icpc.rs"]
mod icpc;

// The solver uses the rest of this.
#[allow(dead_code)]
#[path = "../lib/input.rs"]
mod input;

use crate::icpc::Fault;
use crate::input::Input;
use std::fs::File;

fn main() {
    icpc::run(check)
}

fn check(input: File, answer: &str, output: &str) -> Result<(), Fault> {
    let starts = read_starts(Input::new(input)).map_err(|error| Fault::Input(error.to_string()))?;
    let expected = lengths(&starts, answer).map_err(Fault::Answer)?;
    let found = lengths(&starts, output).map_err(Fault::Output)?;

    for (number, pair) in (1..).zip(found.into_iter().zip(expected)) {
        let about = |cause: &str| format!("puzzle {number}: {cause}");
        match pair {
            (None, Some(_)) => return Err(Fault::Output(about("\"No path\", but there is one"))),
            (Some(_), None) => {
                return Err(Fault::Answer(about("\"No path\", but the output is one")))
            }
            (Some(found), Some(expected)) if found != expected => {
                let blame = if found > expected {
                    Fault::Output
                } else {
                    Fault::Answer
                };
                let cause = format!("the path has {found} moves, and the answer's has {expected}");
                return Err(blame(about(&cause)));
            }
            _ => {}
        }
    }
    Ok(())
}

fn read_starts(mut input: Input) -> input::Result<Vec<String>> {
    let mut starts = Vec::new();
    while starts.is_empty() || input.peek()?.is_some() {
        let side = input.number("the side N")?;
        input.eat(',');
        let board = input.word("a board")?.to_ascii_uppercase();
        if !is_board(side, &board) {
            return Err(input.error(format!("{} is no board of side {side}", quote(&board))));
        }
        starts.push(board);
    }
    Ok(starts)
}

/// Whether `board` is a square of the first letters, each once, and a blank.
fn is_board(side: u64, board: &str) -> bool {
    let mut sorted = tiles(board);
    sorted.sort_unstable();
    (2..=5).contains(&side)
        && board
            .split('/')
            .map(|row| row.len() as u64)
            .eq((0..side).map(|_| side))
        && is_goal(&sorted)
}

fn tiles(board: &str) -> Vec<u8> {
    board.bytes().filter(|&byte| byte != b'/').collect()
}

fn is_goal(tiles: &[u8]) -> bool {
    let letters = (b'A'..=b'X').take(tiles.len() - 1);
    letters.chain(Some(b'_')).eq(tiles.iter().copied())
}

/// The start of `text`, with what cannot be seen spelt out.
fn quote(text: &str) -> String {
    format!("{:?}", format!("{text:.40}"))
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
            "line {line}: expected the start, {start}, found {}",
            quote(board)
        ));
    }
    for &(number, next) in &path[1..] {
        if !is_move(board.as_bytes(), next.as_bytes()) {
            return Err(format!(
                "line {number}: no move leads from {board} to {}",
                quote(next)
            ));
        }
        (line, board) = (number, next);
    }
    if !is_goal(&tiles(board)) {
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
