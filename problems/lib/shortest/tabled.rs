//! The search with tables: depth-first, but a batch of nodes at a time.

use super::batch::{lanes, Batch, Column, Node, BATCH, COUNTS, STATE, TRAIL, WORDS};
use super::geometry::{exits, members, mirror};
use super::machine::{self, gather_bit, Simd};
use super::tables::Tables;
use super::watch::{Found, Watch};
use crate::board::Board;
use std::{array::from_fn, convert::TryInto};

/// Not a power of two, so that a node's words fall into different cache sets.
const STACK: usize = 40 * BATCH + 16;

pub struct Search {
    pub tables: Tables,
    stack: Box<Stack>,
    /// By the sum of their two estimates. The worst are dropped to make room.
    leads: Vec<Vec<Node>>,
}

struct Stack {
    words: [[u32; STACK]; WORDS],
    height: usize,
    /// The positions of the ones in each byte.
    ones: [[u32; 8]; 256],
}

impl Search {
    // Inlined, its large frame would cost every caller page faults.
    #[inline(never)]
    pub fn new(tables: Tables) -> Search {
        let ones = from_fn(|byte| {
            let mut ones = members(byte as u16);
            from_fn(|_| ones.next().unwrap_or(0) as u32)
        });
        let (words, height) = ([[0; STACK]; WORDS], 0);
        let (stack, leads) = (
            Box::new(Stack {
                words,
                height,
                ones,
            }),
            Vec::new(),
        );
        Search {
            tables,
            stack,
            leads,
        }
    }

    /// The node of `board`, and its estimate.
    pub fn root(&self, board: &Board) -> (Node, usize) {
        let home = |cell: u32| (u32::from(board.tiles()[cell as usize]) + 15) % 16;
        let views = [
            from_fn(|i| home(i as u32)),
            from_fn(|i| mirror(home(mirror(i as u32)))),
        ];
        let mut root = [0; WORDS];
        for word in 0..6 {
            let [cells, order, distance] = self.tables.place(word % 3, views[word / 3]);
            root[word] = cells | order << 16 | distance << 30;
            root[COUNTS] += distance << (word / 3 * 8);
        }
        let [straight, mirrored, ..] = root[COUNTS].to_le_bytes();
        root[COUNTS] |= (board.blank() as u32) << 24;
        root[STATE] = exits(4, board.blank());
        (root, straight.max(mirrored).into())
    }

    /// The leads of the last search, the most promising last.
    pub fn take_leads(&mut self) -> Vec<Node> {
        self.leads.drain(..).rev().flatten().collect()
    }

    /// Looks for a solution of `bound` moves below `starts`, last first, and
    /// keeps fewer than `room` leads.
    pub fn search(
        &mut self,
        mut starts: Vec<Node>,
        bound: usize,
        mut room: usize,
        automaton: &[u32],
        watch: &mut Watch,
    ) -> Found {
        let Search {
            tables,
            stack,
            leads,
        } = self;
        *leads = vec![Vec::new(); if room > 0 { 128 } else { 0 }];
        stack.height = 0;
        let batch = &mut Batch::new();
        machine::run(
            #[inline(always)]
            move |simd| loop {
                while stack.height < BATCH && !starts.is_empty() {
                    let node = starts.pop().unwrap();
                    (0..WORDS).for_each(|word| stack.words[word][stack.height] = node[word]);
                    stack.height += 1;
                }
                let count = stack.pop(&mut batch.nodes);
                if count == 0 {
                    return Ok(None);
                }
                watch.count(count as u64)?;
                batch.take_directions(count);
                stack.push(batch, count, simd);
                batch.step(count, tables, automaton, bound as u32, leads.len() as u32);
                stack.push(batch, count, simd);
                let eights = batch.flags.chunks_exact(8);
                let mut notable = eights.rfold(0, |all, f| all << 8 | gather_bit(f, 1) as u128);
                while notable != 0 {
                    let lane = notable.trailing_zeros() as usize;
                    notable &= notable - 1;
                    let mut node = [0; WORDS];
                    (0..WORDS).for_each(|word| node[word] = batch.nodes[word][lane]);
                    let [straight, mirrored, depth, _] = node[COUNTS].to_le_bytes();
                    if straight == 0 {
                        let direction = |at| (node[TRAIL] >> (2 * at)) as usize % 4;
                        return Ok(Some((0..depth.min(16)).map(direction).collect()));
                    }
                    if let Some(alike) = leads.get_mut(usize::from(straight + mirrored)) {
                        alike.push(node);
                        room -= 1;
                        while room == 0 {
                            room = leads.pop().map_or(1, |worst| worst.len());
                        }
                    }
                }
            },
        )
    }
}

impl Stack {
    /// Pushes the flagged nodes among the first `count`.
    #[inline(always)]
    fn push(&mut self, batch: &mut Batch, count: usize, simd: Simd) {
        batch.flags[count..].fill(0);
        let mut top = self.height;
        for (chunk, flags) in batch.flags[..lanes(count)].chunks_exact(8).enumerate() {
            let chosen = gather_bit(flags, 0);
            let ones = self.ones[usize::from(chosen)];
            assert!(top <= STACK - 8);
            for (column, stack) in batch.nodes.iter().zip(&mut self.words) {
                let words = column[8 * chunk..][..8].try_into().unwrap();
                stack[top..top + 8].copy_from_slice(&simd.permute(words, ones));
            }
            top += chosen.count_ones() as usize;
        }
        self.height = top;
    }

    #[inline(always)]
    fn pop(&mut self, nodes: &mut [Column; WORDS]) -> usize {
        // When nearly full, go node by node: that needs only one place a move.
        let most = if self.height < STACK - 4 * BATCH {
            BATCH
        } else {
            1
        };
        let count = self.height.min(most);
        self.height -= count;
        for (column, stack) in nodes.iter_mut().zip(&self.words) {
            column.copy_from_slice(&stack[self.height..][..BATCH]);
        }
        count
    }
}
