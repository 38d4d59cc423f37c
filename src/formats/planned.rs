//! The cases of a problem whose settings list them, whether or not their files are there yet.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::cases;
use super::generated::Record;
use crate::model::{Case, Plan, Problem, Solver, Task};

/// Gives the problem a case for each recipe, and then for any other input that lies in one of
/// `folders`, such as one that `judge stress` saved.
pub fn list_cases(problem: &mut Problem, plan: Plan, folders: &[&Path]) -> Result<()> {
    if plan.recipes.is_empty() {
        return Ok(());
    }
    let record = Record::read(&plan.records)?;
    let inputs = HashSet::<&Path>::from_iter(plan.recipes.iter().map(|recipe| &*recipe.input));
    let is_other = |case: &Case| {
        let is_in_folder = case
            .input
            .parent()
            .is_some_and(|folder| folders.contains(&folder));
        is_in_folder && !inputs.contains(&*case.input) && !record.owns_case_of(&case.input)
    };
    let others = match cases::find(&problem.cases_folder) {
        Ok(found) => found.cases,
        // An answer whose input is yet to be made is no fault.
        Err(_) if inputs.iter().any(|input| !input.exists()) => Vec::new(),
        Err(error) => return Err(error),
    };
    let is_interactive = problem.is_interactive();
    let planned = plan.recipes.iter().map(|recipe| Case {
        name: recipe.name.clone(),
        input: recipe.input.clone(),
        answer: Some(recipe.answer.clone()).filter(|answer| {
            !is_interactive || answer.exists() || !matches!(recipe.solver, Solver::None)
        }),
    });
    let rules = &problem.groups[0].rules;
    let task = |case| Task {
        case,
        rules: rules.clone(),
    };
    problem.tasks = planned
        .chain(others.into_iter().filter(is_other))
        .map(task)
        .collect();
    problem.plan = Ok(plan);
    Ok(())
}
