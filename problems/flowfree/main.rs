//! Can a 4×4 Flow Free board be solved? Depth-first search tells.
//!
//! `HELP` gives the format. Each pair must be joined by a path through
//! side-by-side cells, and each cell must lie on exactly one path. A path may
//! run alongside itself.

extern crate puzzles;

use puzzles::flowfree::{self, Cells};
use puzzles::input::{Error, Input, Result};
use puzzles::program::{batched, Args};

const HELP: &str = "\
Tells whether 4 x 4 Flow Free boards can be solved.

Usage: flowfree < INPUT

Input:  four lines of four letters. W is an empty cell; R, G, B and Y each
        occur twice, as the ends of a path, or not at all. More boards may follow.
Output: \"solvable\" if paths can join the pairs and fill the grid without
        crossing, else \"not solvable\".

Example input:    Its output:
    RGBW              solvable
    WWWW
    RGBY
    YWWW
";

/// The colours, and then the empty cell.
const LETTERS: [char; 5] = ['R', 'G', 'B', 'Y', 'W'];

fn main() {
    Args::parse(HELP).finish();

    batched::answer_each(|input| {
        Ok(if flowfree::is_solvable(&read_pairs(input)?) {
            "solvable\n"
        } else {
            "not solvable\n"
        })
    });
}

/// Reads a board, as the two cells of each colour on it.
fn read_pairs(input: &mut Input) -> Result<Vec<Cells>> {
    let mut cells: [Cells; 5] = [0; 5];
    let mut last_lines = [0; 5];
    for row in 0..4 {
        if input.peek()?.is_none() {
            return Err(input.error(format!("the board ends after {row} of 4 rows")));
        }
        for column in 0..4 {
            let letter = read_letter(input, column)?;
            cells[letter] |= 1 << (4 * row + column);
            last_lines[letter] = input.line_number();
        }
        input.end_line("the row's 4 letters")?;
    }

    let mut pairs = Vec::with_capacity(4);
    for colour in (0..4).filter(|&colour| cells[colour] != 0) {
        let count = cells[colour].count_ones();
        if count != 2 {
            let cause = format!("{} must mark 2 cells, not {count}", LETTERS[colour]);
            let line = last_lines[colour];
            return Err(Error { line, cause });
        }
        pairs.push(cells[colour]);
    }
    if pairs.is_empty() {
        return Err(input.error("the board has no colour"));
    }
    Ok(pairs)
}

/// Reads the letter in `column`, as its place in `LETTERS`.
fn read_letter(input: &mut Input, column: usize) -> Result<usize> {
    let byte = match input.peek_in_line()? {
        Some(byte) => byte,
        None => return Err(input.error(format!("the row ends after {column} of 4 letters"))),
    };
    let upper = char::from(byte.to_ascii_uppercase());
    match LETTERS.iter().position(|&letter| letter == upper) {
        Some(letter) => input.eat(byte).map(|_| letter),
        None => {
            let found = input.word("a letter")?;
            Err(input.error(format!("expected R, G, B, Y or W, found {found:?}")))
        }
    }
}
