//! Goes by the inversions alone, which is right only when n is odd.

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
    let verdict = if inversions % 2 == 0 {
        "Solve able"
    } else {
        "Not Possible"
    };
    println!(
        "{}\nNO of Inversion: {}\n{}",
        tiles.len() + 1,
        inversions,
        verdict
    );
}
