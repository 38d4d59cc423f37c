//! Numbers the orders in which a group's tiles can stand when read row by row.
//!
//! A sideways move keeps the order. A vertical one *carries* a tile past those of
//! its group that lie between its two cells, of which there are fewer than a side.
//!
//! Orders are numbered in blocks of 16: one order under a closed set of renamings
//! of the tiles. Renaming and then moving is the same as moving and then renaming.
//! So a move takes all of a block into one other block, as one vector shuffle does.

use super::geometry::{members, Cells};
use super::machine::BLOCK;
use std::{collections::HashMap, ops::Range};

/// Eight tiles on 4×4 would take over 500 MB to build.
pub const LARGEST_GROUP: usize = 7;

/// The homes of a group's tiles, then `NO_TILE`s.
pub type Order = [u8; LARGEST_GROUP];
pub const NO_TILE: u8 = u8::MAX;

/// A rearrangement of the first few places, which leaves the others alone.
type Permutation = [usize; LARGEST_GROUP];

/// Names the move of the tile at place `from` in an order to place `to`.
#[inline(always)]
pub fn carry(from: u32, to: u32) -> u32 {
    from * LARGEST_GROUP as u32 + to
}

/// The orders of all groups, in one numbering.
#[derive(Default)]
pub struct Orders {
    /// Repeats fill each block, and make a group's blocks even in number.
    pub all: Vec<Order>,
    pub numbers: HashMap<Order, u16>,
    /// The numbers of each group's orders.
    pub of_group: Vec<Range<usize>>,
}

impl Orders {
    /// Adds a group's orders, starting with that of the goal.
    pub fn add(&mut self, homes: Cells) {
        let homes: Vec<u8> = members(homes).map(|home| home as u8).collect();
        let (start, permutations) = (self.all.len(), permutations(homes.len()));
        let mut renamings = permutations.clone();
        renamings.retain(|names| is_renaming(names, homes.len()));
        for permutation in permutations {
            let renamed = |names: &Permutation| {
                permutation.map(|tile| homes.get(names[tile]).copied().unwrap_or(NO_TILE))
            };
            if !self.numbers.contains_key(&renamed(&renamings[0])) {
                for order in renamings.iter().cycle().take(BLOCK).map(renamed) {
                    self.numbers.entry(order).or_insert(self.all.len() as u16);
                    self.all.push(order);
                }
            }
        }
        if self.all.len() / BLOCK % 2 == 1 {
            self.all.extend_from_within(self.all.len() - BLOCK..);
        }
        self.of_group.push(start..self.all.len());
    }

    /// The number of each order after a move, at `carry * all.len() + order`.
    /// A carry that cannot happen gives 0.
    pub fn transitions(&self, side: usize) -> Vec<u16> {
        let mut after = Vec::new();
        for from in 0..LARGEST_GROUP {
            for to in 0..LARGEST_GROUP {
                after.extend(self.all.iter().copied().map(|mut order| {
                    if from.abs_diff(to) >= side || order[from.max(to)] == NO_TILE {
                        return 0;
                    }
                    if from < to {
                        order[from..=to].rotate_left(1);
                    } else {
                        order[to..=from].rotate_right(1);
                    }
                    self.numbers[&order]
                }));
            }
        }
        after
    }
}

/// All permutations of `size` places, starting with the one that changes nothing.
fn permutations(size: usize) -> Vec<Permutation> {
    let mut all: Vec<Permutation> = vec![std::array::from_fn(|place| place)];
    for last in 1..size {
        for index in 0..all.len() {
            for place in 0..last {
                let mut permutation = all[index];
                permutation.swap(place, last);
                all.push(permutation);
            }
        }
    }
    all
}

/// Picks up to 16 permutations of `size` tiles, such that one after another is again one of them.
/// For six tiles `102345` and `231054` are such, and `021345` is not: it parts a pair.
fn is_renaming(names: &Permutation, size: usize) -> bool {
    let [a, b, c, d, e, f, g] = *names;
    match size {
        0..=3 => true,
        // The 12 even permutations of the first four tiles.
        4 | 5 => e == 4 && !((a > b) ^ (a > c) ^ (a > d) ^ (b > c) ^ (b > d) ^ (c > d)),
        // The 16 that keep three pairs together, and the third pair in its place.
        _ => a / 2 == b / 2 && e / 2 == 2 && f / 2 == 2 && g == 6,
    }
}
