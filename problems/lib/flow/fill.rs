//! Stretches paths over the cells that they left empty.
//!
//! Toggling the links of a 2×2 block grows a bump into two empty cells, moves a
//! turn across one, or takes a bump back. So empty cells wander until they meet
//! in pairs and vanish, while the same ends stay joined.

use super::board::Board;
use super::links::{Links, Paths};
use super::random::Random;

/// Tries `effort` moves, and gives the paths back if they cover the board.
pub fn fill(board: &Board, paths: &Paths, effort: u64, random: &mut Random) -> Option<Paths> {
    let mut links = Links::of(board, paths);
    let mut gaps: Vec<_> = board.cells().filter(|&cell| links.0[cell] == 0).collect();
    let mut listed: Vec<_> = links.0.iter().map(|&shape| shape == 0).collect();
    for _ in 0..effort {
        if gaps.is_empty() {
            return Some(links.take_paths(board));
        }
        let at = random.below(gaps.len());
        if links.0[gaps[at]] != 0 {
            listed[gaps.swap_remove(at)] = false;
            continue;
        }
        // A block near the gap. Leaning towards another gap draws the two together.
        let here = board.place(gaps[at]);
        let there = board.place(gaps[random.below(gaps.len())]);
        let mut shift = |from, to| match random.below(10) {
            roll @ 0..=7 => roll / 2,
            roll => roll % 2 + 2 * usize::from(from < to),
        };
        let shifted = gaps[at] + board.cell(shift(here.0, there.0), shift(here.1, there.1));
        let top = shifted.saturating_sub(board.cell(2, 2));
        let bottom = top + board.cell(1, 0);
        let block = [top, top + 1, bottom + 1, bottom];
        if block.iter().any(|&cell| board.is_wall(cell)) {
            continue;
        }
        let linked = (0..4).filter(|&side| links.has(block[side], side)).count();
        let empty = block.iter().filter(|&&cell| links.0[cell] == 0).count();
        let shrinks = linked == 3 && random.below(5) < 2;
        if shrinks || matches!((linked, empty), (1, 2) | (2, 1)) {
            (0..4).for_each(|side| links.toggle(board, block[side], side));
            for &cell in &block {
                if links.0[cell] == 0 && !std::mem::replace(&mut listed[cell], true) {
                    gaps.push(cell);
                }
            }
        }
    }
    None
}
