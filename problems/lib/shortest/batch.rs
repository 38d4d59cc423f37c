//! Makes one child of each node in a batch.
//!
//! The nodes are stored word by word, and go through loops without branches: the
//! compiler vectorises those that compute, and cache misses overlap in those that
//! look things up. Spare lanes hold leftovers, which are never looked up or kept.

use super::geometry::{mirror, Layouts};
use super::orders::carry;
use super::pruning::transition;
use super::tables::Tables;

/// Words 0 to 2 place the groups on the board, and 3 to 5 on its mirror image:
/// cells in bits 0–15, order in 16–29, distance modulo 4 in 30–31.
pub type Node = [u32; WORDS];
/// A byte each: the two views' estimates, the depth, and the blank's cell.
pub const COUNTS: usize = 6;
/// The pruning state, less the directions already tried.
pub const STATE: usize = 7;
/// The first 16 directions taken.
pub const TRAIL: usize = 8;
pub const WORDS: usize = 9;

pub const BATCH: usize = 128;
pub type Column = [u32; BATCH];

#[repr(align(64))]
pub struct Batch {
    pub nodes: [Column; WORDS],
    direction: Column,
    /// By view: the word of the group that moves, and the bits to flip in it.
    group: [Column; 2],
    flips: [Column; 2],
    /// By view: the cell that the tile leaves, and the table's bit to read.
    cell: [Column; 2],
    bit: [Column; 2],
    /// Indices into tables, then what was there.
    entry: [Column; 2],
    order: Column,
    /// Bit 0: search on. Bit 1: a lead, or the goal.
    pub flags: [u8; BATCH],
}

/// Enough whole vectors for `count` nodes.
#[inline(always)]
pub fn lanes(count: usize) -> usize {
    ((count + 15) & !15).min(BATCH)
}

/// An `if` by masks, which vectorises.
#[inline(always)]
fn choose(condition: bool, yes: u32, no: u32) -> u32 {
    no ^ (yes ^ no) & u32::from(condition).wrapping_neg()
}

/// The number of ones in each half of a word.
#[inline(always)]
fn count_halves(bits: u32) -> u32 {
    let twos = bits - (bits >> 1 & 0x5555_5555);
    let fours = (twos & 0x3333_3333) + (twos >> 2 & 0x3333_3333);
    let eights = (fours + (fours >> 4)) & 0x0f0f_0f0f;
    (eights + (eights >> 8)) & 0x00ff_00ff
}

impl Batch {
    pub fn new() -> Batch {
        let pair = [[0; BATCH]; 2];
        Batch {
            nodes: [[0; BATCH]; WORDS],
            direction: [0; BATCH],
            group: pair,
            flips: pair,
            cell: pair,
            bit: pair,
            entry: pair,
            order: [0; BATCH],
            flags: [0; BATCH],
        }
    }

    /// Takes each node's next direction, and flags the nodes that have more.
    #[inline(always)]
    pub fn take_directions(&mut self, count: usize) {
        for i in 0..lanes(count) {
            let state = self.nodes[STATE][i];
            let rest = state & state.wrapping_sub(1);
            let lowest = (state ^ rest) % 16;
            self.direction[i] = (lowest >> 1) - (lowest >> 3);
            self.nodes[STATE][i] = rest;
            self.flags[i] = u8::from(rest % 16 != 0);
        }
    }

    /// Turns the first `count` nodes into their children, and flags those.
    #[inline(always)]
    pub fn step(
        &mut self,
        count: usize,
        tables: &Tables,
        automaton: &[u32],
        bound: u32,
        lead_limit: u32,
    ) {
        let (layouts, after, bits) = (&*tables.layouts.entries, &*tables.after, &*tables.bits);
        let (count, row) = (count.min(BATCH), tables.row as u32);
        for i in 0..lanes(count) {
            self.slide(i, row);
        }
        for i in 0..count {
            self.entry[0][i] = layouts[self.entry[0][i] as usize];
            self.entry[1][i] = layouts[self.entry[1][i] as usize];
            self.order[i] = after[self.order[i] as usize].into();
            self.nodes[STATE][i] = automaton[self.nodes[STATE][i] as usize];
        }
        for i in 0..lanes(count) {
            self.locate(0, i, row);
            self.locate(1, i, row);
        }
        for i in 0..count {
            self.entry[0][i] = bits[self.bit[0][i] as usize / 8].into();
            self.entry[1][i] = bits[self.bit[1][i] as usize / 8].into();
        }
        for i in 0..lanes(count) {
            self.update(0, i);
            self.update(1, i);
        }
        for i in 0..lanes(count) {
            self.flags[i] = self.sift(i, bound, lead_limit) as u8;
        }
    }

    /// Makes the move, as far as that needs no table.
    #[inline(always)]
    fn slide(&mut self, i: usize, row: u32) {
        let (direction, counts) = (self.direction[i] % 4, self.nodes[COUNTS][i]);
        let (blank, depth) = (counts >> 24 & 15, counts >> 16 & 0x7f);
        // The steps are -4, 4, -1 and 1, modulo 16.
        let cell = (blank + (0x1f4c >> (4 * direction))) % 16;
        self.nodes[COUNTS][i] = counts & 0xffff | (depth + 1) << 16 | cell << 24;
        self.nodes[STATE][i] = transition(self.nodes[STATE][i], direction);
        self.nodes[TRAIL][i] |= choose(depth < 16, direction << (2 * depth % 32), 0);
        let straight = self.slide_view(0, i, cell, blank);
        let mirrored = self.slide_view(1, i, mirror(cell), mirror(blank));
        // Only in the view where the move is up or down does the order change.
        let places = count_halves(choose(direction < 2, straight.1, mirrored.1));
        let order = choose(direction < 2, straight.0, mirrored.0) >> 16 & 0x3fff;
        self.order[i] = carry(places & 0xffff, places >> 16) * row + order;
    }

    /// Returns the group's word, and its cells ahead of the tile before the move
    /// (low half) and after it.
    #[inline(always)]
    fn slide_view(&mut self, view: usize, i: usize, cell: u32, blank: u32) -> (u32, u32) {
        let word = |group: usize| self.nodes[3 * view + group][i];
        let (a, b, c, from, to) = (word(0), word(1), word(2), 1 << cell, 1 << blank);
        let group = choose(a & from != 0, a, choose(b & from != 0, b, c));
        let covered = (group ^ from ^ to) & 0xffff;
        (self.group[view][i], self.flips[view][i]) = (group, from | to);
        (self.cell[view][i], self.entry[view][i]) = (cell, covered * 2 + cell / 8);
        (group, group & (from - 1) | (covered & (to - 1)) << 16)
    }

    #[inline(always)]
    fn locate(&mut self, view: usize, i: usize, row: u32) {
        let old = self.group[view][i] >> 16 & 0x3fff;
        let order = choose(self.direction[i] / 2 == view as u32, self.order[i], old);
        self.flips[view][i] |= (old ^ order) << 16;
        let layout = Layouts::decode(self.entry[view][i], self.cell[view][i]);
        self.bit[view][i] = layout.wrapping_mul(row).wrapping_add(order);
    }

    /// Moves the group's distance and the view's estimate up or down by one.
    #[inline(always)]
    fn update(&mut self, view: usize, i: usize) {
        let group = self.group[view][i];
        let bit = self.entry[view][i] >> (self.bit[view][i] % 8);
        // Bit 1 of a number changes on the way up from odd, and on the way down from even.
        let changed = (bit ^ group >> 31) & 1;
        let step = choose(changed == group >> 30 & 1, 1, u32::MAX);
        let flips = self.flips[view][i] | 1 << 30 | changed << 31;
        let flip = |word: u32| word ^ choose(word == group, flips, 0);
        self.nodes[3 * view][i] = flip(self.nodes[3 * view][i]);
        self.nodes[3 * view + 1][i] = flip(self.nodes[3 * view + 1][i]);
        self.nodes[3 * view + 2][i] = flip(self.nodes[3 * view + 2][i]);
        self.nodes[COUNTS][i] = self.nodes[COUNTS][i].wrapping_add(step << (8 * view));
    }

    #[inline(always)]
    fn sift(&mut self, i: usize, bound: u32, lead_limit: u32) -> u32 {
        let (counts, blank) = (self.nodes[COUNTS][i], self.cell[0][i]);
        let (straight, mirrored) = (counts & 0xff, counts >> 8 & 0xff);
        // `geometry::exits`, a digit for each cell.
        let exits = choose(blank < 8, 0x7ffb_6eea, 0x5dd9_7ffb) >> (blank % 8 * 4);
        self.nodes[STATE][i] &= exits | !15;
        let open = self.nodes[STATE][i] % 16 != 0;
        let within = (counts >> 16 & 0xff) + straight.max(mirrored) <= bound;
        let lead = open & !within & (straight + mirrored < lead_limit);
        u32::from(open & within) | u32::from(lead | (straight == 0)) << 1
    }
}
