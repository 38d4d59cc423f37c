//! The command line: parses, calls the library, prints. A file for each command.

mod accept;
mod add;
mod bundle;
mod completions;
mod init;
mod list;
mod listen;
mod new;
mod options;
mod stress;
mod submit;
mod test;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::judging::Verdict;
use crate::process::Session;
use crate::report;

#[derive(Parser)]
#[command(
    name = "judge",
    version,
    about,
    after_help = "\
Exit status: 0 when all passed, 1 when a solution failed, 2 for a wrong call, a bad
configuration or a failing checker.

Example:
  judge test -s solution.cpp -d test"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Test(test::Test),
    Accept(accept::Accept),
    List(list::List),
    Verify(verify::Verify),
    Init(init::Init),
    New(new::New),
    Add(add::Add),
    Listen(listen::Listen),
    Stress(stress::Command),
    Bundle(bundle::Bundle),
    Completions(completions::Completions),
    Submit(submit::Submit),
}

/// The exit status of every command. A worse one sorts later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed = 0,
    /// The solution is at fault.
    Failed = 1,
    /// The call, the configuration or a checker is at fault.
    Error = 2,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Accepted => Self::Passed,
            Verdict::JudgeError => Self::Error,
            _ => Self::Failed,
        }
    }
}

pub fn main() -> ExitCode {
    let status = run().unwrap_or_else(|error| {
        report::error(&error);
        Status::Error
    });
    ExitCode::from(status as u8)
}

fn run() -> Result<Status> {
    let command = Cli::parse().command;
    let _session = Session::start()?;
    match command {
        Command::Test(command) => command.run(),
        Command::Accept(command) => command.run(),
        Command::List(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Init(command) => command.run(),
        Command::New(command) => command.run(),
        Command::Add(command) => command.run(),
        Command::Listen(command) => command.run(),
        Command::Stress(command) => command.run(),
        Command::Bundle(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Submit(command) => command.run(),
    }
}
