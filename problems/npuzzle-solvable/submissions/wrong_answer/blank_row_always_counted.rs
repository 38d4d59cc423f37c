//! Adds the blank's row for every n, which is right only when n is even.

use std::io::Read;

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let words = text.split(|next: char| !next.is_ascii_digit());
    let numbers: Vec<usize> = words.flat_map(str::parse).collect();
    let tiles: Vec<usize> = numbers[1..]
        .iter()
        .copied()
        .filter(|&tile| tile != 0)
        .collect();
    let smaller_after = |index: usize| {
        tiles[index..]
            .iter()
            .filter(|&&tile| tile < tiles[index])
            .count()
    };
    let inversions: usize = (0..tiles.len()).map(smaller_after).sum();
    let size = numbers[0];
    let blank = numbers[1..].iter().position(|&tile| tile == 0).unwrap();
    let rows_below = size - 1 - blank / size;
    let verdict = if (inversions + rows_below) % 2 == 0 {
        "Solve able"
    } else {
        "Not Possible"
    };
    println!(
        "{}\nNO of Inversion: {}\n{}",
        size * size,
        inversions,
        verdict
    );
}
