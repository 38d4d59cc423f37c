//! The nodes nearest to the goal among those that one bound cut off.
//!
//! They are tried first under the next bound. If that holds a solution, one of them
//! usually leads to it, which spares most of the last and largest search.

use super::node::{estimates, Node, COUNTS};

/// Two estimates of 64 moves: a node farther away than that is no lead.
const FIRST_LIMIT: usize = 128;

/// Leads that fail are wasted work, so their number stays a small share of the nodes.
const NODES_PER_LEAD: u64 = 16;
/// The room for leads. The most is about 2 MB of nodes.
const LEAST_ROOM: u64 = 16;
const MOST_ROOM: u64 = 1 << 15;

#[derive(Default)]
pub struct Leads {
    /// By the sum of their two estimates. The worst are dropped to make room.
    by_sum: Vec<Vec<Node>>,
    room: usize,
}

impl Leads {
    /// For the bound after one that took `nodes`. The default has room for none.
    pub fn after(nodes: u64) -> Leads {
        Leads {
            by_sum: vec![Vec::new(); FIRST_LIMIT],
            room: (LEAST_ROOM + nodes / NODES_PER_LEAD).min(MOST_ROOM) as usize,
        }
    }

    /// A lead's two estimates must sum to less than this.
    pub fn limit(&self) -> u32 {
        self.by_sum.len() as u32
    }

    #[inline(always)]
    pub fn offer(&mut self, node: Node) {
        let [straight, mirrored] = estimates(node[COUNTS]);
        if let Some(alike) = self.by_sum.get_mut((straight + mirrored) as usize) {
            alike.push(node);
            self.room -= 1;
            while self.room == 0 {
                self.room = self.by_sum.pop().map_or(1, |worst| worst.len());
            }
        }
    }

    /// The most promising come last.
    pub fn into_nodes(self) -> Vec<Node> {
        self.by_sum.into_iter().rev().flatten().collect()
    }
}
