//! Can an n×n sliding puzzle be solved? The number of inversions tells.
//!
//! `HELP` gives the format. For m tiles it takes O(m log m) time and 4m bytes.

extern crate puzzles;

use puzzles::inversions;
use puzzles::program::{batched, Args};
use puzzles::tiles;

const HELP: &str = "\
Tells whether n x n sliding puzzles can be solved.

Usage: npuzzle-solvable [--format plain|cpp|python] < INPUT

Input:  n (1 to 2048), then the n*n tiles row by row, 0 for the blank.
        The goal is 1, 2, ... with the blank last. More puzzles may follow.
Output: the number of cells, the number of inversions, and \"Solve able\" or
        \"Not Possible\". --format picks one of three layouts of these.

Example input:    Its output:
    2                 4
    2 3 1 0           NO of Inversion: 2
                      Solve able
";

#[derive(Clone, Copy)]
enum Format {
    Plain,
    Cpp,
    Python,
}

const FORMATS: [(&str, Format); 3] = [
    ("plain", Format::Plain),
    ("cpp", Format::Cpp),
    ("python", Format::Python),
];

fn main() {
    let mut args = Args::parse(HELP);
    let format = args.choice("--format", &FORMATS);
    args.finish();

    batched::answer_each(|input| {
        let (n, tiles) = tiles::read_square(input, 1..=2048)?;
        let (cells, count) = (tiles.len(), inversions::count(&tiles));
        let verdict = if inversions::is_solvable(n, &tiles, count) {
            "Solve able"
        } else {
            "Not Possible"
        };
        Ok(match format {
            Format::Plain => format!("{cells}\nNO of Inversion: {count}\n{verdict}\n"),
            Format::Cpp => format!("\n{cells}\nNO of Inversion : {count}\n{verdict}\n"),
            Format::Python => format!(
                "Shape of the puzzle:  {cells} ( {n} * {n} )\n\
                 No. of Inversion:  {count}\n{verdict}\n"
            ),
        })
    });
}
