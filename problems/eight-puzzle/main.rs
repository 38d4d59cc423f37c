//! The shortest solution of an 8-puzzle, by breadth-first or depth-first search.
//!
//! `HELP` gives the format. Of several shortest routes it prints the
//! lexicographically smallest, so both searches print the same bytes.

extern crate puzzles;

use puzzles::eight::{bfs, dfs, notation};
use puzzles::program::{batched, Args};

const HELP: &str = "\
Finds shortest solutions of 8-puzzles.

Usage: eight-puzzle [--search bfs|dfs] < INPUT

Input:  the numbers 0 to 8 row by row, where 8 IS THE BLANK. The goal is
        0, 1, ..., 8. \"data=\", the braces and the commas may be left out.
        More puzzles may follow.
Output: the cells (0 to 8) that the blank moves to, or \"No solution\".

--search bfs   breadth-first search (the default)
--search dfs   depth-first search with iterative deepening

Example input:                   Its output:
    data={0,4,1,3,8,2,6,7,5};        {1, 2, 5, 8}
";

#[derive(Clone, Copy)]
enum Search {
    Breadth,
    Depth,
}

const SEARCHES: [(&str, Search); 2] = [("bfs", Search::Breadth), ("dfs", Search::Depth)];

fn main() {
    let mut args = Args::parse(HELP);
    let search = args.choice("--search", &SEARCHES);
    args.finish();

    let mut breadth_first = bfs::Search::default();
    batched::answer_each(|input| {
        let board = notation::read_board(input)?;
        let route = match search {
            Search::Breadth => breadth_first.route(&board),
            Search::Depth => dfs::route(&board),
        };
        Ok(match route {
            Some(route) => notation::format_route(&route) + "\n",
            None => "No solution\n".to_string(),
        })
    });
}
