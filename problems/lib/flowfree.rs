//! Decides 4×4 Flow Free boards by depth-first search on bit sets.
//!
//! Every pair must be joined and every cell must lie on exactly one path. A
//! path may run alongside itself, so no rule here assumes that it does not.

/// A set of cells: bit `4 * row + column`.
pub type Cells = u16;

const LEFT_COLUMN: Cells = 0x1111;
const RIGHT_COLUMN: Cells = 0x8888;
/// The dark squares of a chessboard.
const DARK: Cells = 0xa5a5;

/// Whether paths between the pairs can fill the grid. Each pair is a set of two cells.
pub fn is_solvable(pairs: &[Cells]) -> bool {
    let ends = pairs.iter().fold(0, |ends, pair| ends | pair);
    // A path alternates between dark and light, so its surplus of dark cells is
    // half that of its ends. The grid has no surplus, so neither may the ends.
    (ends & DARK).count_ones() == (ends & !DARK).count_ones() && join(pairs, ends, !ends)
}

/// Whether `pairs`, whose cells are `ends`, can be joined through all of `empty`.
fn join(pairs: &[Cells], ends: Cells, empty: Cells) -> bool {
    match pairs.split_first() {
        None => empty == 0,
        Some((&pair, later)) => extend(lowest(pair), pair ^ lowest(pair), later, ends, empty),
    }
}

/// Grows a path from `head` to `target`, and then joins the `later` pairs.
fn extend(head: Cells, target: Cells, later: &[Cells], ends: Cells, empty: Cells) -> bool {
    // A path needs a way into each empty cell and a way out.
    if empty & !beside_two_of(empty | ends) != 0 {
        return false;
    }
    let [up, down, left, right] = shifted(head);
    let beside = up | down | left | right;
    if beside & target != 0 && join(later, ends ^ head ^ target, empty) {
        return true;
    }
    let mut steps = beside & empty;
    while steps != 0 {
        let step = lowest(steps);
        if extend(step, target, later, ends ^ head ^ step, empty ^ step) {
            return true;
        }
        steps ^= step;
    }
    false
}

/// The cells moved one step up, down, left and right.
fn shifted(cells: Cells) -> [Cells; 4] {
    let (left, right) = ((cells & !LEFT_COLUMN) >> 1, (cells & !RIGHT_COLUMN) << 1);
    [cells >> 4, cells << 4, left, right]
}

/// The cells with at least two neighbours among `cells`.
fn beside_two_of(cells: Cells) -> Cells {
    let [up, down, left, right] = shifted(cells);
    (up & down) | (left & right) | ((up | down) & (left | right))
}

fn lowest(cells: Cells) -> Cells {
    cells & cells.wrapping_neg()
}
