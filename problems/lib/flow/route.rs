//! Joins the pairs, heedless of empty cells, by negotiated congestion (McMurchie
//! and Ebeling 1995): paths may share a cell, but it gets dearer each time.

use super::board::Board;
use super::links::{Move, Paths};
use super::random::Random;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A negotiation this long is stuck, and a new one does better.
const MOST_ROUNDS: usize = 300;

#[derive(Default)]
pub struct Router {
    paths: Paths,
    /// For each cell, how many paths use it, and its price for one alone.
    users: Vec<usize>,
    tolls: Vec<usize>,
    round: usize,
}

impl Router {
    /// Negotiates on, for about `effort` cells visited. Failing proves nothing.
    pub fn run(&mut self, board: &Board, mut effort: u64, random: &mut Random) -> Option<Paths> {
        while effort > 0 {
            if self.round % MOST_ROUNDS == 0 {
                // Very uneven tolls send the paths other ways than last time.
                let toll = |_| 1 + random.below(8).pow(3);
                self.tolls = board.symbols.iter().map(toll).collect();
                self.users = vec![0; self.tolls.len()];
                self.paths = vec![Vec::new(); board.pairs.len()];
                self.round = 0;
            }
            for (at, &pair) in board.pairs.iter().enumerate() {
                for step in &self.paths[at] {
                    self.users[step.0] -= 1;
                }
                self.paths[at] = self.cheapest(board, pair, &mut effort)?;
                for step in &self.paths[at] {
                    self.users[step.0] += 1;
                }
            }
            if self.users.iter().all(|&users| users <= 1) {
                return Some(std::mem::take(self).paths);
            }
            for cell in board.cells() {
                if self.users[cell] > 1 {
                    self.tolls[cell] += random.below(60);
                }
            }
            self.round += 1;
        }
        None
    }

    /// Dijkstra's search, backwards. `None` if other ends wall the pair apart.
    fn cheapest(&self, board: &Board, pair: [usize; 2], effort: &mut u64) -> Option<Vec<Move>> {
        let mut exits = vec![None; self.tolls.len()];
        // Each entry is a cost above the 16 bits of a cell.
        let mut queue = BinaryHeap::from(vec![Reverse(pair[1] as u64)]);
        while exits[pair[0]].is_none() {
            let entry = queue.pop()?.0;
            *effort = effort.saturating_sub(1);
            for side in 0..4u8 {
                // The price is the cell's, so the first way to it is the best.
                let next = board.step(usize::from(entry as u16), side.into());
                if exits[next].is_none() && (board.is_free(next) || next == pair[0]) {
                    exits[next] = Some(side ^ 2);
                    let price = self.tolls[next] * (8 + (8 + self.round) * self.users[next]);
                    queue.push(Reverse(((entry >> 16) + price as u64) << 16 | next as u64));
                }
            }
        }
        let leave = |cell: usize| Some((cell, usize::from(exits[cell]?)));
        let onward = |&(cell, side): &Move| leave(board.step(cell, side));
        Some(std::iter::successors(leave(pair[0]), onward).collect())
    }
}
