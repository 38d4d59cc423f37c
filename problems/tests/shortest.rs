//! The optimal solver against simple searches, and its two programs as users run them.

#[path = "support/sliding.rs"]
mod sliding;
mod support;

use puzzles::board::Board;
use puzzles::quick;
use puzzles::shortest::{plain, NoSolution, Solver};
use sliding::{path_input, random_board, replay, shuffled};
use std::collections::BTreeSet;
use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
use support::Random;

const PATH: &str = env!("CARGO_BIN_EXE_npuzzle-path");

/// The length of the solver's route, which must lead to the goal.
fn solve(solver: &mut Solver, board: &Board) -> usize {
    let route = solver.solve(board, |_| Continue(())).unwrap();
    let mut end = board.clone();
    route.iter().for_each(|&cell| end.slide(cell));
    assert!(end.is_goal(), "{board:?}");
    route.len()
}

/// The boards at each distance from the goal, by breadth-first search.
fn layers(side: usize, deepest: usize) -> Vec<(Board, usize)> {
    let mut found = vec![(Board::goal(side), 0)];
    let mut seen: HashMap<_, _> = found.iter().cloned().collect();
    let mut done = 0;
    while let Some((board, distance)) = found.get(done).cloned().filter(|b| b.1 < deepest) {
        for cell in board.beside(board.blank()) {
            let mut next = board.clone();
            next.slide(cell);
            if seen.insert(next.clone(), distance + 1).is_none() {
                found.push((next, distance + 1));
            }
        }
        done += 1;
    }
    found
}

/// A solver that has earned tables.
fn experienced() -> Solver {
    let (mut solver, mut random) = (Solver::default(), Random::new(1));
    for _ in 0..3 {
        solve(&mut solver, &random_board(4, &mut random));
    }
    solver
}

#[test]
fn every_2x2_and_3x3_board_gets_its_breadth_first_distance() {
    let mut solver = Solver::default();
    for (side, count) in [(2, 12), (3, 181_440)] {
        let boards = layers(side, usize::MAX);
        assert_eq!(boards.len(), count);
        for (board, distance) in boards {
            assert_eq!(solve(&mut solver, &board), distance, "{board:?}");
        }
    }
}

#[test]
fn the_plain_search_finds_breadth_first_distances() {
    for side in 2..=5 {
        for (mut board, distance) in layers(side, 10) {
            let route = plain::solve(&board).unwrap();
            route.iter().for_each(|&cell| board.slide(cell));
            assert_eq!((route.len(), board.is_goal()), (distance, true));
        }
    }
}

#[test]
fn tables_solve_every_board_near_the_goal() {
    let mut solver = experienced();
    for (board, distance) in layers(4, 9) {
        assert_eq!(solve(&mut solver, &board), distance, "{board:?}");
    }
}

#[test]
fn fresh_and_experienced_solvers_agree_with_the_plain_search() {
    let (mut experienced, mut random) = (experienced(), Random::new(2));
    for (side, moves, count) in [
        (4, 20, 50),
        (4, 45, 60),
        (5, 35, 30),
        (7, 31, 10),
        (10, 30, 10),
    ] {
        for _ in 0..count {
            let board = shuffled(side, moves, &mut random);
            let expected = plain::solve(&board).unwrap().len();
            assert_eq!(solve(&mut Solver::default(), &board), expected, "{board:?}");
            assert_eq!(solve(&mut experienced, &board), expected, "{board:?}");
        }
    }
}

#[test]
fn an_unsolvable_board_is_not_searched() {
    let mut tiles = Board::goal(10).tiles().to_vec();
    tiles.swap(0, 1);
    let outcome = Solver::default().solve(&Board::new(&tiles).unwrap(), |_| panic!("searched"));
    assert_eq!(outcome, Err(NoSolution::Unsolvable));
}

#[test]
fn the_listener_hears_rising_bounds_and_may_abandon_at_any_call() {
    let board = random_board(4, &mut Random::new(3));
    let mut bounds = Vec::new();
    let route = Solver::default().solve(&board, |bound| {
        bounds.push(bound);
        Continue(())
    });
    let moves = route.unwrap().len();
    assert!(
        bounds.windows(2).all(|pair| pair[0] <= pair[1]),
        "{bounds:?}"
    );
    assert!(
        (bounds[0] + 2..=moves).contains(bounds.last().unwrap()),
        "{bounds:?}"
    );

    for allowed in 0..bounds.len() {
        let (mut solver, mut calls) = (Solver::default(), 0..allowed);
        let outcome = solver.solve(&board, |_| calls.next().map_or(Break(()), |_| Continue(())));
        assert_eq!(outcome, Err(NoSolution::Abandoned));
        assert_eq!(solve(&mut solver, &board), moves);
    }
}

#[test]
fn a_search_within_one_bound_still_calls_the_listener() {
    // Building a table repeats a bound too. 5×5 has two tiers of tables, and 6×6 none.
    for (side, tiers) in [(5, 2), (6, 0)] {
        let (mut previous, mut repeated) = (0, BTreeSet::new());
        let stop_after_repeats = |bound| {
            repeated.extend((std::mem::replace(&mut previous, bound) == bound).then_some(bound));
            match repeated.len() > tiers {
                true => Break(()),
                false => Continue(()),
            }
        };
        let board = random_board(side, &mut Random::new(4));
        let outcome = Solver::default().solve(&board, stop_after_repeats);
        assert_eq!(outcome, Err(NoSolution::Abandoned));
    }
}

#[test]
fn the_same_input_prints_the_same_paths_and_no_progress_into_a_pipe() {
    let mut random = Random::new(5);
    let boards: Vec<Board> = (0..30).map(|_| random_board(4, &mut random)).collect();
    let [first, second] = [(); 2].map(|()| support::run(PATH, &[], path_input(&boards)));
    replay(&boards, &first.stdout);
    assert_eq!((first.stdout, first.stderr), (second.stdout, String::new()));
}

#[test]
fn any_path_leads_to_the_goal_from_a_thousand_boards_of_each_size() {
    let mut random = Random::new(6);
    for side in 2..=5 {
        let boards: Vec<Board> = (0..1000).map(|_| random_board(side, &mut random)).collect();
        let run = support::run(PATH, &["--any"], path_input(&boards));
        assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
        replay(&boards, &run.stdout);
    }
}

#[test]
fn any_path_is_refused_for_an_unsolvable_board_and_empty_for_the_goal() {
    let mut random = Random::new(7);
    for side in 2..=5 {
        assert_eq!(quick::solve(&Board::goal(side)), Some(Vec::new()));
        for _ in 0..20 {
            // Swapping two tiles leads to the half of the boards that cannot be solved.
            let swap = |&tile: &u8| {
                if tile == 1 || tile == 2 {
                    3 - tile
                } else {
                    tile
                }
            };
            let tiles: Vec<u8> = random_board(side, &mut random)
                .tiles()
                .iter()
                .map(swap)
                .collect();
            assert_eq!(
                quick::solve(&Board::new(&tiles).unwrap()),
                None,
                "{tiles:?}"
            );
        }
    }
}
