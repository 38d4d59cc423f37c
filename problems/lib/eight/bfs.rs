//! Breadth-first search, outwards from the goal.
//!
//! Moves can be undone, so the distance from the goal is the distance to it.
//! The search stops when it meets the board and goes on from there for the
//! next, so a whole batch visits no position twice.

use super::Position;
use crate::board::Board;
use std::collections::VecDeque;

const GOAL: Position = Position {
    tiles: 0x0_8765_4321,
    blank: 8,
};
const PERMUTATIONS: usize = 362_880;
const UNSEEN: u8 = u8::MAX;

pub struct Search {
    /// Moves from the goal, by [`rank`].
    distances: Vec<u8>,
    queue: VecDeque<(Position, u8)>,
}

impl Default for Search {
    fn default() -> Search {
        let mut distances = vec![UNSEEN; PERMUTATIONS];
        distances[rank(GOAL)] = 0;
        let queue = VecDeque::from(vec![(GOAL, 0)]);
        Search { distances, queue }
    }
}

impl Search {
    /// The smallest shortest route, if there is any. Panics unless the board is 3×3.
    pub fn route(&mut self, board: &Board) -> Option<Vec<u8>> {
        let mut position = Position::solvable(board)?;
        let start = rank(position);
        while self.distances[start] == UNSEEN {
            self.expand_one()?;
        }
        // Every position nearer than the start has been seen, so walk downhill.
        let mut route = Vec::with_capacity(self.distances[start].into());
        for nearer in (0..self.distances[start]).rev() {
            let mut neighbours = position.moves().map(move |cell| position.slide(cell));
            position = neighbours.find(|&next| self.distances[rank(next)] == nearer)?;
            route.push(position.blank);
        }
        Some(route)
    }

    fn expand_one(&mut self) -> Option<()> {
        let (position, distance) = self.queue.pop_front()?;
        for next in position.moves().map(|cell| position.slide(cell)) {
            let known = &mut self.distances[rank(next)];
            if *known == UNSEEN {
                *known = distance + 1;
                self.queue.push_back((next, distance + 1));
            }
        }
        Some(())
    }
}

/// The position's place among all permutations in order: its Lehmer code.
fn rank(position: Position) -> usize {
    // Digit t, in base 16, counts the tiles below t that have not come yet.
    let mut smaller_left: u64 = 0x8_7654_3210;
    let mut rank = 0;
    for cell in 0..8 {
        let shift = 4 * position.tile(cell);
        rank = rank * usize::from(9 - cell) + (smaller_left >> shift & 15) as usize;
        smaller_left = smaller_left.wrapping_sub(0x1_1111_1110 << shift);
    }
    rank
}
