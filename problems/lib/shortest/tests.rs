//! What only the solver's parts can show: each table, a switch of tables, a full stack, the automaton.

use super::geometry::{exits, members, step};
use super::tables::Tables;
use super::watch::Watch;
use super::{plain, pruning, tabled, Solver, PARTITIONS, PRUNING};
use crate::board::Board;
use std::array::from_fn;
use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::ControlFlow::Continue;

/// The home of each cell's tile: 15 for the blank, and `OTHER` outside the group.
type Homes = [u8; 16];
const OTHER: u8 = 16;

fn neighbours(board: Homes) -> impl Iterator<Item = (Homes, u8)> {
    let blank = board.iter().position(|&home| home == 15).unwrap();
    members(exits(4, blank) as u16).map(move |direction| {
        let (mut next, cell) = (board, step(4, blank, direction));
        next.swap(blank, cell);
        (next, board[cell])
    })
}

/// A seeded walk from the goal that visits boards of all kinds.
fn walk() -> impl Iterator<Item = Homes> {
    let mut seed = 1u64;
    std::iter::successors(Some(from_fn(|cell| cell as u8)), move |&board| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let choices: Vec<_> = neighbours(board).collect();
        Some(choices[(seed >> 33) as usize % choices.len()].0)
    })
}

/// The distances of the boards nearest to the goal, by a breadth-first search in
/// which tiles outside `group` move for free.
fn nearest(group: &[u8], count: usize) -> HashMap<Homes, u32> {
    let keep = |home: u8| Some(home).filter(|home| *home == 15 || group.contains(home));
    let goal = from_fn(|cell| keep(cell as u8).unwrap_or(OTHER));
    let (mut queue, mut settled) = (VecDeque::from([(goal, 0)]), HashMap::new());
    while let Some((board, distance)) = queue.pop_front().filter(|_| settled.len() < count) {
        if settled.contains_key(&board) {
            continue;
        }
        settled.insert(board, distance);
        for (next, moved) in neighbours(board) {
            match moved {
                OTHER => queue.push_front((next, distance)),
                _ => queue.push_back((next, distance + 1)),
            }
        }
    }
    settled
}

/// The tables must hold true distances, near the goal and far from it, and so
/// never overestimate.
fn check_tables(partition: &str, tables: &Tables) {
    let labels: Vec<u8> = partition.bytes().filter(u8::is_ascii_lowercase).collect();
    assert_eq!(labels.len(), 15);
    let group = |label| {
        (0..15)
            .filter(|&home| labels[usize::from(home)] == label)
            .collect()
    };
    let mut groups: [Vec<u8>; 3] = [b'a', b'b', b'c'].map(group);
    groups.sort_by_key(Vec::len);
    for (index, group) in groups.iter().enumerate() {
        // Any tile of another group will do for `OTHER`.
        let other = groups[(index + 1) % 3][0];
        let distance = |board: Homes| {
            let homes = board.map(|home| if home == OTHER { other } else { home });
            tables.place(index, homes.map(u32::from))[2]
        };
        for (board, expected) in nearest(group, 30_000) {
            assert_eq!(distance(board), expected, "{:?}", board);
        }
        // A distance that no move changes by more than its cost cannot be too high.
        for board in walk().step_by(25).take(3_000) {
            for (next, moved) in neighbours(board) {
                let cost = u32::from(group.contains(&moved));
                assert_eq!(
                    distance(board).abs_diff(distance(next)),
                    cost,
                    "{:?}",
                    board
                );
            }
        }
    }
}

fn board(homes: Homes) -> Board {
    Board::new(&homes.map(|home| (home + 1) % 16)).unwrap()
}

/// The fewest moves by the search without tables, refusing only to undo a move.
fn plain_length(board: &Board) -> usize {
    let (mut search, automaton) = (plain::Search::new(board), pruning::automaton(2));
    let mut listener = |_| Continue(());
    let watch = &mut Watch::new(&mut listener);
    watch.bound = search.estimate();
    while search.search(&automaton, watch).unwrap().is_none() {
        watch.bound += 2;
    }
    watch.bound
}

#[test]
fn no_table_overestimates_and_a_switch_to_it_in_mid_search_keeps_the_length() {
    let near: Vec<Board> = walk().skip(300).step_by(15).take(8).map(board).collect();
    let far: Vec<Board> = walk().step_by(400).take(12).map(board).collect();
    let near_lengths: Vec<usize> = near.iter().map(plain_length).collect();
    let (mut solver, mut far_lengths) = (Solver::default(), HashSet::new());
    for (climbed, (price, partition)) in PARTITIONS.iter().enumerate() {
        // One node short, so the switch comes after the first bound that fails.
        (solver.nodes, solver.nodes_on_4x4) = (price - 1, price - 1);
        assert_eq!(solver.partitions, climbed);
        let mut length = |board| {
            let route = solver.solve(board, |_| Continue(())).unwrap();
            assert_eq!(solver.partitions, climbed + 1, "{:?}", board);
            route.len()
        };
        assert_eq!(
            near.iter().map(&mut length).collect::<Vec<_>>(),
            near_lengths
        );
        far_lengths.insert(far.iter().map(length).collect::<Vec<_>>());
        check_tables(partition, &solver.tabled.as_ref().unwrap().tables);
    }
    assert_eq!(far_lengths.len(), 1, "{:?}", far_lengths);
}

/// A loose bound lets nearly every node live, and so asks for more than the stack holds.
#[test]
fn a_search_goes_on_when_its_stack_is_full() {
    let mut listener = |_| Continue(());
    let watch = &mut Watch::new(&mut listener);
    let mut search = tabled::Search::new(Tables::build(PARTITIONS[0].1, watch).unwrap());
    let automaton = pruning::automaton(2);
    for board in walk().skip(300).step_by(15).take(4).map(board) {
        let (root, estimate) = search.root(&board);
        let found = search.search(vec![root], 120 - estimate % 2, 0, &automaton, watch);
        assert!(found.unwrap().is_some(), "{:?}", board);
    }
}

/// How many boards each number of moves first reaches, and by how many walks in all.
fn reach(start: &Board, automaton: Option<&[u32]>) -> (Vec<usize>, usize) {
    let mut walks = vec![(start.clone(), pruning::FIRST_STATE)];
    let (mut seen, mut counts, mut total) = (HashSet::from([start.clone()]), Vec::new(), 0);
    for _ in 0..12 {
        for (board, state) in std::mem::take(&mut walks) {
            for direction in members((exits(board.side(), board.blank()) & state) as u16) {
                let mut next = board.clone();
                next.slide(step(board.side(), board.blank(), direction));
                let at = pruning::transition(state, direction as u32) as usize;
                if seen.insert(next.clone()) || automaton.is_some() {
                    walks.push((next, automaton.map_or(state, |states| states[at])));
                }
            }
        }
        counts.push(seen.len());
        total += walks.len();
    }
    (counts, total)
}

#[test]
fn pruning_loses_no_board_and_deeper_pruning_takes_fewer_walks() {
    let automata = PRUNING.map(|(_, depth)| pruning::automaton(depth));
    for (side, blank) in [(3, 0), (3, 4), (4, 2), (4, 9), (4, 15), (5, 10)] {
        let mut tiles = Board::goal(side).tiles().to_vec();
        tiles.swap(blank, side * side - 1);
        let start = Board::new(&tiles).unwrap();
        let (expected, mut most) = (reach(&start, None).0, usize::MAX);
        for automaton in &automata {
            let (counts, walks) = reach(&start, Some(automaton));
            assert_eq!(counts, expected, "{:?}", start);
            assert!(walks < most, "{:?}", start);
            most = walks;
        }
    }
}
