//! An automaton that refuses sequences of moves which an earlier sequence
//! replaces (Taylor and Korf, 1993). Sequences are ranked by length and then
//! alphabetically, so the first shortest solution is never refused.

use super::geometry::{step, DOWN, LEFT, RIGHT, UP};
use std::collections::HashMap;

/// The state before any move.
const START: u16 = 1;
/// What follows a refused move.
const REFUSED: u16 = 0;

/// A sequence that is not refused, and keeps within 4×4 cells.
#[derive(Clone, Copy)]
struct Sequence {
    /// Its effect on a 4×4 board whose edges wrap, which is exact within that span.
    board: u64,
    /// The blank's cell on a 16×16 grid.
    blank: usize,
    /// The rows (low half) and columns that the blank has been in.
    span: u32,
    length: usize,
    parent: usize,
    /// The same without its first move.
    tail: usize,
    /// By the next move: a sequence, `DUPLICATE` or `UNKNOWN`.
    longer: [u32; 4],
    /// The last sequence before it with the same effect.
    twin: Option<usize>,
    /// Its state, if it is the start of a refused sequence.
    state: u16,
}

const DUPLICATE: u32 = u32::MAX;
const UNKNOWN: u32 = 0;

/// A state is its number, and below that a bit for each direction that it allows.
pub const FIRST_STATE: u32 = (START as u32) << 4 | 15;

/// Where an automaton has the state that follows a move.
#[inline(always)]
pub fn transition(state: u32, direction: u32) -> u32 {
    state >> 4 << 2 | direction
}

/// The automaton that refuses duplicates of up to `depth` moves.
pub fn automaton(depth: usize) -> Vec<u32> {
    let mut all = vec![Sequence {
        board: 0xfedc_ba98_7654_3210,
        blank: 0x88,
        span: 0x0100_0100,
        length: 0,
        parent: 0,
        tail: 0,
        longer: [UNKNOWN; 4],
        twin: None,
        state: START,
    }];
    let mut latest = HashMap::new();
    latest.insert(all[0].board, 0);
    let mut states = vec![0, 0];
    let mut index = 0;
    while index < all.len() && all[index].length < depth {
        for &direction in &[UP, DOWN, LEFT, RIGHT] {
            let tail = all[all[index].tail].longer[direction];
            if index > 0 && tail == DUPLICATE {
                all[index].longer[direction] = DUPLICATE;
                continue;
            }
            let mut next = match all[index].then(direction) {
                Some(next) => next,
                None => continue,
            };
            next.parent = index;
            next.tail = if index > 0 { tail as usize } else { 0 };
            next.twin = latest.get(&next.board).copied();
            // A twin stands in only if it fits wherever this sequence does.
            let mut twins = std::iter::successors(next.twin, |&twin| all[twin].twin);
            if twins.any(|twin| all[twin].span & !next.span == 0) {
                all[index].longer[direction] = DUPLICATE;
                let mut start = index;
                while all[start].state == REFUSED {
                    all[start].state = states.len() as u16;
                    states.push(start);
                    start = all[start].parent;
                }
            } else {
                all[index].longer[direction] = all.len() as u32;
                latest.insert(next.board, all.len());
                all.push(next);
            }
        }
        index += 1;
    }
    // The state after a move is the longest ending that is a state.
    let follow = |mut index: usize, direction: usize| loop {
        match all[index].longer[direction] {
            DUPLICATE => return REFUSED,
            next if next != UNKNOWN && all[next as usize].state != REFUSED => {
                return all[next as usize].state
            }
            _ if index == 0 => return START,
            _ => index = all[index].tail,
        }
    };
    let row = |&index: &usize| [UP, DOWN, LEFT, RIGHT].map(|direction| follow(index, direction));
    let rows: Vec<[u16; 4]> = states.iter().map(row).collect();
    let with_directions = |&state: &u16| {
        let allows = rows[usize::from(state)].iter().rev();
        allows.fold(state.into(), |bits, &next| {
            bits << 1 | u32::from(next != REFUSED)
        })
    };
    rows.iter().flatten().map(with_directions).collect()
}

impl Sequence {
    /// One move longer, if that still keeps within 4×4 cells.
    fn then(&self, direction: usize) -> Option<Sequence> {
        let blank = step(16, self.blank, direction);
        let span = self.span | 1 << (blank / 16) | 1 << (16 + blank % 16);
        let nibble = |cell: usize| 4 * (cell / 16 % 4 * 4 + cell % 4);
        let tile = self.board >> nibble(blank) & 15;
        let fits = (span >> 16).count_ones() <= 4 && (span & 0xffff).count_ones() <= 4;
        fits.then(|| Sequence {
            board: self.board ^ tile << nibble(blank) ^ tile << nibble(self.blank),
            blank,
            span,
            length: self.length + 1,
            longer: [UNKNOWN; 4],
            state: REFUSED,
            ..*self
        })
    }
}
