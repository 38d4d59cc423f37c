//! Reads the numbered tiles of a sliding puzzle.

use crate::input::{Input, Result};
use std::ops::RangeInclusive;

/// Reads a side `n` within `sides`, then `n * n` tiles and the end of their line.
pub fn read_square(input: &mut Input, sides: RangeInclusive<u64>) -> Result<(usize, Vec<u32>)> {
    let side = input.number("the side n")?;
    if !sides.contains(&side) {
        let (least, most) = sides.into_inner();
        return Err(input.error(format!("n must be {} to {}, not {}", least, most, side)));
    }
    while input.eat(',') {}
    let side = side as usize;
    let tiles = read(input, side * side, false)?;
    input.end_line("the last tile")?;
    Ok((side, tiles))
}

/// Reads each of the numbers below `count` once, separated by commas or white space.
/// With `count_is_blank`, `count` itself is another way to write 0.
pub fn read(input: &mut Input, count: usize, count_is_blank: bool) -> Result<Vec<u32>> {
    let highest = count as u64 - u64::from(!count_is_blank);
    let mut tiles = Vec::with_capacity(count);
    let mut seen = vec![0u64; count / 64 + 1];
    while tiles.len() < count {
        if let None | Some('}') = input.peek()? {
            let found = tiles.len();
            return Err(input.error(format!("the board ends after {} of {} tiles", found, count)));
        }
        let number = input.number("a tile")?;
        if number > highest {
            return Err(input.error(format!("tile {} is not in 0 to {}", number, highest)));
        }
        let tile = if number == count as u64 { 0 } else { number };
        let (word, bit) = (&mut seen[tile as usize / 64], 1 << (tile % 64));
        if *word & bit != 0 {
            return Err(input.error(match tile {
                0 if count_is_blank => format!("the blank, 0 or {}, occurs twice", count),
                _ => format!("tile {} occurs twice", tile),
            }));
        }
        *word |= bit;
        tiles.push(tile as u32);
        while input.eat(',') {}
    }
    Ok(tiles)
}

/// Passes over `label` if it comes next, and tells whether it did. Spaces may stand
/// between its characters.
pub fn skip_label(input: &mut Input, label: &str) -> Result<bool> {
    input.peek()?;
    let matched = label.chars().take_while(|&next| input.eat(next)).count();
    if matched == 0 || matched == label.len() {
        return Ok(matched > 0);
    }
    let mut found = label[..matched].to_string();
    if input.peek_in_line().is_some() {
        found += &input.word(label)?;
    }
    Err(input.error(format!("expected {label:?} or a tile, found {found:?}")))
}
