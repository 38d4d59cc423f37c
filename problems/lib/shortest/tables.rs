//! The pattern databases of one partition of the tiles into three groups.
//!
//! A group's distance is the fewest moves of its own tiles that bring them home
//! when the other tiles move for free. Each move changes it by exactly one, so a
//! search that knows the old distance needs only bit 1 of the new one
//! (Clausecker and Reinefeld, 2019).

use super::geometry::{members, rank, Cells, Layouts};
use super::machine::{huge_vec, run};
use super::orders::{carry, Orders, LANES, SORTED};
use super::sweep::Sweeps;
use super::watch::{Abandoned, Watch};

struct Group {
    homes: Cells,
    orders: Orders,
    /// Added to the numbers of its orders, so that the groups share one range.
    first: usize,
}

pub struct Tables {
    groups: Vec<Group>,
    pub layouts: Layouts,
    /// How many numbers the orders of all groups take.
    pub row: usize,
    /// Bit 1 of each distance, at bit `layout * row + order`.
    pub bits: Vec<u16>,
    /// The order after a move, at `carry * row + order`.
    pub after: Vec<u16>,
}

/// Where a group's tiles are on one board.
pub struct Placement {
    pub covered: Cells,
    pub order: u32,
    pub distance: u32,
}

impl Tables {
    /// `partition` gives the group, `a` to `c`, of each cell's tile in the goal.
    pub fn build(partition: &str, watch: &mut Watch) -> Result<Tables, Abandoned> {
        let mut homes: [Cells; 3] = [0; 3];
        for (cell, group) in partition.bytes().filter(u8::is_ascii_lowercase).enumerate() {
            homes[usize::from(group - b'a')] |= 1 << cell;
        }
        homes.sort_by_key(|homes| homes.count_ones());
        let sizes = homes.map(|homes| homes.count_ones() as usize);
        let layouts = Layouts::new(&sizes);
        let (mut groups, mut row) = (Vec::new(), 0);
        for (&homes, &size) in homes.iter().zip(&sizes) {
            let (orders, first) = (Orders::new(size), row);
            row += orders.count;
            groups.push(Group {
                homes,
                orders,
                first,
            });
        }

        let mut after = vec![0; carry(sizes[2] as u32, 0) as usize * row];
        for Group { orders, first, .. } in &groups {
            for (all, own) in after.chunks_mut(row).zip(orders.after.chunks(orders.count)) {
                for (order, number) in all[*first..].iter_mut().zip(own) {
                    *order = *first as u16 + number;
                }
            }
        }

        let mut bits = huge_vec(0, layouts.by_size[sizes[2]].len() * row / LANES);
        let mut done = 0;
        while let Some(group) = groups.get(done) {
            // Two groups of seven at once would take too much memory.
            let alike = sizes[done..]
                .iter()
                .filter(|&&size| size == sizes[done] && size < 7)
                .count()
                .max(1);
            let (homes, layouts, orders) = (&homes[done..done + alike], &layouts, &group.orders);
            let (bits, stride) = (&mut bits[group.first / LANES..], row / LANES);
            match alike {
                1 => run(Sweeps::<1> {
                    homes,
                    layouts,
                    orders,
                    bits,
                    stride,
                    watch,
                })?,
                2 => run(Sweeps::<2> {
                    homes,
                    layouts,
                    orders,
                    bits,
                    stride,
                    watch,
                })?,
                _ => run(Sweeps::<3> {
                    homes,
                    layouts,
                    orders,
                    bits,
                    stride,
                    watch,
                })?,
            }
            done += alike;
        }
        Ok(Tables {
            groups,
            layouts,
            row,
            bits,
            after,
        })
    }

    /// Finds a group on a board, given as the home of each cell's tile.
    pub fn place(&self, index: usize, board: &[usize; 16]) -> Placement {
        let group = &self.groups[index];
        let (mut covered, mut order, mut blank) = (0, SORTED, 0);
        for (cell, &home) in board.iter().enumerate() {
            if group.homes >> home & 1 == 1 {
                order[rank(covered, cell)] = rank(group.homes, home) as u8;
                covered |= 1 << cell;
            } else if home == 15 {
                blank = cell;
            }
        }
        let order = (group.first + group.orders.number(&order)) as u32;
        let distance = self.walk_home(index, self.layouts.number(covered, blank), order);
        Placement {
            covered,
            order,
            distance,
        }
    }

    /// Recovers a whole distance by counting moves that lower it.
    fn walk_home(&self, index: usize, mut layout: usize, mut order: u32) -> u32 {
        let group = &self.groups[index];
        let all = &self.layouts.by_size[members(group.homes).count()];
        let bit = |layout: usize, order: u32| {
            let at = layout * self.row + order as usize;
            u32::from(self.bits[at / LANES] >> (at % LANES) & 1)
        };
        // Each move takes one tile to the other colour of a chessboard.
        let odd = ((all[layout].covered ^ group.homes) & 0x5a5a).count_ones() % 2;
        let start = 2 * bit(layout, order) + odd;
        let mut distance = 0;
        loop {
            let wanted = start.wrapping_sub(distance + 1) >> 1 & 1;
            let moves = (0..4).flat_map(|direction| self.layouts.moves(all[layout], direction));
            let mut neighbours = moves.map(|next| {
                let row = carry(next.from.into(), next.to.into()) * self.row as u32;
                (
                    usize::from(next.layout),
                    u32::from(self.after[(row + order) as usize]),
                )
            });
            match neighbours.find(|&(layout, order)| bit(layout, order) == wanted) {
                Some(nearer) => (layout, order) = nearer,
                None => return distance,
            }
            distance += 1;
        }
    }
}
