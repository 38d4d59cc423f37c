//! The fewest moves that solve an n×n sliding puzzle.
//!
//! `HELP` gives the format, and the module `shortest` the method.

extern crate puzzles;

use puzzles::board::Board;
use puzzles::program::{self, Args};
use puzzles::progress;
use puzzles::shortest::Solver;
use puzzles::tiles;

const HELP: &str = "\
Counts the fewest moves that solve n x n sliding puzzles.

Usage: npuzzle-moves < INPUT

Input:  n (2 to 10), then the n*n tiles row by row, 0 for the blank.
        The goal is 1, 2, ... with the blank last. More puzzles may follow.
Output: the fewest moves to the goal, or -1 if there is no way.
        Any 4 x 4 board is in reach; a larger one must lie near the goal.

Example input:    Its output:
    2                 2
    0 1 3 2
";

fn main() {
    Args::parse(HELP).finish();

    let mut solver = Solver::default();
    program::answer_each(|input| {
        let (_, tiles) = tiles::read_square(input, 2..=10)?;
        let board = Board::new(&tiles).expect("the tiles were checked as they were read");
        Ok(match progress::solve(&mut solver, &board) {
            Some(route) => format!("{}\n", route.len()),
            None => "-1\n".to_string(),
        })
    });
}
