//! Always extends the board that looks nearest to the goal, so its path is legal and not shortest.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io::Read;

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let (size, start) = text.trim().split_once(char::is_whitespace).unwrap();
    let size: usize = size.parse().unwrap();
    let start: Vec<u8> = start.trim().bytes().filter(|&byte| byte != b'/').collect();
    let steps = |one: usize, other: usize| {
        (one / size).abs_diff(other / size) + (one % size).abs_diff(other % size)
    };
    let distance = |board: &[u8]| -> usize {
        let tiles = board.iter().enumerate().filter(|&(_, &tile)| tile != b'_');
        tiles
            .map(|(cell, tile)| steps(cell, usize::from(tile - b'A')))
            .sum()
    };
    let mut earlier = HashMap::from([(start.clone(), None)]);
    let mut queue = BinaryHeap::from([(Reverse(distance(&start)), start)]);
    while let Some((Reverse(left), board)) = queue.pop().filter(|_| earlier.len() < MOST_BOARDS) {
        if left == 0 {
            let path: Vec<_> =
                std::iter::successors(Some(board), |board| earlier[board].clone()).collect();
            for board in path.iter().rev() {
                let rows: Vec<_> = board.chunks(size).map(String::from_utf8_lossy).collect();
                println!("{}", rows.join("/"));
            }
            return;
        }
        let blank = board.iter().position(|&tile| tile == b'_').unwrap();
        for cell in (0..size * size).filter(|&cell| steps(cell, blank) == 1) {
            let mut next = board.clone();
            next.swap(blank, cell);
            if !earlier.contains_key(&next) {
                earlier.insert(next.clone(), Some(board.clone()));
                queue.push((Reverse(distance(&next)), next));
            }
        }
    }
    println!("No path");
}

/// It gives up after this many.
const MOST_BOARDS: usize = 300_000;
