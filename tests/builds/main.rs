//! No build is stale. A test whose compiler is missing is reported as ignored, except in CI.

mod edits;
mod examples;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let trial = |&(name, tool, test): &(&str, &str, fn())| {
        let is_missing = which::which(tool).is_err() && std::env::var_os("CI").is_none();
        let trial = Trial::test(name, move || {
            test();
            Ok(())
        });
        trial.with_ignored_flag(is_missing)
    };
    let trials = examples::ALL.iter().chain(edits::ALL).map(trial).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
