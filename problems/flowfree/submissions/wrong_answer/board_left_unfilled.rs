//! Joins the pairs, and forgets that every cell has to lie on a path.

use std::io::Read;

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let mut cells: Vec<u8> = text.bytes().filter(u8::is_ascii_uppercase).collect();
    let mut pairs = Vec::new();
    for colour in *b"RGBY" {
        let ends: Vec<usize> = (0..16).filter(|&cell| cells[cell] == colour).collect();
        pairs.extend(ends.first().map(|&first| (first, ends[1])));
    }
    println!(
        "{}solvable",
        if joins(&mut cells, pairs[0].0, &pairs) {
            ""
        } else {
            "not "
        }
    );
}

/// Whether the first pair's path, which has reached `head`, and then the others can be finished.
fn joins(cells: &mut [u8], head: usize, pairs: &[(usize, usize)]) -> bool {
    let is_near = |cell: &usize| (cell / 4).abs_diff(head / 4) + (cell % 4).abs_diff(head % 4) == 1;
    (0..16).filter(is_near).any(|cell| {
        if cell == pairs[0].1 {
            return pairs.len() == 1 || joins(cells, pairs[1].0, &pairs[1..]);
        }
        if cells[cell] != b'W' {
            return false;
        }
        cells[cell] = b'#';
        let is_joined = joins(cells, cell, pairs);
        cells[cell] = b'W';
        is_joined
    })
}
