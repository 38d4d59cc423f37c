//! Depth-first search with iterative deepening (IDA*, Korf 1985).
//!
//! A move takes one tile a step towards its home or a step away. So a route is
//! as long as the tiles' Manhattan distance, plus two for each step away: a
//! detour. The search allows no detour, then one, then two, until it succeeds.
//! It remembers nothing but the route that it is on.

use super::position::Position;

/// The rows and columns between any two cells.
const STEPS: [[u8; 9]; 9] = [
    [0, 1, 2, 1, 2, 3, 2, 3, 4],
    [1, 0, 1, 2, 1, 2, 3, 2, 3],
    [2, 1, 0, 3, 2, 1, 4, 3, 2],
    [1, 2, 3, 0, 1, 2, 1, 2, 3],
    [2, 1, 2, 1, 0, 1, 2, 1, 2],
    [3, 2, 1, 2, 1, 0, 3, 2, 1],
    [2, 3, 4, 1, 2, 3, 0, 1, 2],
    [3, 2, 3, 2, 1, 2, 1, 0, 1],
    [4, 3, 2, 3, 2, 1, 2, 1, 0],
];

/// The smallest shortest route, if there is any.
pub fn route(start: Position) -> Option<Vec<u8>> {
    if !start.is_solvable() {
        return None;
    }
    let tiles = (0..9).filter(|&cell| cell != start.blank);
    let manhattan: u8 = tiles.map(|cell| steps_home(start.tile(cell), cell)).sum();
    (0..).find_map(|detours| {
        let mut route = vec![0; usize::from(manhattan + 2 * detours)];
        descend(start, start.blank, detours, &mut route).then_some(route)
    })
}

/// Fills `route`, if a route of that length with that many detours reaches the goal.
fn descend(position: Position, came_from: u8, detours: u8, route: &mut [u8]) -> bool {
    // The moves left are the Manhattan distance plus two a detour, so here it is 0.
    if route.is_empty() {
        return true;
    }
    for next in position.neighbours().filter(|next| next.blank != came_from) {
        let (from, to) = (next.blank, position.blank);
        let tile = position.tile(from);
        let detour = u8::from(steps_home(tile, to) > steps_home(tile, from));
        if detour <= detours && descend(next, to, detours - detour, &mut route[1..]) {
            route[0] = next.blank;
            return true;
        }
    }
    false
}

fn steps_home(tile: u8, cell: u8) -> u8 {
    STEPS[usize::from(tile)][usize::from(cell)]
}
