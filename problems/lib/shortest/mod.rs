//! Shortest solutions of sliding puzzles. `docs/shortest.md` walks through the method.
//!
//! The search is IDA*: depth-first, cut off where the moves made plus an estimate
//! that is never too high pass a bound, which rises until a solution fits. [`plain`]
//! is that and no more. [`Solver`] starts with an estimate that needs no tables
//! (`conflicts`), and on 4×4 and 5×5 boards builds better ones as it goes (`tiers`).
//!
//! These are additive pattern databases (Korf and Felner, 2002). The tiles are split
//! into groups, and the moves that each group needs alone are summed. A group's place
//! in the `tables` is given by `layouts` and `orders`, and `sweep` fills them in.
//! `tabled` searches with them, taking each `batch` of `node`s from a `stack`.
//!
//! `pruning` refuses most second ways to a board, and `leads` shortens the last bound.

mod batch;
mod conflicts;
mod geometry;
mod layouts;
mod leads;
mod machine;
mod node;
mod orders;
pub mod plain;
mod pruning;
mod stack;
mod sweep;
mod tabled;
mod tables;
#[cfg(test)]
mod tests;
mod tiers;
mod watch;

use self::leads::Leads;
use self::tabled::Pass;
use self::tables::Tables;
use self::tiers::{Tier, Tiered};
use self::watch::{Found, Outcome, Watch};
use crate::board::Board;
use std::ops::ControlFlow;

pub use self::watch::NoSolution;

/// Solves boards, and keeps the tables that they earn. No clock is read, so the
/// same boards in the same order always get the same solutions.
#[derive(Default)]
pub struct Solver {
    automaton: Tiered<Vec<u32>>,
    on_4x4: Tiered<tabled::Search>,
    on_5x5: Tiered<tabled::Search>,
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
        if !board.is_solvable() {
            return Err(NoSolution::Unsolvable);
        }
        let mut no_tables = Tiered::default();
        let (tabled, partitions) = match board.side() {
            4 => (&mut self.on_4x4, &tiers::PARTITIONS_4X4[..]),
            5 => (&mut self.on_5x5, &tiers::PARTITIONS_5X5[..]),
            _ => (&mut no_tables, &[][..]),
        };
        let mut job = Job {
            automaton: &mut self.automaton,
            tabled,
            partitions,
            watch: Watch::new(&mut listener),
        };
        let route = job.route(board.clone());
        job.automaton.nodes += job.watch.nodes;
        job.tabled.nodes += job.watch.nodes;
        route
    }
}

/// The work on one board, with the parts of the solver that suit its size.
struct Job<'a> {
    automaton: &'a mut Tiered<Vec<u32>>,
    tabled: &'a mut Tiered<tabled::Search>,
    partitions: &'a [Tier<&'static str>],
    watch: Watch<'a>,
}

impl Job<'_> {
    fn route(&mut self, mut board: Board) -> Outcome<Vec<usize>> {
        let mut route = Vec::new();
        while !board.is_goal() {
            let directions = if route.is_empty() {
                self.deepen(&board)?
            } else {
                // A node holds only how a solution starts, but the rest is quick to find.
                let rest = self.watch.bound - route.len();
                let found = self.search(&board, rest, &mut Leads::default())?;
                found.expect("a solution goes on from here")
            };
            for direction in directions {
                board.slide(geometry::step(board.side(), board.blank(), direction));
                route.push(board.blank());
            }
        }
        Ok(route)
    }

    /// Raises the bound until a solution fits, and returns its first directions.
    fn deepen(&mut self, board: &Board) -> Outcome<Vec<usize>> {
        self.watch.bound = conflicts::Search::new(board).estimate();
        let mut last_nodes = 0;
        loop {
            let before = self.watch.nodes;
            self.prepare(board, before + tiers::OUTLOOK * last_nodes)?;
            self.watch.poll()?;
            let mut leads = Leads::after(last_nodes);
            if let Some(directions) = self.search(board, self.watch.bound, &mut leads)? {
                return Ok(directions);
            }
            last_nodes = self.watch.nodes - before;
            // All solutions of a board have the same parity.
            self.watch.bound += 2;
            if let Some(directions) = self.follow(leads)? {
                return Ok(directions);
            }
        }
    }

    /// Builds what `nodes` on this board would earn, and raises the bound to the tables' estimate.
    fn prepare(&mut self, board: &Board, nodes: u64) -> Outcome<()> {
        let watch = &mut self.watch;
        let automaton = |length| Ok(pruning::automaton(length));
        self.automaton.upgrade(&tiers::PRUNING, nodes, automaton)?;
        let search = |partition| Tables::build(partition, watch).map(tabled::Search::new);
        self.tabled.upgrade(self.partitions, nodes, search)?;
        if let Some(tabled) = &self.tabled.best {
            let root = node::root(&tabled.tables, board);
            let [straight, mirrored] = node::estimates(root[node::COUNTS]);
            watch.bound = watch.bound.max(straight.max(mirrored) as usize);
        }
        Ok(())
    }

    /// Looks for a solution of `bound` moves, with tables if there are any.
    fn search(&mut self, board: &Board, bound: usize, leads: &mut Leads) -> Found {
        let automaton = self
            .automaton
            .best
            .as_ref()
            .expect("the first tier is free");
        match &mut self.tabled.best {
            None => conflicts::Search::new(board).run(bound, automaton, &mut self.watch),
            Some(tabled) => {
                let pass = Pass {
                    starts: vec![node::root(&tabled.tables, board)],
                    bound,
                    automaton,
                    leads,
                };
                tabled.run(pass, &mut self.watch)
            }
        }
    }

    /// Looks for a solution below the leads of the bound before.
    fn follow(&mut self, leads: Leads) -> Found {
        match (&mut self.tabled.best, &self.automaton.best) {
            (Some(tabled), Some(automaton)) => {
                let pass = Pass {
                    starts: leads.into_nodes(),
                    bound: self.watch.bound,
                    automaton,
                    leads: &mut Leads::default(),
                };
                tabled.run(pass, &mut self.watch)
            }
            _ => Ok(None),
        }
    }
}
