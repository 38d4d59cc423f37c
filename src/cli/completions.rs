use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::commands::Status;
use crate::report;

#[derive(Args)]
#[command(after_help = "\
Examples:
  source <(judge completions bash)  in ~/.bashrc
  source <(judge completions zsh)   in ~/.zshrc, after compinit
  judge completions fish > ~/.config/fish/completions/judge.fish")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "judge", &mut script);
        report::print(&String::from_utf8(script)?);
        Ok(Status::Passed)
    }
}
