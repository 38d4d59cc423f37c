//! Works out the distances that go into the tables.
//!
//! Each layout has a row of distances, one byte for each order. A sweep goes through
//! the layouts by number, and lowers each distance to one more than its best
//! neighbour's among the layouts behind. Sweeps go to and fro until nothing changes.
//! That is more steps than a breadth-first search takes, but they read memory
//! nearly in order, and one instruction does 32 of them.

use super::geometry::{Cells, DOWN, LEFT, RIGHT, UP};
use super::layouts::{Layouts, Move};
use super::machine::{prefetch, Block, Simd, BLOCK};
use super::tables::Tables;
use super::watch::{Outcome, Watch};
use std::{array::from_fn, convert::TryInto, ops::Range};

const UNREACHED: u8 = u8::MAX;
/// Some tens of milliseconds of the widest rows.
const ROWS_PER_POLL: usize = 1 << 15;

/// The moves between the layouts of one size of group.
pub struct Graph {
    layouts: usize,
    /// For each layout, its moves to lower numbers and then those to higher ones.
    moves: Vec<Move>,
    /// Where each of these runs starts.
    starts: Vec<usize>,
}

impl Graph {
    #[inline(always)]
    pub fn new(layouts: &Layouts, homes: Cells) -> Graph {
        let all = layouts.like(homes);
        // Room for a few more moves than a layout has on average spares copying them.
        let (mut moves, mut starts) = (Vec::with_capacity(16 * all.len()), vec![0]);
        for &layout in all {
            // When the blank goes down or right, a tile goes to a lower cell.
            for directions in [[DOWN, RIGHT], [UP, LEFT]] {
                for direction in directions {
                    for next in layouts.moves(layout, direction) {
                        moves.push(next);
                    }
                }
                starts.push(moves.len());
            }
        }
        Graph {
            layouts: all.len(),
            moves,
            starts,
        }
    }

    /// The moves to the layouts that a sweep has passed when it comes to `layout`.
    fn behind(&self, layout: usize, backwards: bool) -> &[Move] {
        let run = 2 * layout + usize::from(backwards);
        &self.moves[self.starts[run]..self.starts[run + 1]]
    }
}

/// Where one carry takes a pair of blocks: to which two blocks, and which lanes of them.
struct Shuffle {
    blocks: [usize; 2],
    lanes: [Block; 2],
}

/// Fills in `tables.bits` for `groups`, which are of one size. `scratch` holds
/// their distances meanwhile, and one more row.
#[inline(always)]
pub fn fill(
    tables: &mut Tables,
    graph: &Graph,
    groups: Range<usize>,
    scratch: &mut [u8],
    watch: &mut Watch,
    simd: Simd,
) -> Outcome<()> {
    let of_groups = &tables.orders.of_group[groups.clone()];
    let orders = of_groups[0].start..of_groups[of_groups.len() - 1].end;
    let (width, last) = (orders.len() / BLOCK, graph.layouts - 1);
    let row = |layout: usize| layout * width..(layout + 1) * width;
    // SAFETY: any 16 bytes are a block.
    let blocks = unsafe { scratch.align_to_mut::<Block>().1 };
    let (distances, best) = blocks[..row(last + 1).end].split_at_mut(row(last).end);
    distances.fill([UNREACHED; BLOCK]);

    // The last sweep that changed each row. They count from 2, so that 0 is never recent.
    const FIRST_SWEEP: u8 = 2;
    let mut changed = vec![0; graph.layouts];
    for (own, &homes) in of_groups.iter().zip(&tables.groups[groups]) {
        let goal = tables
            .layouts
            .number(homes, tables.layouts.grid.last_cell()) as usize;
        distances[row(goal)][(own.start - orders.start) / BLOCK][0] = 0;
        changed[goal] = FIRST_SWEEP;
    }

    let carries = tables.after.chunks(tables.row);
    let shuffles: Vec<_> = carries.map(|after| shuffles(after, &orders)).collect();
    for sweep in FIRST_SWEEP.. {
        let backwards = sweep % 2 == 1;
        let nth = |turn: usize| if backwards { last - turn } else { turn };
        for turn in 0..=last {
            if turn % ROWS_PER_POLL == 0 {
                watch.poll()?;
            }
            let layout = nth(turn);
            // An older change was passed on by the last sweep in this direction.
            let has_news = |next: &&Move| changed[next.layout as usize] >= sweep - 1;
            let behind = graph.behind(layout, backwards).iter();
            let mut news = behind.filter(has_news).peekable();
            if news.peek().is_none() {
                continue;
            }
            best.copy_from_slice(&distances[row(layout)]);
            while let Some(next) = news.next() {
                // Rows are read out of order, so the one after this is fetched meanwhile.
                let upcoming = match news.peek() {
                    Some(later) => later.layout as usize,
                    None => nth(last.min(turn + 1)),
                };
                let ahead = distances[row(upcoming)].chunks_exact(2);
                let near = &distances[row(next.layout as usize)];
                let pairs = best.chunks_exact_mut(2).zip(&shuffles[next.carry as usize]);
                for ((best, shuffle), ahead) in pairs.zip(ahead) {
                    prefetch(&ahead[0]);
                    let sources = [&near[shuffle.blocks[0]], &near[shuffle.blocks[1]]];
                    simd.relax(best.try_into().unwrap(), sources, &shuffle.lanes);
                }
            }
            if *best != distances[row(layout)] {
                distances[row(layout)].copy_from_slice(best);
                changed[layout] = sweep;
            }
        }
        if sweep > FIRST_SWEEP && !changed.contains(&sweep) {
            break;
        }
    }

    // Bit 1 of eight rows makes one byte for each order.
    let bits = &mut tables.bits[orders.start * tables.stride / 8..];
    for (byte, eight_rows) in distances.chunks(8 * width).enumerate() {
        best.fill([0; BLOCK]);
        for (bit, row) in eight_rows.chunks(width).enumerate() {
            for (packed, block) in best.iter_mut().zip(row) {
                *packed = from_fn(|lane| packed[lane] | (block[lane] >> 1 & 1) << (bit % 8));
            }
        }
        for (order, &packed) in best.iter().flatten().enumerate() {
            bits[order * (tables.stride / 8) + byte] = packed;
        }
    }
    Ok(())
}

/// One carry's shuffle for each pair of blocks in a row.
fn shuffles(after: &[u16], orders: &Range<usize>) -> Vec<Shuffle> {
    let shuffle = |pair: &[u16]| {
        let halves = [&pair[..BLOCK], &pair[BLOCK..]];
        Shuffle {
            blocks: halves.map(|half| usize::from(half[0]).saturating_sub(orders.start) / BLOCK),
            lanes: halves.map(|half| from_fn(|lane| (usize::from(half[lane]) % BLOCK) as u8)),
        }
    };
    let pairs = after[orders.clone()].chunks(2 * BLOCK);
    pairs.map(shuffle).collect()
}
