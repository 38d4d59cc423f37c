//! Numbers the ways in which a group of tiles can lie on the board.
//!
//! A *layout* is the cells that the group covers, and the region that the blank
//! is in. The other tiles move for free, so the blank's exact cell does not matter.

use super::geometry::{members, rank, step, Cells, Grid};
use super::machine::Huge;
use super::orders::{carry, LARGEST_GROUP};

#[derive(Clone, Copy)]
pub struct Layout {
    covered: Cells,
    region: Cells,
}

/// A move of a group's tile: the next layout, and the change of order.
pub struct Move {
    pub layout: u32,
    pub carry: u32,
}

/// A run of cells. An *entry* tells the layout for one set of covered cells and a blank
/// in one band: it has a number, and below that a few bits for each cell to add to it.
///
/// With 4 cells of 3 bits, the entry `70 | 1 1 0 0` says that a blank in the band's
/// first two cells gives layout 70, and one in the last two layout 71.
struct Band {
    cells: u32,
    bits: u32,
}

impl Band {
    /// The number takes 15 bits on 4×4, where at most four regions touch a half of the
    /// board. It takes 18 on 5×5, where six tiles leave at most five regions in all.
    const fn of(side: u32) -> Band {
        match side {
            4 => Band { cells: 8, bits: 2 },
            _ => Band { cells: 4, bits: 3 },
        }
    }

    const fn count(side: u32) -> u32 {
        (side * side - 1) / Band::of(side).cells + 1
    }
}

/// The cells in the low half of a set: about half of a 5×5 board, so both halves index small tables.
const LOW_CELLS: u32 = 12;

/// The layouts of each size of group, ascending by covered cells.
pub struct Layouts {
    pub grid: Grid,
    /// A 5×5 board has too many sets of cells for a table. So a set is cut in two,
    /// and its place is where its high half starts plus the rank of its low half.
    starts: Vec<u32>,
    ranks: Vec<u32>,
    /// By the place of the covered cells, then by band.
    pub entries: Huge<u32>,
    by_size: [Vec<Layout>; LARGEST_GROUP + 1],
}

impl Layouts {
    /// For groups of these `sizes`, which ascend.
    pub fn new(grid: Grid, sizes: &[u32]) -> Layouts {
        let (least, most) = (sizes[0], sizes[sizes.len() - 1]);
        // Sorted by size, the low halves that can complete a high half stand together.
        let mut lows: Vec<Cells> = (0..1 << LOW_CELLS).collect();
        lows.sort_by_key(|low| low.count_ones());
        let mut ranks = vec![0; lows.len()];
        for (rank, &low) in (0..).zip(&lows) {
            ranks[low as usize] = rank;
        }
        let (mut sets, mut starts) = (Vec::new(), Vec::new());
        for high in 0..=grid.all >> LOW_CELLS {
            let size = |low: &Cells| high.count_ones() + low.count_ones();
            let first = lows.partition_point(|low| size(low) < least);
            let end = lows.partition_point(|low| size(low) <= most);
            starts.push(sets.len().wrapping_sub(first) as u32);
            sets.extend(lows[first..end].iter().map(|low| high << LOW_CELLS | low));
        }
        let places = if grid.side == 4 { 1 << 16 } else { sets.len() };
        let mut layouts = Layouts {
            grid,
            starts,
            ranks,
            entries: Huge::zeroed(places * Band::count(grid.side as u32) as usize),
            by_size: Default::default(),
        };
        sets.retain(|covered| sizes.contains(&covered.count_ones()));
        sets.into_iter().for_each(|covered| layouts.add(covered));
        layouts
    }

    /// Adds a layout for each region that `covered` leaves, and the entries that find them.
    fn add(&mut self, covered: Cells) {
        let side = self.grid.side as u32;
        let Band { cells, bits } = Band::of(side);
        let start = self.entry_index(side, covered, 0) as usize;
        let layouts = &mut self.by_size[covered.count_ones() as usize];
        let (first, mut free) = (layouts.len(), self.grid.all & !covered);
        while free != 0 {
            let region = self.grid.first_region(free);
            layouts.push(Layout { covered, region });
            free &= !region;
        }
        // In order of their middles, the regions that touch a band have consecutive numbers on 4×4.
        layouts[first..].sort_by_key(|layout| {
            let last_cell = Cells::BITS - 1 - layout.region.leading_zeros();
            layout.region.trailing_zeros() / cells + last_cell / cells
        });
        for band in 0..Band::count(side) {
            let (mut least, mut offsets) = (None, 0);
            for (number, layout) in (first as u32..).zip(&layouts[first..]) {
                for cell in members((layout.region >> (band * cells)) % (1 << cells)) {
                    let offset = number - *least.get_or_insert(number);
                    assert!(offset < 1 << bits);
                    offsets |= offset << (bits * cell as u32);
                }
            }
            self.entries[start + band as usize] = least.unwrap_or(0) << (bits * cells) | offsets;
        }
    }

    /// The layouts of as many tiles as `cells`.
    pub fn like(&self, cells: Cells) -> &[Layout] {
        &self.by_size[cells.count_ones() as usize]
    }

    /// `side` is the grid's own; a caller that has it as a constant gets faster code.
    #[inline(always)]
    pub fn entry_index(&self, side: u32, covered: Cells, blank: u32) -> u32 {
        let (high, low) = (covered >> LOW_CELLS, covered % (1 << LOW_CELLS));
        let place = match side {
            4 => covered,
            _ => self.starts[high as usize].wrapping_add(self.ranks[low as usize]),
        };
        place * Band::count(side) + blank / Band::of(side).cells
    }

    /// The number of the layout that an entry gives for the blank's cell.
    #[inline(always)]
    pub fn decode(side: u32, entry: u32, blank: u32) -> u32 {
        let Band { cells, bits } = Band::of(side);
        (entry >> (bits * cells)) + (entry >> (bits * (blank % cells))) % (1 << bits)
    }

    #[inline(always)]
    pub fn number(&self, covered: Cells, blank: usize) -> u32 {
        let blank = blank as u32;
        let on = |side| {
            Layouts::decode(
                side,
                self.entries[self.entry_index(side, covered, blank) as usize],
                blank,
            )
        };
        // With the side as a constant, no division is left.
        if self.grid.side == 4 {
            on(4)
        } else {
            on(5)
        }
    }

    /// The moves in which the blank goes in `direction`, and a tile of the group comes back.
    #[inline(always)]
    pub fn moves(&self, from: Layout, direction: usize) -> impl Iterator<Item = Move> + '_ {
        members(self.grid.shift(from.region, direction) & from.covered).map(move |cell| {
            let (left, entered) = (1 << cell, 1 << step(self.grid.side, cell, direction ^ 1));
            let covered = from.covered ^ left ^ entered;
            Move {
                layout: self.number(covered, cell),
                carry: carry(rank(from.covered, left), rank(covered, entered)),
            }
        })
    }
}
