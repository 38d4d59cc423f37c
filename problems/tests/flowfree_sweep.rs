//! Holds `flowfree` against a list of every way to cut the grid into paths.

#[path = "support/boards.rs"]
mod boards;
mod support;

use boards::{flow_boards, flow_text, FlowBoard, COLOURS, EMPTY};
use std::collections::HashSet;

/// Tries each edge of the grid in and out, and notes the ends of every set of
/// edges that is at most four paths over all cells. It never searches a board.
///
/// `far_end` is the other end of the path that a cell ends.
fn cut_into_paths(
    edges: &[(usize, usize)],
    mut degree: [u8; 16],
    mut far_end: [usize; 16],
    solvable: &mut HashSet<FlowBoard>,
) {
    if let Some((&(a, b), rest)) = edges.split_first() {
        cut_into_paths(rest, degree, far_end, solvable);
        if degree[a] < 2 && degree[b] < 2 && far_end[a] != b {
            let (far_a, far_b) = (far_end[a], far_end[b]);
            (far_end[far_a], far_end[far_b]) = (far_b, far_a);
            degree[a] += 1;
            degree[b] += 1;
            cut_into_paths(rest, degree, far_end, solvable);
        }
    } else if !degree.contains(&0) {
        let mut board = [EMPTY; 16];
        let mut first_ends = (0..16).filter(|&cell| degree[cell] == 1 && cell < far_end[cell]);
        for (&colour, cell) in COLOURS.iter().zip(&mut first_ends) {
            (board[cell], board[far_end[cell]]) = (colour, colour);
        }
        if first_ends.next().is_none() {
            solvable.insert(board);
        }
    }
}

/// Checks the answer to every board with that many pairs. Counts the solvable, and all.
fn sweep(pairs: usize) -> (usize, usize) {
    let across = (0..16).filter(|cell| cell % 4 < 3).map(|c| (c, c + 1));
    let edges: Vec<_> = across.chain((0..12).map(|c| (c, c + 4))).collect();
    let mut solvable = HashSet::new();
    cut_into_paths(&edges, [0; 16], std::array::from_fn(|c| c), &mut solvable);

    let boards = flow_boards(pairs);
    let run = support::run(env!("CARGO_BIN_EXE_flowfree"), &[], flow_text(&boards));
    assert_eq!(run.stdout.lines().count(), boards.len(), "{}", run.stderr);
    for (board, answer) in boards.iter().zip(run.stdout.lines()) {
        let expected = ["not solvable", "solvable"][usize::from(solvable.contains(board))];
        assert_eq!(answer, expected, "{}", String::from_utf8_lossy(board));
    }
    let yes = run.stdout.lines().filter(|&line| line == "solvable");
    (yes.count(), boards.len())
}

#[test]
fn every_board_with_one_or_two_pairs() {
    assert_eq!(sweep(1).1, 120);
    assert_eq!(sweep(2).1, 5460);
}

#[test]
fn every_board_with_three_pairs() {
    assert_eq!(sweep(3), (10_848, 120_120));
}

#[test]
fn every_board_with_four_pairs() {
    assert_eq!(sweep(4), (25_056, 1_351_350));
}
