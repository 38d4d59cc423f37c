//! Depth-first search with iterative deepening (IDA*, Korf 1985).
//!
//! A move takes one tile a step towards its home or a step away. So a route is
//! as long as the tiles' Manhattan distance, plus two for each step away: a
//! detour. The search allows no detour, then one, then two, until it succeeds.
//! It remembers nothing but the route that it is on.

use super::Position;
use crate::board::Board;

/// Steps from each cell to each tile's home, by tile and cell.
const STEPS_HOME: [[u8; 16]; 16] = {
    let mut steps = [[0; 16]; 16];
    let mut pair = 0;
    while pair < 8 * 9 {
        let (home, cell): (usize, usize) = (pair / 9, pair % 9);
        let rows = (home / 3).abs_diff(cell / 3);
        steps[home + 1][cell] = (rows + (home % 3).abs_diff(cell % 3)) as u8;
        pair += 1;
    }
    steps
};

/// The smallest shortest route, if there is any. Panics unless the board is 3×3.
pub fn route(board: &Board) -> Option<Vec<u8>> {
    let start = Position::solvable(board)?;
    let steps_home = |cell| STEPS_HOME[start.tile(cell)][usize::from(cell)];
    let manhattan: u8 = (0..9).map(steps_home).sum();
    (0..).find_map(|detours| {
        let mut route = vec![0; usize::from(manhattan + 2 * detours)];
        descend(start, start.blank, detours, &mut route).then_some(route)
    })
}

/// Fills `route`, if a route of that length with that many detours reaches the goal.
#[inline(always)]
fn descend(position: Position, came_from: u8, detours: u8, route: &mut [u8]) -> bool {
    // A copy for each cell makes its moves constants, and its branches easier to predict.
    let descend_from = match position.blank {
        0 => descend_from::<0>,
        1 => descend_from::<1>,
        2 => descend_from::<2>,
        3 => descend_from::<3>,
        4 => descend_from::<4>,
        5 => descend_from::<5>,
        6 => descend_from::<6>,
        7 => descend_from::<7>,
        _ => descend_from::<8>,
    };
    descend_from(position.tiles, came_from, detours, route)
}

fn descend_from<const BLANK: u8>(tiles: u64, came_from: u8, detours: u8, route: &mut [u8]) -> bool {
    // The moves left are the Manhattan distance plus two a detour, so here it is 0.
    let (step, rest) = match route.split_first_mut() {
        Some(split) => split,
        None => return true,
    };
    let position = Position {
        tiles,
        blank: BLANK,
    };
    for cell in position.moves() {
        let steps = &STEPS_HOME[position.tile(cell)];
        let detour = u8::from(steps[usize::from(BLANK)] > steps[usize::from(cell)]);
        if cell != came_from
            && detour <= detours
            && descend(position.slide(cell), BLANK, detours - detour, rest)
        {
            *step = cell;
            return true;
        }
    }
    false
}
