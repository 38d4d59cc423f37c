//! Makes one child of each node in a batch.
//!
//! The nodes are stored word by word, each in a *lane*, and go through loops without
//! branches: the compiler vectorises those that compute, and cache misses overlap
//! in those that look things up. Spare lanes hold leftovers, which are computed on,
//! hence the wrapping arithmetic, but never looked up or kept.

use super::geometry::{exits, rank, ALL_DIRECTIONS, LEFT};
use super::layouts::Layouts;
use super::machine::prefetch;
use super::node::{self, Shape, COLUMN_SHIFT, COUNTS, DEPTH_SHIFT, MOST_WORDS};
use super::node::{ORDER_BITS, PRUNING, ROW_SHIFT, TRAIL, TRAIL_MOVES};
use super::orders::carry;
use super::pruning::transition;
use super::tables::Tables;

/// Enough nodes to keep the memory busy, and few enough to stay in the first cache.
pub const BATCH: usize = 128;
pub type Column = [u32; BATCH];

/// The bit of a lane's flags which says to search on from its node.
pub const KEEP: u32 = 0;
/// The bit which says that its node is the goal, or a lead.
pub const NOTABLE: u32 = 1;

/// The two numbers are the nodes' [`Shape`]. As constants, they unroll the loops.
#[repr(align(64))]
pub struct Batch<const SIDE: u32, const GROUPS: usize> {
    pub nodes: [Column; MOST_WORDS],
    direction: Column,
    /// The index of the moving group's next order, then that order.
    order: Column,
    views: [View; 2],
    pub flags: [u8; BATCH],
}

/// The move in hand, as one view sees it.
#[derive(Clone, Copy)]
struct View {
    /// The cell that the tile leaves to the blank.
    blank: Column,
    /// That cell and the one that the tile enters, as a set.
    swapped: Column,
    /// The cells that the tile's group covers after the move.
    covered: Column,
    /// The group's state before the move, then the bits of its order that flip.
    state: Column,
    flips: Column,
    /// What `Layouts` has for the group, then the byte of the table that holds its bit.
    entry: Column,
    bit: Column,
}

/// Enough whole vectors for `count` nodes: two of eight words at a time.
#[inline(always)]
pub fn lanes(count: usize) -> usize {
    ((count + 15) / 16 * 16).min(BATCH)
}

/// An `if` by masks, which vectorises.
#[inline(always)]
fn choose(condition: bool, yes: u32, no: u32) -> u32 {
    no ^ (yes ^ no) & u32::from(condition).wrapping_neg()
}

/// The group whose tile has moved, in one view.
struct Moved {
    covered: u32,
    state: u32,
    /// The cells that the tile has left and entered, as sets.
    left: u32,
    entered: u32,
}

impl<const SIDE: u32, const GROUPS: usize> Batch<SIDE, GROUPS> {
    pub const SHAPE: Shape = Shape {
        side: SIDE,
        groups: GROUPS,
    };

    pub fn new() -> Self {
        let zeros = [0; BATCH];
        let view = View {
            blank: zeros,
            swapped: zeros,
            covered: zeros,
            state: zeros,
            flips: zeros,
            entry: zeros,
            bit: zeros,
        };
        Batch {
            nodes: [zeros; MOST_WORDS],
            direction: zeros,
            order: zeros,
            views: [view; 2],
            flags: [0; BATCH],
        }
    }

    /// Takes each node's next direction, and flags the nodes that have more.
    #[inline(always)]
    pub fn take_directions(&mut self, count: usize) {
        for i in 0..lanes(count) {
            let state = self.nodes[PRUNING][i];
            let rest = state & state.wrapping_sub(1);
            let lowest = (state ^ rest) & ALL_DIRECTIONS;
            // This takes 1, 2, 4 and 8 to 0, 1, 2 and 3.
            self.direction[i] = lowest / 2 - lowest / 8;
            self.nodes[PRUNING][i] = rest;
            self.flags[i] = u8::from(rest & ALL_DIRECTIONS != 0) << KEEP;
        }
    }

    /// Turns the first `count` nodes into their children, and flags those. A child
    /// past the `bound` is a lead if its two estimates sum to less than `lead_limit`.
    #[inline(always)]
    pub fn step(
        &mut self,
        count: usize,
        tables: &Tables,
        automaton: &[u32],
        bound: u32,
        lead_limit: u32,
    ) {
        let (entries, after, bits) = (&*tables.layouts.entries, &*tables.after, &*tables.bits);
        let (count, row) = (count.min(BATCH), tables.row as u32);
        for i in 0..lanes(count) {
            self.slide(i, row);
        }
        for view in &mut self.views {
            for i in 0..count {
                view.entry[i] = tables
                    .layouts
                    .entry_index(SIDE, view.covered[i], view.blank[i]);
                // The entries of a 4×4 board stay in the cache.
                if SIDE == 5 {
                    prefetch(entries.as_ptr().wrapping_add(view.entry[i] as usize));
                }
            }
        }
        for i in 0..count {
            for view in &mut self.views {
                view.entry[i] = entries[view.entry[i] as usize];
            }
            self.order[i] = after[self.order[i] as usize].into();
            self.nodes[PRUNING][i] = automaton[self.nodes[PRUNING][i] as usize];
        }
        for i in 0..lanes(count) {
            self.locate(0, i, tables.stride as u32);
            self.locate(1, i, tables.stride as u32);
        }
        for i in 0..count {
            for view in &mut self.views {
                view.entry[i] = bits[view.bit[i] as usize / 8].into();
            }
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
    fn slide(&mut self, i: usize, table_row: u32) {
        let (direction, before) = (self.direction[i] % 4, self.nodes[COUNTS][i]);
        let (vertical, forwards) = (direction < LEFT as u32, direction % 2 == 1);
        let stride = choose(vertical, 1 << ROW_SHIFT, 1 << COLUMN_SHIFT);
        let after = before.wrapping_add(choose(forwards, stride, stride.wrapping_neg()));
        self.nodes[COUNTS][i] = after.wrapping_add(1 << DEPTH_SHIFT);
        self.nodes[PRUNING][i] = transition(self.nodes[PRUNING][i], direction);
        let depth = node::depth(before);
        self.nodes[TRAIL][i] |= choose(depth < TRAIL_MOVES, direction.wrapping_shl(2 * depth), 0);

        // The tile goes from the blank's new cell to its old one.
        let (from, to) = (node::blank(after), node::blank(before));
        let straight = self.slide_view(0, i, from.0 * SIDE + from.1, to.0 * SIDE + to.1);
        let mirrored = self.slide_view(1, i, from.1 * SIDE + from.0, to.1 * SIDE + to.0);
        // The order changes only in the view where the move is vertical.
        let covered = choose(vertical, straight.covered, mirrored.covered);
        let state = choose(vertical, straight.state, mirrored.state);
        let left = choose(vertical, straight.left, mirrored.left);
        let entered = choose(vertical, straight.entered, mirrored.entered);
        let carry = carry(rank(covered ^ entered, left), rank(covered, entered));
        self.order[i] = carry * table_row + state % (1 << ORDER_BITS);
    }

    /// Finds the group of the tile that moves.
    #[inline(always)]
    fn slide_view(&mut self, view: usize, i: usize, from: u32, to: u32) -> Moved {
        let (left, entered) = (1u32.wrapping_shl(from), 1u32.wrapping_shl(to));
        let shape = Self::SHAPE;
        let (mut cells, mut state) = (0, 0);
        for group in 0..GROUPS {
            let own = self.nodes[shape.cells_at(view, group)][i];
            // The first group has the tile unless another does.
            let moves = group == 0 || own & left != 0;
            cells = choose(moves, own, cells);
            state = choose(moves, self.nodes[shape.state_at(view, group)][i], state);
        }
        state >>= shape.state_shift(view);
        let covered = (cells ^ left ^ entered) % (1 << (SIDE * SIDE));
        let view = &mut self.views[view];
        (view.blank[i], view.covered[i], view.state[i]) = (from, covered, state);
        view.swapped[i] = left | entered;
        Moved {
            covered,
            state,
            left,
            entered,
        }
    }

    /// Finds the bit of the table for the group's new layout and order.
    #[inline(always)]
    fn locate(&mut self, view: usize, i: usize, stride: u32) {
        let vertical = self.direction[i] / 2 == view as u32;
        let view = &mut self.views[view];
        let old = view.state[i] % (1 << ORDER_BITS);
        let order = choose(vertical, self.order[i], old);
        view.flips[i] = old ^ order;
        let layout = Layouts::decode(SIDE, view.entry[i], view.blank[i]);
        view.bit[i] = order.wrapping_mul(stride).wrapping_add(layout);
    }

    /// Stores the move, which takes the group's distance and the view's estimate up or down by one.
    #[inline(always)]
    fn update(&mut self, view: usize, i: usize) {
        let seen = &self.views[view];
        let (distance, new_bit_1) = (
            seen.state[i] >> ORDER_BITS,
            seen.entry[i] >> (seen.bit[i] % 8),
        );
        // Bit 1 of a number changes on the way up from odd, and on the way down from even.
        let changed = (new_bit_1 ^ distance >> 1) & 1;
        let step = choose(changed == distance % 2, 1, 1u32.wrapping_neg());
        self.nodes[COUNTS][i] = self.nodes[COUNTS][i].wrapping_add(step << (8 * view));

        let shape = Self::SHAPE;
        let flips = (seen.flips[i] | (changed << 1 | 1) << ORDER_BITS) << shape.state_shift(view);
        let left = 1u32.wrapping_shl(seen.blank[i]);
        for group in 0..GROUPS {
            let (cells, state) = (shape.cells_at(view, group), shape.state_at(view, group));
            let moves = self.nodes[cells][i] & left != 0;
            self.nodes[cells][i] ^= choose(moves, seen.swapped[i], 0);
            self.nodes[state][i] ^= choose(moves, flips, 0);
        }
    }

    /// The child's flags.
    #[inline(always)]
    fn sift(&mut self, i: usize, bound: u32, lead_limit: u32) -> u32 {
        let counts = self.nodes[COUNTS][i];
        let ([straight, mirrored], (row, column)) = (node::estimates(counts), node::blank(counts));
        self.nodes[PRUNING][i] &= exits(SIDE, row, column) | !ALL_DIRECTIONS;
        let can_move = self.nodes[PRUNING][i] & ALL_DIRECTIONS != 0;
        let within = node::depth(counts) + straight.max(mirrored) <= bound;
        let is_lead = can_move & !within & (straight + mirrored < lead_limit);
        u32::from(can_move & within) << KEEP | u32::from(is_lead | (straight == 0)) << NOTABLE
    }
}
