//! The orders in which a group's tiles can stand when read row by row.
//!
//! A sideways move keeps the order; any other carries one tile past up to three.
//! Orders are numbered in blocks of 16: one order under a closed set of
//! renamings of the tiles. Renaming commutes with moving, so a move takes all of
//! a block into one other block, as a single shuffle does.

use super::geometry::{members, Cells};
use std::collections::HashMap;

/// The homes of a group's tiles, then 15s.
pub type Order = [u8; 8];

/// Names the move of the tile at place `from` in an order to place `to`.
#[inline(always)]
pub fn carry(from: u32, to: u32) -> u32 {
    from * 7 + to
}

/// The orders of all groups, in one numbering.
#[derive(Default)]
pub struct Orders {
    /// Repeats fill each block, and make a group's blocks even in number.
    pub all: Vec<Order>,
    pub numbers: HashMap<Order, u16>,
}

impl Orders {
    /// Adds a group's orders, starting with that of the goal.
    pub fn add(&mut self, homes: Cells) {
        let homes: Vec<usize> = members(homes).collect();
        let mut orders = vec![[0, 1, 2, 3, 4, 5, 6, 7]];
        for last in 1..homes.len() {
            for (index, place) in (0..orders.len()).flat_map(|i| (0..last).map(move |p| (i, p))) {
                let mut order = orders[index];
                order.swap(place, last);
                orders.push(order);
            }
        }
        let mut renamings = orders.clone();
        renamings.retain(|names| is_renaming(names, homes.len()));
        for order in orders {
            let name =
                |names: &[usize; 8]| order.map(|tile| *homes.get(names[tile]).unwrap_or(&15) as u8);
            if !self.numbers.contains_key(&name(&renamings[0])) {
                for order in renamings.iter().cycle().take(16).map(name) {
                    self.numbers.entry(order).or_insert(self.all.len() as u16);
                    self.all.push(order);
                }
            }
        }
        let last = self.all.len() - 1;
        self.all.resize((last | 31) + 1, self.all[last]);
    }

    /// The number of each order after a move, at `carry * all.len() + order`.
    pub fn transitions(&self) -> Vec<u16> {
        let mut after = Vec::new();
        for (from, to) in (0..7usize).flat_map(|from| (0..7).map(move |to| (from, to))) {
            after.extend(self.all.iter().copied().map(|mut order| {
                match from.abs_diff(to) {
                    gap if gap > 3 || order[from.max(to)] == 15 => return 0,
                    _ if from < to => order[from..=to].rotate_left(1),
                    _ => order[to..=from].rotate_right(1),
                }
                self.numbers[&order]
            }));
        }
        after
    }
}

fn is_renaming(names: &[usize; 8], size: usize) -> bool {
    let [a, b, c, d, e, f, g, _] = *names;
    match size {
        0..=3 => true,
        // The 12 even permutations of four tiles.
        4 | 5 => e == 4 && !((a > b) ^ (a > c) ^ (a > d) ^ (b > c) ^ (b > d) ^ (c > d)),
        // The 16 that keep three pairs together, and the third in its place.
        _ => a ^ b == 1 && e / 2 == 2 && f / 2 == 2 && g == 6,
    }
}
