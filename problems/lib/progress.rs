//! Shows a long search's bound on standard error, when that is a terminal.

use crate::board::Board;
use crate::shortest::Solver;
use std::io::{stderr, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// A search that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(250);

/// As [`Solver::solve`], to the end. `None` if the board is unsolvable.
pub fn solve(solver: &mut Solver, board: &Board) -> Option<Vec<usize>> {
    let (start, mut shown) = (Instant::now(), None);
    let route = solver.solve(board, |bound| {
        if shown != Some(bound) && start.elapsed() > PATIENCE && stderr_is_terminal() {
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

/// `std::io::IsTerminal` needs Rust 1.70.
fn stderr_is_terminal() -> bool {
    extern "C" {
        #[cfg_attr(windows, link_name = "_isatty")]
        fn isatty(descriptor: i32) -> i32;
    }
    // SAFETY: it takes any number, and touches no memory of ours.
    unsafe { isatty(2) != 0 }
}
