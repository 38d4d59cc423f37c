//! A folder of cases that states no rules of its own.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cases::{self, FOUND_BY_STRESS};
use super::problem_toml::SETTINGS_FILE;
use super::{folder_name, not_applied};
use crate::model::{Problem, Rules, Task};
use crate::os::RealPath;
use crate::os::files;
use crate::os::paths::slashed;

/// Under the rules of `named`, or else the default ones.
pub fn problem(folder: &Path, named: Option<Problem>) -> Problem {
    let mut problem = named.unwrap_or_else(|| {
        let mut problem = with_rules(folder, Rules::default());
        let unread = unread_settings(folder);
        let warning = unread.map(|(settings, advice)| not_applied(&settings, &advice));
        problem.warnings.extend(warning);
        problem
    });
    enter_group(&mut problem, folder);
    Problem {
        cases_folder: folder.to_owned(),
        other_case_places: Vec::new(),
        why_no_cases: None,
        tasks: Vec::new(),
        stress_prefix: Some(FOUND_BY_STRESS),
        ..problem
    }
}

/// Where `folder` is a part of the problem's own cases, names its groups from there.
fn enter_group(problem: &mut Problem, folder: &Path) {
    let (Ok(all), Ok(part)) = (problem.cases_folder.real_path(), folder.real_path()) else {
        return;
    };
    let Ok(entered) = part.strip_prefix(all).map(slashed) else {
        return;
    };
    problem.groups[0].rules = problem.rules_of(&entered).clone();
    let prefix = format!("{entered}/");
    problem.groups.retain_mut(|group| {
        let inner = group.name.strip_prefix(&prefix).map(String::from);
        let stays = inner.is_some() || group.name.is_empty() || entered.is_empty();
        group.name = inner.unwrap_or(group.name.clone());
        stays
    });
}

/// A problem that has only a folder of cases and their rules.
pub fn with_rules(folder: &Path, rules: Rules) -> Problem {
    Problem {
        stress_prefix: Some(FOUND_BY_STRESS),
        ..Problem::new(folder_name(folder), folder.to_owned(), rules)
    }
}

/// Lists the problem's cases, with a warning for each other file whose name `is_suspect`.
pub fn find_cases(problem: &mut Problem, is_suspect: impl Fn(&str) -> bool) -> Result<()> {
    let (cases, warnings) = cases::find(&problem.cases_folder)?.with_warnings(is_suspect);
    let tasks = cases.into_iter().map(|case| Task {
        rules: problem.rules_of(&case.name).clone(),
        case,
    });
    problem.tasks = tasks.collect();
    problem.warnings.extend(warnings);
    Ok(())
}

/// A file with rules for this folder that are not applied, and what to do about that.
fn unread_settings(folder: &Path) -> Option<(PathBuf, String)> {
    let folder = folder.real_path().ok()?;
    let of_cms = folder.join("task.yaml");
    if of_cms.is_file() {
        return Some((of_cms, "give them with -t, -m and --checker".to_owned()));
    }
    let of_workspace = folder.ancestors().find_map(|cases| {
        let all_cases = cases.parent().filter(|all| all.ends_with("cases"))?;
        let name = files::name(cases);
        let places = [
            all_cases.with_file_name("problems").join(&name),
            cases.to_owned(),
        ];
        let mut settings = places.iter().map(|place| place.join(SETTINGS_FILE));
        let advice = format!("to apply them, name the problem {name} in its workspace, or its source file, without -d");
        Some((settings.find(|path| path.is_file())?, advice))
    });
    of_workspace.or_else(|| {
        let mut settings = folder
            .ancestors()
            .take(2)
            .map(|near| near.join(SETTINGS_FILE));
        let advice = "to apply them, keep the file beside the source, and say `judge test SOURCE`";
        Some((settings.find(|path| path.is_file())?, advice.to_owned()))
    })
}
