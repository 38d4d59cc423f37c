//! Can a fifteen puzzle be solved? Two parities tell (Johnson and Story 1879).
//!
//! `HELP` gives the format. Each move flips the parity of the permutation and
//! that of the blank's distance from its corner, so the two must agree.

extern crate puzzles;

use puzzles::board::Board;
use puzzles::program::{batched, Args};
use puzzles::tiles;

const HELP: &str = "\
Tells whether fifteen puzzles can be solved, and why.

Usage: fifteen-parity < INPUT

Input:  the 16 blocks row by row, apart by commas or white space, the blank
        as 16 or 0. More puzzles may follow.
Output: the parity of the permutation, the blank's taxicab distance from the
        bottom right corner, and \"solvable\" if the two parities agree, else
        \"not solvable\".

Example input:       Its output:
     6  1  5  8          permutation: even
     4 11 15  2          distance: 2 (even)
     3 12 16  9          solvable
    13 10 14  7
";

fn main() {
    Args::parse(HELP).finish();

    batched::answer_each(|input| {
        let tiles = tiles::read(input, 16, true)?;
        input.end_line("the last tile")?;
        let board = Board::new(&tiles).expect("each tile was read once");

        let distance = board.blank_distance();
        Ok(format!(
            "permutation: {}\ndistance: {} ({})\n{}solvable\n",
            parity(board.is_even_permutation()),
            distance,
            parity(distance % 2 == 0),
            if board.is_solvable() { "" } else { "not " },
        ))
    });
}

fn parity(is_even: bool) -> &'static str {
    if is_even {
        "even"
    } else {
        "odd"
    }
}
