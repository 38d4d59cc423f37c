//! Seeded sliding boards, and a replay of `npuzzle-path`'s output.

// Each test and benchmark compiles its own copy, and uses a part of it.
#![allow(dead_code)]

use crate::support::Random;
use puzzles::board::Board;

/// Any solvable board, each as likely as another.
pub fn random_board(side: usize, random: &mut Random) -> Board {
    let mut tiles = Board::goal(side).tiles().to_vec();
    loop {
        random.shuffle(&mut tiles);
        let board = Board::new(&tiles).unwrap();
        if board.is_solvable() {
            return board;
        }
    }
}

/// The goal after `moves` random moves, none of which undoes the one before.
pub fn shuffled(side: usize, moves: usize, random: &mut Random) -> Board {
    let (mut board, mut previous) = (Board::goal(side), None);
    for _ in 0..moves {
        let mut cells: Vec<usize> = board.beside(board.blank()).collect();
        cells.retain(|&cell| Some(cell) != previous);
        previous = Some(board.blank());
        board.slide(cells[random.below(cells.len())]);
    }
    board
}

/// The board as `npuzzle-path` spells it.
pub fn letters(board: &Board) -> String {
    let letter = |&tile: &u8| {
        if tile == 0 {
            '_'
        } else {
            char::from(b'@' + tile)
        }
    };
    let rows = board.tiles().chunks(board.side());
    let rows: Vec<String> = rows.map(|row| row.iter().map(letter).collect()).collect();
    rows.join("/")
}

/// The input of `npuzzle-path`.
pub fn path_input(boards: &[Board]) -> String {
    let line = |board: &Board| format!("{} {}\n", board.side(), letters(board));
    boards.iter().map(line).collect()
}

/// The moves of each path in `output`. Panics unless each leads from its board to the goal.
pub fn replay(boards: &[Board], output: &str) -> Vec<usize> {
    assert_eq!(output.split("\n\n").count(), boards.len());
    let moves = |(board, path): (&Board, &str)| {
        let (mut board, mut lines) = (board.clone(), path.lines());
        assert_eq!(lines.next(), Some(&*letters(&board)));
        for line in lines {
            board.slide(line.replace('/', "").find('_').unwrap());
            assert_eq!(line, letters(&board));
        }
        assert!(board.is_goal(), "{path}");
        path.lines().count() - 1
    };
    boards.iter().zip(output.split("\n\n")).map(moves).collect()
}
