//! Tries the highest cell first, so its shortest route need not be the smallest.

use std::collections::{HashSet, VecDeque};
use std::io::Read;

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let words = text.split(|next: char| !next.is_ascii_digit());
    let numbers: Vec<usize> = words.flat_map(str::parse).collect();
    let mut seen = HashSet::from([numbers.clone()]);
    let mut queue = VecDeque::from([(numbers, Vec::<String>::new())]);
    while let Some((board, route)) = queue.pop_front() {
        if board.iter().copied().eq(0..9) {
            return println!("{{{}}}", route.join(", "));
        }
        let blank = board.iter().position(|&tile| tile == 8).unwrap();
        for cell in [
            blank + 3,
            blank + 1,
            blank.wrapping_sub(1),
            blank.wrapping_sub(3),
        ] {
            if cell >= 9 || (cell / 3 != blank / 3 && cell % 3 != blank % 3) {
                continue;
            }
            let mut next = board.clone();
            next.swap(blank, cell);
            if seen.insert(next.clone()) {
                queue.push_back((next, [&route[..], &[cell.to_string()]].concat()));
            }
        }
    }
    println!("No solution");
}
