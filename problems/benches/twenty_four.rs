//! Times `npuzzle-path` on published 5×5 boards, from a cold start, in CPU time and
//! within 1 GiB. Every path is replayed, and must have its published length.
//!
//! - `BOARDS`: the file of boards, in Korf's notation.
//! - `TOGETHER`: the names of boards to solve in one process.
//! - `CLAUSECKER`: a built checkout of clausecker/24puzzle, which then solves those too.
//! - `EACH`: the names of boards that get a process and a minute each.

#[path = "support/korf.rs"]
mod korf;
#[path = "../tests/support/sliding.rs"]
mod sliding;
#[path = "../tests/support/mod.rs"]
mod support;

use korf::Listed;
use puzzles::board::Board;
use std::env;

fn main() {
    let all = match env::var("BOARDS") {
        Ok(path) => korf::read(&path),
        Err(_) => return println!("skipped: BOARDS names no file of 5×5 boards"),
    };
    let named = |variable| -> Vec<&Listed> {
        let find = |name| {
            all.iter()
                .find(|listed| listed.name == name)
                .expect("a board has that name")
        };
        env::var(variable)
            .unwrap_or_default()
            .split_whitespace()
            .map(find)
            .collect()
    };

    let together = named("TOGETHER");
    if !together.is_empty() {
        let ours = time(&together, "unlimited").expect("the boards are solved");
        println!("| solver | CPU time |\n|---|---|\n| `npuzzle-path` | {ours:.1} s |");
        if let Ok(peer) = env::var("CLAUSECKER") {
            let theirs = time_peer(&peer, &together);
            println!(
                "| clausecker/24puzzle | {theirs:.1} s, {:.1}× as long |",
                theirs / ours
            );
        }
    }
    println!("\n| board | moves | CPU time |\n|---|---|---|");
    for listed in named("EACH") {
        let shown =
            time(&[listed], "60").map_or("over 60 s".into(), |seconds| format!("{seconds:.1} s"));
        println!("| {} | {} | {shown} |", listed.name, listed.moves);
    }
}

/// `None` if the process is stopped after `limit` seconds.
fn time(listed: &[&Listed], limit: &str) -> Option<f64> {
    let boards: Vec<Board> = listed.iter().map(|one| one.board.clone()).collect();
    let script = format!("ulimit -c 0; ulimit -v 1048576; ulimit -t {limit}; exec \"$0\"");
    let program = env!("CARGO_BIN_EXE_npuzzle-path");
    let run = support::run(
        "sh",
        &["-c", &script, program],
        sliding::path_input(&boards),
    );
    // Running out of memory ends the process by a signal too, but with a message.
    assert_eq!(run.stderr, "");
    run.status?;
    assert_published(listed, sliding::replay(&boards, &run.stdout));
    Some(run.cpu_time.as_secs_f64())
}

/// With its best single partition, the mirrored look-up and one thread.
fn time_peer(folder: &str, listed: &[&Listed]) -> f64 {
    let line = |one: &&Listed| {
        let tiles: Vec<String> = korf::turn(one.board.tiles())
            .iter()
            .map(u8::to_string)
            .collect();
        tiles.join(",") + "\n"
    };
    let args = [
        "-t",
        "-j",
        "1",
        &format!("{folder}/catalogues/best-single.cat"),
    ];
    let input: String = listed.iter().map(line).collect();
    let run = support::run(format!("{folder}/cmd/pdbsearch"), &args, input);
    let paths = run
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("Solution found: "));
    assert_published(listed, paths.map(|path| path.split(',').count()).collect());
    run.cpu_time.as_secs_f64()
}

fn assert_published(listed: &[&Listed], lengths: Vec<usize>) {
    assert_eq!(
        lengths,
        listed.iter().map(|one| one.moves).collect::<Vec<_>>()
    );
}
