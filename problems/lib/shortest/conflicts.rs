//! The search without tables, for boards of any size.
//!
//! Its estimate is the Manhattan distance plus linear conflicts: of the tiles in
//! their home row, all but an increasing subsequence must leave it and come
//! back, and likewise in each column.

use super::geometry::{exits, members, step};
use super::pruning::{transition, FIRST_STATE};
use super::watch::{Found, Watch};
use crate::board::{Board, LONGEST_SIDE};

/// A row and a column.
type Place = [u8; 2];
/// The blank's: in no row or column of any board.
const NO_HOME: Place = [LONGEST_SIDE as u8; 2];

pub struct Search {
    side: usize,
    blank: usize,
    /// The home of the tile on each cell.
    homes: Vec<Place>,
    /// Each cell's place and exits.
    cells: Vec<(Place, u32)>,
    /// The extra moves that each row and each column forces.
    detours: [[usize; LONGEST_SIDE]; 2],
}

impl Search {
    pub fn new(board: &Board) -> Search {
        let side = board.side();
        let place = |cell: usize| [(cell / side) as u8, (cell % side) as u8];
        let home = |&tile: &u8| usize::from(tile).checked_sub(1).map_or(NO_HOME, place);
        let with_exits = |at: Place| (at, exits(side as u32, at[0].into(), at[1].into()));
        let mut search = Search {
            side,
            blank: board.blank(),
            homes: board.tiles().iter().map(home).collect(),
            cells: (0..side * side).map(place).map(with_exits).collect(),
            detours: [[0; LONGEST_SIDE]; 2],
        };
        for axis in 0..2 {
            for line in 0..side {
                search.detours[axis][line] = search.detour(axis, line);
            }
        }
        search
    }

    pub fn estimate(&self) -> usize {
        let mut moves = self.detours.iter().flatten().sum();
        for (&home, (at, _)) in self.homes.iter().zip(&self.cells) {
            if home != NO_HOME {
                moves += usize::from(home[0].abs_diff(at[0]) + home[1].abs_diff(at[1]));
            }
        }
        moves
    }

    /// Looks for a solution of `bound` moves.
    pub fn run(&mut self, bound: usize, automaton: &[u32], watch: &mut Watch) -> Found {
        let start = (self.blank, FIRST_STATE, self.estimate());
        self.descend(start, bound, automaton, watch)
    }

    /// The extra moves that a row (axis 0) or a column (axis 1) forces.
    fn detour(&self, axis: usize, line: usize) -> usize {
        let (first, stride) = [(line * self.side, 1), (line, self.side)][axis];
        // Patience sorting, with a bit for the top of each pile. Each tile that
        // starts no pile stands for one that has to leave.
        let (mut tops, mut leaving) = (0u32, 0);
        for place in 0..self.side {
            let home = self.homes[first + place * stride];
            let tile = u32::from(usize::from(home[axis]) == line) << home[axis ^ 1];
            // The tile, if this is its line, covers the lowest top that is higher.
            let higher = tops & tile.wrapping_neg();
            let lowest = higher & higher.wrapping_neg();
            tops ^= tile | lowest;
            leaving += usize::from(higher != 0);
        }
        2 * leaving
    }

    fn descend(
        &mut self,
        (blank, state, estimate): (usize, u32, usize),
        budget: usize,
        automaton: &[u32],
        watch: &mut Watch,
    ) -> Found {
        if estimate == 0 {
            return Ok(Some(Vec::new()));
        }
        for direction in members(self.cells[blank].1 & state) {
            watch.count(1)?;
            let (cell, axis) = (step(self.side, blank, direction), direction / 2);
            let [from, to] = [cell, blank].map(|cell| self.cells[cell].0[axis] as usize);
            let home = self.homes[cell][axis] as usize;
            let mut next = estimate + to.abs_diff(home) - from.abs_diff(home);
            // Only a tile that enters or leaves its home line changes a detour.
            let detour = self.detours[axis][home];
            self.homes.swap(blank, cell);
            if home == to || home == from && detour > 0 {
                self.detours[axis][home] = self.detour(axis, home);
                next = next + self.detours[axis][home] - detour;
            }
            if next < budget {
                let state = automaton[transition(state, direction as u32) as usize];
                if let Some(rest) =
                    self.descend((cell, state, next), budget - 1, automaton, watch)?
                {
                    return Ok(Some([vec![direction], rest].concat()));
                }
            }
            self.homes.swap(blank, cell);
            self.detours[axis][home] = detour;
        }
        Ok(None)
    }
}
