//! The one problem that a command such as `stress` or `bundle` is given.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::filter;
use super::lookup::{self, Choice, Target};
use crate::build::cargo::loose_file;
use crate::commands::context::Context;
use crate::formats;
use crate::formats::beside::{self, SourceFile};
use crate::model::{OwnSolution, Problem, Program, Source};
use crate::os::files::{has_extension, shown};

/// A problem of the workspace, a source file with the cases beside it, or a folder in a known format.
pub fn problem(context: &Context, target: &str) -> Result<Problem> {
    match choose(context, target)? {
        Some(choice) => read(context, &choice, Cases::Needed),
        None => in_folder(context, &context.cwd.join(target), None),
    }
}

/// As [`problem`], for a command that needs no case.
pub fn settings(context: &Context, target: &str) -> Result<Problem> {
    match choose(context, target)? {
        Some(choice) => read(context, &choice, Cases::NotNeeded),
        None => formats::read_settings(&context.cwd.join(target), None)
            .map(|problem| guarded(context, problem)),
    }
}

/// The cases in a folder, with the programs of the problem that was `named`.
pub fn in_folder(context: &Context, folder: &Path, named: Option<Problem>) -> Result<Problem> {
    Ok(guarded(context, formats::read(folder, named)?))
}

/// Any settings file in a package came with the download, and so did the programs that it names.
fn guarded(context: &Context, mut problem: Problem) -> Problem {
    let folder = context.cwd.join(&problem.folder);
    if context.builder.languages.is_distrusted(&folder) {
        problem.change_tools(Program::distrust);
    }
    problem
}

/// What the user named; else the problem in whose folder they stand, or the only solution there.
pub fn named_or_default(context: &Context, named: Option<&str>) -> Result<String> {
    if let Some(target) = named {
        return Ok(target.to_owned());
    }
    if let Some(Target::Problem(name)) = lookup::exactly(context, ".")?.map(|choice| choice.target)
    {
        return Ok(name);
    }
    match &lookup::solutions_here(context)?[..] {
        [only] => Ok(shown(only)),
        [first, ..] => bail!("name a source file, such as {}", shown(first)),
        [] if formats::has_format(&context.cwd) => Ok(".".to_owned()),
        [] => bail!("name a source file, or a problem of a workspace"),
    }
}

/// `None` if the target is a problem's folder outside the workspace.
fn choose(context: &Context, target: &str) -> Result<Option<Choice>> {
    if lookup::exactly(context, target)?.is_none() && formats::has_format(Path::new(target)) {
        return Ok(None);
    }
    let mut choices = lookup::find(context, target)?;
    ensure!(
        choices.len() < 2,
        "`{target}` is a whole contest; name one problem, as in {target}/A"
    );
    let Some(choice) = choices.pop() else {
        return Err(lookup::not_found(context, target));
    };
    ensure!(
        choice.rest.is_empty(),
        "there is no problem `{}`; name a problem, and no case",
        filter::by_name(context.workspace.as_ref(), target)
    );
    Ok(Some(choice))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cases {
    Needed,
    NotNeeded,
}

pub(super) fn read(context: &Context, choice: &Choice, cases: Cases) -> Result<Problem> {
    let name = match &choice.target {
        Target::Problem(name) => name,
        Target::Source(path) => return read_source(context, path, cases),
    };
    let mut problem = match cases {
        Cases::Needed => context.workspace()?.problem(name)?,
        Cases::NotNeeded => context.workspace()?.settings(name)?,
    };
    if let Some(file) = &choice.file {
        prefer(&mut problem, file);
    }
    Ok(problem)
}

/// A file in a problem's folder stands for the problem, and decides between several `main.*`.
fn prefer(problem: &mut Problem, file: &Path) {
    let is_that = |path: &Path| path.file_name() == file.file_name();
    let is_solution = match &mut problem.solution {
        OwnSolution::Main { files, .. } if files.iter().any(|main| is_that(main)) => {
            files.retain(|main| is_that(main));
            true
        }
        OwnSolution::Named(program) => program.source.path().is_some_and(is_that),
        _ => false,
    };
    if !is_solution {
        let (file, name) = (shown(file), &problem.name);
        problem.warnings.push(format!(
            "{file} stands for the problem {name}, with its own solution; to judge that file, say `judge test {name} -s {file}`"
        ));
    }
}

pub(super) fn read_source(context: &Context, path: &Path, cases: Cases) -> Result<Problem> {
    let is_rust = has_extension(path, &["rs"]);
    let binary = is_rust.then(|| loose_file::binary_of_package(path));
    let binary = match binary.transpose()?.flatten() {
        Some(Source::Cargo { manifest, binary }) => {
            (manifest.parent()).map(|root| (root.to_owned(), binary))
        }
        _ => None,
    };
    let source = SourceFile {
        path,
        binary,
        extensions: &context.builder.languages.extensions(path)?,
    };
    let problem = match cases {
        Cases::Needed => beside::read(&source)?,
        Cases::NotNeeded => beside::read_settings(&source)?,
    };
    Ok(guarded(context, problem))
}
