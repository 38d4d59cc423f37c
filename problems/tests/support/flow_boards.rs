//! Seeded Flow Free boards of any size, for the tests and benchmark of `flow-paths`.

// Each test and benchmark compiles its own copy, and uses a part of it.
#![allow(dead_code)]

use super::support::Random;
use std::fmt;

const SYMBOLS: &[u8] = b"RGBYOCMmPAWgTbcpDEFHIJKLNQSUVXZadefhijklnoqrstuvwxyz0123456789";

/// Cells are numbered in reading order, from 0.
#[derive(Clone)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    /// Two cells for each path.
    pub ends: Vec<usize>,
}

impl Grid {
    fn blank(width: usize, height: usize) -> Grid {
        let ends = Vec::new();
        Grid {
            width,
            height,
            ends,
        }
    }

    /// Ends thrown anywhere. Most such boards have no solution.
    pub fn scattered(width: usize, height: usize, pairs: usize, random: &mut Random) -> Grid {
        let mut ends: Vec<_> = (0..width * height).collect();
        random.shuffle(&mut ends);
        ends.truncate(2 * pairs);
        Grid {
            width,
            height,
            ends,
        }
    }

    /// One winding path through every cell, cut into `pairs` pieces. So there is
    /// a solution, but mostly only one whose paths run beside themselves.
    pub fn winding(width: usize, height: usize, pairs: usize, random: &mut Random) -> Grid {
        let (mut grid, cells) = (Grid::blank(width, height), width * height);
        let mut path: Vec<_> = (0..cells).collect();
        path.chunks_mut(width)
            .skip(1)
            .step_by(2)
            .for_each(<[_]>::reverse);
        // Each step joins a tip to a neighbour, and breaks the loop that this makes.
        for _ in 0..20 * cells {
            if random.below(2) == 0 {
                path.reverse();
            }
            let beside = grid.neighbours(path[0]);
            let chosen = beside[random.below(beside.len())];
            let at = path.iter().position(|&cell| cell == chosen).unwrap();
            path[..at].reverse();
        }
        let mut cuts: Vec<_> = (1..pairs)
            .map(|_| random.below(cells - 2 * pairs + 1))
            .collect();
        cuts.extend([0, cells - 2 * pairs]);
        cuts.sort_unstable();
        for (piece, cut) in cuts.windows(2).enumerate() {
            grid.ends
                .extend([path[cut[0] + 2 * piece], path[cut[1] + 2 * piece + 1]]);
        }
        grid
    }

    /// Two ends trade places. The board still passes the chessboard count.
    pub fn with_two_ends_swapped(mut self, random: &mut Random) -> Grid {
        let (first, second) = (random.below(self.ends.len()), random.below(self.ends.len()));
        self.ends.swap(first, second);
        self
    }

    /// By plain enumeration, so only for small boards.
    pub fn is_solvable(&self) -> bool {
        let cells = 0..self.width * self.height;
        let beside: Vec<_> = cells.clone().map(|cell| self.neighbours(cell)).collect();
        let empty = cells.filter(|cell| !self.ends.contains(cell));
        enumerate(
            &beside,
            &self.ends,
            self.ends[0],
            empty.map(|cell| 1 << cell).sum(),
        )
    }

    fn neighbours(&self, cell: usize) -> Vec<usize> {
        let (row, column) = (cell / self.width, cell % self.width);
        let up = (row > 0).then(|| cell - self.width);
        let down = (row + 1 < self.height).then_some(cell + self.width);
        let left = (column > 0).then(|| cell - 1);
        let right = (column + 1 < self.width).then_some(cell + 1);
        [up, down, left, right].into_iter().flatten().collect()
    }
}

/// Tries every way on from `head` to `ends[1]`, and then the later pairs.
fn enumerate(beside: &[Vec<usize>], ends: &[usize], head: usize, empty: u64) -> bool {
    beside[head].iter().any(|&next| match ends {
        [_, goal] if next == *goal => empty == 0,
        [_, goal, later @ ..] if next == *goal => enumerate(beside, later, later[0], empty),
        _ => empty >> next & 1 == 1 && enumerate(beside, ends, next, empty ^ 1 << next),
    })
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut cells = vec![b'.'; self.width * self.height];
        for (at, &cell) in self.ends.iter().enumerate() {
            cells[cell] = SYMBOLS[at / 2];
        }
        writeln!(f, "{} {}", self.width, self.height)?;
        cells
            .chunks(self.width)
            .try_for_each(|row| writeln!(f, "{}", String::from_utf8_lossy(row)))
    }
}
