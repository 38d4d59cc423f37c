//! The answers of a problem that does not say how its data is made.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};

use crate::check::snapshot::SnapshotFile;
use crate::formats::generated::{RECORD_FILE, Record};
use crate::formats::{SETTINGS_FILE, cases};
use crate::model::{Plan, Problem, Program, Recipe, Solver, Task};
use crate::os::files::shown;
use crate::os::is_temporary;

/// The answers that are missing or outdated, by the solution `named` or else by the reference.
pub fn plan_of_answers(problem: &Problem, named: Option<Program>) -> Result<Plan> {
    let mut plan = Plan {
        records: records_of(problem),
        ..Plan::default()
    };
    let record = Record::read(&plan.records)?;
    let is_wanted = |task: &&Task| match &task.case.answer {
        // Another tool keeps this case inside a file of its own.
        None if is_temporary(&task.case.input) => false,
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
    let record = Record::read(&records_of(problem))?;
    let command = match problem.reference {
        Some(_) => "judge generate",
        None => "judge generate -s SOLUTION",
    };
    let warning = |Task { case, .. }: &Task| {
        let answer = case.answer.as_deref()?;
        (record.is_for_other_input(answer, &case.input) && record.owns(answer)).then(|| {
            let answer = shown(answer);
            format!("{answer} was written for another input; `{command}` renews it")
        })
    };
    Ok(problem.tasks.iter().filter_map(warning).collect())
}

/// Where the answers are listed that `judge generate` wrote, or is about to write.
fn records_of(problem: &Problem) -> Vec<PathBuf> {
    if let Some(plan) = (problem.plan.as_ref().ok()).filter(|plan| !plan.records.is_empty()) {
        return plan.records.clone();
    }
    let root = &problem.cases_folder;
    let inputs = problem.tasks.iter().map(|task| &task.case.input);
    let folders = BTreeSet::from_iter(inputs.filter_map(|input| input.parent()));
    let mut records = BTreeSet::from([root.join(RECORD_FILE)]);
    for folder in folders.into_iter().filter(|folder| !is_temporary(folder)) {
        // Any folder on the way may have been given with -d.
        let below_top = folder.ancestors().take_while(|it| !root.starts_with(it));
        let way = folder.ancestors().take(below_top.count() + 1);
        let on_the_way = way.map(|folder| folder.join(RECORD_FILE));
        let found = Vec::from_iter(on_the_way.filter(|record| record.is_file()));
        if found.is_empty() && !folder.starts_with(root) {
            // The answers to the inputs in `in/` lie beside that folder.
            records.insert(match cases::is_paired(root, folder) {
                true => folder.with_file_name(RECORD_FILE),
                false => folder.join(RECORD_FILE),
            });
        }
        records.extend(found);
    }
    records.into_iter().collect()
}
