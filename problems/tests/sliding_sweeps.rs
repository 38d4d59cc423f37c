//! Holds the solvability rules and both 8-puzzle searches against plain enumeration.

#[path = "support/boards.rs"]
mod boards;
mod support;

use boards::{line, permutations};
use puzzles::board::Board;
use std::collections::{HashMap, VecDeque};
use std::fmt::Display;
use std::slice;
use support::Random;

const EIGHT_PUZZLE: &str = env!("CARGO_BIN_EXE_eight-puzzle");
const FIFTEEN_PARITY: &str = env!("CARGO_BIN_EXE_fifteen-parity");
const NPUZZLE_SOLVABLE: &str = env!("CARGO_BIN_EXE_npuzzle-solvable");

/// The smallest shortest route of every board that `goal` can be reached from.
/// It shares no code with the solvers, and compares whole routes.
fn all_routes(side: usize, goal: Vec<u8>) -> HashMap<Vec<u8>, Vec<usize>> {
    let cells = goal.len();
    let mut routes = HashMap::from([(goal.clone(), Vec::new())]);
    let mut queue = VecDeque::from([(goal, cells - 1)]);
    while let Some((board, blank)) = queue.pop_front() {
        let route = [&[blank], &routes[&board][..]].concat();
        let steps =
            |c: usize| (c / side).abs_diff(blank / side) + (c % side).abs_diff(blank % side);
        for cell in (0..cells).filter(|&cell| steps(cell) == 1) {
            let mut before = board.clone();
            before.swap(blank, cell);
            let best = routes.entry(before.clone()).or_insert_with(|| {
                queue.push_back((before, cell));
                route.clone()
            });
            if (route.len(), &route) < (best.len(), best) {
                best.clone_from(&route);
            }
        }
    }
    routes
}

fn answers(program: &str, args: &[&str], input: String) -> Vec<String> {
    let run = support::run(program, args, input);
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
    run.stdout.lines().map(String::from).collect()
}

fn shuffled(side: usize, random: &mut Random) -> Vec<u32> {
    let mut tiles: Vec<u32> = (0..(side * side) as u32).collect();
    random.shuffle(&mut tiles);
    tiles
}

#[test]
fn both_searches_give_every_eight_puzzle_its_smallest_shortest_route() {
    let routes = all_routes(3, (0..9).collect());
    assert_eq!(routes.len(), 181_440);
    assert_eq!(routes.values().map(Vec::len).sum::<usize>(), 3_986_672);
    let hardest = routes.iter().filter(|(_, route)| route.len() >= 31);
    let mut hardest: Vec<_> = hardest.map(|(board, _)| line(board)).collect();
    hardest.sort();
    assert_eq!(hardest, ["5 3 6 7 4 8 2 1 0 \n", "7 5 6 1 4 3 2 8 0 \n"]);

    // Nearest first, so that the breadth-first search stops and goes on at every depth.
    let mut boards = permutations(9);
    boards.sort_by_cached_key(|board| routes.get(board).map(Vec::len));
    let input: String = boards.iter().map(|board| line(board)).collect();
    for search in ["bfs", "dfs"] {
        let answers = answers(EIGHT_PUZZLE, &["--search", search], input.clone());
        assert_eq!(answers.len(), 362_880);
        for (board, answer) in boards.iter().zip(answers) {
            let expected = match routes.get(board) {
                Some(route) => format!("{route:?}").replace('[', "{").replace(']', "}"),
                None => "No solution".to_string(),
            };
            assert_eq!(answer, expected, "{search} on {board:?}");
        }
    }
}

/// The inversions and the verdict that `npuzzle-solvable` gives each board.
fn by_inversions<T: Display>(side: usize, boards: &[Vec<T>]) -> Vec<(usize, bool)> {
    let input = boards.iter().map(|tiles| format!("{side} {}", line(tiles)));
    let answers = answers(NPUZZLE_SOLVABLE, &[], input.collect());
    assert_eq!(answers.len(), 3 * boards.len());
    let parse = |answer: &[String]| {
        let count = answer[1].strip_prefix("NO of Inversion: ").unwrap();
        (count.parse().unwrap(), answer[2] == "Solve able")
    };
    answers.chunks(3).map(parse).collect()
}

#[test]
fn both_rules_match_reachability_on_every_2x2_and_3x3_board() {
    for side in [2, 3] {
        let cells = side * side;
        let routes = all_routes(side.into(), (1..cells).chain([0]).collect());
        let boards = permutations(cells);
        for (tiles, (_, verdict)) in boards.iter().zip(by_inversions(side.into(), &boards)) {
            let by_parity = Board::new(tiles).unwrap().is_solvable();
            assert_eq!(
                [verdict, by_parity],
                [routes.contains_key(tiles); 2],
                "{tiles:?}"
            );
        }
    }
}

#[test]
fn the_rules_agree_on_random_boards_of_every_size() {
    let mut random = Random::new(1);
    for side in 2..=10 {
        let boards: Vec<_> = (0..2000).map(|_| shuffled(side, &mut random)).collect();
        for (tiles, (_, verdict)) in boards.iter().zip(by_inversions(side, &boards)) {
            assert_eq!(
                verdict,
                Board::new(tiles).unwrap().is_solvable(),
                "{tiles:?}"
            );
        }
    }
}

#[test]
fn the_two_programs_agree_on_random_fifteen_puzzles() {
    let mut random = Random::new(2);
    let boards: Vec<_> = (0..5000).map(|_| line(&shuffled(4, &mut random))).collect();
    let with_sides = boards.iter().map(|board| "4\n".to_string() + board);
    let by_inversions = answers(NPUZZLE_SOLVABLE, &[], with_sides.collect());
    let by_parity = answers(FIFTEEN_PARITY, &[], boards.concat());
    for (at, board) in boards.iter().enumerate() {
        let verdicts = (&*by_inversions[3 * at + 2], &*by_parity[3 * at + 2]);
        let agreeing = [("Solve able", "solvable"), ("Not Possible", "not solvable")];
        assert!(agreeing.contains(&verdicts), "{verdicts:?} on {board}");
    }
}

#[test]
fn inversions_match_a_count_of_every_pair() {
    let mut random = Random::new(3);
    for side in 1..=40 {
        let tiles = shuffled(side, &mut random);
        let mut pairs = 0;
        for (at, tile) in tiles.iter().enumerate() {
            let later = tiles[at..].iter();
            pairs += later.filter(|&later| (1..*tile).contains(later)).count();
        }
        assert_eq!(
            by_inversions(side, slice::from_ref(&tiles))[0].0,
            pairs,
            "{tiles:?}"
        );
    }
}

#[test]
fn the_largest_board_reversed_on_one_line_has_every_pair_inverted() {
    let cells: u64 = 2048 * 2048;
    let tiles: Vec<u64> = (0..cells).rev().collect();
    let pairs = (cells - 1) * (cells - 2) / 2;
    assert_eq!(
        answers(NPUZZLE_SOLVABLE, &[], format!("2048\n{}", line(&tiles))),
        [
            "4194304",
            &format!("NO of Inversion: {pairs}"),
            "Not Possible"
        ]
    );
}

#[test]
fn sliding_keeps_a_board_solvable_and_can_be_undone() {
    let mut random = Random::new(4);
    for side in 2..=10 {
        let (mut board, mut trail) = (Board::goal(side), Vec::new());
        for _ in 0..500 {
            trail.push(board.blank());
            let moves: Vec<usize> = board.beside(board.blank()).collect();
            board.slide(moves[random.below(moves.len())]);
            assert!(board.is_solvable(), "{board:?}");
            assert_eq!(board.is_goal(), board == Board::goal(side));
        }
        trail.iter().rev().for_each(|&cell| board.slide(cell));
        assert!(board.is_goal());
    }
}

#[test]
fn a_board_is_a_square_of_distinct_tiles() {
    let bad: [&[u32]; 6] = [
        &[],
        &[0],
        &[0, 1, 2],
        &[0, 1, 1, 2],
        &[1, 2, 3, 4],
        &[0, 1, 2, 259],
    ];
    for tiles in bad {
        assert_eq!(Board::new(tiles), None, "{tiles:?}");
    }
}
