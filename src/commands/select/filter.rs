//! Filters: `PROBLEM/GROUP/CASE`, or a path that stands for one.

use std::path::Path;

use anyhow::{Result, bail};

use crate::formats::workspace::Workspace;
use crate::model::{Suite, is_under};
use crate::os::paths::{RealPath, slashed};

/// Lets a filter be a path as the shell completes it: a case's file or folder, or anything in a
/// problem's folder, which stands for the problem.
pub fn by_name(workspace: Option<&Workspace>, filter: &str) -> String {
    let path = Path::new(filter);
    let in_workspace = || {
        let workspace = workspace?;
        let problem = || {
            Some(
                name_below(&workspace.problems_folder(), path)?
                    .split('/')
                    .next()?
                    .to_owned(),
            )
        };
        name_below(&workspace.cases_folder(), path).or_else(problem)
    };
    let named = path
        .exists()
        .then(in_workspace)
        .flatten()
        .filter(|name| !name.is_empty());
    named.unwrap_or_else(|| {
        slashed(filter)
            .trim_start_matches("./")
            .trim_end_matches('/')
            .to_owned()
    })
}

/// The path from `folder` to a folder inside it, or to a file less its extension.
pub fn name_below(folder: &Path, path: &Path) -> Option<String> {
    // A case may be a link, and is named after the link.
    let real = match path.is_file() {
        true => std::path::absolute(path)
            .ok()?
            .parent()?
            .real_path()
            .ok()?
            .join(path.file_stem()?),
        false => path.real_path().ok()?,
    };
    Some(slashed(real.strip_prefix(folder.real_path().ok()?).ok()?))
}

/// Leaves in the suites the cases that a filter matches. One that matches nothing is an error.
pub fn apply(suites: &mut [Suite], filters: &[String]) -> Result<()> {
    if filters.is_empty() {
        return Ok(());
    }
    let first = suites
        .first()
        .and_then(|suite| Some(suite.name_of(&suite.tasks.first()?.case)));
    let example = first.map(|name| format!("; one that is there is `{name}`"));
    let mut unmatched = Vec::from_iter(filters);
    for suite in suites {
        unmatched.retain(|filter| **filter != suite.problem);
        let mut is_selected = |case: &str| {
            let full_name = format!("{}/{case}", suite.problem);
            let matches = |filter: &String| {
                is_under(&full_name, filter) || (suite.stands_alone && is_under(case, filter))
            };
            unmatched.retain(|filter| !matches(filter));
            filters.iter().any(matches)
        };
        suite.tasks.retain(|task| is_selected(&task.case.name));
        suite.left_out.retain(|case| is_selected(case));
    }
    match unmatched.first() {
        Some(filter) => bail!("no case matches `{filter}`{}", example.unwrap_or_default()),
        None => Ok(()),
    }
}
