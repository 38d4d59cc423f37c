//! Flow Free at any size. No one method is quick on all boards, so four take
//! turns, counted in steps and not by a clock, until one decides:
//!
//! - a search for `Neat` solutions, which designed boards have;
//! - a router that joins the pairs, and a filler that covers what it left;
//! - a search for `Sparse` paths, which shows when the pairs cannot be joined;
//! - a search for `Any` solution, which alone would decide every board in time.

pub mod board;
mod exact;
mod fill;
mod links;
mod random;
mod route;
mod rules;
pub mod show;
#[cfg(test)]
mod tests;

use self::board::Board;
use self::exact::{Exact, Progress};
use self::rules::Style;

/// Paths that join every pair and cover the board, if there are any.
pub fn solve(board: &Board) -> Option<links::Paths> {
    if !chessboard_balances(board) {
        return None;
    }
    let cells = (board.width * board.height) as u64;
    // On large boards the searches rarely finish, so the router gets more.
    let (effort, routing) = (100 * cells, (cells / 150).clamp(1, 6));
    let mut neat = Exact::new(board, Style::Neat);
    let (mut router, mut random) = (route::Router::default(), random::Random(1));
    // Most boards are solved before these two are needed.
    let (mut sparse, mut any) = (None, None);
    let mut can_join = false;
    loop {
        if let Progress::Found(paths) = neat.run(8 * effort) {
            return Some(paths);
        }
        let mut joined = router.run(board, routing * effort, &mut random);
        if joined.is_none() && !can_join {
            let sparse = sparse.get_or_insert_with(|| Exact::new(board, Style::Sparse));
            match sparse.run(3 * effort) {
                Progress::Found(paths) => joined = Some(paths),
                Progress::Impossible => return None,
                Progress::Paused => {}
            }
        }
        if let Some(paths) = joined {
            can_join = true;
            if let Some(paths) = fill::fill(board, &paths, 4 * effort, &mut random) {
                return Some(paths);
            }
        }
        let any = any.get_or_insert_with(|| Exact::new(board, Style::Any));
        match any.run(if can_join { 2 * effort } else { effort / 2 }) {
            Progress::Found(paths) => return Some(paths),
            Progress::Impossible => return None,
            Progress::Paused => {}
        }
    }
}

/// Every link joins a dark square to a light one, so both shades must need as
/// many. Clause learning is poor at such counting.
fn chessboard_balances(board: &Board) -> bool {
    let mut needed = [0, 0];
    for cell in board.cells() {
        let (row, column) = board.place(cell);
        needed[(row + column) % 2] += 1 + usize::from(board.is_free(cell));
    }
    needed[0] == needed[1]
}
