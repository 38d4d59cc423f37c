//! Shortest solutions of sliding puzzles.
//!
//! The search is IDA* (Korf, 1985): depth-first, cut off where the moves made
//! plus an estimate that is never too high pass a bound, which rises until a
//! solution fits. At first the estimate needs no tables (`plain`).
//!
//! On 4×4 boards, nodes searched earn ever larger additive pattern databases
//! (Korf and Felner, 2002). The tiles are split into three groups, and the moves
//! that each needs alone (`tables`) are summed, for the board and for its mirror
//! image (`tabled`). A group is indexed by its layout (`geometry`) and its order
//! (`orders`).
//!
//! Most second ways to a board are refused (`pruning`). And the *leads* of one
//! bound, the nodes nearest to the goal among those that it cut off, are tried
//! first under the next. One of them usually ends the search.

mod batch;
mod geometry;
mod machine;
mod orders;
mod plain;
mod pruning;
mod sweep;
mod tabled;
mod tables;
#[cfg(test)]
mod tests;
mod watch;

use self::watch::{NoSolution::Unsolvable, Outcome, Watch};
use crate::board::Board;
use std::ops::ControlFlow;

pub use self::watch::NoSolution;

/// The group of each tile in the goal, and the nodes that earn those tables.
const PARTITIONS: [(u64, &str); 3] = [
    (100_000, "aaab caab ccbb ccb_"),
    (60_000_000, "aaab ccbb ccbb ccb_"),
    (200_000_000, "aaab aaaa cccc ccc_"),
];

/// The length of the duplicates to refuse, and the nodes that earn it.
const PRUNING: [(u64, usize); 3] = [(0, 2), (500_000, 8), (8_000_000, 10)];

/// A board's work to come is guessed at this many times that of its last bound.
const OUTLOOK: u64 = 12;

/// Solves boards, and keeps the tables that they earn. No clock is read, so the
/// same boards in the same order always get the same solutions.
#[derive(Default)]
pub struct Solver {
    nodes: u64,
    nodes_on_4x4: u64,
    /// How many steps of each ladder have been climbed.
    partitions: usize,
    pruning: usize,
    automaton: Vec<u32>,
    tabled: Option<tabled::Search>,
}

impl Solver {
    /// The cells that the blank moves to along a shortest solution.
    ///
    /// Now and then `listener` hears the bound, which no solution is shorter
    /// than. It may break to abandon the search; the solver stays usable.
    pub fn solve(
        &mut self,
        board: &Board,
        mut listener: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Vec<usize>, NoSolution> {
        let watch = &mut Watch::new(&mut listener);
        let route = self.route(board.clone(), watch);
        self.nodes_on_4x4 += u64::from(board.side() == 4) * watch.nodes;
        self.nodes += watch.nodes;
        route
    }

    fn route(&mut self, mut board: Board, watch: &mut Watch) -> Outcome<Vec<usize>> {
        if !board.is_solvable() {
            return Err(Unsolvable);
        }
        let mut route = Vec::new();
        while !board.is_goal() {
            let directions = match &mut self.tabled {
                // A node holds only how a solution starts, but the rest is quick to find.
                Some(tabled) if !route.is_empty() => {
                    let (root, rest) = (tabled.root(&board).0, watch.bound - route.len());
                    let found = tabled.search(vec![root], rest, 0, &self.automaton, watch)?;
                    found.expect("a solution goes on from here")
                }
                _ => self.deepen(&board, watch)?,
            };
            for direction in directions {
                board.slide(geometry::step(board.side(), board.blank(), direction));
                route.push(board.blank());
            }
        }
        Ok(route)
    }

    /// Raises the bound until a solution fits, and returns its first directions.
    fn deepen(&mut self, board: &Board, watch: &mut Watch) -> Outcome<Vec<usize>> {
        let (mut plain, is_4x4, mut last) = (plain::Search::new(board), board.side() == 4, 0);
        watch.bound = plain.estimate();
        loop {
            let (before, expected) = (watch.nodes, watch.nodes + OUTLOOK * last);
            if let Some(depth) = climb(&PRUNING, &mut self.pruning, self.nodes + expected) {
                self.automaton = pruning::automaton(depth);
            }
            let (automaton, mut step) = (&self.automaton, self.partitions);
            let earned = climb(&PARTITIONS, &mut step, self.nodes_on_4x4 + expected);
            if let Some(partition) = earned.filter(|_| is_4x4) {
                let tables = tables::Tables::build(partition, watch)?;
                (self.tabled, self.partitions) = (Some(tabled::Search::new(tables)), step);
            }
            watch.poll()?;
            let found = match &mut self.tabled {
                Some(tabled) if is_4x4 => {
                    let (root, estimate) = tabled.root(board);
                    watch.bound = watch.bound.max(estimate);
                    let room = (16 + last / 16).min(1 << 15) as usize;
                    tabled.search(vec![root], watch.bound, room, automaton, watch)?
                }
                _ => plain.search(automaton, watch)?,
            };
            if let Some(directions) = found {
                return Ok(directions);
            }
            // All solutions of a board have the same parity.
            (watch.bound, last) = (watch.bound + 2, watch.nodes - before);
            if let Some(tabled) = self.tabled.as_mut().filter(|_| is_4x4) {
                let leads = tabled.take_leads();
                if let Some(directions) = tabled.search(leads, watch.bound, 0, automaton, watch)? {
                    return Ok(directions);
                }
            }
        }
    }
}

/// Goes to the last step that `nodes` pay for, and returns it if it is a new one.
fn climb<T: Copy>(ladder: &[(u64, T)], climbed: &mut usize, nodes: u64) -> Option<T> {
    let paid = ladder.partition_point(|step| step.0 <= nodes);
    let step = ladder.get(*climbed..paid)?.last()?;
    *climbed = paid;
    Some(step.1)
}
