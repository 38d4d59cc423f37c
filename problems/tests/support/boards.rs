//! Every board of a kind, as tiles and as text, for sweeps and benchmarks.

// Each test and benchmark compiles its own copy, and uses a part of it.
#![allow(dead_code)]

use std::fmt::{Display, Write};

/// Every order of `0..count`.
pub fn permutations(count: u8) -> Vec<Vec<u8>> {
    (0..count).fold(vec![Vec::new()], |shorter, item| {
        let insert = |order: &Vec<u8>, at| [&order[..at], &[item], &order[at..]].concat();
        let places = 0..=usize::from(item);
        places
            .flat_map(|at| shorter.iter().map(move |order| insert(order, at)))
            .collect()
    })
}

/// The numbers on one line.
pub fn line(numbers: &[impl Display]) -> String {
    let mut text = String::new();
    for number in numbers {
        write!(text, "{number} ").unwrap();
    }
    text + "\n"
}

/// A 4×4 Flow Free board. Colours are handed out in reading order, so boards
/// that differ only in the colours' names are equal.
pub type FlowBoard = [u8; 16];

pub const EMPTY: u8 = b'W';
pub const COLOURS: &[u8] = b"RGBY";

/// Every board with that many pairs.
pub fn flow_boards(pairs: usize) -> Vec<FlowBoard> {
    fn place(board: FlowBoard, from: usize, colours: &[u8], boards: &mut Vec<FlowBoard>) {
        if colours.is_empty() {
            return boards.push(board);
        }
        let empty_from = |from| (from..16).filter(|&cell| board[cell] == EMPTY);
        for first in empty_from(from) {
            for second in empty_from(first + 1) {
                let mut next = board;
                (next[first], next[second]) = (colours[0], colours[0]);
                place(next, first + 1, &colours[1..], boards);
            }
        }
    }
    let mut boards = Vec::new();
    place([EMPTY; 16], 0, &COLOURS[..pairs], &mut boards);
    boards
}

pub fn flow_text(boards: &[FlowBoard]) -> Vec<u8> {
    let rows = boards.iter().flat_map(|board| board.chunks(4));
    rows.flat_map(|row| row.iter().chain(b"\n"))
        .copied()
        .collect()
}
