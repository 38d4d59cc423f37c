//! What a word on the command line stands for: problems of the workspace, or a source file.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::filter;
use crate::commands::context::Context;
use crate::formats::beside::sources;
use crate::formats::identity;
use crate::formats::workspace::Workspace;
use crate::os::files::shown;
use crate::os::paths::{as_stored, slashed};

#[derive(Clone, PartialEq)]
pub enum Target {
    /// Of the workspace, by its name.
    Problem(String),
    /// By its absolute path.
    Source(PathBuf),
}

pub struct Choice {
    pub target: Target,
    /// The group or case that follows the target's name, from its `/` on.
    pub rest: String,
    /// The source file in the problem's folder by which the user named the problem.
    pub file: Option<PathBuf>,
}

impl Choice {
    pub fn whole(target: Target) -> Self {
        Self::of(target, "")
    }

    fn of(target: Target, rest: &str) -> Self {
        let (rest, file) = (rest.to_owned(), None);
        Self { target, rest, file }
    }

    /// The filter for the cases that it stands for.
    pub fn filter(&self) -> String {
        match &self.target {
            Target::Problem(name) => format!("{name}{}", self.rest),
            Target::Source(path) => slashed(shown(path)) + &self.rest,
        }
    }
}

/// A problem by its whole name or a path in it, or else a source file by its path.
pub fn exactly(context: &Context, typed: &str) -> Result<Option<Choice>> {
    let name = filter::by_name(context.workspace.as_ref(), typed);
    let (first, rest) = split(&name);
    if let Some(workspace) = &context.workspace
        && workspace.has(first)?
    {
        let path = context.cwd.join(typed);
        return Ok(Some(Choice {
            file: is_source(context, &path)?.then(|| absolute(context, Path::new(typed))),
            ..Choice::of(Target::Problem(first.to_owned()), rest)
        }));
    }
    let path = absolute(context, Path::new(typed));
    let Some(file) = path.ancestors().find(|path| path.is_file()) else {
        return Ok(None);
    };
    let rest = slashed(Path::new("/").join(path.strip_prefix(file)?));
    let choice = Choice::of(Target::Source(file.to_owned()), rest.trim_end_matches('/'));
    Ok(is_source(context, file)?.then_some(choice))
}

/// As [`exactly`], and failing that by a source's stem, a label, a contest or the start of a name.
/// Empty if nothing fits.
pub fn find(context: &Context, typed: &str) -> Result<Vec<Choice>> {
    if let Some(choice) = exactly(context, typed)? {
        return Ok(vec![choice]);
    }
    let typed = filter::by_name(None, typed);
    let (first, rest) = split(&typed);
    let mut namesakes = sources_in(context, &context.cwd)?;
    namesakes.extend(sources_in(context, &context.cwd.join("src").join("bin"))?);
    namesakes.retain(|path| sources::stem(path).eq_ignore_ascii_case(first));
    let namesakes = Vec::from_iter(namesakes.iter().map(|path| shown(path)));
    if let Some(file) = only(first, namesakes)? {
        return Ok(Vec::from_iter(exactly(context, &format!("{file}{rest}"))?));
    }
    match &context.workspace {
        Some(workspace) if !first.is_empty() => by_short_name(workspace, first, rest),
        _ => Ok(Vec::new()),
    }
}

/// The error for a word that [`find`] finds nothing for.
pub fn not_found(context: &Context, typed: &str) -> anyhow::Error {
    let path = context.cwd.join(typed);
    if path.is_file() && context.workspace.is_none() {
        return anyhow::anyhow!("{typed} is in no known language; judge.toml can add one");
    }
    let here = solutions_here(context).unwrap_or_default();
    let names = Vec::from_iter(here.iter().take(10).map(|path| shown(path))).join(", ");
    match (
        is_language(context, &path).unwrap_or(false),
        names.is_empty(),
    ) {
        (true, true) => return anyhow::anyhow!("there is no file {typed}"),
        (true, false) => return anyhow::anyhow!("there is no file {typed}; there are {names}"),
        (false, false) if context.workspace.is_none() => {
            return anyhow::anyhow!(
                "`{typed}` is no solution here; there are {names}, and a case is named as in {}/sample/1",
                shown(&here[0])
            );
        }
        _ => {}
    }
    let name = filter::by_name(context.workspace.as_ref(), typed);
    match context.workspace() {
        Ok(workspace) => workspace.unknown(split(&name).0),
        Err(error) => error,
    }
}

pub fn sources_in(context: &Context, folder: &Path) -> Result<Vec<PathBuf>> {
    let extensions = context.builder.languages.extensions(folder)?;
    sources::in_folder(folder, &extensions)
}

/// Those in the current folder that are named as no generator, brute force or template.
pub fn solutions_here(context: &Context) -> Result<Vec<PathBuf>> {
    sources_in(context, &context.cwd).map(sources::solutions)
}

fn by_short_name(workspace: &Workspace, first: &str, rest: &str) -> Result<Vec<Choice>> {
    // A problem whose settings cannot be read has no label.
    let with_identity = |name: String| {
        let identity = identity(&workspace.problems_folder().join(&name)).unwrap_or_default();
        (name, identity)
    };
    let all = Vec::from_iter(workspace.names()?.into_iter().map(with_identity));
    let is = |key: &Option<String>, word: &str| {
        key.as_ref()
            .is_some_and(|key| key.eq_ignore_ascii_case(word))
    };
    let labelled = |contest: Option<&str>, label: &str| {
        let mut found = Vec::new();
        for (name, identity) in &all {
            let is_in_contest = contest.is_none_or(|contest| is(&identity.contest, contest));
            if is_in_contest && is(&identity.label, label) {
                found.push(name.clone());
            }
        }
        only(label, found)
    };
    let choice = |name, rest| Choice::of(Target::Problem(name), rest);
    if let Some(name) = labelled(None, first)? {
        return Ok(vec![choice(name, rest)]);
    }
    let (label, after_label) = split(rest.trim_start_matches('/'));
    if let Some(name) = labelled(Some(first), label)? {
        return Ok(vec![choice(name, after_label)]);
    }
    let of_contest = all
        .iter()
        .filter(|(_, identity)| is(&identity.contest, first));
    let of_contest = Vec::from_iter(of_contest.map(|(name, _)| choice(name.clone(), rest)));
    if !of_contest.is_empty() {
        return Ok(of_contest);
    }
    let start = first.to_lowercase();
    let names = all.iter().map(|(name, _)| name.clone());
    let names = names.filter(|name| name.to_lowercase().starts_with(&start));
    let found = only(first, names.collect())?;
    Ok(Vec::from_iter(found.map(|name| choice(name, rest))))
}

fn only(typed: &str, mut candidates: Vec<String>) -> Result<Option<String>> {
    if candidates.len() > 1 {
        bail!("`{typed}` could be {}", candidates.join(" or "));
    }
    Ok(candidates.pop())
}

/// The first part of a filter, and the rest with its `/`.
fn split(filter: &str) -> (&str, &str) {
    filter.split_at(filter.find('/').unwrap_or(filter.len()))
}

fn absolute(context: &Context, path: &Path) -> PathBuf {
    as_stored(&context.cwd, context.cwd.join(path).components().collect())
}

fn is_source(context: &Context, path: &Path) -> Result<bool> {
    Ok(path.is_file() && is_language(context, path)?)
}

fn is_language(context: &Context, path: &Path) -> Result<bool> {
    Ok(context.builder.languages.of(path)?.is_some())
}
