//! The search with tables: depth-first, but a batch of nodes at a time.

use super::batch::{Batch, BATCH, NOTABLE};
use super::leads::Leads;
use super::machine::{self, gather_bit};
use super::node::{self, Node, Shape, COUNTS, MOST_WORDS};
use super::stack::Stack;
use super::tables::Tables;
use super::watch::{Found, Watch};

pub struct Search {
    pub tables: Tables,
    stack: Stack,
}

/// One depth-first pass.
pub struct Pass<'a> {
    /// The nodes to search below, last first.
    pub starts: Vec<Node>,
    /// The most moves that a solution may have.
    pub bound: usize,
    pub automaton: &'a [u32],
    /// Gathers the best of the nodes that the bound cuts off.
    pub leads: &'a mut Leads,
}

impl Search {
    pub fn new(tables: Tables) -> Search {
        let stack = Stack::new();
        Search { tables, stack }
    }

    pub fn run(&mut self, pass: Pass, watch: &mut Watch) -> Found {
        let Shape { side, groups } = Shape::of(&self.tables);
        match (side, groups) {
            (4, 3) => self.run_shaped::<4, 3>(pass, watch),
            (5, 4) => self.run_shaped::<5, 4>(pass, watch),
            (5, 5) => self.run_shaped::<5, 5>(pass, watch),
            _ => unreachable!("no partition has that shape"),
        }
    }

    #[inline(never)]
    fn run_shaped<const SIDE: u32, const GROUPS: usize>(
        &mut self,
        mut pass: Pass,
        watch: &mut Watch,
    ) -> Found {
        let (tables, stack) = (&self.tables, &mut self.stack);
        stack.height = 0;
        let batch = &mut Batch::<SIDE, GROUPS>::new();
        machine::run(
            #[inline(always)]
            move |simd| loop {
                let words = Batch::<SIDE, GROUPS>::SHAPE.words();
                while stack.height < BATCH && !pass.starts.is_empty() {
                    stack.push(&pass.starts.pop().unwrap()[..words]);
                }
                let count = stack.pop(&mut batch.nodes[..words]);
                if count == 0 {
                    return Ok(None);
                }
                watch.count(count as u64)?;
                // A node goes back on the stack, below its child, until it has had them all.
                batch.take_directions(count);
                stack.push_kept(&batch.nodes[..words], &mut batch.flags, count, simd);
                let (bound, lead_limit) = (pass.bound as u32, pass.leads.limit());
                batch.step(count, tables, pass.automaton, bound, lead_limit);
                stack.push_kept(&batch.nodes[..words], &mut batch.flags, count, simd);

                let gather = |all, eight| all << 8 | u128::from(gather_bit(eight, NOTABLE));
                let mut notable: u128 = batch.flags.chunks_exact(8).rfold(0, gather);
                while notable != 0 {
                    let lane = notable.trailing_zeros() as usize;
                    notable &= notable - 1;
                    let mut node = [0; MOST_WORDS];
                    (0..words).for_each(|word| node[word] = batch.nodes[word][lane]);
                    if node::estimates(node[COUNTS])[0] == 0 {
                        return Ok(Some(node::first_directions(&node)));
                    }
                    pass.leads.offer(node);
                }
            },
        )
    }
}
