//! The search with tables, for 4×4 boards.
//!
//! It is depth-first, but takes a batch of nodes off its stack at a time and
//! makes one child of each. A batch is stored word by word, and goes through
//! short loops without branches: the compiler vectorises those that compute, and
//! the cache misses overlap in those that look things up.

use super::geometry::{exits, mirror, Layouts, LEFT};
use super::machine::{self, Instructions, Kernel, Words};
use super::orders::carry;
use super::pruning::{transition, FIRST_STATE};
use super::tables::Tables;
use super::watch::{Found, Watch};
use crate::board::Board;
use std::array::from_fn;
use std::convert::TryInto;

/// Words 0 to 2 place the groups on the board, and 3 to 5 on its mirror image:
/// covered cells in bits 0–15, order in 16–29, distance modulo 4 in 30–31.
type Node = [u32; WORDS];
/// A byte each: the two views' estimates, the depth and the blank's cell.
const COUNTS: usize = 6;
/// The pruning state. Its directions are those still to be tried.
const STATE: usize = 7;
/// This word and the next hold the first 32 directions taken.
const TRAIL: usize = 8;
const WORDS: usize = 10;

const ORDER: u32 = 0x3fff_0000;

const BATCH: usize = 128;
/// Not a power of two, so that a node's words fall into different cache sets.
const STACK: usize = 40 * BATCH + 16;

type Column<T = u32> = [T; BATCH];

pub struct Search {
    tables: Tables,
    stack: Box<Stack>,
    leads: Leads,
}

impl Search {
    pub fn new(tables: Tables) -> Search {
        let words = [[0; STACK]; WORDS];
        let (stack, leads) = (Box::new(Stack { words, height: 0 }), Leads::new(0));
        Search {
            tables,
            stack,
            leads,
        }
    }

    pub fn estimate(&self, board: &Board) -> usize {
        let [straight, mirrored, ..] = self.root(board)[COUNTS].to_le_bytes();
        straight.max(mirrored).into()
    }

    /// Looks for a solution of `bound` moves, and keeps up to `leads` leads.
    pub fn search(
        &mut self,
        board: &Board,
        bound: usize,
        leads: usize,
        automaton: &[u32],
        watch: &mut Watch,
    ) -> Found {
        self.leads = Leads::new(leads);
        let starts = vec![self.root(board)];
        machine::run(Descent {
            search: self,
            starts,
            bound,
            automaton,
            watch,
        })
    }

    /// Looks only below the leads of the last search, the most promising first.
    pub fn follow_leads(&mut self, bound: usize, automaton: &[u32], watch: &mut Watch) -> Found {
        let leads = std::mem::replace(&mut self.leads, Leads::new(0));
        let starts = leads.by_estimate.into_iter().rev().flatten().collect();
        machine::run(Descent {
            search: self,
            starts,
            bound,
            automaton,
            watch,
        })
    }

    fn root(&self, board: &Board) -> Node {
        let straight: [usize; 16] = from_fn(|cell| (usize::from(board.tiles()[cell]) + 15) % 16);
        let mirror = |cell: usize| mirror(cell as u32) as usize;
        let mirrored = from_fn(|cell| mirror(straight[mirror(cell)]));
        let mut root = [0; WORDS];
        for (view, homes) in [straight, mirrored].iter().enumerate() {
            for group in 0..3 {
                let at = self.tables.place(group, homes);
                root[3 * view + group] = u32::from(at.covered) | at.order << 16 | at.distance << 30;
                root[COUNTS] += at.distance << (8 * view);
            }
        }
        root[COUNTS] |= (board.blank() as u32) << 24;
        root[STATE] = FIRST_STATE & !15 | u32::from(exits(4, board.blank()));
        root
    }
}

/// The nodes nearest to the goal among those that were just over the bound.
struct Leads {
    /// By the sum of their two estimates, which is below this one's length.
    by_estimate: Vec<Vec<Node>>,
    room: usize,
}

impl Leads {
    fn new(room: usize) -> Leads {
        let by_estimate = vec![Vec::new(); if room == 0 { 0 } else { 128 }];
        Leads { by_estimate, room }
    }

    fn offer(&mut self, node: Node) {
        let [straight, mirrored, ..] = node[COUNTS].to_le_bytes();
        if let Some(alike) = self.by_estimate.get_mut(usize::from(straight + mirrored)) {
            alike.push(node);
            self.room -= 1;
            while self.room == 0 {
                self.room = self.by_estimate.pop().map_or(1, |worst| worst.len());
            }
        }
    }
}

struct Stack {
    words: [[u32; STACK]; WORDS],
    height: usize,
}

/// For each byte, the positions of its ones.
static ONES: [Words; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0usize);
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        table[byte][(byte % (1 << bit)).count_ones() as usize] = bit as u32;
        at += 1;
    }
    table
};

/// Eight flags of 0 or 1 as the bits of a byte.
#[inline(always)]
fn flag_bits(flags: &[u8]) -> u8 {
    let flags = u64::from_le_bytes(flags.try_into().unwrap());
    (flags.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

impl Stack {
    /// Pushes the nodes whose flag is 1, among the first `count`.
    #[inline(always)]
    fn push<I: Instructions>(
        &mut self,
        nodes: &[Column; WORDS],
        flags: &mut Column<u8>,
        count: usize,
        instructions: I,
    ) {
        if count < BATCH {
            flags[count..].fill(0);
        }
        let mut height = self.height;
        for (chunk, flags) in flags.chunks_exact(8).enumerate() {
            let chosen = flag_bits(flags);
            let lanes = ONES[usize::from(chosen)];
            assert!(height <= STACK - 8);
            for (column, stack) in nodes.iter().zip(&mut self.words) {
                let words = column[8 * chunk..][..8].try_into().unwrap();
                stack[height..height + 8].copy_from_slice(&instructions.permute(words, &lanes));
            }
            height += chosen.count_ones() as usize;
        }
        self.height = height;
    }

    #[inline(always)]
    fn pop(&mut self, nodes: &mut [Column; WORDS]) -> usize {
        // A stack that is nearly full is searched node by node, which needs one place a move.
        let count = self.height.min(if self.height < STACK - 3 * BATCH {
            BATCH
        } else {
            1
        });
        self.height -= count;
        for (column, stack) in nodes.iter_mut().zip(&self.words) {
            column.copy_from_slice(&stack[self.height..][..BATCH]);
        }
        count
    }
}

/// The nodes in hand. Lanes past the number taken hold leftovers, which are
/// computed with but never looked up or kept.
#[repr(align(64))]
struct Batch {
    nodes: [Column; WORDS],
    direction: Column,
    views: [View; 2],
    /// An index into `Tables::after`, then what is there.
    order: Column,
    keep: Column<u8>,
    lead: Column<u8>,
}

/// A move as one view has it.
#[derive(Clone, Copy)]
struct View {
    /// The cell that the tile leaves.
    cell: Column,
    /// The placement of the tile's group before the move, and what to add to it.
    placement: Column,
    change: Column,
    /// An index into `Layouts::entries`, then what is there.
    layout: Column,
    /// Which bit of the tables to read, and the 16 bits around it.
    bit: Column,
    bits: Column,
}

#[inline(always)]
fn choose(condition: bool, yes: u32, no: u32) -> u32 {
    let mask = u32::from(condition).wrapping_neg();
    yes & mask | no & !mask
}

/// The number of ones in each half of a word.
#[inline(always)]
fn count_halves(bits: u32) -> u32 {
    let pairs = bits - (bits >> 1 & 0x5555_5555);
    let fours = (pairs & 0x3333_3333) + (pairs >> 2 & 0x3333_3333);
    let eights = (fours + (fours >> 4)) & 0x0f0f_0f0f;
    (eights + (eights >> 8)) & 0x00ff_00ff
}

impl Batch {
    #[inline(always)]
    fn placements(&self, view: usize, i: usize) -> [u32; 3] {
        let nodes = &self.nodes;
        [
            nodes[3 * view][i],
            nodes[3 * view + 1][i],
            nodes[3 * view + 2][i],
        ]
    }

    /// Takes each node's next direction, and flags the nodes that have more.
    #[inline(always)]
    fn take_directions(&mut self) {
        for i in 0..BATCH {
            let state = self.nodes[STATE][i];
            let rest = state & state.wrapping_sub(1);
            let lowest = (state ^ rest) % 16;
            self.direction[i] = (lowest >> 1) - (lowest >> 3);
            self.nodes[STATE][i] = rest;
            self.keep[i] = u8::from(rest % 16 != 0);
        }
    }

    /// Makes the moves, as far as that needs no table.
    #[inline(always)]
    fn slide(&mut self, orders: u32) {
        for i in 0..BATCH {
            let (direction, counts) = (self.direction[i] % 4, self.nodes[COUNTS][i]);
            let (blank, depth) = (counts >> 24 & 15, counts >> 16 & 0x7f);
            let cell = (blank + (0x1f4c >> (4 * direction))) % 16;
            self.nodes[COUNTS][i] = counts & 0xffff | (depth + 1) << 16 | cell << 24;
            self.nodes[STATE][i] = transition(self.nodes[STATE][i], direction);
            let taken = direction << (2 * depth % 32);
            self.nodes[TRAIL][i] |= choose(depth / 16 == 0, taken, 0);
            self.nodes[TRAIL + 1][i] |= choose(depth / 16 == 1, taken, 0);

            let straight = self.slide_view(0, i, cell, blank);
            let mirrored = self.slide_view(1, i, mirror(cell), mirror(blank));
            // The move is up or down in just one view, and only there the order changes.
            let upright = direction < LEFT as u32;
            let places = count_halves(choose(upright, straight.1, mirrored.1));
            let order = (choose(upright, straight.0, mirrored.0) & ORDER) >> 16;
            self.order[i] = carry(places & 0xffff, places >> 16) * orders + order;
        }
    }

    /// Returns the group's placement, and its cells before the tile: in the low
    /// half for where that was, in the high half for where it is.
    #[inline(always)]
    fn slide_view(&mut self, view: usize, i: usize, cell: u32, blank: u32) -> (u32, u32) {
        let [a, b, c] = self.placements(view, i);
        let (from, to) = (1 << cell, 1 << blank);
        let before = choose(a & from != 0, a, choose(b & from != 0, b, c));
        let after = before ^ from ^ to;
        let view = &mut self.views[view];
        view.cell[i] = cell;
        view.placement[i] = before;
        view.change[i] = after.wrapping_sub(before);
        view.layout[i] = Layouts::key(after & 0xffff, cell);
        (after, before & (from - 1) | (after & (to - 1)) << 16)
    }

    #[inline(always)]
    fn look_up_moves(&mut self, count: usize, tables: &Tables, automaton: &[u32]) {
        let (layouts, after) = (&tables.layouts.entries[..], &tables.after[..]);
        for i in 0..count.min(BATCH) {
            self.views[0].layout[i] = layouts[self.views[0].layout[i] as usize];
            self.views[1].layout[i] = layouts[self.views[1].layout[i] as usize];
            self.order[i] = after[self.order[i] as usize].into();
            self.nodes[STATE][i] = automaton[self.nodes[STATE][i] as usize];
        }
    }

    /// Works out which bit of the tables each child needs.
    #[inline(always)]
    fn locate(&mut self, view: usize, orders: u32) {
        for i in 0..BATCH {
            let upright = (self.direction[i] < LEFT as u32) == (view == 0);
            let view = &mut self.views[view];
            let (cell, placement) = (view.cell[i] % 16, view.placement[i]);
            let order = choose(upright, self.order[i] & 0x3fff, (placement & ORDER) >> 16);
            view.change[i] = view.change[i]
                .wrapping_add(order << 16)
                .wrapping_sub(placement & ORDER);
            let row = Layouts::decode(view.layout[i], cell).wrapping_mul(orders);
            view.bit[i] = row.wrapping_add(order);
        }
    }

    #[inline(always)]
    fn look_up_bits(&mut self, count: usize, bits: &[u16]) {
        for i in 0..count.min(BATCH) {
            self.views[0].bits[i] = bits[self.views[0].bit[i] as usize / 16].into();
            self.views[1].bits[i] = bits[self.views[1].bit[i] as usize / 16].into();
        }
    }

    /// Moves the group's distance and the view's estimate up or down by one.
    #[inline(always)]
    fn update(&mut self, view: usize) {
        for i in 0..BATCH {
            let at = &self.views[view];
            let (cell, placement) = (1 << (at.cell[i] % 16), at.placement[i]);
            let bit = at.bits[i] >> (at.bit[i] % 16) & 1;
            let step = choose(placement.wrapping_add(1 << 30) >> 31 == bit, 1, u32::MAX);
            let change = at.change[i].wrapping_add(step << 30);
            self.nodes[COUNTS][i] = self.nodes[COUNTS][i].wrapping_add(step << (8 * view));
            let [a, b, c] = self.placements(view, i);
            self.nodes[3 * view][i] = a.wrapping_add(choose(a & cell != 0, change, 0));
            self.nodes[3 * view + 1][i] = b.wrapping_add(choose(b & cell != 0, change, 0));
            self.nodes[3 * view + 2][i] = c.wrapping_add(choose(c & cell != 0, change, 0));
        }
    }

    /// Flags the children to search on, and those to look at: leads and the goal.
    #[inline(always)]
    fn sift(&mut self, bound: u32, lead_limit: u32) {
        for i in 0..BATCH {
            let counts = self.nodes[COUNTS][i];
            let (straight, mirrored) = (counts & 0xff, counts >> 8 & 0xff);
            let (depth, blank) = (counts >> 16 & 0xff, counts >> 24 & 15);
            let exits = choose(blank < 8, 0x7ffb_6eea, 0x5dd9_7ffb) >> (blank % 8 * 4);
            let state = self.nodes[STATE][i] & (exits | !15);
            self.nodes[STATE][i] = state;
            let (open, within) = (state % 16 != 0, depth + straight.max(mirrored) <= bound);
            self.keep[i] = u8::from(open & within);
            self.lead[i] =
                u8::from(open & !within & (straight + mirrored < lead_limit) | (straight == 0));
        }
    }
}

struct Descent<'a, 'w> {
    search: &'a mut Search,
    /// The nodes to search below, last first.
    starts: Vec<Node>,
    bound: usize,
    automaton: &'a [u32],
    watch: &'a mut Watch<'w>,
}

impl Kernel for Descent<'_, '_> {
    type Output = Found;

    #[inline(always)]
    fn run<I: Instructions>(mut self, instructions: I) -> Found {
        let Search {
            tables,
            stack,
            leads,
        } = self.search;
        let (column, flags) = ([0; BATCH], [0; BATCH]);
        let view = View {
            cell: column,
            placement: column,
            change: column,
            layout: column,
            bit: column,
            bits: column,
        };
        let batch = &mut Batch {
            nodes: [column; WORDS],
            direction: column,
            views: [view; 2],
            order: column,
            keep: flags,
            lead: flags,
        };
        stack.height = 0;
        loop {
            while stack.height < BATCH && !self.starts.is_empty() {
                for (words, &word) in stack
                    .words
                    .iter_mut()
                    .zip(self.starts.pop().iter().flatten())
                {
                    words[stack.height] = word;
                }
                stack.height += 1;
            }
            let count = stack.pop(&mut batch.nodes);
            if count == 0 {
                return Ok(None);
            }
            self.watch.count(count)?;
            batch.take_directions();
            stack.push(&batch.nodes, &mut batch.keep, count, instructions);
            batch.slide(tables.row as u32);
            batch.look_up_moves(count, tables, self.automaton);
            batch.locate(0, tables.row as u32);
            batch.locate(1, tables.row as u32);
            batch.look_up_bits(count, &tables.bits);
            batch.update(0);
            batch.update(1);
            batch.sift(self.bound as u32, leads.by_estimate.len() as u32);
            stack.push(&batch.nodes, &mut batch.keep, count, instructions);
            let mut flagged = 0u128;
            for (chunk, flags) in batch.lead.chunks_exact(8).enumerate() {
                flagged |= u128::from(flag_bits(flags)) << (8 * chunk);
            }
            while (flagged.trailing_zeros() as usize) < count {
                let i = flagged.trailing_zeros() as usize;
                flagged &= flagged - 1;
                let node: Node = from_fn(|word| batch.nodes[word][i]);
                let [estimate, _, depth, _] = node[COUNTS].to_le_bytes();
                if estimate == 0 {
                    let direction =
                        |at: usize| (node[TRAIL + at / 16] >> (at % 16 * 2) & 3) as usize;
                    return Ok(Some((0..depth.min(32).into()).map(direction).collect()));
                }
                leads.offer(node);
            }
        }
    }
}
