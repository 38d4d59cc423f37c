//! A node of the search with tables, packed into 32-bit words.
//!
//! A node does not hold its board. It holds each group's placement in two *views*:
//! on the board itself, and on its mirror image, which is as far from the goal.

use super::geometry::{exits, mirror};
use super::tables::Tables;
use crate::board::Board;

/// Only the first [`Shape::words`] are used.
pub type Node = [u32; MOST_WORDS];
pub const MOST_WORDS: usize = Shape { side: 5, groups: 5 }.words();

/// The word of small numbers. Its low two bytes are the two views' estimates.
pub const COUNTS: usize = 0;
/// Its third byte is the depth, and its fourth has the blank's column and row.
pub const DEPTH_SHIFT: u32 = 16;
pub const COLUMN_SHIFT: u32 = 24;
pub const ROW_SHIFT: u32 = 28;

/// The word of the pruning state, less the directions already tried.
pub const PRUNING: usize = 1;

/// The word of the first directions taken, at two bits each.
pub const TRAIL: usize = 2;
pub const TRAIL_MOVES: u32 = 16;

const FIRST_GROUP: usize = 3;

/// A group's *state* is 16 bits: its order, and above that its distance modulo 4.
/// The most orders are the 10,144 of two groups of seven tiles and one of one.
pub const ORDER_BITS: u32 = 14;

/// The board's side and the number of groups, which decide where each part of a node is.
#[derive(Clone, Copy)]
pub struct Shape {
    pub side: u32,
    pub groups: usize,
}

impl Shape {
    pub fn of(tables: &Tables) -> Shape {
        Shape {
            side: tables.side() as u32,
            groups: tables.groups.len(),
        }
    }

    pub const fn words(self) -> usize {
        self.state_at(1, self.groups - 1) + 1
    }

    /// The word whose low bits are the cells that a group covers.
    pub const fn cells_at(self, view: usize, group: usize) -> usize {
        FIRST_GROUP + view * self.groups + group
    }

    /// The word of a group's state. On 4×4 there is room above the cells; on 5×5
    /// the states of the two views share a word of their own.
    pub const fn state_at(self, view: usize, group: usize) -> usize {
        match self.side {
            4 => self.cells_at(view, group),
            _ => FIRST_GROUP + 2 * self.groups + group,
        }
    }

    /// Where in that word the state starts.
    pub const fn state_shift(self, view: usize) -> u32 {
        match self.side {
            4 => 16,
            _ => 16 * view as u32,
        }
    }
}

/// The node of `board`, before any move.
pub fn root(tables: &Tables, board: &Board) -> Node {
    let (shape, side) = (Shape::of(tables), board.side());
    let straight: Vec<usize> = (0..side * side).map(|cell| board.home(cell)).collect();
    let reflect = |cell| mirror(side, straight[mirror(side, cell)]);
    let mirrored: Vec<usize> = (0..side * side).map(reflect).collect();

    let (row, column) = ((board.blank() / side) as u32, (board.blank() % side) as u32);
    let mut root = [0; MOST_WORDS];
    root[COUNTS] = row << ROW_SHIFT | column << COLUMN_SHIFT;
    root[PRUNING] = exits(shape.side, row, column);
    for (view, homes) in [&straight, &mirrored].iter().enumerate() {
        for group in 0..shape.groups {
            let placement = tables.place(group, homes);
            let (word, shift) = (shape.state_at(view, group), shape.state_shift(view));
            root[shape.cells_at(view, group)] |= placement.covered;
            root[word] |= (placement.order | (placement.distance % 4) << ORDER_BITS) << shift;
            root[COUNTS] += placement.distance << (8 * view);
        }
    }
    root
}

/// The estimates of the two views.
#[inline(always)]
pub fn estimates(counts: u32) -> [u32; 2] {
    [counts & 0xff, counts >> 8 & 0xff]
}

#[inline(always)]
pub fn depth(counts: u32) -> u32 {
    counts >> DEPTH_SHIFT & 0xff
}

/// The blank's row and column.
#[inline(always)]
pub fn blank(counts: u32) -> (u32, u32) {
    (counts >> ROW_SHIFT, counts >> COLUMN_SHIFT & 0xf)
}

/// The directions that led from the root towards `node`, as far as it holds them.
pub fn first_directions(node: &Node) -> Vec<usize> {
    let moves = 0..depth(node[COUNTS]).min(TRAIL_MOVES);
    moves
        .map(|at| (node[TRAIL] >> (2 * at)) as usize % 4)
        .collect()
}
