//! `judge generate`: writes the inputs and answers that are missing or outdated.

mod write;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::Status;
use super::context::Context;
use super::problems::{self, Named};
use super::select::USUAL_CASES;
use super::validator::{Side, Validators};
use crate::formats::generated::Record;
use crate::judging::generation::{Made, Maker, plan_of_answers, stated};
use crate::judging::{Cache, Judge};
use crate::model::text::count;
use crate::model::{Claim, Plan, Preparation, Problem, Program, Solver, Task};
use crate::os::files::shown;
use crate::report::{self, Progress};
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
    if let Some(problem) = with_loose_cases(context, options)? {
        return generate(context, problem, options);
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
        let generated =
            read(context, named).and_then(|problem| generate(context, problem, options));
        status = status.max(
            generated
                .inspect_err(report::error)
                .unwrap_or(Status::Error),
        );
    });
    Ok(status)
}

fn read(context: &Context, named: &Named) -> Result<Problem> {
    ensure!(
        !named.is_archive(),
        "nothing is written into an archive; unpack {} first",
        named.label()
    );
    named.read(context)
}

/// The problem, where the user gave a folder of cases that need not be a problem's.
fn with_loose_cases(context: &Context, options: &Options) -> Result<Option<Problem>> {
    let is_plain = |folder: &Path| {
        let is_in_workspace = context.workspace.as_ref().is_some_and(|workspace| {
            let folder = context.cwd.join(folder);
            folder.starts_with(workspace.problems_folder())
                || folder.starts_with(workspace.cases_folder())
        });
        options.solution.is_some() && folder.is_dir() && !is_in_workspace
    };
    let (folder, named) = match (&options.cases, &options.targets[..]) {
        (Some(folder), []) => (&**folder, None),
        (Some(folder), [name]) => (
            &**folder,
            Some(super::select::settings(context, &name.to_string_lossy())?),
        ),
        (Some(_), _) => bail!("-d goes with one problem"),
        (None, []) if is_plain(Path::new(USUAL_CASES)) => (Path::new(USUAL_CASES), None),
        (None, [folder]) if is_plain(folder) => (&**folder, None),
        (None, _) => return Ok(None),
    };
    ensure!(folder.is_dir(), "{} is no folder", shown(folder));
    super::select::in_folder(context, &context.cwd.join(folder), named).map(Some)
}

fn generate(context: &Context, mut problem: Problem, options: &Options) -> Result<Status> {
    problem
        .warnings
        .iter()
        .for_each(|warning| report::warn(warning));
    let mut plan = problem.plan.clone().map_err(|cause| anyhow!(cause))?;
    plan.warnings
        .iter()
        .for_each(|warning| report::warn(warning));
    let is_stated = !plan.recipes.is_empty();
    let solution = options
        .solution
        .clone()
        .map(|solution| match &problem.packaging {
            Some(packaging) => solution.prepared(Preparation::Solution(packaging.clone())),
            None => solution,
        });
    if !is_stated {
        ensure!(
            !problem.tasks.is_empty(),
            "{} has no inputs, such as 1.in, or in/1.txt beside a folder out/",
            shown(&problem.cases_folder)
        );
        plan = plan_of_answers(&problem, solution)?;
        if plan.recipes.is_empty() {
            report::say(
                "nothing says how inputs are made, and none lacks an answer; to have an answer written again, delete it",
            );
            return Ok(Status::Passed);
        }
    } else if let Some(solution) = solution {
        let solved = plan
            .recipes
            .iter_mut()
            .filter(|recipe| !matches!(recipe.solver, Solver::Empty));
        solved.for_each(|recipe| recipe.solver = Solver::AnyOf(vec![solution.clone()]));
    }
    let (judge, cache) = (
        context.judge(options.jobs),
        &Cache::new(&context.builder, options.reuses),
    );
    let record = Record::read(&plan.record)?;
    let progress = Progress::spinner("generating");
    let maker = Maker {
        judge,
        cache,
        problem: &problem,
        plan: &plan,
        record: &record,
        makes_all_inputs: true,
    };
    let mut made = maker.make(&|doing| progress.say(doing));
    progress.say("validating");
    let mut warnings = Vec::from_iter(made.differing.iter().map(|path| {
        format!("{} differs from what is generated, and stays: `judge generate` did not write it. Delete it to have it made", shown(path))
    }));
    for recipe in plan.recipes.iter().filter(|_| !problem.is_interactive()) {
        let size = made
            .files
            .get(&recipe.answer)
            .and_then(|file| file.metadata().ok());
        if matches!(recipe.solver, Solver::AnyOf(_)) && size.is_some_and(|file| file.len() == 0) {
            warnings.push(format!("the solution prints nothing for {}", recipe.name));
        }
    }
    let mut errors = Vec::from_iter(made.failures.iter().map(|(_, cause)| cause.clone()));
    let mut failed = HashSet::from_iter(made.failures.iter().map(|(input, _)| input.clone()));
    for (input, message) in invalid_cases(judge, cache, &mut problem, &plan, &made, &mut warnings)?
    {
        failed.insert(input);
        errors.push(message);
    }
    // Files with another checksum are written, as that is how a setter changes the data.
    errors.extend(stated::check(judge, &plan, &made.files));
    drop(progress);

    let mut writer = Writer::new(&plan, record);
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
    let Counts {
        written,
        unchanged,
        removed,
    } = writer.counts;
    let mut summary = format!("{} written, {unchanged} up to date", count(written, "file"));
    for (number, what) in [
        (removed, format!("{removed} removed")),
        (errors.len(), count(errors.len(), "error")),
    ] {
        summary.extend((number > 0).then(|| format!(", {what}")));
    }
    report::say(&summary);
    Ok(if errors.is_empty() {
        Status::Passed
    } else {
        Status::Failed
    })
}

/// The place of each planned input whose case a validator rejects, with the reason.
fn invalid_cases(
    judge: Judge,
    cache: &Cache,
    problem: &mut Problem,
    plan: &Plan,
    made: &Made,
    warnings: &mut Vec<String>,
) -> Result<Vec<(PathBuf, String)>> {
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
            invalid.extend(place_of(rejection.task).map(|place| (place, rejection.message)));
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
