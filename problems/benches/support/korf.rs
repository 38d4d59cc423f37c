//! Reads lists of boards in Korf's notation.

use puzzles::board::Board;
use std::fs;

pub struct Listed {
    // Not every benchmark picks boards by name.
    #[allow(dead_code)]
    pub name: String,
    pub board: Board,
    pub moves: usize,
}

/// A line holds a name, the tiles for the goal 0, 1, 2, …, and the fewest moves.
pub fn read(path: &str) -> Vec<Listed> {
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let listed = |line| parse(line).unwrap_or_else(|| panic!("{path}: not a board: {line}"));
    lines.map(listed).collect()
}

fn parse(line: &str) -> Option<Listed> {
    let mut words = line.split_whitespace();
    let name = words.next()?.to_string();
    let numbers: Vec<u8> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let (&moves, tiles) = numbers.split_last()?;
    let (board, moves) = (Board::new(&turn(Board::new(tiles)?.tiles()))?, moves.into());
    Some(Listed { name, board, moves })
}

/// Turns a board by half a circle, which takes the blank's home from first to last or back.
pub fn turn(tiles: &[u8]) -> Vec<u8> {
    let cells = tiles.len() as u8;
    tiles
        .iter()
        .rev()
        .map(|tile| (cells - tile) % cells)
        .collect()
}
