//! Some solution of a sliding puzzle, at once, in the way that a person finds one.
//!
//! It finishes the top row, then the left column, and never touches them again,
//! which leaves a smaller board. Tiles go home two at a time, since the last of a
//! line cannot be put in alone without moving its neighbour.
//!
//! Each pair takes a breadth-first search over where it and the blank are. With m
//! cells that is m³ states, or 15,625 on 5×5.

use crate::board::Board;
use std::collections::VecDeque;

/// The cells that the blank moves to along a solution, if there is any.
pub fn solve(board: &Board) -> Option<Vec<usize>> {
    let (mut board, side) = (board.clone(), board.side());
    let (mut route, mut finished) = (Vec::new(), vec![false; side * side]);
    for corner in 0..side - 1 {
        let row: Vec<usize> = (corner..side).map(|at| corner * side + at).collect();
        let column: Vec<usize> = (corner + 1..side).map(|at| at * side + corner).collect();
        for homes in row.rchunks(2).rev().chain(column.rchunks(2).rev()) {
            // A tile that is left over makes a pair with itself. Only the last
            // 2×2 cells can fail, and they do on an unsolvable board.
            let homes = [homes[0], homes[homes.len() - 1]];
            for cell in bring_home(&board, homes, &finished)? {
                board.slide(cell);
                route.push(cell);
            }
            homes.iter().for_each(|&home| finished[home] = true);
        }
    }
    Some(route)
}

/// The shortest route that fills two `homes` and keeps off the `finished` cells.
fn bring_home(board: &Board, homes: [usize; 2], finished: &[bool]) -> Option<Vec<usize>> {
    let cells = finished.len();
    let number = |blank: usize, pair: [usize; 2]| (pair[0] * cells + pair[1]) * cells + blank;
    let pair = homes.map(|home| (0..cells).find(|&cell| board.home(cell) == home).unwrap());
    let start = number(board.blank(), pair);
    let mut came_from = vec![None; cells.pow(3)];
    let mut queue = VecDeque::from([(board.blank(), pair)]);
    loop {
        let (blank, pair) = queue.pop_front()?;
        let mut state = number(blank, pair);
        if pair == homes {
            let mut route = Vec::new();
            while state != start {
                route.push(state % cells);
                state = came_from[state]?;
            }
            route.reverse();
            return Some(route);
        }
        for next in board.beside(blank) {
            let moved = pair.map(|cell| if cell == next { blank } else { cell });
            if !finished[next] && came_from[number(next, moved)].is_none() {
                came_from[number(next, moved)] = Some(state);
                queue.push_back((next, moved));
            }
        }
    }
}
