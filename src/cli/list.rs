use anyhow::Result;
use clap::Args;

use super::Status;
use crate::formats::workspace::Workspace;
use crate::model::{Size, Time};
use crate::report;

#[derive(Args)]
#[command(after_help = "Example:\n  judge list")]
pub struct List {}

impl List {
    pub(super) fn run(self) -> Result<Status> {
        let workspace = Workspace::find()?;
        let mut rows =
            vec![["problem", "time", "memory", "checker", "cases", "url"].map(String::from)];
        for name in workspace.names()? {
            let problem = workspace.problem(&name)?;
            let (cases, warnings) = problem.cases()?;
            let warnings = problem.warnings.iter().chain(&warnings);
            warnings.for_each(|warning| report::warn(warning));
            let limits = problem.rules().limits;
            rows.push([
                name,
                Time(limits.time).to_string(),
                Size(limits.memory).to_string(),
                problem.checker_name,
                cases.len().to_string(),
                problem.url.unwrap_or_default(),
            ]);
        }
        report::print(&report::table(&rows));
        Ok(Status::Passed)
    }
}
