//! Breadth-first search, outwards from the goal.
//!
//! Moves can be undone, so the distance from the goal is the distance to it.
//! The search stops when it meets the board and goes on from there for the
//! next, so a whole batch visits no position twice.

use super::position::Position;
use std::collections::VecDeque;

const PERMUTATIONS: usize = 9 * 8 * 7 * 6 * 5 * 4 * 3 * 2;
const UNSEEN: u8 = u8::MAX;

pub struct Search {
    /// Moves from the goal, by [`rank`].
    distances: Vec<u8>,
    queue: VecDeque<(Position, u8)>,
}

impl Default for Search {
    fn default() -> Search {
        let goal = Position::new([0, 1, 2, 3, 4, 5, 6, 7, 8]);
        let mut distances = vec![UNSEEN; PERMUTATIONS];
        distances[rank(goal)] = 0;
        let queue = VecDeque::from([(goal, 0)]);
        Search { distances, queue }
    }
}

impl Search {
    /// The smallest shortest route, if there is any.
    pub fn route(&mut self, mut position: Position) -> Option<Vec<u8>> {
        if !position.is_solvable() {
            return None;
        }
        let start = rank(position);
        while self.distances[start] == UNSEEN {
            self.expand_one()?;
        }
        // Every position nearer than the start has been seen, so walk downhill.
        let mut route = Vec::with_capacity(self.distances[start].into());
        for nearer in (0..self.distances[start]).rev() {
            let is_nearer = |&next: &Position| self.distances[rank(next)] == nearer;
            position = position.neighbours().find(is_nearer)?;
            route.push(position.blank);
        }
        Some(route)
    }

    fn expand_one(&mut self) -> Option<()> {
        let (position, distance) = self.queue.pop_front()?;
        for next in position.neighbours() {
            let known = &mut self.distances[rank(next)];
            if *known == UNSEEN {
                *known = distance + 1;
                self.queue.push_back((next, distance + 1));
            }
        }
        Some(())
    }
}

/// The position's place among all permutations in order. The first cell has nine
/// tiles to choose from, the next eight, and so on: each choice is one digit.
fn rank(position: Position) -> usize {
    let (mut rank, mut unused) = (0, u16::MAX);
    for cell in 0..8 {
        let tile = 1 << position.tile(cell);
        let smaller_unused = (unused & (tile - 1)).count_ones();
        rank = rank * usize::from(9 - cell) + smaller_unused as usize;
        unused ^= tile;
    }
    rank
}
