//! The problems that `verify` and `generate` are given: packages, contests and a workspace's own.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::context::Context;
use super::select;
use crate::formats::{self, archive, contest, packages};
use crate::model::Problem;
use crate::os::RealPath;
use crate::os::files::{self, shown};

/// A problem that is yet to be read.
pub enum Named {
    /// A folder or an archive.
    Package(PathBuf),
    /// Whatever the other commands take as a problem.
    Target(String),
}

impl Named {
    pub fn read(&self, context: &Context) -> Result<Problem> {
        self.read_with(context, formats::read_package)
    }

    pub fn read_with(
        &self,
        context: &Context,
        read_package: fn(&Path) -> Result<Problem>,
    ) -> Result<Problem> {
        match self {
            Self::Package(path) => {
                let folder = archive::folder_or_archive(path)?;
                context.builder.check_links_around(&folder)?;
                read_package(&folder)
            }
            Self::Target(target) => {
                let problem = select::problem(context, target)?;
                context.builder.check_links_around(&problem.cases_folder)?;
                Ok(problem)
            }
        }
    }

    pub fn is_archive(&self) -> bool {
        matches!(self, Self::Package(path) if path.is_file())
    }

    /// What a report calls it among others.
    pub fn label(&self) -> String {
        match self {
            Self::Package(path) => shown(path),
            Self::Target(target) => target.clone(),
        }
    }
}

/// With no targets, the problem whose folder the user is in, or else all those in that folder.
pub fn named(context: &Context, targets: &[PathBuf]) -> Result<Vec<Named>> {
    if targets.is_empty() {
        let package = packages::around(&context.cwd);
        if package.is_none() && is_flat_folder(context)? {
            let source = select::named_or_default(context, None)?;
            return Ok(vec![Named::Target(source)]);
        }
        return at(context, package.unwrap_or(&context.cwd));
    }
    let mut all = Vec::new();
    for target in targets {
        all.extend(at(context, target)?);
    }
    Ok(all)
}

/// Whether the user stands among solutions, outside any workspace or contest.
fn is_flat_folder(context: &Context) -> Result<bool> {
    Ok(context.workspace.is_none()
        && !contest::is_contest(&context.cwd)
        && !select::solutions_here(context)?.is_empty())
}

fn at(context: &Context, path: &Path) -> Result<Vec<Named>> {
    if let Some(names) = names_in_workspace(context, path)? {
        return Ok(names.into_iter().map(Named::Target).collect());
    }
    let is_archive = || files::read_start(path, 2).is_ok_and(|start| start == b"PK");
    if path.is_file() && !is_archive() && context.builder.languages.of(path)?.is_some() {
        return Ok(vec![Named::Target(path.to_string_lossy().into())]);
    }
    if !path.exists() && context.workspace.is_some() {
        return Ok(vec![Named::Target(path.to_string_lossy().into())]);
    }
    let folder = archive::folder_or_archive(path)?;
    if formats::is_package_root(&folder) || formats::has_format(&folder) {
        return Ok(vec![Named::Package(path.to_owned())]);
    }
    let problems = contest::problems_in(&folder, crate::report::warn)?;
    if problems.is_empty() {
        bail!(
            "{} is no problem package: it has no problem.yaml, problem.xml or info.toml, nor has a folder in it",
            shown(&folder)
        );
    }
    Ok(problems.into_iter().map(Named::Package).collect())
}

/// The workspace's problems that a folder stands for: the one that it belongs to, or all of them.
fn names_in_workspace(context: &Context, path: &Path) -> Result<Option<Vec<String>>> {
    let (Some(workspace), Ok(real)) = (&context.workspace, path.real_path()) else {
        return Ok(None);
    };
    if !real.is_dir() || formats::is_package_root(&real) {
        return Ok(None);
    }
    let [root, problems, cases] = [
        workspace.root.clone(),
        workspace.problems_folder(),
        workspace.cases_folder(),
    ]
    .map(|folder| folder.real_path().unwrap_or(folder));
    if [&root, &problems, &cases].contains(&&real) {
        let names = workspace.names()?;
        ensure!(
            !names.is_empty(),
            "this workspace has no problems yet; make one with `judge new NAME`"
        );
        return Ok(Some(names));
    }
    let below = real
        .strip_prefix(problems)
        .or(real.strip_prefix(cases))
        .ok();
    let name = below
        .and_then(|below| below.iter().next())
        .map(|name| name.to_string_lossy().into_owned());
    Ok(name
        .filter(|name| workspace.has(name).unwrap_or(false))
        .map(|name| vec![name]))
}

/// Calls `action` with each problem. The builds and data of one need not stay cached for the next.
pub fn each(context: &Context, problems: &[Named], mut action: impl FnMut(&Context, &Named)) {
    if let [only] = problems {
        return action(context, only);
    }
    for problem in problems {
        action(&context.renewed(), problem);
        crate::build::store::release();
    }
}
