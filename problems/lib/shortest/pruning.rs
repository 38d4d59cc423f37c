//! An automaton that refuses sequences of moves which an earlier one replaces
//! (Taylor and Korf, 1993). Earlier means shorter, or else alphabetically first,
//! so the first shortest solution is never refused.

use super::geometry::{step, ALL_DIRECTIONS};
use std::collections::HashMap;

/// A state is its number, above four bits for the directions that it allows.
pub const FIRST_STATE: u32 = ALL_DIRECTIONS;

/// Where an automaton has the state that follows a move.
#[inline(always)]
pub fn transition(state: u32, direction: u32) -> u32 {
    let number = state >> 4;
    4 * number + direction
}

/// Up to 15 directions, two bits each with the last lowest, below a leading 1.
type Moves = u32;
const NO_MOVES: Moves = 1;

/// Drops the first of some moves.
fn tail(moves: Moves) -> Moves {
    let leading_one = 1 << (Moves::BITS - 1 - moves.leading_zeros());
    let next_one = leading_one >> 2;
    moves & (next_one - 1) | next_one
}

/// The automaton that refuses duplicates of up to `length` moves.
pub fn automaton(length: usize) -> Vec<u32> {
    // The states are the beginnings of duplicates; a duplicate has no number.
    let (mut states, mut numbers) = (vec![NO_MOVES], HashMap::from([(NO_MOVES, Some(0))]));
    for duplicate in duplicates(length) {
        numbers.insert(duplicate, None);
        let mut start = duplicate >> 2;
        while !numbers.contains_key(&start) {
            numbers.insert(start, Some(states.len()));
            states.push(start);
            start >>= 2;
        }
    }
    // After a move, the state is the longest ending that is known.
    let follow = |state: Moves, direction: u32| {
        let mut moves = state << 2 | direction;
        while !numbers.contains_key(&moves) {
            moves = tail(moves);
        }
        numbers[&moves]
    };
    let row = |&state: &Moves| [0, 1, 2, 3].map(|direction| follow(state, direction));
    let rows: Vec<[Option<usize>; 4]> = states.iter().map(row).collect();
    let encode = |number: usize| {
        let allow = |bits, next: &Option<usize>| bits << 1 | u32::from(next.is_some());
        rows[number].iter().rfold(number as u32, allow)
    };
    let transitions = rows.iter().flatten();
    transitions.map(|next| next.map_or(0, encode)).collect()
}

/// The sequences that an earlier one replaces, and that hold no shorter such sequence.
fn duplicates(length: usize) -> Vec<Moves> {
    let (mut walks, mut duplicates) = (vec![Walk::START], Vec::new());
    let mut first_spans = HashMap::from([(Walk::START.tiles, Walk::START.span)]);
    for _ in 0..length {
        let shorter = std::mem::take(&mut walks);
        let is_allowed = |moves| {
            shorter
                .binary_search_by_key(&moves, |walk| walk.moves)
                .is_ok()
        };
        for walk in shorter
            .iter()
            .flat_map(|walk| [0, 1, 2, 3].map(|way| walk.then(way)))
        {
            if !walk.fits() || !is_allowed(tail(walk.moves)) {
                continue;
            }
            match first_spans.get(&walk.tiles) {
                // The earlier walk must fit on the board wherever this one does.
                Some(earlier) if earlier & !walk.span == 0 => duplicates.push(walk.moves),
                _ => {
                    first_spans.entry(walk.tiles).or_insert(walk.span);
                    walks.push(walk);
                }
            }
        }
    }
    duplicates
}

/// The side of the grid that walks are made on. From its middle, none that fits meets an edge.
const GRID: usize = 16;

/// A walk of the blank. While it stays within four rows and four columns, a 4×4 board
/// that wraps around shows its whole effect.
struct Walk {
    moves: Moves,
    /// That board, at four bits a cell. The blank is 0.
    tiles: u64,
    blank: usize,
    /// A bit for each row that the blank has been in, and above those for each column.
    span: u32,
}

impl Walk {
    const START: Walk = Walk {
        moves: NO_MOVES,
        // Cell i holds tile i. The middle of the grid wraps to cell 0.
        tiles: 0xfedc_ba98_7654_3210,
        blank: GRID / 2 * GRID + GRID / 2,
        span: 1 << (GRID / 2) | 1 << (GRID + GRID / 2),
    };

    fn then(&self, direction: usize) -> Walk {
        let blank = step(GRID, self.blank, direction);
        let shift = |cell: usize| 4 * (cell / GRID % 4 * 4 + cell % 4);
        let tile = self.tiles >> shift(blank) & 0xf;
        Walk {
            moves: self.moves << 2 | direction as u32,
            tiles: self.tiles ^ tile << shift(blank) ^ tile << shift(self.blank),
            blank,
            span: self.span | 1 << (blank / GRID) | 1 << (GRID + blank % GRID),
        }
    }

    fn fits(&self) -> bool {
        let (rows, columns) = (self.span % (1 << GRID), self.span >> GRID);
        rows.count_ones() <= 4 && columns.count_ones() <= 4
    }
}
