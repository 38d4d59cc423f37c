//! The optimal solver against simple searches, and its two programs as users run them.

#[path = "support/sliding.rs"]
mod sliding;
mod support;

use puzzles::board::Board;
use puzzles::shortest::{NoSolution, Solver};
use sliding::{path_input, random_board, replay, shuffled};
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
        for cell in board.moves() {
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

/// Iterative deepening with the Manhattan distance, and nothing more.
fn simple_search(board: &Board) -> usize {
    fn steps(side: usize, a: usize, b: usize) -> usize {
        (a / side).abs_diff(b / side) + (a % side).abs_diff(b % side)
    }
    fn reaches(
        tiles: &mut [u8],
        side: usize,
        [blank, previous]: [usize; 2],
        away: usize,
        budget: usize,
    ) -> bool {
        let beside = [
            blank.wrapping_sub(side),
            blank.wrapping_sub(1),
            blank + 1,
            blank + side,
        ];
        away == 0
            || beside.iter().any(|&cell| {
                if cell >= tiles.len() || cell == previous || steps(side, cell, blank) != 1 {
                    return false;
                }
                let home = usize::from(tiles[cell]) - 1;
                let away = away + steps(side, blank, home) - steps(side, cell, home);
                tiles.swap(blank, cell);
                let found = away < budget && reaches(tiles, side, [cell, blank], away, budget - 1);
                tiles.swap(blank, cell);
                found
            })
    }
    let (mut tiles, side) = (board.tiles().to_vec(), board.side());
    let placed = tiles.iter().enumerate().filter(|&(_, &tile)| tile != 0);
    let away = placed
        .map(|(cell, &tile)| steps(side, cell, usize::from(tile) - 1))
        .sum();
    (away..)
        .step_by(2)
        .find(|&budget| reaches(&mut tiles, side, [board.blank(); 2], away, budget))
        .unwrap()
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
fn tables_solve_every_board_near_the_goal() {
    let mut solver = experienced();
    for (board, distance) in layers(4, 9) {
        assert_eq!(solve(&mut solver, &board), distance, "{board:?}");
    }
}

#[test]
fn fresh_and_experienced_solvers_agree_with_a_simple_search() {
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
            let expected = simple_search(&board);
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
    let (board, mut previous) = (random_board(5, &mut Random::new(4)), 0);
    let stop_on_a_repeat = |bound| match std::mem::replace(&mut previous, bound) == bound {
        true => Break(()),
        false => Continue(()),
    };
    let outcome = Solver::default().solve(&board, stop_on_a_repeat);
    assert_eq!(outcome, Err(NoSolution::Abandoned));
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
#[cfg(target_os = "linux")]
fn a_long_search_shows_its_bound_on_a_terminal() {
    use std::fs::File;
    use std::io::{BufRead, BufReader};
    use std::os::unix::io::FromRawFd;
    #[link(name = "util")]
    extern "C" {
        fn openpty(ours: &mut i32, theirs: &mut i32, name: usize, mode: usize, size: usize) -> i32;
    }
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: the last three arguments may be null, and the two descriptors are new.
    let (screen, terminal) = unsafe {
        assert_eq!(openpty(&mut ours, &mut theirs, 0, 0, 0), 0);
        (File::from_raw_fd(ours), File::from_raw_fd(theirs))
    };
    // This board would take days; `timeout` ends the wait if nothing is shown.
    let board = sliding::letters(&random_board(5, &mut Random::new(4)));
    let mut child = support::piped("timeout", &["3", PATH, "5", &board])
        .stderr(terminal)
        .spawn()
        .unwrap();
    let mut shown = Vec::new();
    let _ = BufReader::new(screen).read_until(b'v', &mut shown);
    child.wait().unwrap();
    let shown = String::from_utf8(shown).unwrap();
    assert!(shown.starts_with("\rsearching: at least "), "{shown:?}");
}
