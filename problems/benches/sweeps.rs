//! Times the small puzzles on every board there is, and `npuzzle-solvable` as n grows.
//!
//! Each figure is the CPU time of one process, reading and printing included,
//! and the least of three runs.

#[path = "../tests/support/boards.rs"]
mod boards;
#[path = "../tests/support/mod.rs"]
mod support;

use boards::{flow_boards, flow_text, line, permutations};
use std::io::{BufRead, BufReader, Write};
use support::Random;

const NPUZZLE_SOLVABLE: &str = env!("CARGO_BIN_EXE_npuzzle-solvable");

fn main() {
    println!("| program | boards | CPU time | a board |\n|---|---|---|---|");
    let flow = [flow_boards(3), flow_boards(4)].concat();
    let program = env!("CARGO_BIN_EXE_flowfree");
    print_sweep("flowfree", program, &flow_text(&flow), flow.len());

    let eight: Vec<String> = permutations(9).iter().map(|board| line(board)).collect();
    for name in ["eight-puzzle --search bfs", "eight-puzzle --search dfs"] {
        let program = env!("CARGO_BIN_EXE_eight-puzzle");
        print_sweep(name, program, eight.concat().as_bytes(), eight.len());
    }

    println!("\n| n | tiles, m | CPU time | time / (m log₂ m) | peak memory |");
    println!("|---|---|---|---|---|");
    for side in [128, 256, 512, 1024, 2048] {
        print_growth(side);
    }
}

fn print_sweep(command: &str, program: &str, input: &[u8], boards: usize) {
    let args: Vec<&str> = command.split(' ').skip(1).collect();
    let seconds = cpu_seconds(program, &args, input, boards);
    let micros = seconds * 1e6 / boards as f64;
    println!("| `{command}` | {boards} | {seconds:.2} s | {micros:.2} µs |");
}

fn print_growth(side: usize) {
    let cells = side * side;
    let mut tiles: Vec<usize> = (0..cells).collect();
    Random::new(1).shuffle(&mut tiles);
    let rows: String = tiles.chunks(side).map(line).collect();
    let input = format!("{side}\n{rows}");

    let millis = cpu_seconds(NPUZZLE_SOLVABLE, &[], input.as_bytes(), 3) * 1e3;
    let nanos = millis * 1e6 / (cells as f64 * (cells as f64).log2());
    let memory = peak_mib(&input).map_or("unknown".into(), |mib| format!("{mib:.1} MiB"));
    println!("| {side} | {cells} | {millis:.1} ms | {nanos:.2} ns | {memory} |");
}

fn cpu_seconds(program: &str, args: &[&str], input: &[u8], lines: usize) -> f64 {
    let times = (0..3).map(|_| {
        let run = support::run(program, args, input);
        assert_eq!((run.status, run.stdout.lines().count()), (Some(0), lines));
        run.cpu_time
    });
    times.min().unwrap().as_secs_f64()
}

/// Asks Linux while the program waits for a second puzzle. After its exit, the
/// figure on offer would include this process's own memory.
fn peak_mib(input: &str) -> Option<f64> {
    let mut child = support::piped(NPUZZLE_SOLVABLE, &[]).spawn().unwrap();
    let stdin = child.stdin.as_mut().unwrap();
    stdin.write_all(input.as_bytes()).unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    stdout.read_line(&mut String::new()).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()));
    child.wait().unwrap();

    let status = status.ok()?;
    let kib = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}
