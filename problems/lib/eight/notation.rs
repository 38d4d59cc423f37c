//! Boards and routes as `eight-puzzle` spells them.

use crate::board::Board;
use crate::input::{Input, Result};
use crate::tiles;

/// Reads `Input: data={0,4,1,3,8,2,6,7,5};`, of which only the numbers are needed.
pub fn read_board(input: &mut Input) -> Result<Board> {
    skip_label(input, "Input:")?;
    skip_label(input, "data=")?;
    input.peek()?;
    let braced = input.eat(b'{')?;
    let mut tiles = tiles::read(input, 9, false)?;
    if braced && input.peek()? != Some(b'}') {
        let found = input.word("\"}\"")?;
        return Err(input.error(format!("expected \"}}\" after 9 tiles, found {:?}", found)));
    }
    if braced {
        input.eat(b'}')?;
    }
    input.eat(b';')?;
    input.end_line("the last tile")?;

    // Here tiles count from 0 and 8 is the blank; on a `Board` they count from 1.
    tiles.iter_mut().for_each(|tile| *tile = (*tile + 1) % 9);
    Ok(Board::new(&tiles).expect("each tile was read once"))
}

/// Passes over `label` if it comes next.
fn skip_label(input: &mut Input, label: &str) -> Result<()> {
    input.peek()?;
    let mut read = String::new();
    for wanted in label.bytes() {
        match input.peek_in_line()? {
            Some(byte) if input.eat(wanted)? => read.push(byte.into()),
            _ if read.is_empty() => break,
            next => {
                if next.is_some() {
                    read += &input.word(label)?;
                }
                return Err(
                    input.error(format!("expected {:?} or a tile, found {:?}", label, read))
                );
            }
        }
    }
    Ok(())
}

/// A route as `eight-puzzle` prints it: `{1, 2, 5, 8}`.
pub fn format_route(route: &[u8]) -> String {
    let mut text = String::with_capacity(3 * route.len() + 2);
    text.push('{');
    for (step, &cell) in route.iter().enumerate() {
        text.push_str(if step == 0 { "" } else { ", " });
        text.push(char::from(b'0' + cell));
    }
    text + "}"
}
