//! The nodes that wait to be searched, stored word by word as in a batch.

use super::batch::{lanes, Column, BATCH, KEEP};
use super::geometry::members;
use super::machine::{gather_bit, Simd};
use super::node::MOST_WORDS;
use std::{array::from_fn, convert::TryInto};

/// A batch leaves at most one more behind for each move of depth, and a search
/// seldom has over 64 such. The odd 16 put a node's words in different cache sets.
const CAPACITY: usize = 64 * BATCH + 16;

/// Above this, nodes are popped one by one, which takes only one place a move. The
/// rest holds a last batch, a whole solution of at most 256 moves, and a batch to read.
const NEARLY_FULL: usize = CAPACITY - 4 * BATCH;

pub struct Stack {
    /// `MOST_WORDS` columns, each of `CAPACITY` words.
    words: Vec<u32>,
    pub height: usize,
    /// The positions of the ones in each byte.
    ones: Box<[[u32; 8]; 256]>,
}

impl Stack {
    // Inlined, its large frame would cost every caller page faults.
    #[inline(never)]
    pub fn new() -> Stack {
        let ones = |byte: usize| {
            let mut ones = members(byte as u32);
            from_fn(|_| ones.next().unwrap_or(0) as u32)
        };
        Stack {
            words: vec![0; MOST_WORDS * CAPACITY],
            height: 0,
            ones: Box::new(from_fn(ones)),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, node: &[u32]) {
        for (column, &word) in self.words.chunks_exact_mut(CAPACITY).zip(node) {
            column[self.height] = word;
        }
        self.height += 1;
    }

    /// Pushes those of the first `count` nodes that are flagged to keep, eight at a time.
    #[inline(always)]
    pub fn push_kept(
        &mut self,
        nodes: &[Column],
        flags: &mut [u8; BATCH],
        count: usize,
        simd: Simd,
    ) {
        flags[count..].fill(0);
        let (words, mut top) = (&mut self.words[..MOST_WORDS * CAPACITY], self.height);
        for (chunk, flags) in flags[..lanes(count)].chunks_exact(8).enumerate() {
            let kept = gather_bit(flags, KEEP);
            let ones = self.ones[usize::from(kept)];
            // One check here spares one for each word.
            assert!(top <= CAPACITY - 8);
            for (word, column) in nodes.iter().enumerate() {
                let eight = column[8 * chunk..][..8].try_into().unwrap();
                words[word * CAPACITY + top..][..8].copy_from_slice(&simd.permute(eight, ones));
            }
            top += kept.count_ones() as usize;
        }
        self.height = top;
    }

    /// Moves up to a batch of nodes into `nodes`, and returns how many.
    #[inline(always)]
    pub fn pop(&mut self, nodes: &mut [Column]) -> usize {
        let most = if self.height < NEARLY_FULL { BATCH } else { 1 };
        let count = self.height.min(most);
        self.height -= count;
        for (column, words) in nodes.iter_mut().zip(self.words.chunks_exact(CAPACITY)) {
            column.copy_from_slice(&words[self.height..][..BATCH]);
        }
        count
    }
}
