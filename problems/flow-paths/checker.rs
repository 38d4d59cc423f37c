//! Judges answers to flow-paths by walking their paths. It shares only the
//! reading of boards with the solver.
//!
//! The answer file is trusted only where it says "not solvable", and it may leave
//! out the paths.

#[path = "../lib/icpc.rs"]
mod icpc;

// The solver uses the rest of these two.
#[allow(dead_code)]
#[path = "../lib/flow/board.rs"]
mod board;
#[allow(dead_code)]
#[path = "../lib/input.rs"]
mod input;

use crate::board::{Board, SIDES};
use crate::icpc::Fault;
use crate::input::Input;
use std::fs::File;

/// The lines of an answer that hold anything, split into words.
type Lines<'a> = std::iter::Peekable<std::vec::IntoIter<Vec<&'a str>>>;

fn main() {
    icpc::run(check)
}

fn check(input: File, answer: &str, output: &str) -> Result<(), Fault> {
    let (mut input, mut answer, mut output) = (Input::new(input), lines(answer), lines(output));
    let mut number = 0;
    while let Some(board) =
        Board::read(&mut input).map_err(|error| Fault::Input(error.to_string()))?
    {
        number += 1;
        let about = |cause: &str| format!("board {}: {}", number, cause);
        let known = read_verdict(&mut answer).map_err(|cause| Fault::Answer(about(&cause)))?;
        if known && answer.peek().map_or(false, |line| line.len() > 2) {
            check_paths(&board, &mut answer).map_err(|cause| Fault::Answer(about(&cause)))?;
        }
        if read_verdict(&mut output).map_err(|cause| Fault::Output(about(&cause)))? {
            check_paths(&board, &mut output).map_err(|cause| Fault::Output(about(&cause)))?;
            if !known {
                return Err(Fault::Answer(about(
                    "said to be not solvable, but the output solves it",
                )));
            }
        } else if known {
            return Err(Fault::Output(about(
                "the output says \"not solvable\", but it has a solution",
            )));
        }
    }
    let left_over = |line: Vec<&str>| format!("{} is left over after the last board", quote(&line));
    match (answer.next(), output.next()) {
        _ if number == 0 => Err(Fault::Input("there is no board".into())),
        (Some(line), _) => Err(Fault::Answer(left_over(line))),
        (_, Some(line)) => Err(Fault::Output(left_over(line))),
        _ => Ok(()),
    }
}

fn lines(text: &str) -> Lines<'_> {
    let lines = text
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>());
    let lines: Vec<_> = lines.filter(|words| !words.is_empty()).collect();
    lines.into_iter().peekable()
}

fn quote(line: &[&str]) -> String {
    match line {
        [] => "nothing more".into(),
        _ => format!("{:?}", format!("{:.40}", line.join(" "))),
    }
}

/// Whether the next line says that the board is solvable.
fn read_verdict(lines: &mut Lines) -> Result<bool, String> {
    match &lines.next().unwrap_or_default()[..] {
        ["solvable"] => Ok(true),
        ["not", "solvable"] => Ok(false),
        line => Err(format!(
            "expected \"solvable\" or \"not solvable\", found {}",
            quote(line)
        )),
    }
}

/// Reads a path for each pair, in any order, and checks that they cover the board.
fn check_paths(board: &Board, lines: &mut Lines) -> Result<(), String> {
    let mut owners = vec![None; board.symbols.len()];
    for count in 1..=board.pairs.len() {
        match lines.next().unwrap_or_default()[..] {
            [symbol, row, column, moves] => {
                let named = |pair: &&[usize; 2]| symbol.as_bytes() == [board.symbols[pair[0]]];
                let pair = board.pairs.iter().find(named);
                let pair = pair.ok_or_else(|| format!("no path is called {}", quote(&[symbol])))?;
                let place = row.parse().ok().zip(column.parse().ok());
                walk(board, *pair, place, moves, &mut owners)
                    .map_err(|cause| format!("path {} {}", symbol, cause))?;
            }
            ref line => {
                let total = board.pairs.len();
                return Err(format!(
                    "expected path {} of {} as a symbol, row, column and moves, found {}",
                    count,
                    total,
                    quote(line)
                ));
            }
        }
    }
    match board.cells().find(|&cell| owners[cell].is_none()) {
        Some(cell) => Err(format!("no path covers {}", name(board, cell))),
        None => Ok(()),
    }
}

/// Follows one path from `place`, and marks its cells in `owners`.
fn walk(
    board: &Board,
    [start, goal]: [usize; 2],
    place: Option<(usize, usize)>,
    moves: &str,
    owners: &mut [Option<char>],
) -> Result<(), String> {
    let symbol = char::from(board.symbols[start]);
    if place != Some(board.place(start)) {
        return Err(format!(
            "must start on its first end, {}",
            name(board, start)
        ));
    }
    if owners[start].replace(symbol).is_some() {
        return Err("is given twice".into());
    }
    let mut cell = start;
    for letter in moves.chars() {
        let side = SIDES.iter().position(|&side| char::from(side) == letter);
        let side =
            side.ok_or_else(|| format!("has the move {:?}, which is not U, D, L or R", letter))?;
        let next = board.step(cell, side);
        if board.is_wall(next) {
            return Err(format!("leaves the board from {}", name(board, cell)));
        }
        if let Some(owner) = owners[next].replace(symbol) {
            return Err(format!("crosses path {} at {}", owner, name(board, next)));
        }
        if !board.is_free(next) && next != goal {
            let other = char::from(board.symbols[next]);
            return Err(format!(
                "runs into an end of {} at {}",
                other,
                name(board, next)
            ));
        }
        cell = next;
    }
    if cell != goal {
        return Err(format!(
            "stops at {}, but its other end is at {}",
            name(board, cell),
            name(board, goal)
        ));
    }
    Ok(())
}

fn name(board: &Board, cell: usize) -> String {
    let (row, column) = board.place(cell);
    format!("row {}, column {}", row, column)
}
