//! Judges stdin/stdout programs against case files.
//!
//! The `judge` command does most of the work. The library has one function, [`cargo_test`], which
//! makes each case file a test of `cargo test`.

#![deny(unsafe_code)]
#![cfg_attr(
    not(feature = "cli"),
    allow(
        dead_code,
        unused_imports,
        reason = "the command uses it, and that build reports the rest"
    )
)]

mod build;
mod cargo_test;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod commands;
mod formats;
mod judging;
mod model;
mod os;
mod report;
mod run;

use std::path::Path;
use std::process::ExitCode;

/// Runs one test for each case under `root/cases`, as the `main` of a test target.
///
/// The cases in `cases/NAME/` are for the problem in `problems/NAME/`, or else for the binary
/// `NAME` of the package at `root`. That is built with the release profile and judged exactly as by
/// `judge test`. Call this once, before starting any thread.
///
/// ```toml
/// [[test]]
/// name = "cases"
/// harness = false
/// ```
///
/// ```no_run
/// // tests/cases.rs
/// fn main() -> std::process::ExitCode {
///     judge::cargo_test(env!("CARGO_MANIFEST_DIR"))
/// }
/// ```
pub fn cargo_test(root: impl AsRef<Path>) -> ExitCode {
    cargo_test::run(root.as_ref())
}

/// The `judge` command. Not part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub fn command_line() -> ExitCode {
    let status = cli::main();
    match report::output_failed() {
        true => ExitCode::from(2),
        false => status,
    }
}
