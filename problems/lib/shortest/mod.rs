//! Shortest solutions of sliding puzzles.
//!
//! The search is IDA* (Korf, 1985): depth-first, cut off wherever the moves made
//! plus an estimate that is never too high pass a bound, which rises by two until
//! a solution fits. It starts with an estimate that needs no tables (`plain`).
//!
//! On 4×4 boards, work done earns additive pattern databases (Korf and Felner,
//! 2002). The tiles are split into three groups, and the moves that each group
//! needs alone (`tables`, built by `sweep`) are summed, for the board and for its
//! mirror image (`batched`). A group is indexed by the cells that it covers with
//! the blank's region (`geometry`) and by the order of its tiles (`orders`).
//!
//! Two things save nodes. An automaton refuses most detours to a board already
//! searched (`pruning`). And the nodes nearest to the goal among those just over
//! one bound, its *leads*, are tried first under the next; one of them usually
//! ends the search.
//!
//! All growth goes by nodes, so the same boards always get the same solutions.

mod batched;
mod geometry;
mod machine;
mod orders;
mod plain;
mod pruning;
mod sweep;
mod tables;
mod watch;

use self::tables::Tables;
use self::watch::{Abandoned, Watch};
use crate::board::Board;
use std::ops::ControlFlow;

/// The partitions, as the group of each tile in the goal, and the nodes that earn them.
const PARTITIONS: [(u64, &str); 2] = [
    (60_000, "bccc bbcc bbaa aaa_"),
    (40_000_000, "ccca bbaa bbaa bba_"),
];

/// The lengths of the duplicates to refuse, and the nodes that earn them.
const PRUNING_DEPTHS: [(u64, usize); 4] =
    [(0, 2), (200_000, 8), (6_000_000, 10), (100_000_000, 12)];

/// About how many times more nodes each bound takes than the one before.
const GROWTH: u64 = 6;

/// Why there is no solution to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoSolution {
    /// No sequence of moves reaches the goal.
    Unsolvable,
    /// The listener stopped the search.
    Abandoned,
}

/// Solves boards, and keeps the tables that they have earned for the next ones.
#[derive(Default)]
pub struct Solver {
    nodes: u64,
    nodes_on_4x4: u64,
    pruning_depth: usize,
    automaton: Vec<u32>,
    partition: &'static str,
    batched: Option<batched::Search>,
}

impl Solver {
    /// The cells that the blank moves to along a shortest solution.
    ///
    /// `listener` hears the current bound, which no solution is shorter than,
    /// whenever it rises and every few milliseconds. It may break to abandon the
    /// search; the solver stays usable.
    pub fn solve(
        &mut self,
        board: &Board,
        mut listener: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Vec<usize>, NoSolution> {
        if !board.is_solvable() {
            return Err(NoSolution::Unsolvable);
        }
        let watch = &mut Watch::new(&mut listener);
        let route = self.route(board.clone(), watch);
        self.nodes += watch.nodes;
        self.nodes_on_4x4 += if board.side() == 4 { watch.nodes } else { 0 };
        route.map_err(|Abandoned| NoSolution::Abandoned)
    }

    fn route(&mut self, mut board: Board, watch: &mut Watch) -> Result<Vec<usize>, Abandoned> {
        let mut route = Vec::new();
        if board.is_goal() {
            return Ok(route);
        }
        let mut directions = self.deepen(&board, watch)?;
        loop {
            for direction in directions {
                route.push(geometry::step(board.side(), board.blank(), direction));
                board.slide(route[route.len() - 1]);
            }
            // The batched search remembers only how a solution starts. The rest is quick to find.
            let rest = watch.bound - route.len();
            directions = match &mut self.batched {
                Some(batched) if rest > 0 => batched
                    .search(&board, rest, 0, &self.automaton, watch)?
                    .expect("the rest of a solution is a solution"),
                _ => return Ok(route),
            };
        }
    }

    /// Raises the bound until a solution fits, and returns its first directions.
    fn deepen(&mut self, board: &Board, watch: &mut Watch) -> Result<Vec<usize>, Abandoned> {
        let mut last_nodes = 0;
        watch.bound = plain::Search::new(board, &[]).estimate();
        loop {
            self.grow(board, watch.nodes + GROWTH * last_nodes, watch)?;
            let (automaton, before) = (&self.automaton, watch.nodes);
            let mut batched = self.batched.as_mut().filter(|_| board.side() == 4);
            watch.poll()?;
            let bound = watch.bound;
            let mut found = match &mut batched {
                Some(batched) => {
                    let leads = (16 + last_nodes / 8).min(1 << 15) as usize;
                    batched.search(board, bound, leads, automaton, watch)?
                }
                None => plain::Search::new(board, automaton).search(bound, watch)?,
            };
            last_nodes = watch.nodes - before;
            if found.is_none() {
                watch.bound += 2;
                if let Some(batched) = batched {
                    found = batched.follow_leads(bound + 2, automaton, watch)?;
                }
            }
            if let Some(directions) = found {
                return Ok(directions);
            }
        }
    }

    /// Builds what will have been earned once `board` has taken `nodes` nodes.
    fn grow(&mut self, board: &Board, nodes: u64, watch: &mut Watch) -> Result<(), Abandoned> {
        if board.side() == 4 {
            if let Some(partition) = earned(&PARTITIONS, self.partition, self.nodes_on_4x4 + nodes)
            {
                self.batched = Some(batched::Search::new(Tables::build(partition, watch)?));
                self.partition = partition;
            }
            if let Some(batched) = &self.batched {
                watch.bound = watch.bound.max(batched.estimate(board));
            }
        }
        if let Some(depth) = earned(&PRUNING_DEPTHS, self.pruning_depth, self.nodes + nodes) {
            (self.automaton, self.pruning_depth) = (pruning::automaton(depth), depth);
        }
        Ok(())
    }
}

/// The last step of `ladder` that `nodes` pay for, if it is past the `current` one.
fn earned<T: Copy + PartialEq>(ladder: &[(u64, T)], current: T, nodes: u64) -> Option<T> {
    let mut higher = ladder.iter().rev().take_while(|step| step.1 != current);
    higher.find(|step| step.0 <= nodes).map(|step| step.1)
}
