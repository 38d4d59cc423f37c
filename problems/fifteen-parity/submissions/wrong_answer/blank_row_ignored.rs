//! Calls every even permutation solvable, wherever the blank is.

use std::io::Read;

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let words = text.split(|next: char| !next.is_ascii_digit());
    let numbers: Vec<usize> = words.flat_map(str::parse).collect();
    let blocks: Vec<usize> = numbers
        .iter()
        .map(|&block| if block == 0 { 16 } else { block })
        .collect();
    let smaller_after = |index: usize| {
        blocks[index..]
            .iter()
            .filter(|&&block| block < blocks[index])
            .count()
    };
    let inversions: usize = (0..16).map(smaller_after).sum();
    let blank = blocks.iter().position(|&block| block == 16).unwrap();
    let distance = 6 - blank / 4 - blank % 4;
    let parity = |number: usize| ["even", "odd"][number % 2];
    println!("permutation: {}", parity(inversions));
    println!("distance: {} ({})", distance, parity(distance));
    println!("{}solvable", if inversions % 2 == 0 { "" } else { "not " });
}
