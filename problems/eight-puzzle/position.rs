//! A 3×3 board and its moves. Cells are counted row by row, and tile t belongs on cell t.

const BLANK: u8 = 8;

/// The cells beside each cell, lowest first.
const BESIDE: [&[u8]; 9] = [
    &[1, 3],
    &[0, 2, 4],
    &[1, 5],
    &[0, 4, 6],
    &[1, 3, 5, 7],
    &[2, 4, 8],
    &[3, 7],
    &[4, 6, 8],
    &[5, 7],
];

#[derive(Clone, Copy)]
pub struct Position {
    /// Four bits a cell, with cell 0 lowest, so that a position fits in registers.
    tiles: u64,
    /// The blank's cell.
    pub blank: u8,
}

impl Position {
    /// `tiles` holds each of 0 to 8 once.
    pub fn new(tiles: [u8; 9]) -> Position {
        Position {
            tiles: tiles
                .iter()
                .rfold(0, |later, &tile| later << 4 | u64::from(tile)),
            blank: tiles.iter().take_while(|&&tile| tile != BLANK).count() as u8,
        }
    }

    pub fn tile(self, cell: u8) -> u8 {
        (self.tiles >> (4 * cell) & 0b1111) as u8
    }

    /// The positions one move away, with the blank's lowest cell first.
    pub fn neighbours(self) -> impl Iterator<Item = Position> {
        BESIDE[usize::from(self.blank)].iter().map(move |&cell| {
            // Flipping the bits in which two cells differ swaps them.
            let difference = u64::from(self.tile(cell) ^ BLANK);
            Position {
                tiles: self.tiles ^ difference << (4 * cell) ^ difference << (4 * self.blank),
                blank: cell,
            }
        })
    }

    /// A move takes a tile past two others or none, so the pairs of tiles that are
    /// in the wrong order stay even in number, as they are in the goal.
    pub fn is_solvable(self) -> bool {
        let mut inversions = 0;
        for cell in (0..9).filter(|&cell| cell != self.blank) {
            let is_smaller = |&later: &u8| self.tile(later) < self.tile(cell);
            inversions += (cell + 1..9).filter(is_smaller).count();
        }
        inversions % 2 == 0
    }
}
