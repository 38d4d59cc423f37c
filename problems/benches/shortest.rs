//! Times `npuzzle-path` from a cold start, in CPU time, and replays every path.
//!
//! These variables add to the run, and each is optional:
//!
//! - `PEER`: another solver's executable, with the input and output of `npuzzle-moves`.
//! - `BUNDLE`: another build of `npuzzle-path`, which gets a column of its own.
//! - `STANDARD`, `HARDEST`: files of 4×4 boards in Korf's notation. A line holds a
//!   name, 16 tiles for the goal 0, 1, …, 15, and the fewest moves.
//! - `ALONE`: how many of the random boards also get a process each; 100 by default.

#[path = "support/korf.rs"]
mod korf;
#[path = "../tests/support/sliding.rs"]
mod sliding;
#[path = "../tests/support/mod.rs"]
mod support;

use puzzles::board::Board;
use std::io::{Read, Write};
use std::{env, fs, slice};
use support::Random;

/// A board, and its fewest moves once a file or a program has given them.
struct Puzzle {
    board: Board,
    moves: Option<usize>,
}

fn main() {
    let mut builds = vec![("cargo", env!("CARGO_BIN_EXE_npuzzle-path").to_string())];
    builds.extend(env::var("BUNDLE").map(|path| ("bundle", path)));
    let names: String = builds
        .iter()
        .map(|build| format!(" {} |", build.0))
        .collect();
    let programs: Vec<&str> = builds.iter().map(|build| &*build.1).collect();
    let rule = "---|".repeat(programs.len());
    let peer = env::var("PEER").ok();

    println!("| boards | peer |{names}\n|---|---|{rule}");
    let mut peer_on_standard = None;
    if let Some(mut puzzles) = read("STANDARD") {
        let (name, count) = ("standard", puzzles.len());
        peer_on_standard = compare(name, &mut puzzles, count, &peer, &programs);
        compare(name, &mut puzzles, 1, &peer, &programs);
    }
    let mut random = Random::new(15);
    let boards = (0..1000).map(|_| sliding::random_board(4, &mut random));
    let mut puzzles: Vec<_> = boards.map(|board| Puzzle { board, moves: None }).collect();
    let alone = env::var("ALONE").map_or(100, |count| count.parse().expect("ALONE is a number"));
    compare("random", &mut puzzles, 1000, &peer, &programs);
    compare(
        "random",
        &mut puzzles[..alone.clamp(1, 1000)],
        1,
        &peer,
        &programs,
    );

    if let Some(mut puzzles) = read("HARDEST") {
        println!("\n| {} hardest boards, a process each | mean | slowest | slowest / peer on the standard boards | peak memory |", puzzles.len());
        println!("|---|---|---|---|---|");
        for (name, program) in &builds {
            print_hardest(name, program, &mut puzzles, peer_on_standard);
        }
    }

    println!("\n| board | an empty Rust program |{names}\n|---|---|{rule}");
    let empty = &build_empty_program();
    let hardest_3x3 = Board::new(&[8u8, 6, 7, 2, 5, 4, 3, 0, 1]).unwrap();
    print_start("3×3, random", empty, &programs, || {
        sliding::random_board(3, &mut random)
    });
    print_start("3×3, 31 moves", empty, &programs, || hardest_3x3.clone());
    print_start("4×4, 10 moves", empty, &programs, || {
        sliding::shuffled(4, 10, &mut random)
    });
}

fn read(variable: &str) -> Option<Vec<Puzzle>> {
    let puzzle = |listed: korf::Listed| Puzzle {
        board: listed.board,
        moves: Some(listed.moves),
    };
    let listed = korf::read(&env::var(variable).ok()?);
    Some(listed.into_iter().map(puzzle).collect())
}

/// Prints the mean time of a process that solves `batch` boards, and returns the peer's.
fn compare(
    name: &str,
    puzzles: &mut [Puzzle],
    batch: usize,
    peer: &Option<String>,
    programs: &[&str],
) -> Option<f64> {
    let processes = (puzzles.len() / batch) as f64;
    let (mut theirs, mut ours) = (peer.as_ref().map(|_| 0.0), vec![0.0; programs.len()]);
    // The programs take turns, so that a busy moment slows them alike.
    for puzzles in puzzles.chunks_mut(batch) {
        if let (Some(peer), Some(total)) = (peer, &mut theirs) {
            *total += time_peer(peer, puzzles) / processes;
        }
        // A single short run is too noisy to set against the peer's long one.
        let mut times = vec![Vec::new(); programs.len()];
        for _ in 0..if batch > 1 { 5 } else { 1 } {
            for (program, times) in programs.iter().zip(&mut times) {
                times.push(time(program, puzzles));
            }
        }
        for (total, times) in ours.iter_mut().zip(times) {
            *total += median(times) / processes;
        }
    }
    let how = if batch > 1 {
        "one process"
    } else {
        "a process each, mean"
    };
    print!(
        "| {} {name}, {how} | {} |",
        puzzles.len(),
        theirs.map_or("not run".into(), show)
    );
    for seconds in ours {
        let ratio = theirs.map(|theirs| format!(", {:.1}× faster", theirs / seconds));
        print!(" {}{} |", show(seconds), ratio.unwrap_or_default());
    }
    println!();
    theirs
}

fn print_hardest(name: &str, program: &str, puzzles: &mut [Puzzle], peer: Option<f64>) {
    let times: Vec<f64> = puzzles
        .chunks_mut(1)
        .map(|one| time(program, one))
        .collect();
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    let slowest = times.iter().zip(puzzles).max_by(|a, b| a.0.total_cmp(b.0));
    let (&slowest, puzzle) = slowest.expect("the file holds a board");
    let share = peer.map_or("not run".into(), |peer| format!("{:.2}", slowest / peer));
    let memory = peak_kib(program, &puzzle.board);
    let memory = memory.map_or("unknown".into(), |kib| format!("{} MiB", kib / 1024));
    println!(
        "| {name} | {} | {} | {share} | {memory} |",
        show(mean),
        show(slowest)
    );
}

fn build_empty_program() -> String {
    let program = concat!(env!("CARGO_TARGET_TMPDIR"), "/empty");
    let rustc = support::run("rustc", &["-O", "-", "-o", program], "fn main() {}");
    assert_eq!(rustc.status, Some(0), "{}", rustc.stderr);
    program.to_string()
}

fn print_start(name: &str, empty: &str, programs: &[&str], mut next_board: impl FnMut() -> Board) {
    let (mut bare, mut ours) = (Vec::new(), vec![Vec::new(); programs.len()]);
    for _ in 0..300 {
        let (board, moves) = (next_board(), None);
        let puzzle = &mut [Puzzle { board, moves }];
        bare.push(support::run(empty, &[], "").cpu_time.as_secs_f64());
        for (program, times) in programs.iter().zip(&mut ours) {
            times.push(time(program, puzzle));
        }
    }
    let bare = median(bare);
    print!("| {name} | {} |", show(bare));
    for seconds in ours.into_iter().map(median) {
        print!(" {}, {:.2}× as long |", show(seconds), seconds / bare);
    }
    println!();
}

fn time(program: &str, puzzles: &mut [Puzzle]) -> f64 {
    let boards: Vec<Board> = puzzles.iter().map(|puzzle| puzzle.board.clone()).collect();
    let run = support::run(program, &[], sliding::path_input(&boards));
    agree(puzzles, sliding::replay(&boards, &run.stdout));
    run.cpu_time.as_secs_f64()
}

fn time_peer(peer: &str, puzzles: &mut [Puzzle]) -> f64 {
    let line = |puzzle: &Puzzle| {
        let tiles: Vec<String> = puzzle.board.tiles().iter().map(u8::to_string).collect();
        format!("4 {}\n", tiles.join(" "))
    };
    let run = support::run(peer, &[], puzzles.iter().map(line).collect::<String>());
    agree(
        puzzles,
        run.stdout
            .lines()
            .map(|line| line.parse().unwrap())
            .collect(),
    );
    run.cpu_time.as_secs_f64()
}

fn agree(puzzles: &mut [Puzzle], lengths: Vec<usize>) {
    assert_eq!(lengths.len(), puzzles.len());
    for (Puzzle { board, moves }, length) in puzzles.iter_mut().zip(lengths) {
        assert_eq!(length, *moves.get_or_insert(length), "{board:?}");
    }
}

/// Asks Linux once the answer has begun, while the input is still open.
fn peak_kib(program: &str, board: &Board) -> Option<usize> {
    let mut child = support::piped(program, &[]).spawn().ok()?;
    let input = sliding::path_input(slice::from_ref(board));
    child.stdin.as_mut()?.write_all(input.as_bytes()).ok()?;
    child.stdout.as_mut()?.read_exact(&mut [0]).ok()?;
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
    child.wait().ok()?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.trim_end_matches("kB").trim().parse().ok()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn show(seconds: f64) -> String {
    match seconds * 1e3 {
        millis if millis < 10.0 => format!("{millis:.2} ms"),
        millis if millis < 1000.0 => format!("{millis:.0} ms"),
        _ => format!("{seconds:.2} s"),
    }
}
