//! A solution as text: a list of moves, or a picture.

use super::board::{Board, RIGHT, SIDES};
use super::links::{Links, Paths};

/// The line through a cell, by its shape.
const LINES: &str = "   ┌ ─┐  └│ ┘";
/// The game's letters, and their colours on a 256-colour terminal.
const LETTERS: &[u8] = b"RGBYOCMmPAWgTbcp";
const COLOURS: [u8; 16] = [
    196, 34, 33, 220, 208, 44, 201, 124, 93, 244, 250, 82, 137, 26, 30, 211,
];

pub fn moves(board: &Board, paths: &Paths) -> String {
    let mut text = String::from("solvable\n");
    for path in paths {
        let (symbol, (row, column)) = (board.symbols[path[0].0], board.place(path[0].0));
        text += &format!("{} {} {} ", char::from(symbol), row, column);
        text.extend(path.iter().map(|step| char::from(SIDES[step.1])));
        text.push('\n');
    }
    text
}

/// Two columns a cell, so that it looks square.
pub fn picture(board: &Board, paths: &Paths, in_colour: bool) -> String {
    let mut colours = vec![0; board.symbols.len()];
    // Other symbols get the colours that the board's letters leave free.
    let spare = (0..16).filter(|&at| !board.symbols.contains(&LETTERS[at]));
    let mut spare = spare.chain(0..16).cycle();
    for (path, pair) in paths.iter().zip(&board.pairs) {
        let named = LETTERS.iter().position(|&c| c == board.symbols[pair[0]]);
        let colour = COLOURS[named.or_else(|| spare.next()).unwrap_or(0)];
        for cell in path.iter().map(|step| step.0).chain(Some(pair[1])) {
            colours[cell] = colour;
        }
    }
    let (links, mut text) = (Links::of(board, paths), String::new());
    for cell in board.cells() {
        if in_colour && colours[cell] != colours[cell - 1] {
            text += &format!("\x1b[38;5;{}m", colours[cell]);
        }
        let line = LINES.chars().nth(links.0[cell].into());
        let line = line.filter(|_| board.is_free(cell));
        text.push(line.unwrap_or(board.symbols[cell].into()));
        text += match (board.is_wall(cell + 1), links.has(cell, RIGHT)) {
            (true, _) if in_colour => "\x1b[0m\n",
            (true, _) => "\n",
            (_, true) => "─",
            _ => " ",
        };
    }
    text
}
