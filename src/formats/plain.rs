//! A folder of cases that states no rules of its own.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cases::{self, FOUND_BY_STRESS};
use super::problem_toml::SETTINGS_FILE;
use super::{folder_name, not_applied};
use crate::model::{Problem, Rules, Task};
use crate::os::RealPath;
use crate::os::files;

/// Under the rules of `named`, or else the default ones.
pub fn problem(folder: &Path, named: Option<Problem>) -> Problem {
    let problem = named.unwrap_or_else(|| {
        let mut problem = with_rules(folder, Rules::default());
        let unread = unread_settings(folder);
        let warning = unread.map(|(settings, advice)| not_applied(&settings, &advice));
        problem.warnings.extend(warning);
        problem
    });
    Problem {
        cases_folder: folder.to_owned(),
        tasks: Vec::new(),
        stress_prefix: Some(FOUND_BY_STRESS),
        ..problem
    }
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
    folder.ancestors().find_map(|cases| {
        let all_cases = cases.parent().filter(|all| all.ends_with("cases"))?;
        let name = files::name(cases);
        let places = [
            all_cases.with_file_name("problems").join(&name),
            cases.to_owned(),
        ];
        let mut settings = places.iter().map(|place| place.join(SETTINGS_FILE));
        let advice = format!("to apply them, name the problem {name} in its workspace");
        Some((settings.find(|path| path.is_file())?, advice))
    })
}
