//! The pattern databases of one partition of the tiles into three groups.
//!
//! A group's distance is the fewest moves of its own tiles that bring them home
//! when the others move for free. Each move changes it by exactly one, so only
//! its bit 1 is stored (Clausecker and Reinefeld, 2019).

use super::geometry::{rank, Cells, Layouts};
use super::machine::{self, Huge};
use super::orders::Orders;
use super::sweep;
use super::watch::{Outcome, Watch};

/// The most orders to sweep at once: those of seven tiles, which take 140 MB.
const WIDEST: usize = 5056;

pub struct Tables {
    /// The homes of each group, smallest group first.
    groups: [Cells; 3],
    orders: Orders,
    pub layouts: Layouts,
    /// The number of orders.
    pub row: usize,
    /// See [`Orders::transitions`].
    pub after: Vec<u16>,
    /// Bit 1 of each distance, at bit `layout * row + order`.
    pub bits: Huge<u8>,
}

impl Tables {
    pub fn build(partition: &str, watch: &mut Watch) -> Outcome<Tables> {
        let mut groups: [Cells; 3] = [0; 3];
        for (home, group) in partition.bytes().filter(u8::is_ascii_lowercase).enumerate() {
            groups[usize::from(group - b'a')] |= 1 << home;
        }
        groups.sort_by_key(|homes| homes.count_ones());
        let (layouts, mut orders, mut ends) = (Layouts::new(groups), Orders::default(), vec![0]);
        for homes in groups {
            orders.add(homes);
            ends.push(orders.all.len());
        }
        let (row, after) = (ends[3], orders.transitions());
        let rows = layouts.like(groups[2]).len();
        let bits = Huge::zeroed(rows * row / 8);
        let scratch = &mut Huge::zeroed((rows + 1) * row.min(WIDEST));
        let mut tables = Tables {
            groups,
            orders,
            layouts,
            row,
            after,
            bits,
        };
        // Groups of one size are swept together.
        let mut start = 0;
        while start < 3 {
            let alike = |g: &usize| groups[*g].count_ones() == groups[start].count_ones();
            let fits = |g: &usize| ends[g + 1] - ends[start] <= WIDEST;
            let end = start + (start..3).filter(alike).filter(fits).count();
            let (groups, orders) = (&groups[start..end], ends[start]..ends[end]);
            machine::run(
                #[inline(always)]
                |simd| sweep::fill(&mut tables, groups, orders, scratch, watch, simd),
            )?;
            start = end;
        }
        Ok(tables)
    }

    /// A group's cells, order and distance, given the home of each cell's tile.
    pub fn place(&self, group: usize, board: [u32; 16]) -> [u32; 3] {
        let (homes, mut covered, mut order, mut blank) = (self.groups[group], 0, [15; 8], 0);
        for (cell, &home) in board.iter().enumerate() {
            if homes >> home & 1 == 1 {
                order[rank(covered, cell) as usize] = home as u8;
                covered |= 1 << cell;
            } else if home == 15 {
                blank = cell;
            }
        }
        let order = self.orders.numbers[&order];
        let bit = |(layout, order): (usize, u16)| {
            let at = layout * self.row + order as usize;
            u32::from(self.bits[at / 8] >> (at % 8) & 1)
        };
        // Bit 0 follows from the tiles' colours on a chessboard, and the whole
        // distance from walking downhill to the goal.
        let (mut at, mut distance) = ((self.layouts.number(covered, blank), order), 0);
        let low_bits = 2 * bit(at) + ((covered ^ homes) & 0x5a5a).count_ones() % 2;
        loop {
            let layout = self.layouts.like(homes)[at.0];
            let nearer = (0..4)
                .flat_map(|direction| self.layouts.moves(layout, direction))
                .map(|to| {
                    (
                        to.layout.into(),
                        self.after[to.carry as usize * self.row + at.1 as usize],
                    )
                })
                .find(|&next| bit(next) == (low_bits + 127 - distance) / 2 % 2);
            match nearer {
                Some(next) => (at, distance) = (next, distance + 1),
                None => return [covered.into(), order.into(), distance],
            }
        }
    }
}
