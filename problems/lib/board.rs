//! A small sliding-puzzle board, and the rule for which boards can be solved.

pub const LONGEST_SIDE: usize = 10;

/// The tiles row by row, 0 for the blank. The goal is 1, 2, … with the blank last.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    side: usize,
    tiles: Vec<u8>,
    blank: usize,
}

impl Board {
    /// `None` unless the tiles fill a square of side 2 to 10, each once.
    pub fn new<T: Copy + Into<u32>>(tiles: &[T]) -> Option<Board> {
        let side = (2..=LONGEST_SIDE).find(|side| side * side == tiles.len())?;
        let seen = tiles.iter().fold(0u128, |seen, &tile| {
            seen | 1u128.checked_shl(tile.into()).unwrap_or(0)
        });
        if seen != (1 << tiles.len()) - 1 {
            return None;
        }
        let tiles: Vec<u8> = tiles.iter().map(|&tile| tile.into() as u8).collect();
        let blank = tiles.iter().position(|&tile| tile == 0)?;
        Some(Board { side, tiles, blank })
    }

    /// The solved board. Panics unless `side` is 2 to 10.
    pub fn goal(side: usize) -> Board {
        let tiles: Vec<u32> = (1..(side * side) as u32).chain(Some(0)).collect();
        Board::new(&tiles).expect("the side is 2 to 10")
    }

    pub fn side(&self) -> usize {
        self.side
    }

    pub fn tiles(&self) -> &[u8] {
        &self.tiles
    }

    /// The blank's cell, counted row by row from 0.
    pub fn blank(&self) -> usize {
        self.blank
    }

    pub fn is_goal(&self) -> bool {
        (0..self.tiles.len()).all(|cell| self.home(cell) == cell)
    }

    /// The cells that share a side with `cell`, in ascending order.
    pub fn beside(&self, cell: usize) -> impl Iterator<Item = usize> {
        let (side, row, column) = (self.side, cell / self.side, cell % self.side);
        let cells = [
            (row > 0).then(|| cell - side),
            (column > 0).then(|| cell - 1),
            (column + 1 < side).then_some(cell + 1),
            (row + 1 < side).then_some(cell + side),
        ];
        IntoIterator::into_iter(cells).flatten()
    }

    /// Moves the blank to `cell`. Panics unless that is beside it.
    pub fn slide(&mut self, cell: usize) {
        assert_eq!(self.steps_to(cell), 1, "the cell is not beside the blank");
        self.tiles.swap(self.blank, cell);
        self.blank = cell;
    }

    /// Whether it takes an even number of swaps, of any two cells, to reach the goal.
    pub fn is_even_permutation(&self) -> bool {
        let mut homes: Vec<usize> = (0..self.tiles.len()).map(|cell| self.home(cell)).collect();
        let mut even = true;
        for cell in 0..homes.len() {
            while homes[cell] != cell {
                let home = homes[cell];
                homes.swap(cell, home);
                even = !even;
            }
        }
        even
    }

    /// The taxicab distance from the blank to the bottom right corner.
    pub fn blank_distance(&self) -> usize {
        self.steps_to(self.tiles.len() - 1)
    }

    /// A move is one swap and one step of the blank, so it flips both parities.
    /// They agree on the goal, and so must agree on any board that leads to it.
    pub fn is_solvable(&self) -> bool {
        self.is_even_permutation() == (self.blank_distance() % 2 == 0)
    }

    /// Where the goal has what is now on `cell`.
    pub fn home(&self, cell: usize) -> usize {
        match self.tiles[cell] {
            0 => self.tiles.len() - 1,
            tile => usize::from(tile) - 1,
        }
    }

    fn steps_to(&self, cell: usize) -> usize {
        let (side, blank) = (self.side, self.blank);
        (cell / side).abs_diff(blank / side) + (cell % side).abs_diff(blank % side)
    }
}
