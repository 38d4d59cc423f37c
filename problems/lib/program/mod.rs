//! The frame of every solution: flags, the loop over puzzles, exit statuses.
//!
//! The status is 0 when all is answered or the reader has gone, 2 for bad input
//! or a wrong call, and 1 when the output cannot be written.

pub mod batched;
mod choice;

use crate::input::{Input, Result};
use std::fmt::Display;
use std::io::{self, ErrorKind, Read, Write};
use std::process;

/// The arguments that have not been asked for yet.
pub struct Args(Vec<String>);

impl Args {
    /// Reads the command line, or prints `help` and exits if it asks for that.
    pub fn parse(help: &str) -> Args {
        let args = std::env::args_os().skip(1);
        let mut args = Args(args.map(|arg| arg.to_string_lossy().into()).collect());
        if args.flag("--help") || args.flag("-h") {
            print(help);
            process::exit(0);
        }
        args
    }

    pub fn flag(&mut self, name: &str) -> bool {
        let before = self.0.len();
        self.0.retain(|arg| arg != name);
        self.0.len() < before
    }

    /// What is left, which must be no flags.
    pub fn operands(self) -> Vec<String> {
        match self.0.iter().find(|arg| arg.starts_with('-')) {
            Some(flag) => fail(format!("unknown flag {:?}; try --help", flag)),
            None => self.0,
        }
    }

    /// Checks that nothing is left.
    pub fn finish(self) {
        if let Some(arg) = self.operands().first() {
            fail(format!("unexpected argument {:?}; try --help", arg));
        }
    }
}

/// Ends the program for bad input or a wrong call.
pub fn fail<C: Display>(cause: C) -> ! {
    exit_with(2, cause)
}

/// Calls `solve`, which reads one puzzle and returns the text of its answer,
/// until standard input ends. Each answer is printed before the next search starts.
pub fn answer_each<T: AsRef<str>, F: FnMut(&mut Input) -> Result<T>>(solve: F) {
    answer_each_in(io::stdin(), solve)
}

/// As [`answer_each`], with the puzzles in `source`.
pub fn answer_each_in<R, T, F>(source: R, mut solve: F)
where
    R: Read,
    T: AsRef<str>,
    F: FnMut(&mut Input) -> Result<T>,
{
    let answer = |input: &mut Input| solve(input).map(|text| print(text.as_ref()));
    for_each_puzzle(source, answer).unwrap_or_else(|error| fail(error))
}

fn for_each_puzzle(
    source: impl Read,
    mut answer: impl FnMut(&mut Input) -> Result<()>,
) -> Result<()> {
    let mut input = Input::new(source);
    if input.peek()?.is_none() {
        return Err(input.error("the input is empty"));
    }
    while input.peek()?.is_some() {
        answer(&mut input)?;
    }
    Ok(())
}

/// `text` is whole lines, which standard output does not hold back.
fn print(text: &str) {
    match io::stdout().write_all(text.as_bytes()) {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => process::exit(0),
        Err(error) => exit_with(1, format!("cannot write the output: {}", error)),
    }
}

fn exit_with<C: Display>(status: i32, cause: C) -> ! {
    // If standard error is closed too, the status still tells.
    let _ = writeln!(io::stderr(), "error: {}", cause);
    process::exit(status)
}
