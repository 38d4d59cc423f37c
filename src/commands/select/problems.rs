//! The problems that a request is about, each with the cases that were asked for.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::lookup::{self, Choice, Target};
use super::target::{self, Cases};
use super::{Request, USUAL_CASES, filter};
use crate::commands::context::Context;
use crate::formats::beside::{self, USUAL_FOLDERS};
use crate::formats::{self, archive};
use crate::model::Problem;

pub struct Problems {
    pub all: Vec<Problem>,
    pub filters: Vec<String>,
    /// There is only a solution and its cases, and the filters are the names of cases.
    pub stand_alone: bool,
}

pub fn of(request: &Request, context: &Context) -> Result<Problems> {
    if request.solution.is_some() && !names_a_target(request, context)? {
        return standing_alone(request, context);
    }
    let mut choices = Vec::new();
    for typed in &request.filters {
        let found = lookup::find(context, typed)?;
        if found.is_empty() {
            return Err(lookup::not_found(context, typed));
        }
        choices.extend(found);
    }
    let filters = choices.iter().map(Choice::filter).collect();
    if choices.is_empty() {
        choices = everything(context)?;
    }
    let is_main = |file: &Option<PathBuf>| file.as_deref().is_some_and(formats::is_main);
    let mut distinct: Vec<Choice> = Vec::new();
    for choice in choices {
        // A whole workspace has each problem once, and may have thousands.
        let earlier = if request.filters.is_empty() {
            &[]
        } else {
            &distinct[..]
        };
        match earlier.iter().find(|seen| seen.target == choice.target) {
            None => distinct.push(choice),
            Some(seen) => ensure!(
                !is_main(&choice.file) || !is_main(&seen.file) || seen.file == choice.file,
                "two solutions of the problem {} are named; judge them one at a time",
                choice.filter()
            ),
        }
    }
    let is_mixed = request.solution.is_some() || request.cases.is_some();
    ensure!(
        !is_mixed || distinct.len() == 1,
        "-s, -c and -d go with one problem; name it"
    );
    let read = |choice| match &request.cases {
        None => target::read(context, choice, Cases::Needed),
        Some(path) => {
            let named = target::read(context, choice, Cases::NotNeeded)?;
            read_folder(
                context,
                request,
                &archive::folder_or_archive(path)?,
                Some(named),
            )
        }
    };
    Ok(Problems {
        all: distinct.iter().map(read).collect::<Result<_>>()?,
        filters,
        stand_alone: false,
    })
}

/// After `-s` or `-c`, a word may also be the name of a case.
fn names_a_target(request: &Request, context: &Context) -> Result<bool> {
    let Some(first) = request.filters.first() else {
        return Ok(false);
    };
    if filter::name_below(&loose_folder(request), Path::new(first)).is_some() {
        return Ok(false);
    }
    if request.cases.is_some() || Path::new(USUAL_CASES).is_dir() {
        return Ok(lookup::exactly(context, first).is_ok_and(|choice| choice.is_some()));
    }
    let is_found = !lookup::find(context, first)?.is_empty();
    Ok(is_found || (context.workspace.is_some() && usual_cases(request, context).is_err()))
}

fn loose_folder(request: &Request) -> PathBuf {
    request.cases.clone().unwrap_or(USUAL_CASES.into())
}

fn standing_alone(request: &Request, context: &Context) -> Result<Problems> {
    let problem = match &request.cases {
        Some(path) => read_folder(context, request, &archive::folder_or_archive(path)?, None)?,
        None => usual_cases(request, context)?,
    };
    let by_name = |typed: &String| {
        let among_cases = filter::name_below(&problem.cases_folder, Path::new(typed));
        among_cases.unwrap_or_else(|| filter::by_name(context.workspace.as_ref(), typed))
    };
    Ok(Problems {
        filters: request.filters.iter().map(by_name).collect(),
        all: vec![problem],
        stand_alone: true,
    })
}

/// For a solution with no problem and no `-d`: `test/`, the cases beside its source, or `tests/`.
fn usual_cases(request: &Request, context: &Context) -> Result<Problem> {
    let [first, second] = USUAL_FOLDERS.map(|name| context.cwd.join(name));
    if first.is_dir() {
        return read_folder(context, request, &first, None);
    }
    if let Some(path) = solution_path(request).filter(|path| path.is_file()) {
        let problem = target::read_source(context, path, Cases::Needed)?;
        if !problem.tasks.is_empty() {
            return Ok(problem);
        }
    }
    let problem = second
        .is_dir()
        .then(|| read_folder(context, request, &second, None));
    let problem = problem.transpose()?;
    let problem = problem.filter(|problem| !problem.tasks.is_empty());
    problem.context("name a problem, or a folder of cases with -d")
}

fn solution_path(request: &Request) -> Option<&Path> {
    request.solution.as_ref()?.source.path()
}

fn read_folder(
    context: &Context,
    request: &Request,
    folder: &Path,
    named: Option<Problem>,
) -> Result<Problem> {
    let own = named.as_ref().and_then(Problem::source_file);
    let solution = own.or(solution_path(request)).map(Path::to_owned);
    let problem = target::in_folder(context, folder, named)?;
    if !problem.tasks.is_empty() {
        return Ok(problem);
    }
    let mut other = beside::read_folder(problem, solution.as_deref())?;
    if !other.tasks.is_empty() {
        other
            .warnings
            .retain(|text| !text.contains(formats::cases::NO_CASE));
    }
    Ok(other)
}

/// The whole workspace; where there is none, each solution in this folder that has cases.
fn everything(context: &Context) -> Result<Vec<Choice>> {
    if context.workspace.is_none() {
        let mut paths = lookup::solutions_here(context)?;
        paths.retain(|path| {
            let problem = target::read_source(context, path, Cases::Needed);
            !problem.is_ok_and(|problem| problem.tasks.is_empty())
        });
        if !paths.is_empty() {
            let targets = paths.into_iter().map(Target::Source);
            return Ok(targets.map(Choice::whole).collect());
        }
    }
    let names = context.workspace()?.names()?;
    ensure!(
        !names.is_empty(),
        "this workspace has no problems yet; make one with `judge new NAME`"
    );
    let targets = names.into_iter().map(Target::Problem);
    Ok(targets.map(Choice::whole).collect())
}
