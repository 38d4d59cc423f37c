//! Two searches for the shortest solution of a 3×3 board.
//!
//! Both return a route: the cells that the blank moves to. Both try the lowest
//! cell first, so of several shortest routes they find the same, the smallest.

pub mod bfs;
pub mod dfs;
pub mod notation;

use crate::board::Board;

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

/// A board in registers: four bits a cell, with cell 0 lowest.
#[derive(Clone, Copy)]
struct Position {
    tiles: u64,
    blank: u8,
}

impl Position {
    /// `None` if parity shows that no search would reach the goal.
    fn solvable(board: &Board) -> Option<Position> {
        assert_eq!(board.side(), 3, "these searches are for 3×3 boards");
        let pack = |tiles, &tile| tiles << 4 | u64::from(tile);
        board.is_solvable().then(|| Position {
            tiles: board.tiles().iter().rev().fold(0, pack),
            blank: board.blank() as u8,
        })
    }

    fn tile(self, cell: u8) -> usize {
        (self.tiles >> (4 * cell) & 15) as usize
    }

    fn moves(self) -> impl Iterator<Item = u8> {
        BESIDE[usize::from(self.blank)].iter().copied()
    }

    fn slide(self, cell: u8) -> Position {
        let tile = self.tile(cell) as u64;
        Position {
            tiles: self.tiles ^ tile << (4 * cell) ^ tile << (4 * self.blank),
            blank: cell,
        }
    }
}
