//! Inputs and answers that lie among other files: cf-tool's `in1.txt` and `ans1.txt`, atcoder-tools'
//! `in_1.txt` and `out_1.txt`, competitest's `A_input0.txt` and `A_output0.txt`, and `A-1.in`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::sources::{Sources, is_among};
use super::store::Store;
use crate::formats::cases::{Role, by_word};
use crate::model::{Case, natural_order};
use crate::os::files::{self, shown};

/// How the name of a case starts that is not named after a problem.
const GENERAL: &str = "sample samples example test case tc stress custom";
const SEPARATORS: [char; 3] = ['-', '_', '.'];

/// Those whose names start with the source's, named by the rest.
pub fn named(home: &Sources, folder: &Path) -> Result<Option<Store>> {
    read(folder, |name, answer| match home.is_own_name(name) {
        // `A.out` is what a solution with `freopen` writes itself.
        true => (answer == Some(Role::Answer)).then(|| name.to_owned()),
        false => own_part(home, name).map(String::from),
    })
}

pub fn unnamed(folder: &Path) -> Result<Option<Store>> {
    read(folder, |name, _| is_numbered(name).then(|| name.to_owned()))
}

/// What follows the source's name in a name such as `A-1`, `A1` or `A_sample_1`.
pub fn own_part<'a>(home: &Sources, name: &'a str) -> Option<&'a str> {
    let (start, rest) = name.split_at_checked(home.stem.len())?;
    let part = rest.trim_start_matches(SEPARATORS);
    let runs_on = part == rest && start.ends_with(|mark: char| mark.is_ascii_digit());
    let is_own = home.is_own_name(start) && !runs_on && !home.is_claimed_by_another(name);
    // `a-big` is a's, but `two-sum` need not be `two`'s.
    let is_set_off = part != rest && !part.is_empty() && starts_with_label(name);
    (is_own && (is_numbered(part) || is_set_off)).then_some(part)
}

/// Whether a name starts with a problem's letter, as `b-1`, `B2` and `c1_sample1` do.
pub fn starts_with_label(name: &str) -> bool {
    let rest = name.strip_prefix(|mark: char| mark.is_ascii_alphabetic());
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}

/// `1`, `sample-1` or `test2`.
fn is_numbered(name: &str) -> bool {
    let word = name.trim_end_matches(|mark: char| mark.is_ascii_digit());
    let has_number = word.len() < name.len();
    let word = word.trim_end_matches(SEPARATORS).to_lowercase();
    has_number && (word.is_empty() || is_among(&word, GENERAL) && !word.ends_with(char::is_numeric))
}

/// The complete pairs to which `rename` gives a name, given the role of the answer's file.
fn read(
    folder: &Path,
    rename: impl Fn(&str, Option<Role>) -> Option<String>,
) -> Result<Option<Store>> {
    let mut parts = BTreeMap::<String, BTreeMap<Role, PathBuf>>::new();
    for path in files::entries(folder)? {
        if let Some((name, role)) = classify(&files::name(&path)).filter(|_| path.is_file()) {
            parts.entry(name).or_default().insert(role, path);
        }
    }
    let (mut cases, mut warnings) = (Vec::new(), Vec::new());
    for (name, mut files) in parts {
        let input = files.remove(&Role::Input);
        let (role, answer) = files.pop_first().unzip();
        match (rename(&name, role), input, answer) {
            (Some(_), None, Some(answer)) if role == Some(Role::Answer) => {
                warnings.push(format!("{} is an answer with no input", shown(&answer)));
            }
            (Some(name), Some(input), answer @ Some(_)) => cases.push(Case {
                name,
                input,
                answer,
            }),
            (Some(_), Some(input), None) => {
                warnings.push(format!("{} has no answer, and is left out", shown(&input)));
            }
            _ => {}
        }
    }
    cases.sort_by(|a, b| natural_order(&a.name, &b.name));
    Ok(Store::of(folder, cases, warnings))
}

fn classify(file: &str) -> Option<(String, Role)> {
    // As Notepad saves `A-1.in`.
    let file = file.strip_suffix(".txt").unwrap_or(file);
    let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    match extension.to_lowercase().as_str() {
        "in" => Some((stem.to_owned(), Role::Input)),
        "ans" => Some((stem.to_owned(), Role::Answer)),
        "out" => Some((stem.to_owned(), Role::Output)),
        _ => by_word(file),
    }
}
