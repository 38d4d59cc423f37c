//! An automaton that refuses sequences of moves which an earlier one replaces
//! (Taylor and Korf, 1993). Earlier means shorter, or else alphabetically first,
//! so the first shortest solution is never refused.

use super::geometry::step;
use std::collections::HashMap;

/// A state is its number times 16, plus a bit for each direction that it allows.
pub const FIRST_STATE: u32 = 15;

/// Where an automaton has the state that follows a move.
pub fn transition(state: u32, direction: u32) -> u32 {
    state >> 4 << 2 | direction
}

/// Drops the first of some moves, which are two bits each below a leading 1.
fn tail(moves: u32) -> u32 {
    let lead = 1 << (29 - moves.leading_zeros());
    moves & (lead - 1) | lead
}

/// The automaton that refuses duplicates of up to `depth` moves.
pub fn automaton(depth: usize) -> Vec<u32> {
    // The states are the beginnings of duplicates; a duplicate has no number.
    let (mut states, mut numbers) = (vec![1], HashMap::from([(1, Some(0))]));
    // The blank walks a 16×16 grid, and its span is the rows and columns it has
    // been in. While that is within 4×4, a board that wraps around shows the effect.
    let (board, span) = (0xfedc_ba98_7654_3210_u64, 0x0100_0100_u32);
    let (mut walks, mut spans) = (vec![(1, board, 0x88, span)], HashMap::from([(board, span)]));
    for _ in 0..depth {
        let shorter = std::mem::take(&mut walks);
        for &(moves, board, from, span) in &shorter {
            for direction in 0..4 {
                let (moves, to) = (moves << 2 | direction as u32, step(16, from, direction));
                let span = span | 1 << (to / 16) | 1 << (16 + to % 16);
                let fits = (span >> 16).count_ones().max((span as u16).count_ones()) <= 4;
                if !fits || shorter.binary_search_by_key(&tail(moves), |w| w.0).is_err() {
                    continue;
                }
                let nibble = |cell: usize| cell & 48 | (cell % 4 * 4);
                let tile = board >> nibble(to) & 15;
                let board = board ^ tile << nibble(to) ^ tile << nibble(from);
                // The earlier walk must fit on the board wherever this one does.
                if spans
                    .get(&board)
                    .map_or(true, |earlier| earlier & !span != 0)
                {
                    spans.entry(board).or_insert(span);
                    walks.push((moves, board, to, span));
                    continue;
                }
                numbers.insert(moves, None);
                let mut start = moves >> 2;
                while !numbers.contains_key(&start) {
                    numbers.insert(start, Some(states.len()));
                    states.push(start);
                    start >>= 2;
                }
            }
        }
    }
    // After a move, the state is the longest ending that is known.
    let follow = |state: usize, direction: u32| {
        let mut moves = states[state] << 2 | direction;
        while !numbers.contains_key(&moves) {
            moves = tail(moves);
        }
        numbers[&moves]
    };
    let rows: Vec<_> = (0..states.len())
        .map(|state| [0, 1, 2, 3].map(|way| follow(state, way)))
        .collect();
    let encode = |state: usize| {
        rows[state]
            .iter()
            .rfold(state as u32, |bits, next| bits << 1 | next.is_some() as u32)
    };
    rows.iter()
        .flatten()
        .map(|next| next.map_or(0, encode))
        .collect()
}
