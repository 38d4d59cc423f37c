//! Each search that may say "not solvable" is tested alone, since in `solve` a
//! quicker method usually answers first and would hide its faults.

#[path = "../../tests/support/flow_boards.rs"]
mod flow_boards;
#[path = "../../tests/support/mod.rs"]
mod support;

use self::flow_boards::Grid;
use self::support::Random;
use super::board::Board;
use super::exact::{Exact, Outcome};
use super::rules::Style;
use crate::input::Input;

/// How many cells the paths found cover. The search is paused often on the way.
fn cells_covered(grid: &Grid, style: Style) -> Option<usize> {
    let text = grid.to_string();
    let board = Board::read(&mut Input::new(text.as_bytes()))
        .unwrap()
        .unwrap();
    let mut exact = Exact::new(&board, style);
    let paths = loop {
        match exact.run(100) {
            Outcome::Found(paths) => break paths,
            Outcome::Impossible => return None,
            Outcome::Paused => {}
        }
    };
    for (path, pair) in paths.iter().zip(&board.pairs) {
        let (cell, side) = path[path.len() - 1];
        assert_eq!([path[0].0, board.step(cell, side)], *pair, "\n{}", grid);
    }
    Some(paths.iter().map(|path| path.len() + 1).sum())
}

#[test]
fn the_search_for_any_solution_agrees_with_enumeration() {
    let mut random = Random::new(6);
    for _ in 0..5000 {
        let (width, height) = (3 + random.below(3), 3 + random.below(3));
        let grid = Grid::winding(width, height, 1 + random.below(4), &mut random);
        let grid = grid.with_two_ends_swapped(&mut random);
        let expected = grid.is_solvable().then_some(width * height);
        assert_eq!(cells_covered(&grid, Style::Any), expected, "\n{}", grid);
    }
}

#[test]
fn neither_search_refuses_a_board_made_from_a_solution() {
    let mut random = Random::new(7);
    // The largest take enough conflicts for clauses to be forgotten.
    for (side, boards) in [(6, 1000), (8, 300), (11, 40), (18, 3)] {
        for _ in 0..boards {
            let grid = Grid::winding(side, side, side + random.below(side), &mut random);
            assert_eq!(
                cells_covered(&grid, Style::Any),
                Some(side * side),
                "\n{}",
                grid
            );
            assert!(cells_covered(&grid, Style::Sparse).is_some(), "\n{}", grid);
        }
    }
}
