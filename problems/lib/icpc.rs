//! The frame of every checker: the ICPC protocol for output validators.
//!
//! `checker INPUT ANSWER FEEDBACK_DIR < OUTPUT` exits with 42 to accept, 43 to
//! reject, and 1 when the case itself is at fault. Checkers are compiled alone,
//! so each names this file by `#[path]`, and the library leaves it out.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::{env, process};

const ACCEPTED: i32 = 42;
const WRONG_ANSWER: i32 = 43;
const BAD_CASE: i32 = 1;

/// Which of the three is at fault, and why.
pub enum Fault {
    Input(String),
    Answer(String),
    Output(String),
}

/// Judges an output, given the input, the answer and that output.
pub type Check = fn(File, &str, &str) -> Result<(), Fault>;

pub fn run(check: Check) -> ! {
    let args: Vec<_> = env::args_os().skip(1).collect();
    let (input, answer, feedback) = match &args[..] {
        [input, answer, feedback, ..] => (Path::new(input), Path::new(answer), Path::new(feedback)),
        _ => give_up("usage: checker INPUT ANSWER FEEDBACK_DIR < OUTPUT"),
    };
    let (status, message) = match read_and_check(input, answer, check) {
        Ok(()) => process::exit(ACCEPTED),
        Err(Fault::Input(cause)) => (BAD_CASE, format!("{}: {}", input.display(), cause)),
        Err(Fault::Answer(cause)) => (BAD_CASE, format!("{}: {}", answer.display(), cause)),
        Err(Fault::Output(cause)) => (WRONG_ANSWER, cause),
    };
    let feedback = feedback.join("judgemessage.txt");
    if let Err(error) = fs::write(&feedback, message + "\n") {
        give_up(&format!("cannot write {}: {}", feedback.display(), error));
    }
    process::exit(status)
}

fn read_and_check(input: &Path, answer: &Path, check: Check) -> Result<(), Fault> {
    let input = File::open(input).map_err(|error| Fault::Input(error.to_string()))?;
    let answer = fs::read_to_string(answer).map_err(|error| Fault::Answer(error.to_string()))?;
    let mut output = Vec::new();
    if let Err(error) = io::stdin().read_to_end(&mut output) {
        give_up(&format!("cannot read the output: {}", error));
    }
    let answer = answer.trim_start_matches('\u{feff}');
    check(input, answer, &String::from_utf8_lossy(&output))
}

fn give_up(message: &str) -> ! {
    eprintln!("{}", message);
    process::exit(BAD_CASE)
}
