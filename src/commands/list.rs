//! `judge list`: the problems of the workspace.

use anyhow::Result;

use super::Status;
use super::context::Context;
use crate::model::{Size, Time};
use crate::report;

pub fn run(context: &Context) -> Result<Status> {
    let workspace = context.workspace()?;
    let heading = ["problem", "time", "memory", "checker", "cases", "url"];
    let mut rows = vec![heading.map(String::from)];
    for name in workspace.names()? {
        let problem = workspace.problem(&name)?;
        problem.warnings.iter().for_each(|text| report::warn(text));
        let limits = problem.limits();
        rows.push([
            name,
            Time(limits.time).to_string(),
            Size(limits.memory).to_string(),
            problem.checker_name,
            problem.tasks.len().to_string(),
            problem.url.unwrap_or_default(),
        ]);
    }
    report::print(&report::table(&rows));
    Ok(Status::Passed)
}
