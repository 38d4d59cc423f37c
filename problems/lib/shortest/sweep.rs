//! Works out the distances that go into the tables.
//!
//! A sweep goes through the layouts by number, and lowers each distance to one
//! more than its best neighbour's among the layouts behind. Sweeps go to and fro
//! until nothing changes. That is more steps than a breadth-first search takes,
//! but one instruction does 32 of them.

use super::geometry::{Cells, Layout, Layouts, Move};
use super::machine::{gather_bit, prefetch, Block, Simd};
use super::tables::Tables;
use super::watch::{Outcome, Watch};
use std::{array::from_fn, convert::TryInto, ops::Range};

/// Fills in `tables.bits` for `groups`, which are of one size and own `orders`.
#[inline(always)]
pub fn fill(
    tables: &mut Tables,
    groups: &[Cells],
    orders: Range<usize>,
    scratch: &mut [u8],
    watch: &mut Watch,
    simd: Simd,
) -> Outcome<()> {
    let (layouts, width) = (&tables.layouts, orders.len() / 16);
    let all = layouts.like(groups[0]);
    // SAFETY: any 16 bytes are a block.
    let blocks = unsafe { scratch.align_to_mut::<Block>().1 };
    let (distances, best) = blocks[..(all.len() + 1) * width].split_at_mut(all.len() * width);
    distances.fill([u8::MAX; 16]);
    // The last sweep that changed each layout's row.
    let mut changed = vec![0u8; all.len()];
    for (group, &homes) in groups.iter().enumerate() {
        let goal = layouts.number(homes, 15);
        distances[goal * width + group * width / groups.len()][0] = 0;
        changed[goal] = 2;
    }

    let carries = tables.after.chunks(tables.row);
    let shuffles: Vec<_> = carries.map(|after| shuffles(after, &orders)).collect();
    let (moves, starts) = list_moves(layouts, all);
    let last = all.len() - 1;
    let row = |layout: usize| layout * width..(layout + 1) * width;
    for sweep in 2.. {
        watch.poll()?;
        let back = usize::from(sweep % 2);
        let nth = |turn: usize| turn.min(last).abs_diff(back * last);
        for turn in 0..=last {
            let layout = nth(turn);
            let behind = &moves[starts[2 * layout + back]..starts[2 * layout + back + 1]];
            let mut news = behind
                .iter()
                .filter(|next| changed[next.layout as usize] + 1 >= sweep)
                .peekable();
            if news.peek().is_none() {
                continue;
            }
            best.copy_from_slice(&distances[row(layout)]);
            while let Some(next) = news.next() {
                // Rows are read out of order, so the one after this is fetched meanwhile.
                let upcoming = news.peek().map_or(nth(turn + 1), |next| next.layout.into());
                let ahead = distances[row(upcoming)].chunks_exact(2);
                let near = &distances[row(next.layout.into())];
                let pairs = best.chunks_exact_mut(2).zip(&shuffles[next.carry as usize]);
                for ((best, &([a, b], ref lanes)), ahead) in pairs.zip(ahead) {
                    prefetch(&ahead[0]);
                    simd.relax(best.try_into().unwrap(), [&near[a], &near[b]], lanes);
                }
            }
            if *best != distances[row(layout)] {
                distances[row(layout)].copy_from_slice(best);
                changed[layout] = sweep;
            }
        }
        if sweep > 2 && !changed.contains(&sweep) {
            break;
        }
    }

    let rows = tables.bits.chunks_mut(tables.row / 8);
    for (bits, row) in rows.zip(distances.chunks(width)) {
        for (bits, block) in bits[orders.start / 8..].chunks_exact_mut(2).zip(row) {
            (bits[0], bits[1]) = (gather_bit(&block[..8], 1), gather_bit(&block[8..], 1));
        }
    }
    Ok(())
}

/// For each pair of blocks, the two blocks that one carry leads to, and the lanes.
fn shuffles(after: &[u16], orders: &Range<usize>) -> Vec<([usize; 2], [Block; 2])> {
    let shuffle = |pair: &[u16]| {
        let block = |i: usize| (pair[i] as usize).wrapping_sub(orders.start) / 16;
        let lanes = |i: usize| from_fn(|lane| pair[i + lane] as u8 % 16);
        ([0, 16].map(block), [0, 16].map(lanes))
    };
    after[orders.clone()].chunks(32).map(shuffle).collect()
}

/// Each layout's moves to lower numbers, where a tile goes up or left, then its
/// other moves; and where each of these runs starts.
#[inline(always)]
fn list_moves(layouts: &Layouts, all: &[Layout]) -> (Vec<Move>, Vec<usize>) {
    let (mut moves, mut starts) = (Vec::with_capacity(16 * all.len()), vec![0]);
    for &layout in all {
        for directions in [[1, 3], [0, 2]] {
            for direction in directions {
                for next in layouts.moves(layout, direction) {
                    moves.push(next);
                }
            }
            starts.push(moves.len());
        }
    }
    (moves, starts)
}
