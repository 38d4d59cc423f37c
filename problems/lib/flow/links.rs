//! Lines on a board.

use super::board::Board;

/// For each cell its shape: one bit for each side that a line leaves by.
pub struct Links(pub Vec<u8>);

impl Links {
    pub fn none(board: &Board) -> Links {
        Links(vec![0; board.symbols.len()])
    }

    pub fn has(&self, cell: usize, side: usize) -> bool {
        self.0[cell] >> side & 1 == 1
    }

    pub fn toggle(&mut self, board: &Board, cell: usize, side: usize) {
        self.0[cell] ^= 1 << side;
        self.0[board.step(cell, side)] ^= 1 << (side ^ 2);
    }

    /// Takes away the path or loop that starts at `cell`, and returns its moves.
    pub fn take(&mut self, board: &Board, mut cell: usize) -> Vec<Move> {
        let mut moves = Vec::new();
        while let Some(side) = (0..4).find(|&side| self.has(cell, side)) {
            self.toggle(board, cell, side);
            moves.push((cell, side));
            cell = board.step(cell, side);
        }
        moves
    }

    pub fn of(board: &Board, paths: &[Vec<Move>]) -> Links {
        let mut links = Links::none(board);
        for &(cell, side) in paths.iter().flatten() {
            links.toggle(board, cell, side);
        }
        links
    }

    /// Takes away every pair's path, and leaves the loops.
    pub fn take_paths(&mut self, board: &Board) -> Paths {
        let starts = board.pairs.iter().map(|pair| pair[0]);
        starts.map(|start| self.take(board, start)).collect()
    }
}

/// A cell, and the side by which a line leaves it.
pub type Move = (usize, usize);

/// For each pair, the moves from its first end to the other.
pub type Paths = Vec<Vec<Move>>;
