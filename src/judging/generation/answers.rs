//! The answers of a problem that does not say how its data is made.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};

use crate::check::snapshot::SnapshotFile;
use crate::formats::generated::{RECORD_FILE, Record};
use crate::formats::{SETTINGS_FILE, cases};
use crate::model::{Plan, Problem, Program, Recipe, Solver, Task};
use crate::os::files::shown;

/// The answers that are missing or outdated, by the solution `named` or else by the reference.
pub fn plan_of_answers(problem: &Problem, named: Option<Program>) -> Result<Plan> {
    let mut plan = Plan {
        record: record_of(problem),
        ..Plan::default()
    };
    let record = Record::read(&plan.record)?;
    let is_wanted = |task: &&Task| match &task.case.answer {
        None => task.is_snapshot() && !SnapshotFile::beside(&task.case.input).path().exists(),
        // A solution that is named for once does not replace the answers of another.
        Some(answer) => {
            record.owns(answer)
                && (named.is_none() && problem.reference.is_some()
                    || record.is_for_other_input(answer, &task.case.input))
        }
    };
    let tasks = Vec::from_iter(problem.common_tasks().filter(is_wanted));
    let Some(first) = tasks.first() else {
        return Ok(plan);
    };
    let Some(solution) = named.clone().map(Ok).or(problem.reference.clone()) else {
        let input = shown(&first.case.input);
        let advice = format!("{input} needs an answer: name the solution that writes it with -s");
        match problem.packaging {
            Some(_) => bail!(advice),
            None => bail!("{advice}, or as `reference` in {SETTINGS_FILE}"),
        }
    };
    let solver = Solver::AnyOf(vec![solution.map_err(|cause| anyhow!(cause))?]);
    let usual = problem
        .tasks
        .iter()
        .find_map(|task| task.case.answer.as_deref());
    for Task { case, .. } in tasks {
        let answer = case
            .answer
            .clone()
            .unwrap_or_else(|| cases::place_of_answer(&problem.cases_folder, &case.input, usual));
        plan.recipes.push(Recipe::new(
            case.name.clone(),
            case.input.clone(),
            answer,
            solver.clone(),
        ));
    }
    Ok(plan)
}

/// Has the problem's reference, if there is one, answer the cases that need it.
pub fn plan_own_answers(problem: &mut Problem) -> Result<()> {
    let has_no_plan = problem
        .plan
        .as_ref()
        .is_ok_and(|plan| plan.recipes.is_empty());
    if has_no_plan && problem.reference.is_some() {
        let plan = plan_of_answers(problem, None)?;
        let places = plan
            .recipes
            .iter()
            .map(|recipe| (&recipe.input, &recipe.answer));
        let places = HashMap::<_, _>::from_iter(places);
        for Task { case, .. } in &mut problem.tasks {
            if let Some(&answer) = places.get(&case.input) {
                case.answer = Some(answer.clone());
            }
        }
        problem.plan = Ok(plan);
    }
    Ok(())
}

/// A warning for each generated answer whose input has been edited since.
pub fn outdated_answers(problem: &Problem) -> Result<Vec<String>> {
    let record = Record::read(&record_of(problem))?;
    let warning = |Task { case, .. }: &Task| {
        let answer = case.answer.as_deref()?;
        (record.is_for_other_input(answer, &case.input) && record.owns(answer)).then(|| {
            let answer = shown(answer);
            format!("{answer} was written for another input; `judge generate` renews it")
        })
    };
    Ok(problem.tasks.iter().filter_map(warning).collect())
}

/// A format may have a place of its own for the record.
fn record_of(problem: &Problem) -> PathBuf {
    match &problem.plan {
        Ok(plan) if plan.record != PathBuf::new() => plan.record.clone(),
        _ => problem.cases_folder.join(RECORD_FILE),
    }
}
