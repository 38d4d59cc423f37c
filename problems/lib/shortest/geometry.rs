//! Cells and directions, and the ways in which a group can cover the 4×4 board.
//!
//! The blank's directions are 0 to 3: up, down, left and right.

use super::machine::Huge;
use super::orders::carry;

/// A set of cells of the 4×4 board.
pub type Cells = u16;

/// The cell beside `cell`, which must not be at that edge.
pub fn step(side: usize, cell: usize, direction: usize) -> usize {
    cell.wrapping_add([side.wrapping_neg(), side, usize::MAX, 1][direction])
}

/// A bit for each direction that stays on the board.
pub fn exits(side: usize, cell: usize) -> u32 {
    let along = |line| u32::from(line > 0) | u32::from(line + 1 < side) << 1;
    along(cell / side) | along(cell % side) << 2
}

/// The image of a cell in the main diagonal.
pub fn mirror(cell: u32) -> u32 {
    (cell * 4 + cell / 4) % 16
}

/// How many of `cells` come before `cell`.
pub fn rank(cells: Cells, cell: usize) -> u32 {
    (cells & ((1 << cell) - 1)).count_ones()
}

pub fn members(mut set: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// Moves all of `cells` one step.
fn shift(cells: Cells, direction: usize) -> Cells {
    [
        cells >> 4,
        cells << 4,
        cells >> 1 & 0x7777,
        cells << 1 & 0xeeee,
    ][direction]
}

/// The cells that a group covers, and those that the blank can reach between them.
#[derive(Clone, Copy)]
pub struct Layout {
    covered: Cells,
    region: Cells,
}

/// A move of a group's tile: the next layout, and the change of order.
pub struct Move {
    pub layout: u16,
    pub carry: u16,
}

/// Numbers the layouts of each size of group, ascending by covered cells.
pub struct Layouts {
    /// By covered cells and the blank's half of the board: a number in the top
    /// 16 bits, and for each cell of the blank two bits to add to it.
    pub entries: Huge<u32>,
    by_size: [Vec<Layout>; 8],
}

impl Layouts {
    pub fn new(groups: [Cells; 3]) -> Layouts {
        let (mut entries, mut by_size) = (Huge::zeroed(2 << 16), <[Vec<_>; 8]>::default());
        let sizes = groups.map(Cells::count_ones);
        for covered in (0..=Cells::MAX).filter(|cells| sizes.contains(&cells.count_ones())) {
            let layouts = &mut by_size[covered.count_ones() as usize];
            let (first, mut free) = (layouts.len(), !covered);
            while free != 0 {
                let (mut region, mut wider) = (0, free & free.wrapping_neg());
                while wider != region {
                    region = wider;
                    wider = (0..4).fold(region, |all, way| all | shift(region, way)) & free;
                }
                layouts.push(Layout { covered, region });
                free &= !region;
            }
            // This makes the regions that touch either half, at most four, consecutive.
            layouts[first..].sort_by_key(|l| (l.region > 0xff, l.region & 0xff == 0));
            for (layout, number) in layouts[first..].iter().zip(first as u32..) {
                for cell in members(layout.region) {
                    let entry: &mut u32 = &mut entries[covered as usize * 2 + cell / 8];
                    if *entry == 0 {
                        *entry = (number + 1) << 16;
                    }
                    *entry |= (number + 1 - (*entry >> 16)) << (cell % 8 * 2);
                }
            }
        }
        Layouts { entries, by_size }
    }

    /// The layouts of as many tiles as `cells`.
    pub fn like(&self, cells: Cells) -> &[Layout] {
        &self.by_size[cells.count_ones() as usize]
    }

    pub fn decode(entry: u32, blank: u32) -> u32 {
        ((entry >> 16) + (entry >> (blank % 8 * 2) & 3)).wrapping_sub(1)
    }

    pub fn number(&self, covered: Cells, blank: usize) -> usize {
        Layouts::decode(self.entries[covered as usize * 2 + blank / 8], blank as u32) as usize
    }

    #[inline(always)]
    pub fn moves(&self, from: Layout, direction: usize) -> impl Iterator<Item = Move> + '_ {
        members(shift(from.region, direction) & from.covered).map(move |tile| {
            let blank = step(4, tile, direction ^ 1);
            let covered = from.covered ^ 1 << tile ^ 1 << blank;
            Move {
                layout: self.number(covered, tile) as u16,
                carry: carry(rank(from.covered, tile), rank(covered, blank)) as u16,
            }
        })
    }
}
