//! `judge generate`: writes the inputs and answers that are missing or outdated.

mod loose;
mod write;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::Status;
use super::context::Context;
use super::problems::{self, Named};
use super::validator::{Side, Validators};
use crate::formats::{self, generated::Record};
use crate::judging::generation::{Made, Maker, plan_of_answers, stated};
use crate::judging::{Cache, Judge};
use crate::model::text::is_utf16;
use crate::model::{Claim, Plan, Preparation, Problem, Program, Recipe, Solver, Task};
use crate::os::files::{self, shown};
use crate::report::{self, Progress};
use loose::LooseCases;
use write::{Counts, Writer};

pub struct Options {
    pub targets: Vec<PathBuf>,
    /// Writes the answers, in place of the problem's own reference.
    pub solution: Option<Program>,
    pub cases: Option<PathBuf>,
    pub reuses: bool,
    pub jobs: usize,
}

pub fn run(context: &Context, options: &Options) -> Result<Status> {
    if let Some(loose) = LooseCases::of(context, options)? {
        return generate(context, &|| loose.read(context), options);
    }
    let all = problems::named(context, &options.targets)?;
    ensure!(
        options.solution.is_none() || all.len() == 1,
        "-s and -c go with one problem; name it"
    );
    let mut status = Status::Passed;
    problems::each(context, &all, |context, named| {
        if all.len() > 1 {
            report::say(&format!("{}:", named.label()));
        }
        status = status.max(
            generate(context, &|| read(context, named, options), options)
                .inspect_err(report::error)
                .unwrap_or(Status::Error),
        );
    });
    Ok(status)
}

fn read(context: &Context, named: &Named, options: &Options) -> Result<Problem> {
    ensure!(
        !named.is_archive(),
        "nothing is written into an archive; unpack {} first",
        named.label()
    );
    match options.solution {
        Some(_) => named.read_with(context, formats::read_package_to_answer),
        None => named.read(context),
    }
}

/// The problem's own plan, or else one for its missing answers. `solution` writes the answers.
fn plan_of(problem: &Problem, solution: Option<&Program>) -> Result<Plan> {
    let mut plan = problem.plan.clone().map_err(|cause| anyhow!(cause))?;
    let solution = solution.cloned().map(|solution| match &problem.packaging {
        Some(packaging) => solution.prepared(Preparation::Solution(packaging.clone())),
        None => solution,
    });
    if plan.recipes.is_empty() {
        let folder = shown(&problem.cases_folder);
        ensure!(
            !problem.tasks.is_empty(),
            "{folder} has no inputs, such as 1.in, or in/1.txt beside a folder out/; -d names another folder"
        );
        return plan_of_answers(problem, solution);
    }
    if let Some(solution) = solution {
        // The other inputs test the validators.
        let judged = HashSet::<_>::from_iter(problem.tasks.iter().map(|task| &task.case.input));
        for recipe in &mut plan.recipes {
            let is_solved = match recipe.solver {
                Solver::Empty => false,
                Solver::None => judged.contains(&recipe.input),
                Solver::AnyOf(_) => true,
            };
            if is_solved {
                recipe.solver = Solver::AnyOf(vec![solution.clone()]);
            }
        }
    }
    Ok(plan)
}

fn generate(
    context: &Context,
    read: &dyn Fn() -> Result<Problem>,
    options: &Options,
) -> Result<Status> {
    let mut problem = read()?;
    let of_plan = problem.plan.iter().flat_map(|plan| &plan.warnings);
    for warning in problem.warnings.iter().chain(of_plan) {
        report::warn(warning);
    }
    let is_stated = (problem.plan.as_ref()).is_ok_and(|plan| !plan.recipes.is_empty());
    let mut plan = plan_of(&problem, options.solution.as_ref())?;
    if plan.recipes.is_empty() {
        report::say(
            "nothing says how inputs are made, and none lacks an answer; to have an answer written again, delete it",
        );
        return Ok(Status::Passed);
    }
    let (judge, cache) = (
        context.judge(options.jobs),
        &Cache::new(&context.builder, options.reuses),
    );
    let make = |problem: &Problem, plan: &Plan, record: &Record| {
        let progress = Progress::spinner("generating");
        let maker = Maker {
            judge,
            cache,
            problem,
            plan,
            record,
            makes_all_inputs: true,
        };
        maker.make(&|doing| progress.say(doing))
    };
    let (mut record, mut counts) = (Record::read(&plan.records)?, Counts::default());
    let mut made = make(&problem, &plan, &record);
    // A case's settings bear on its answer and its validation, so they are put right first.
    let settings = made.unread_settings(&plan, &record);
    if !settings.is_empty() && plan.warnings.is_empty() {
        Writer::new(&plan, &mut record, &mut counts).renew(settings, &made.files)?;
        problem = read()?;
        plan = plan_of(&problem, options.solution.as_ref())?;
        made = make(&problem, &plan, &record);
    }
    let progress = Progress::spinner("validating");
    counts.unchanged += made.matching;
    let mut warnings = std::mem::take(&mut made.differing);
    if !problem.is_interactive() {
        warnings.extend(
            plan.recipes
                .iter()
                .filter_map(|recipe| doubt(recipe, &made)),
        );
    }
    let mut errors = Vec::from_iter(made.failures.iter().map(|(_, cause)| cause.clone()));
    let mut failed = HashSet::from_iter(made.failures.iter().map(|(input, _)| input.clone()));
    for (inputs, message) in invalid_cases(judge, cache, &mut problem, &plan, &made, &mut warnings)?
    {
        failed.extend(inputs);
        errors.push(message);
    }
    // Files with another checksum are written, as that is how a setter changes the data.
    errors.extend(stated::check(judge, &plan, &made.files));
    drop(progress);

    let mut writer = Writer::new(&plan, &mut record, &mut counts);
    // After a mistyped key, rules only seem to be gone.
    let left_over = if is_stated && failed.is_empty() && plan.warnings.is_empty() {
        writer.left_over(&made.files)
    } else {
        Vec::new()
    };
    leave_out(&mut made, &plan, &failed);
    writer.write_all(&made.files, &left_over)?;
    warnings.iter().for_each(|warning| report::warn(warning));
    errors
        .iter()
        .for_each(|error| report::error(&anyhow!("{error}")));
    report::say(&counts.summary(errors.len()));
    Ok(if errors.is_empty() {
        Status::Passed
    } else {
        Status::Failed
    })
}

/// A warning about the answer that a solution gave.
fn doubt(recipe: &Recipe, made: &Made) -> Option<String> {
    let answer = made.files.get(&recipe.answer);
    let answer = answer.filter(|_| matches!(recipe.solver, Solver::AnyOf(_)))?;
    let input = made.files.get(&recipe.input).unwrap_or(&recipe.input);
    let start = files::read_start(input, 4).ok()?;
    let name = shown(&recipe.input);
    if is_utf16(&start) {
        Some(format!(
            "{name} is UTF-16, so its answer may be wrong; save it as UTF-8"
        ))
    } else if start.starts_with("\u{feff}".as_bytes()) {
        Some(format!(
            "{name} starts with a byte-order mark, so its answer may be wrong; save it without one"
        ))
    } else {
        let is_empty = answer.metadata().ok()?.len() == 0;
        is_empty.then(|| format!("the solution prints nothing for {}", recipe.name))
    }
}

/// The places of the planned inputs whose cases a validator rejects, with the reason.
fn invalid_cases(
    judge: Judge,
    cache: &Cache,
    problem: &mut Problem,
    plan: &Plan,
    made: &Made,
    warnings: &mut Vec<String>,
) -> Result<Vec<(Vec<PathBuf>, String)>> {
    // The tasks are about to name the files that were made, and no longer their places.
    let links = plan.links.iter().map(|(link, _)| link);
    let planned =
        HashSet::<_>::from_iter(plan.recipes.iter().map(|recipe| &recipe.input).chain(links));
    let tests = problem.validator_tests.iter().map(|test| &test.task);
    let cases = problem.tasks.iter().chain(tests).map(|task| &task.case);
    let places = HashMap::<_, _>::from_iter(
        cases
            .filter(|case| planned.contains(&case.input))
            .map(|case| (case.name.clone(), case.input.clone())),
    );
    let place_of = |task: &Task| places.get(&task.case.name).cloned();
    made.put_into(problem);
    let mut invalid = Vec::new();
    for side in [Side::Input, Side::Answer] {
        let validators = Validators::build(judge, cache, problem, side)?;
        warnings.extend_from_slice(&validators.skipped);
        let tests = problem
            .validator_tests
            .iter()
            .filter(|test| side == Side::Input && test.claim == Claim::ValidInput);
        let mut tasks = Vec::from_iter(problem.common_tasks().chain(tests.map(|test| &test.task)));
        tasks.retain(|task| {
            side.file_of(task).is_some_and(Path::exists) && place_of(task).is_some()
        });
        for rejection in validators.rejections(tasks.into_iter())? {
            let places = rejection.tasks.into_iter().filter_map(place_of);
            invalid.push((places.collect(), rejection.message));
        }
    }
    Ok(invalid)
}

/// Drops the files of the cases with these inputs, and the links to them.
fn leave_out(made: &mut Made, plan: &Plan, inputs: &HashSet<PathBuf>) {
    let answers = plan
        .recipes
        .iter()
        .filter(|recipe| inputs.contains(&recipe.input));
    let answers = HashSet::<&Path>::from_iter(answers.map(|recipe| &*recipe.answer));
    let is_left_out = |path: &Path| {
        inputs.contains(path)
            || answers.contains(path)
            || inputs.contains(&path.with_extension("in"))
    };
    made.files.retain(|path, _| !is_left_out(path));
    for (link, target) in &plan.links {
        if !made.files.contains_key(target) && !target.exists() {
            made.files.remove(link);
        }
    }
}
