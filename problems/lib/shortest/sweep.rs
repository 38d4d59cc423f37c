//! Works out the distances that go into the tables.
//!
//! A move up or left makes a layout's number smaller. A sweep goes through the
//! layouts in order and lowers each distance to one more than that of its best
//! neighbour behind; then one goes the other way, until nothing changes. That is
//! more steps than a breadth-first search takes, but each does 16 orders at once
//! and memory is read in long runs.

use super::geometry::{Cells, Layouts, Move, DOWN, LEFT, RIGHT, UP};
use super::machine::{self, Instructions, Kernel};
use super::orders::{carry, Block, Orders, LANES, SORTED};
use super::watch::{Abandoned, Watch};

const UNREACHED: Block = [u8::MAX; LANES];

/// The distances of `N` groups of one size, which differ only in their goals.
pub struct Sweeps<'a, 'w, const N: usize> {
    pub homes: &'a [Cells],
    pub layouts: &'a Layouts,
    pub orders: &'a Orders,
    /// Gets bit 1 of each distance, by layout, group and order.
    pub bits: &'a mut [u16],
    /// From one layout to the next in `bits`.
    pub stride: usize,
    pub watch: &'a mut Watch<'w>,
}

impl<const N: usize> Kernel for Sweeps<'_, '_, N> {
    type Output = Result<(), Abandoned>;

    #[inline(always)]
    fn run<I: Instructions>(self, instructions: I) -> Self::Output {
        let Sweeps {
            homes,
            layouts,
            orders,
            bits,
            stride,
            watch,
        } = self;
        let all = &layouts.by_size[homes[0].count_ones() as usize];
        let width = orders.count / LANES;
        let mut distances = machine::huge_vec([UNREACHED; N], all.len() * width);
        // The last sweep that changed each layout's row.
        let mut changed = vec![0u8; all.len()];
        for (group, &homes) in homes.iter().enumerate() {
            let (goal, sorted) = (layouts.number(homes, 15), orders.number(&SORTED));
            distances[goal * width + sorted / LANES][group][sorted % LANES] = 0;
            changed[goal] = 2;
        }

        // Each layout's moves to earlier layouts, then those to later ones.
        let mut moves: Vec<Move> = Vec::with_capacity(16 * all.len());
        let mut starts = vec![0];
        for &layout in all {
            for directions in &[[DOWN, RIGHT], [UP, LEFT]] {
                for &direction in directions {
                    for next in layouts.moves(layout, direction) {
                        moves.push(next);
                    }
                }
                starts.push(moves.len());
            }
        }

        let mut nearest = vec![[UNREACHED; N]; width];
        for sweep in 2.. {
            watch.poll()?;
            let backward = usize::from(sweep % 2 == 1);
            for turn in 0..all.len() {
                let layout = [turn, all.len() - 1 - turn][backward];
                let behind = 2 * layout + backward;
                let mut has_news = false;
                for next in &moves[starts[behind]..starts[behind + 1]] {
                    if changed[usize::from(next.layout)] + 1 < sweep {
                        continue;
                    }
                    has_news = true;
                    let row = &distances[usize::from(next.layout) * width..][..width];
                    let shuffles =
                        &orders.shuffles[carry(next.from.into(), next.to.into()) as usize];
                    for (nearest, shuffle) in nearest.iter_mut().zip(shuffles) {
                        let (blocks, lanes) = (row[shuffle.block], shuffle.lanes);
                        for (nearest, block) in nearest.iter_mut().zip(&blocks) {
                            *nearest =
                                instructions.least(nearest, &instructions.shuffle(block, &lanes));
                        }
                    }
                }
                if has_news {
                    let mut gains = [0; LANES];
                    for (blocks, nearest) in
                        distances[layout * width..].iter_mut().zip(&mut nearest)
                    {
                        for (block, nearest) in blocks.iter_mut().zip(nearest) {
                            let lowered =
                                instructions.least(block, &instructions.add(nearest, &[1; LANES]));
                            gains =
                                instructions.add(&gains, &instructions.subtract(block, &lowered));
                            (*block, *nearest) = (lowered, UNREACHED);
                        }
                    }
                    if gains != [0; LANES] {
                        changed[layout] = sweep;
                    }
                }
            }
            if !changed.contains(&sweep) {
                break;
            }
        }
        for (bits, row) in bits.chunks_mut(stride).zip(distances.chunks(width)) {
            for group in 0..N {
                for (bits, blocks) in bits[group * width..].iter_mut().zip(row) {
                    *bits = instructions.twos(&blocks[group]);
                }
            }
        }
        Ok(())
    }
}
