//! IDA* with the Manhattan distance, and nothing more (Korf, 1985).
//!
//! Read this first: the rest of the folder is this search with better estimates.
//! It shares no code with them, and the tests compare their lengths with its.

use crate::board::Board;

/// The cells that the blank moves to along a shortest solution, if there is any.
pub fn solve(board: &Board) -> Option<Vec<usize>> {
    if !board.is_solvable() {
        return None;
    }
    let mut search = Search {
        board,
        tiles: board.tiles().to_vec(),
        visited: vec![board.blank()],
    };
    let tiles = (0..search.tiles.len()).filter(|&cell| cell != board.blank());
    let estimate = tiles.map(|cell| search.steps_home(cell)).sum();
    // A move changes the estimate by one, so every solution has its parity.
    let mut bound = estimate;
    while !search.reaches_goal(estimate, bound) {
        bound += 2;
    }
    Some(search.visited.split_off(1))
}

struct Search<'a> {
    board: &'a Board,
    tiles: Vec<u8>,
    /// The blank's cells so far, from the one that it started on.
    visited: Vec<usize>,
}

impl Search<'_> {
    /// Whether `budget` more moves are enough. If so, they are left in `visited`.
    fn reaches_goal(&mut self, estimate: usize, budget: usize) -> bool {
        // A move takes one tile one step, so the estimate is never too high.
        if estimate > budget {
            return false;
        }
        if estimate == 0 {
            return true;
        }
        let blank = self.visited[self.visited.len() - 1];
        let came_from = self.visited.iter().rev().nth(1).copied();
        for cell in self.board.beside(blank) {
            if Some(cell) == came_from {
                continue;
            }
            let others = estimate - self.steps_home(cell);
            self.tiles.swap(blank, cell);
            self.visited.push(cell);
            if self.reaches_goal(others + self.steps_home(blank), budget - 1) {
                return true;
            }
            self.visited.pop();
            self.tiles.swap(blank, cell);
        }
        false
    }

    /// The rows and columns between the tile on `cell` and its home.
    fn steps_home(&self, cell: usize) -> usize {
        let (side, home) = (self.board.side(), usize::from(self.tiles[cell]) - 1);
        (cell / side).abs_diff(home / side) + (cell % side).abs_diff(home % side)
    }
}
