//! Joins each pair in turn by a shortest path, and forgets that every cell has to lie on a path.

use std::collections::{HashMap, VecDeque};
use std::io::Read;

type Cell = (usize, usize);

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let mut rows: Vec<Vec<char>> = text
        .lines()
        .filter(|line| !line.contains(' '))
        .map(|line| line.chars().collect())
        .collect();
    let mut ends = Vec::new();
    for (row, symbols) in rows.iter().enumerate() {
        let marked = symbols
            .iter()
            .enumerate()
            .filter(|&(_, &symbol)| symbol != '.');
        ends.extend(marked.map(|(column, &symbol)| (symbol, (row, column))));
    }
    ends.sort_unstable();
    let mut lines = vec!["solvable".to_owned()];
    for pair in ends.chunks(2) {
        let (symbol, start) = pair[0];
        match join(&mut rows, start, pair[1].1) {
            Some(moves) => lines.push(format!(
                "{} {} {} {}",
                symbol,
                start.0 + 1,
                start.1 + 1,
                moves
            )),
            None => return println!("not solvable"),
        }
    }
    println!("{}", lines.join("\n"));
}

/// The moves of a shortest path over empty cells, which it then takes.
fn join(rows: &mut [Vec<char>], start: Cell, goal: Cell) -> Option<String> {
    let mut earlier = HashMap::new();
    let mut queue = VecDeque::from([start]);
    while !earlier.contains_key(&goal) {
        let (row, column) = queue.pop_front()?;
        for (letter, next) in [
            ('U', (row.wrapping_sub(1), column)),
            ('D', (row + 1, column)),
            ('L', (row, column.wrapping_sub(1))),
            ('R', (row, column + 1)),
        ] {
            let is_empty = rows.get(next.0).and_then(|symbols| symbols.get(next.1)) == Some(&'.');
            if (is_empty || next == goal) && !earlier.contains_key(&next) {
                earlier.insert(next, (letter, (row, column)));
                queue.push_back(next);
            }
        }
    }
    let (mut moves, mut cell) = (String::new(), goal);
    while let Some(&(letter, before)) = earlier.get(&cell) {
        rows[cell.0][cell.1] = '#';
        moves.insert(0, letter);
        cell = before;
    }
    Some(moves)
}
