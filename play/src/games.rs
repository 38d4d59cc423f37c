//! Deals boards and solves them.

use crate::eight::{bfs, dfs, position::Position};
use puzzles::board::Board;
use puzzles::quick;
use puzzles::shortest::Solver;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use tokio::sync::oneshot;

/// Draws until the board is solvable, so each solvable one is as likely as any other.
pub fn shuffle(side: u8, random: &mut fastrand::Rng) -> Board {
    let mut tiles: Vec<u8> = (0..side * side).collect();
    loop {
        random.shuffle(&mut tiles);
        if let Some(board) = Board::new(&tiles).filter(Board::is_solvable) {
            return board;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// For 3×3 boards only.
    BreadthFirst,
    /// For 3×3 boards only.
    DepthFirst,
    PatternDatabases,
    /// Its route may not be the shortest.
    Quick,
}

/// One solver for all searches, so that its tables are built once.
#[derive(Clone, Default)]
pub struct Searcher(Arc<Mutex<Solver>>);

impl Searcher {
    /// The cells that the blank moves to, or `None` for an unsolvable board.
    /// Dropping the future stops the search and frees the solver for the next.
    pub async fn route(&self, board: Board, search: Search) -> Option<Vec<u8>> {
        let (answer, answered) = oneshot::channel();
        let searcher = self.clone();
        std::thread::spawn(move || {
            let position = || Position::new(std::array::from_fn(|cell| board.home(cell) as u8));
            let route = match search {
                Search::BreadthFirst => bfs::Search::default().route(position()),
                Search::DepthFirst => dfs::route(position()),
                Search::Quick => quick::solve(&board).map(to_bytes),
                Search::PatternDatabases => searcher.solve_until(&board, || answer.is_closed()),
            };
            // This fails only when nobody waits for the route any more.
            let _ = answer.send(route);
        });
        answered.await.expect("a search always answers")
    }

    fn solve_until(&self, board: &Board, abandoned: impl Fn() -> bool) -> Option<Vec<u8>> {
        let mut solver = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let route = solver.solve(board, |_| match abandoned() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        });
        route.ok().map(to_bytes)
    }
}

fn to_bytes(route: Vec<usize>) -> Vec<u8> {
    route.into_iter().map(|cell| cell as u8).collect()
}

#[cfg(test)]
mod tests {
    use super::shuffle;
    use std::collections::HashMap;

    #[test]
    fn the_twelve_solvable_2x2_boards_are_equally_likely() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut counts = HashMap::new();
        for _ in 0..120_000 {
            *counts.entry(shuffle(2, &mut random)).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 12);
        for (board, count) in counts {
            // Four standard deviations either way.
            assert!(
                board.is_solvable() && (9_600..10_400).contains(&count),
                "{board:?}: {count}"
            );
        }
    }
}
