//! The one problem that a command such as `stress` or `bundle` is given.

use std::path::Path;

use anyhow::Result;

use super::filter;
use crate::commands::context::Context;
use crate::formats;
use crate::model::Problem;

/// A problem of the workspace, by its name or its folder; else a folder in a known format.
pub fn problem(context: &Context, target: &str) -> Result<Problem> {
    match name_in_workspace(context, target) {
        Some(name) => context.workspace()?.problem(&name),
        None => formats::read(&context.cwd.join(target), None),
    }
}

/// As [`problem`], for a command that needs no case.
pub fn settings(context: &Context, target: &str) -> Result<Problem> {
    match name_in_workspace(context, target) {
        Some(name) => context.workspace()?.settings(&name),
        None => formats::read_settings(&context.cwd.join(target), None),
    }
}

/// `None` if the target is a problem outside the workspace.
fn name_in_workspace(context: &Context, target: &str) -> Option<String> {
    let name = filter::by_name(context.workspace.as_ref(), target);
    let is_known = context.workspace().and_then(|all| all.has(&name));
    (is_known.unwrap_or(false) || !formats::has_format(Path::new(target))).then_some(name)
}
