//! The trial of a file that is about to be handed in.

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::commands::select::{Plan, Request};
use crate::formats::problem_toml::Problem;
use crate::model::{Program, Recording};

/// `program` stands for the problem's own solution, so it meets every case, those for that binary
/// alone too. But it is not that solution, so it records no snapshot.
pub fn plan(problem: &Problem, program: &Arc<Program>) -> Result<Plan> {
    let request = Request {
        filters: vec![problem.name.clone()],
        ..Request::default()
    };
    let mut plan = request.plan().context("nothing can be proved")?;
    for suite in &mut plan.suites {
        suite.recording = Recording::Never;
        suite.solution = program.clone();
    }
    Ok(plan)
}
