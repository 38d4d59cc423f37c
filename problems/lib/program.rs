//! The frame of every solution: flags, the loop over puzzles, exit statuses.
//!
//! The status is 0 when all is answered or the reader has gone, 2 for bad input
//! or a wrong call, and 1 when the output cannot be written.

use crate::input::{Input, Result};
use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Read, Stdout, Write};
use std::process;
use std::time::{Duration, Instant};

/// The longest that an answer waits for the next one to share its write.
const LONGEST_BATCH: Duration = Duration::from_millis(20);

/// The arguments that have not been asked for yet.
pub struct Args(Vec<String>);

impl Args {
    /// Reads the command line, or prints `help` and exits if it asks for that.
    pub fn parse(help: &str) -> Args {
        let args = std::env::args_os().skip(1);
        let mut args = Args(args.map(|arg| arg.to_string_lossy().into()).collect());
        if args.flag("--help") || args.flag("-h") {
            check_write(io::stdout().write_all(help.as_bytes()));
            process::exit(0);
        }
        args
    }

    pub fn flag(&mut self, name: &str) -> bool {
        let before = self.0.len();
        self.0.retain(|arg| arg != name);
        self.0.len() < before
    }

    /// The meaning of `name VALUE` or `name=VALUE`; the first choice by default.
    pub fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> T {
        let mut chosen = choices[0].1;
        let is_it = |arg: &String| arg.split('=').next() == Some(name);
        while let Some(at) = self.0.iter().position(is_it) {
            let value = match self.0.remove(at).split_once('=') {
                Some((_, value)) => value.to_string(),
                None if at < self.0.len() => self.0.remove(at),
                None => String::new(),
            };
            let found = choices.iter().find(|choice| choice.0 == value);
            chosen = found.map(|choice| choice.1).unwrap_or_else(|| {
                let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
                let names = names.join(" or ");
                fail(format!("{} takes {}, not {:?}", name, names, value))
            });
        }
        chosen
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
/// until standard input ends.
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
    let output = RefCell::new(BufWriter::with_capacity(1 << 16, io::stdout()));
    let mut input = Input::new(FlushThenRead(&output, source));
    let mut answer_all = || {
        if input.peek()?.is_none() {
            return Err(input.error("the input is empty"));
        }
        let mut flushed = Instant::now();
        while input.peek()?.is_some() {
            let answer = solve(&mut input)?;
            let mut output = output.borrow_mut();
            check_write(output.write_all(answer.as_ref().as_bytes()));
            if flushed.elapsed() > LONGEST_BATCH {
                check_write(output.flush());
                flushed = Instant::now();
            }
        }
        Ok(())
    };
    let outcome = answer_all();
    check_write(output.borrow_mut().flush());
    outcome.unwrap_or_else(|error| fail(error))
}

/// A read may wait for a person, who must see the answers so far.
struct FlushThenRead<'a, R>(&'a RefCell<BufWriter<Stdout>>, R);

impl<R: Read> Read for FlushThenRead<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        check_write(self.0.borrow_mut().flush());
        self.1.read(buffer)
    }
}

fn check_write(outcome: io::Result<()>) {
    match outcome {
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
