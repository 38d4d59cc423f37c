//! Cells, sets of cells and directions. Cells are counted row by row from 0.

/// A set of cells of a board up to 5×5, with bit `i` for cell `i`.
pub type Cells = u32;

// A direction's bit 1 is its axis, and flipping its bit 0 reverses it.
pub const UP: usize = 0;
pub const DOWN: usize = 1;
pub const LEFT: usize = 2;
pub const RIGHT: usize = 3;

/// A set of directions has bit `d` for direction `d`.
pub const ALL_DIRECTIONS: u32 = 0b1111;

/// The cell beside `cell`, which must not be at that edge.
#[inline]
pub fn step(side: usize, cell: usize, direction: usize) -> usize {
    let offsets = [-(side as isize), side as isize, -1, 1];
    (cell as isize + offsets[direction]) as usize
}

/// The directions that stay on the board.
#[inline(always)]
pub fn exits(side: u32, row: u32, column: u32) -> u32 {
    u32::from(row != 0) << UP
        | u32::from(row != side - 1) << DOWN
        | u32::from(column != 0) << LEFT
        | u32::from(column != side - 1) << RIGHT
}

/// The image of a cell in the main diagonal.
pub fn mirror(side: usize, cell: usize) -> usize {
    cell % side * side + cell / side
}

/// How many of `cells` come before the one cell in `single`.
#[inline(always)]
pub fn rank(cells: Cells, single: Cells) -> u32 {
    (cells & (single - 1)).count_ones()
}

/// The positions of the ones in `set`, lowest first.
pub fn members(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The sets of cells that a board's size decides.
#[derive(Clone, Copy)]
pub struct Grid {
    pub side: usize,
    pub all: Cells,
    /// The dark squares of a chessboard.
    pub dark: Cells,
    left_column: Cells,
}

impl Grid {
    pub fn new(side: usize) -> Grid {
        let select = |wanted: fn(usize, usize) -> bool| {
            let cells = (0..side * side).filter(|cell| wanted(cell / side, cell % side));
            cells.map(|cell| 1 << cell).sum()
        };
        Grid {
            side,
            all: select(|_, _| true),
            dark: select(|row, column| (row + column) % 2 == 1),
            left_column: select(|_, column| column == 0),
        }
    }

    /// The blank's home.
    pub fn last_cell(self) -> usize {
        self.side * self.side - 1
    }

    /// Moves all of `cells` one step. Those at that edge are lost.
    #[inline(always)]
    pub fn shift(self, cells: Cells, direction: usize) -> Cells {
        match direction {
            UP => cells >> self.side,
            DOWN => cells << self.side & self.all,
            LEFT => (cells & !self.left_column) >> 1,
            _ => cells << 1 & !self.left_column & self.all,
        }
    }

    /// The cells of `free` that can be reached from its first one.
    pub fn first_region(self, free: Cells) -> Cells {
        let (mut region, mut wider) = (0, 1 << free.trailing_zeros());
        while wider != region {
            region = wider;
            wider = (0..4).fold(region, |all, way| all | self.shift(region, way)) & free;
        }
        region
    }
}
