//! Holds `flow-paths` against `flowfree`, plain enumeration and boards made from a solution.
//! The checker walks every path that it prints.

#[path = "support/boards.rs"]
mod boards;
#[path = "support/checker.rs"]
mod checker;
#[path = "support/flow_boards.rs"]
mod flow_boards;
mod support;

use checker::{Checker, ACCEPTED};
use flow_boards::Grid;
use puzzles::flow::{board::Board, show, solve};
use puzzles::input::Input;
use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;
use support::Random;

const FLOW_PATHS: &str = env!("CARGO_BIN_EXE_flow-paths");

fn assert_answers(boards: &[String], solvable: &[bool]) {
    let input = boards.join("\n");
    let run = support::run(FLOW_PATHS, &[], &input);
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
    let verdicts: Vec<_> = run
        .stdout
        .lines()
        .filter(|line| line.ends_with("solvable"))
        .collect();
    assert_eq!(verdicts.len(), boards.len());
    for ((board, &solvable), &verdict) in boards.iter().zip(solvable).zip(&verdicts) {
        assert_eq!(verdict == "solvable", solvable, "\n{board}");
    }
    let judged = Checker::build("flow-paths").judge(&input, &verdicts.join("\n"), &run.stdout);
    assert_eq!(judged, (ACCEPTED, "".into()));
}

fn assert_agrees_with_flowfree(boards: &[boards::FlowBoard]) {
    let run = support::run(
        env!("CARGO_BIN_EXE_flowfree"),
        &[],
        boards::flow_text(boards),
    );
    let solvable: Vec<_> = run.stdout.lines().map(|line| line == "solvable").collect();
    assert_eq!(solvable.len(), boards.len());
    let text = |board| String::from_utf8_lossy(&boards::flow_text(&[board])).replace('W', ".");
    assert_answers(
        &boards.iter().copied().map(text).collect::<Vec<_>>(),
        &solvable,
    );
}

fn every_4x4_board() -> Vec<boards::FlowBoard> {
    (1..=4).flat_map(boards::flow_boards).collect()
}

#[test]
fn agrees_with_flowfree_on_a_sample() {
    let mut boards = every_4x4_board();
    Random::new(1).shuffle(&mut boards);
    assert_agrees_with_flowfree(&boards[..50_000]);
}

#[test]
#[ignore = "takes about a minute"]
fn agrees_with_flowfree_on_every_board() {
    assert_agrees_with_flowfree(&every_4x4_board());
}

fn texts(grids: &[Grid]) -> Vec<String> {
    grids.iter().map(Grid::to_string).collect()
}

#[test]
fn agrees_with_enumeration_up_to_5x5() {
    let (mut random, mut grids) = (Random::new(2), Vec::new());
    for (width, height) in (1..=5).flat_map(|width| (1..=5).map(move |height| (width, height))) {
        let cells = width * height;
        for _ in 0..cells * cells - 1 {
            let pairs = 1 + random.below((cells / 2).min(6));
            grids.push(Grid::scattered(width, height, pairs, &mut random));
            // These pass the chessboard count, so only a search can refuse them.
            for _ in 0..3 {
                let grid = Grid::winding(width, height, pairs, &mut random);
                grids.push(grid.with_two_ends_swapped(&mut random));
            }
        }
    }
    let solvable: Vec<_> = grids.iter().map(Grid::is_solvable).collect();
    let yes = solvable.iter().filter(|&&yes| yes).count();
    assert!(
        yes > 3000 && grids.len() - yes > 3000,
        "{yes} of {}",
        grids.len()
    );
    assert_answers(&texts(&grids), &solvable);
}

#[test]
fn solves_boards_made_from_a_solution() {
    let mut random = Random::new(3);
    let mut grids = Vec::new();
    for _ in 0..300 {
        let (width, height) = (2 + random.below(15), 2 + random.below(15));
        let pairs = 1 + random.below((width * height / 4).min(62));
        grids.push(Grid::winding(width, height, pairs, &mut random));
    }
    for (width, height, pairs) in [(128, 1, 9), (2, 128, 20), (128, 5, 62), (30, 30, 30)] {
        grids.push(Grid::winding(width, height, pairs, &mut random));
    }
    assert_answers(&texts(&grids), &vec![true; grids.len()]);
}

/// A wrong proof of "not solvable" is unlikely to survive turning the board over,
/// since the searches treat up and down, and rows and columns, differently.
#[test]
fn a_turned_board_has_the_same_verdict() {
    let mut random = Random::new(4);
    let grids: Vec<_> = (0..300)
        .map(|at| Grid::winding(9, 9, 5 + at % 8, &mut random).with_two_ends_swapped(&mut random))
        .collect();
    let run = support::run(FLOW_PATHS, &[], texts(&grids).concat());
    let verdicts = run.stdout.lines().filter(|line| line.ends_with("solvable"));
    let solvable: Vec<_> = verdicts.map(|line| line == "solvable").collect();
    assert!(solvable.len() == 300 && solvable.contains(&true) && solvable.contains(&false));

    let mut turned = grids;
    for end in turned.iter_mut().flat_map(|grid| &mut grid.ends) {
        *end = 80 - (*end % 9 * 9 + *end / 9);
    }
    assert_answers(&texts(&turned), &solvable);
}

#[test]
fn an_answer_does_not_depend_on_the_run_or_on_earlier_boards() {
    let board = Grid::winding(15, 15, 12, &mut Random::new(5)).to_string();
    let once = support::run(FLOW_PATHS, &[], &board).stdout;
    assert!(once.starts_with("solvable\n"));
    assert_eq!(
        support::run(FLOW_PATHS, &[], board.repeat(2)).stdout,
        once.repeat(2)
    );
}

/// The first lines that `flow-paths` prints while its input is still open.
fn early_answer(input: &str, lines: usize) -> Vec<String> {
    let mut child = support::piped(FLOW_PATHS, &[]).spawn().unwrap();
    let stdin = child.stdin.as_mut().unwrap();
    stdin.write_all(input.as_bytes()).unwrap();
    let stdout = BufReader::new(child.stdout.take().unwrap());
    let (sender, answer) = mpsc::channel();
    thread::spawn(move || sender.send(stdout.lines().take(lines).map(Result::unwrap).collect()));
    let answer = answer.recv_timeout(Duration::from_secs(20));
    child.kill().unwrap();
    child.wait().unwrap();
    answer.expect("an answer")
}

#[test]
fn bare_rows_are_answered_at_the_blank_line() {
    assert_eq!(early_answer("R.R\n\n", 2), ["solvable", "R 1 1 RR"]);
}

#[test]
fn an_answer_does_not_wait_for_a_later_search() {
    // It has no solution, and the open space makes the proof very long.
    let out_of_reach = Grid {
        width: 20,
        height: 20,
        ends: vec![220, 343, 383, 388, 385, 386],
    };
    let input = format!("R.R\n\n{out_of_reach}");
    assert_eq!(early_answer(&input, 2), ["solvable", "R 1 1 RR"]);
}

fn coloured_picture(text: &str) -> String {
    let board = Board::read(&mut Input::new(text.as_bytes()));
    let board = board.unwrap().unwrap();
    show::picture(&board, &solve(&board, |_| {}).unwrap(), true)
}

#[test]
fn colours_each_path_and_resets_at_the_end_of_a_row() {
    assert_eq!(
        coloured_picture("R.R\nB.B\n"),
        "\x1b[38;5;196mR───R\x1b[0m\n\x1b[38;5;33mB───B\x1b[0m\n"
    );
}

#[test]
fn sixteen_paths_get_sixteen_colours_whatever_their_symbols() {
    for symbols in ["ABCDEFGHIJKLMNOP", "0123456789RGBYOC"] {
        let rows: String = symbols.chars().flat_map(|c| [c, c, '\n']).collect();
        let picture = coloured_picture(&rows);
        let codes = picture.lines().map(|row| row.split_once('m').unwrap().0);
        assert_eq!(codes.collect::<HashSet<_>>().len(), 16, "{picture}");
    }
}
