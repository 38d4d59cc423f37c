//! The search without tables, for boards of any size.
//!
//! Its estimate is the Manhattan distance plus linear conflicts: of the tiles
//! that are in their home row, all but an increasing subsequence must leave the
//! row and come back, and likewise in each column.

use super::geometry::{exits, members, step, LEFT};
use super::pruning::{transition, FIRST_STATE};
use super::watch::{Abandoned, Found, Watch};
use crate::board::Board;

/// Indexes a pair by row and column.
const ROW: usize = 0;
const COLUMN: usize = 1;

pub struct Search<'a> {
    side: usize,
    /// The blank's cell at the start.
    blank: usize,
    /// The home of the tile on each cell, as row and column. The blank has none.
    homes: Vec<[u8; 2]>,
    places: Vec<[u8; 2]>,
    exits: Vec<u8>,
    /// The extra moves that each row and each column forces.
    detours: [[u8; 10]; 2],
    automaton: &'a [u32],
    /// The solution, last move first.
    moves: Vec<usize>,
}

const NO_HOME: [u8; 2] = [u8::MAX; 2];

impl<'a> Search<'a> {
    /// Looks for a solution of `bound` moves.
    pub fn search(mut self, bound: usize, watch: &mut Watch) -> Found {
        let found = self.descend(self.blank, FIRST_STATE, self.estimate(), bound, watch)?;
        Ok(found.then(|| self.moves.into_iter().rev().collect()))
    }

    pub fn new(board: &Board, automaton: &'a [u32]) -> Self {
        let side = board.side();
        let place = |cell: usize| [(cell / side) as u8, (cell % side) as u8];
        let home = |&tile: &u8| usize::from(tile).checked_sub(1).map_or(NO_HOME, place);
        let mut search = Search {
            side,
            blank: board.blank(),
            homes: board.tiles().iter().map(home).collect(),
            places: (0..side * side).map(place).collect(),
            exits: (0..side * side).map(|cell| exits(side, cell)).collect(),
            detours: [[0; 10]; 2],
            automaton,
            moves: Vec::new(),
        };
        for line in 0..side {
            search.detours[ROW][line] = search.detour(ROW, line);
            search.detours[COLUMN][line] = search.detour(COLUMN, line);
        }
        search
    }

    pub fn estimate(&self) -> usize {
        let tiles = self.homes.iter().zip(&self.places);
        let manhattan = tiles
            .filter(|(&home, _)| home != NO_HOME)
            .map(|(home, at)| home[ROW].abs_diff(at[ROW]) + home[COLUMN].abs_diff(at[COLUMN]));
        let detours = self.detours.iter().flatten().copied();
        manhattan.chain(detours).map(usize::from).sum()
    }

    /// The extra moves that one row or column forces.
    fn detour(&self, axis: usize, line: usize) -> u8 {
        let (first, stride) = [(line * self.side, 1), (line, self.side)][axis];
        // Patience sorting: a bit for the top of each pile. A tile that covers
        // another, and so starts no pile, is one that has to leave.
        let (mut tops, mut leaving) = (0u32, 0);
        for place in 0..self.side {
            let home = self.homes[first + place * stride];
            let tile = u32::from(usize::from(home[axis]) == line) << (home[axis ^ 1] % 16);
            let higher = tops & tile.wrapping_neg();
            tops ^= tile | higher & higher.wrapping_neg();
            leaving += u8::from(higher != 0);
        }
        2 * leaving
    }

    /// Whether the goal is within `budget` moves.
    fn descend(
        &mut self,
        blank: usize,
        state: u32,
        estimate: usize,
        budget: usize,
        watch: &mut Watch,
    ) -> Result<bool, Abandoned> {
        if estimate == 0 {
            return Ok(true);
        }
        let directions = self.exits[blank] & state as u8;
        watch.count(directions.count_ones() as usize)?;
        for direction in members(directions.into()) {
            let cell = step(self.side, blank, direction);
            let axis = if direction < LEFT { ROW } else { COLUMN };
            let home = self.homes[cell][axis];
            let (from, to) = (self.places[cell][axis], self.places[blank][axis]);
            let mut next =
                estimate + usize::from(to.abs_diff(home)) - usize::from(from.abs_diff(home));
            // Only a tile that enters or leaves its home line changes a detour.
            let line = usize::from(home);
            let detour = self.detours[axis][line];
            if next >= budget && (home != from || detour == 0) {
                continue;
            }
            self.homes.swap(blank, cell);
            if home == from || home == to {
                self.detours[axis][line] = self.detour(axis, line);
                next = next + usize::from(self.detours[axis][line]) - usize::from(detour);
            }
            let state = self.automaton[transition(state, direction as u32) as usize];
            if next < budget && self.descend(cell, state, next, budget - 1, watch)? {
                self.moves.push(direction);
                return Ok(true);
            }
            self.homes.swap(blank, cell);
            self.detours[axis][line] = detour;
        }
        Ok(false)
    }
}
