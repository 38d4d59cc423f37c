//! The pattern databases of one partition of the tiles into groups.
//!
//! A group's *distance* is the fewest moves of its own tiles that bring them home
//! when the others move for free. Each such move changes it by exactly one, so only
//! its bit 1 is stored (Clausecker and Reinefeld, 2019).

use super::geometry::{rank, Cells, Grid};
use super::layouts::{Layouts, Move};
use super::machine::{self, Huge};
use super::orders::{Orders, LARGEST_GROUP, NO_TILE};
use super::sweep::{self, Graph};
use super::watch::{Outcome, Watch};
use std::ops::Range;

/// Groups of one size are swept together if their distances, at a byte each, fit in
/// this. The largest groups go one by one: six tiles on 5×5 take 251,400 × 736 bytes.
const SWEPT_AT_ONCE: usize = 100_000_000;

pub struct Tables {
    /// The homes of each group, smallest group first.
    pub groups: Vec<Cells>,
    pub orders: Orders,
    pub layouts: Layouts,
    /// The number of orders, of all groups together.
    pub row: usize,
    /// See [`Orders::transitions`].
    pub after: Vec<u16>,
    /// The most layouts of any group, rounded up to whole bytes of `bits`.
    pub stride: usize,
    /// Bit 1 of each distance, at bit `order * stride + layout`.
    pub bits: Huge<u8>,
}

/// Where a group is on some board.
pub struct Placement {
    pub covered: Cells,
    pub order: u32,
    pub distance: u32,
}

impl Tables {
    /// `partition` is the goal's rows, with a letter from `a` on for each tile's group.
    pub fn build(partition: &str, watch: &mut Watch) -> Outcome<Tables> {
        let mut tables = Tables::empty(partition);
        let sizes: Vec<u32> = tables
            .groups
            .iter()
            .map(|homes| homes.count_ones())
            .collect();
        let mut first = 0;
        while first < sizes.len() {
            let end = sizes.partition_point(|&size| size <= sizes[first]);
            tables.fill(first..end, watch)?;
            first = end;
        }
        Ok(tables)
    }

    fn empty(partition: &str) -> Tables {
        let grid = Grid::new(partition.split(' ').count());
        let mut groups: Vec<Cells> = vec![0; 26];
        for (home, letter) in partition.bytes().filter(u8::is_ascii_lowercase).enumerate() {
            groups[usize::from(letter - b'a')] |= 1 << home;
        }
        groups.retain(|&homes| homes != 0);
        groups.sort_by_key(|homes| homes.count_ones());
        let sizes: Vec<u32> = groups.iter().map(|homes| homes.count_ones()).collect();
        let (layouts, mut orders) = (Layouts::new(grid, &sizes), Orders::default());
        groups.iter().for_each(|&homes| orders.add(homes));
        let (row, rows) = (
            orders.all.len(),
            layouts.like(groups[groups.len() - 1]).len(),
        );
        Tables {
            after: orders.transitions(grid.side),
            stride: (rows + 7) / 8 * 8,
            bits: Huge::zeroed((rows + 7) / 8 * row),
            groups,
            orders,
            layouts,
            row,
        }
    }

    /// Works out the bits of `groups`, which are of one size and so share their layouts.
    fn fill(&mut self, groups: Range<usize>, watch: &mut Watch) -> Outcome<()> {
        let homes = self.groups[groups.start];
        let (rows, width) = (
            self.layouts.like(homes).len(),
            self.orders.of_group[groups.start].len(),
        );
        let together = (SWEPT_AT_ONCE / (rows * width)).clamp(1, groups.len());
        let scratch = &mut Huge::zeroed((rows + 1) * width * together);
        machine::run(
            #[inline(always)]
            |simd| {
                let graph = Graph::new(&self.layouts, homes);
                for first in groups.clone().step_by(together) {
                    let some = first..groups.end.min(first + together);
                    sweep::fill(self, &graph, some, scratch, watch, simd)?;
                }
                Ok(())
            },
        )
    }

    pub fn side(&self) -> usize {
        self.layouts.grid.side
    }

    /// Finds a group on a board, given the home of each cell's tile.
    pub fn place(&self, group: usize, board: &[usize]) -> Placement {
        let (grid, homes) = (self.layouts.grid, self.groups[group]);
        let (mut covered, mut order, mut blank) = (0, [NO_TILE; LARGEST_GROUP], 0);
        for (cell, &home) in board.iter().enumerate() {
            if homes >> home & 1 == 1 {
                order[rank(covered, 1 << cell) as usize] = home as u8;
                covered |= 1 << cell;
            } else if home == grid.last_cell() {
                blank = cell;
            }
        }
        let order = self.orders.numbers[&order];
        // Each move takes a tile from a dark cell to a light one, or back.
        let parity = ((covered ^ homes) & grid.dark).count_ones() % 2;
        Placement {
            covered,
            order: order.into(),
            distance: self.distance(homes, self.layouts.number(covered, blank), order, parity),
        }
    }

    /// The parity and the stored bit give the distance modulo 4, which is enough
    /// to tell a move downhill. The whole distance is the length of that walk.
    fn distance(&self, homes: Cells, layout: u32, order: u16, parity: u32) -> u32 {
        let bit = |(layout, order): (u32, u16)| {
            let at = usize::from(order) * self.stride + layout as usize;
            u32::from(self.bits[at / 8] >> (at % 8) & 1)
        };
        let (mut at, mut walked) = ((layout, order), 0);
        let mut modulo_4 = 2 * bit(at) + parity;
        loop {
            modulo_4 = (modulo_4 + 3) % 4;
            let (layout, order) = (self.layouts.like(homes)[at.0 as usize], usize::from(at.1));
            let follow = |to: Move| (to.layout, self.after[to.carry as usize * self.row + order]);
            let moves = (0..4).flat_map(|direction| self.layouts.moves(layout, direction));
            match moves.map(follow).find(|&next| bit(next) == modulo_4 / 2) {
                Some(nearer) => (at, walked) = (nearer, walked + 1),
                None => return walked,
            }
        }
    }
}
