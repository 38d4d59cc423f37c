//! Shows a long search's bound on standard error, when that is a terminal.

use crate::board::Board;
use crate::shortest::Solver;
use crate::terminal::{self, Stream};
use std::io::{stderr, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// A search that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(250);

/// As [`Solver::solve`], to the end. `None` if the board is unsolvable.
pub fn solve(solver: &mut Solver, board: &Board) -> Option<Vec<usize>> {
    let (start, mut shown) = (Instant::now(), None);
    let route = solver.solve(board, |bound| {
        if shown != Some(bound) && start.elapsed() > PATIENCE && terminal::shows(Stream::Error) {
            let _ = write!(stderr(), "\rsearching: at least {} moves", bound);
            shown = Some(bound);
        }
        ControlFlow::Continue(())
    });
    if shown.is_some() {
        let _ = write!(stderr(), "\r{:32}\r", "");
    }
    route.ok()
}
