//! A shortest path through the boards of a sliding puzzle with lettered tiles.
//!
//! `HELP` gives the format, and the module `shortest` the method.

extern crate puzzles;

use puzzles::board::Board;
use puzzles::input::{Input, Result};
use puzzles::program::{self, Args};
use puzzles::progress;
use puzzles::shortest::Solver;

const HELP: &str = "\
Prints a shortest path from an N x N sliding puzzle to its goal.

Usage: npuzzle-path N S
       npuzzle-path < INPUT

Input:  N (2 to 5), then the board S: rows of letters joined by /, with _ for
        the blank. The goal for N = 4 is ABCD/EFGH/IJKL/MNO_.
        More puzzles may follow.
Output: every board from S to the goal, or \"No path\".
        Any 4 x 4 board is in reach; a 5 x 5 one must lie near the goal.

Example input:    Its output:
    2 _A/CB           _A/CB
                      A_/CB
                      AB/C_
";

/// The letter of each tile.
const LETTERS: &str = "_ABCDEFGHIJKLMNOPQRSTUVWX";

fn main() {
    let (mut solver, mut separator) = (Solver::default(), "");
    let answer = |input: &mut Input| {
        let mut board = read(input)?;
        let mut text = std::mem::replace(&mut separator, "\n").to_string();
        match progress::solve(&mut solver, &board) {
            Some(route) => {
                write(&board, &mut text);
                for cell in route {
                    board.slide(cell);
                    write(&board, &mut text);
                }
            }
            None => text.push_str("No path\n"),
        }
        Ok(text)
    };
    match &Args::parse(HELP).operands()[..] {
        [] => program::answer_each(answer),
        [side, board] => program::answer_each_in([side, " ", board].concat().as_bytes(), answer),
        _ => program::fail("give two arguments, N and S, or none; try --help"),
    }
}

fn read(input: &mut Input) -> Result<Board> {
    let side = input.number("the side N")?;
    if !(2..=5).contains(&side) {
        return Err(input.error(format!("N must be 2 to 5, not {side}")));
    }
    input.eat(b',')?;
    let word = input.word("a board")?;
    let board = parse(side as usize, &word).map_err(|cause| input.error(cause))?;
    input.end_line("the board")?;
    Ok(board)
}

fn parse(side: usize, word: &str) -> std::result::Result<Board, String> {
    let letters = &LETTERS[..side * side];
    let mut tiles = Vec::new();
    for letter in word.chars().filter(|&letter| letter != '/') {
        let tile = letters.find(letter.to_ascii_uppercase()).ok_or_else(|| {
            let last = &letters[side * side - 1..];
            format!("{letter:?} is not a letter from A to {last}, nor _ for the blank")
        })? as u8;
        if tiles.contains(&tile) {
            return Err(format!("{letter:?} occurs twice"));
        }
        tiles.push(tile);
    }
    let is_square = word.split('/').map(str::len).eq(vec![side; side]);
    let board = Board::new(&tiles).filter(|_| is_square);
    board
        .ok_or_else(|| format!("{word:?} is not {side} rows of {side}, joined by / with no spaces"))
}

fn write(board: &Board, text: &mut String) {
    for row in board.tiles().chunks(board.side()) {
        text.extend(row.iter().map(|&tile| &LETTERS[tile.into()..][..1]));
        text.push('/');
    }
    text.pop();
    text.push('\n');
}
