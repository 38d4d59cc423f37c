//! The orders in which a group's tiles can stand when read row by row.
//!
//! A sideways move keeps the order. A move up or down carries one tile past at
//! most three others. Orders are numbered in blocks, each one order under up to
//! 16 renamings of the tiles. Renaming and moving commute, and the renamings
//! form a group, so a move takes a whole block to one other block: one shuffle.

pub const LANES: usize = 16;
pub type Block = [u8; LANES];

/// The tiles 0, 1, … of a group, one a byte, and then the unused numbers.
pub type Order = [u8; 8];
pub const SORTED: Order = [0, 1, 2, 3, 4, 5, 6, 7];

/// Where a move takes the orders of one block.
pub struct Shuffle {
    pub lanes: Block,
    pub block: usize,
}

pub struct Orders {
    size: usize,
    /// By [`alphabetical_rank`].
    numbers: Vec<u16>,
    /// How many numbers there are, with the unused lanes of each block.
    pub count: usize,
    /// At `carry(from, to) * count + number`, the number after that move.
    pub after: Vec<u16>,
    /// The same by `carry(from, to)` and block.
    pub shuffles: Vec<Vec<Shuffle>>,
}

/// Names the move of the tile at place `from` in the order to place `to`.
#[inline(always)]
pub fn carry(from: u32, to: u32) -> u32 {
    from * 7 + to
}

impl Orders {
    pub fn new(size: usize) -> Orders {
        let all = permutations(size);
        let renamings: Vec<&Order> = all.iter().filter(|o| is_renaming(o, size)).collect();
        let mut numbers = vec![u16::MAX; all.len()];
        let mut blocks: Vec<Vec<Order>> = Vec::new();
        for order in &all {
            if numbers[alphabetical_rank(order, size)] == u16::MAX {
                let rename = |names: &&Order| order.map(|tile| names[usize::from(tile)]);
                let block: Vec<Order> = renamings.iter().map(rename).collect();
                for (lane, order) in block.iter().enumerate() {
                    numbers[alphabetical_rank(order, size)] = (blocks.len() * LANES + lane) as u16;
                }
                blocks.push(block);
            }
        }
        let (count, carries) = (blocks.len() * LANES, carry(size as u32, 0) as usize);
        let mut orders = Orders {
            size,
            numbers,
            count,
            after: vec![0; carries * count],
            shuffles: (0..carries).map(|_| Vec::new()).collect(),
        };
        for from in 0..size {
            for to in from.saturating_sub(3)..size.min(from + 4) {
                for (index, block) in blocks.iter().enumerate() {
                    orders.add_shuffle(from, to, index, block);
                }
            }
        }
        orders
    }

    pub fn number(&self, order: &Order) -> usize {
        usize::from(self.numbers[alphabetical_rank(order, self.size)])
    }

    fn add_shuffle(&mut self, from: usize, to: usize, index: usize, orders: &[Order]) {
        let carry = carry(from as u32, to as u32) as usize;
        // Unused lanes lead to an unused lane.
        let (mut lanes, mut block) = ([LANES as u8 - 1; LANES], 0);
        for (lane, mut order) in orders.iter().copied().enumerate() {
            let tile = order[from];
            for place in from..to {
                order[place] = order[place + 1];
            }
            for place in (to..from).rev() {
                order[place + 1] = order[place];
            }
            order[to] = tile;
            let number = self.number(&order);
            self.after[carry * self.count + index * LANES + lane] = number as u16;
            lanes[lane] = (number % LANES) as u8;
            block = number / LANES;
        }
        self.shuffles[carry].push(Shuffle { lanes, block });
    }
}

/// Picks the largest group of renamings that fits a block and divides the work.
fn is_renaming(names: &Order, size: usize) -> bool {
    match size {
        0..=3 => true,
        // The 12 even permutations of the first four tiles.
        4 | 5 => {
            let inversions = (0..4).map(|place| smaller_after(names, place));
            names[4] == 4 && inversions.sum::<usize>() % 2 == 0
        }
        // The 16 that keep the pairs 0-1, 2-3 and 4-5 together, and the last one last.
        _ => names[0] ^ names[1] == 1 && names[4] / 2 == 2 && names[5] / 2 == 2 && names[6] == 6,
    }
}

fn permutations(size: usize) -> Vec<Order> {
    let mut all = vec![SORTED];
    for last in 1..size {
        for index in 0..all.len() {
            for place in 0..last {
                let mut order = all[index];
                order.swap(place, last);
                all.push(order);
            }
        }
    }
    all
}

fn alphabetical_rank(order: &Order, size: usize) -> usize {
    (0..size).fold(0, |rank, place| {
        rank * (size - place) + smaller_after(order, place)
    })
}

fn smaller_after(order: &Order, place: usize) -> usize {
    order[place..].iter().filter(|&&t| t < order[place]).count()
}
