//! The command line. A program asks for each of its flags, and what is left is an error.

use crate::program::{fail, print};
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

    /// The value of the last `name VALUE` or `name=VALUE`.
    pub fn value(&mut self, name: &str) -> Option<String> {
        let mut last = None;
        let is_it = |arg: &String| arg.split('=').next() == Some(name);
        while let Some(at) = self.0.iter().position(is_it) {
            last = Some(match self.0.remove(at).split_once('=') {
                Some((_, value)) => value.to_string(),
                None if at < self.0.len() => self.0.remove(at),
                None => String::new(),
            });
        }
        last
    }

    /// The meaning of a flag that takes one of a few values; the first by default.
    pub fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> T {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        let value = self.value(name).unwrap_or_else(|| names[0].to_string());
        match names.iter().position(|&name| name == value) {
            Some(at) => choices[at].1,
            None => fail(format!(
                "{name} takes {}, not {value:?}",
                names.join(" or ")
            )),
        }
    }

    /// What is left, which must be no flags.
    pub fn operands(self) -> Vec<String> {
        match self.0.iter().find(|arg| arg.starts_with('-')) {
            Some(flag) => fail(format!("unknown flag {flag:?}; try --help")),
            None => self.0,
        }
    }

    /// Checks that nothing is left.
    pub fn finish(self) {
        if let Some(arg) = self.operands().first() {
            fail(format!("unexpected argument {arg:?}; try --help"));
        }
    }
}
