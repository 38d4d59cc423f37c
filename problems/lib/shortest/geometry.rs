//! Directions, and the ways in which a group of tiles can cover the 4×4 board.

/// Directions of the blank. `direction ^ 1` is the opposite one, and
/// `direction ^ 2` its image in the main diagonal.
pub const UP: usize = 0;
pub const DOWN: usize = 1;
pub const LEFT: usize = 2;
pub const RIGHT: usize = 3;

/// A set of cells of the 4×4 board, one bit each.
pub type Cells = u16;

/// The cell beside `cell`, which must not be at that edge.
#[inline(always)]
pub fn step(side: usize, cell: usize, direction: usize) -> usize {
    cell.wrapping_add([side.wrapping_neg(), side, usize::MAX, 1][direction])
}

/// One bit for each direction that stays on the board.
pub fn exits(side: usize, cell: usize) -> u8 {
    let (row, column) = (cell / side, cell % side);
    u8::from(row > 0) << UP
        | u8::from(row + 1 < side) << DOWN
        | u8::from(column > 0) << LEFT
        | u8::from(column + 1 < side) << RIGHT
}

/// The image of a 4×4 cell in the main diagonal.
#[inline(always)]
pub fn mirror(cell: u32) -> u32 {
    (cell * 4 + cell / 4) % 16
}

/// How many of `cells` come before `cell`.
pub fn rank(cells: Cells, cell: usize) -> usize {
    (u32::from(cells) & ((1 << cell) - 1)).count_ones() as usize
}

/// The positions of the ones in `bits`.
pub fn members(mut bits: Cells) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Where a blank on any of `cells` gets by one move in `direction`.
fn shift(cells: Cells, direction: usize) -> Cells {
    let sideways = [(cells & 0xeeee) >> 1, (cells & 0x7777) << 1];
    [cells >> 4, cells << 4, sideways[0], sideways[1]][direction]
}

/// The cells that a group covers, and those that the blank can reach without
/// moving any of its tiles.
#[derive(Clone, Copy)]
pub struct Layout {
    pub covered: Cells,
    region: Cells,
}

/// One move of a group's tile.
#[derive(Clone, Copy)]
pub struct Move {
    /// The layout that it leads to.
    pub layout: u16,
    /// The tile's place in the group's order, before and after.
    pub from: u8,
    pub to: u8,
}

/// Numbers the layouts of each size of group from 0, by their covered cells.
pub struct Layouts {
    /// For each set of cells and half of the board: the first layout with the
    /// blank in that half, and below that two bits a cell to add to it.
    pub entries: Vec<u32>,
    pub by_size: [Vec<Layout>; 8],
}

impl Layouts {
    pub fn new(sizes: &[usize]) -> Layouts {
        let mut entries = vec![0; 2 << 16];
        let mut by_size: [Vec<Layout>; 8] = Default::default();
        let wanted = sizes.iter().fold(0, |all, size| all | 1 << size);
        for covered in (0..=Cells::MAX).filter(|cells| wanted >> cells.count_ones() & 1 == 1) {
            let layouts = &mut by_size[covered.count_ones() as usize];
            let (first, mut free) = (layouts.len(), !covered);
            while free != 0 {
                let region = flood(free & free.wrapping_neg(), free);
                layouts.push(Layout { covered, region });
                free &= !region;
            }
            // Now the regions that touch either half, at most four, are consecutive.
            layouts[first..].sort_by_key(|l| (l.region >> 8 != 0, l.region & 0xff == 0));
            for (number, layout) in layouts.iter().enumerate().skip(first) {
                for cell in members(layout.region) {
                    let entry = &mut entries[Layouts::key(covered.into(), cell as u32) as usize];
                    if *entry == 0 {
                        *entry = (number as u32 + 1) << 16;
                    }
                    *entry |= (number as u32 + 1 - (*entry >> 16)) << (cell % 8 * 2);
                }
            }
        }
        Layouts { entries, by_size }
    }

    /// Which of the entries to give to [`Layouts::decode`].
    #[inline(always)]
    pub fn key(covered: u32, blank: u32) -> u32 {
        covered * 2 + blank / 8
    }

    #[inline(always)]
    pub fn decode(entry: u32, blank: u32) -> u32 {
        ((entry >> 16) + (entry >> (blank % 8 * 2) & 3)).wrapping_sub(1)
    }

    #[inline(always)]
    pub fn number(&self, covered: Cells, blank: usize) -> usize {
        let entry = self.entries[Layouts::key(covered.into(), blank as u32) as usize];
        Layouts::decode(entry, blank as u32) as usize
    }

    /// The moves from `layout` in which the blank goes in `direction`.
    #[inline(always)]
    pub fn moves(&self, layout: Layout, direction: usize) -> impl Iterator<Item = Move> + '_ {
        members(shift(layout.region, direction) & layout.covered).map(move |tile| {
            let blank = step(4, tile, direction ^ 1);
            let covered = layout.covered ^ (1 << tile | 1 << blank);
            Move {
                layout: self.number(covered, tile) as u16,
                from: rank(layout.covered, tile) as u8,
                to: rank(covered, blank) as u8,
            }
        })
    }
}

fn flood(mut region: Cells, free: Cells) -> Cells {
    loop {
        let wider = (0..4).fold(region, |all, direction| all | shift(region, direction)) & free;
        if wider == region {
            return region;
        }
        region = wider;
    }
}
