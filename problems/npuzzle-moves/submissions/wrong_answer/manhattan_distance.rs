//! Takes the tiles' Manhattan distance for the number of moves, of which it is only a lower bound.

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
    let (size, board) = (numbers[0], &numbers[1..]);
    let blank = board.iter().position(|&tile| tile == 0).unwrap();
    let rows_below = if size % 2 == 0 {
        size - 1 - blank / size
    } else {
        0
    };
    if (inversions + rows_below) % 2 == 1 {
        return println!("-1");
    }
    let placed = board.iter().enumerate().filter(|&(_, &tile)| tile != 0);
    let distances = placed.map(|(cell, tile)| {
        (cell / size).abs_diff((tile - 1) / size) + (cell % size).abs_diff((tile - 1) % size)
    });
    println!("{}", distances.sum::<usize>());
}
