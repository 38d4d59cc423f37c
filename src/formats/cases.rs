//! Finding the cases in a folder, in any of the layouts that contests publish.

use std::collections::BTreeMap;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::model::{Case, natural_order};
use crate::os::files::{self, shown};

/// The prefix of the cases that `judge stress` saves in a folder given with `-d`.
pub const FOUND_BY_STRESS: &str = "stress-";

pub const NO_CASE: &str = "is no case: those end in .in, .ans or .snap";
pub const NO_INPUT: &str = "is an answer with no input; add that, or delete the answer";

#[derive(Default)]
pub struct Found {
    /// In natural order.
    pub cases: Vec<Case>,
    /// Files that belong to no case.
    strays: Vec<PathBuf>,
}

impl Found {
    /// The cases, and a warning for each stray file whose name `is_suspect`.
    pub fn with_warnings(self, is_suspect: impl Fn(&str) -> bool) -> (Vec<Case>, Vec<String>) {
        let is_by_product = |name: &str| name.ends_with(".snap.new") || name.ends_with('~');
        let suspects = self.strays.iter().filter(|path| {
            let name = files::name(path);
            // A broken link may once have led to a folder of cases.
            files::is_broken_link(path) || (is_suspect(&name) && !is_by_product(&name))
        });
        let warning = |path: &PathBuf| match files::is_broken_link(path) {
            true => format!("{} is a broken link", shown(path)),
            false => format!("{} {NO_CASE}", shown(path)),
        };
        (self.cases, suspects.map(warning).collect())
    }
}

/// True for a name such as `1.in.txt`, which an editor that hides extensions may create.
pub fn looks_like_a_case(name: &str) -> bool {
    let name = name.to_lowercase();
    [".in.", ".ans.", ".out."]
        .iter()
        .any(|part| name.contains(part))
        || [".input", ".output"].iter().any(|end| name.ends_with(end))
        || by_word(&name).is_some()
}

/// The case and the role of a file such as `in1.txt`, `ans_1` or `a_output0.txt`.
pub(super) fn by_word(file: &str) -> Option<(String, Role)> {
    let stem = file.strip_suffix(".txt").unwrap_or(file);
    let before_number = stem.trim_end_matches(|mark: char| mark.is_ascii_digit());
    let number = Some(&stem[before_number.len()..]).filter(|number| !number.is_empty())?;
    let with_word = before_number.trim_end_matches(['_', '-']);
    let prefix = with_word.trim_end_matches(char::is_alphabetic);
    let role = match with_word[prefix.len()..].to_lowercase().as_str() {
        "in" | "input" => Role::Input,
        "ans" | "answer" | "expected" => Role::Answer,
        "out" | "output" => Role::Output,
        _ => return None,
    };
    Some((format!("{prefix}{number}"), role))
}

/// A file's role in its case. If there are two answers, the one listed first here is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Input,
    Answer,
    Output,
    Snapshot,
}

pub fn find(root: &Path) -> Result<Found> {
    let mut found = Found::default();
    let mut parts = Vec::new();
    for start in starting_points(root)? {
        let mut layouts = Layouts::default();
        for path in files::walk(&start) {
            let path = path?;
            match layouts.classify(root, &path) {
                Some((name, role)) => {
                    files::ensure_ordinary(&path)?;
                    parts.push((name, role, path));
                }
                None => found.strays.push(path),
            }
        }
    }
    parts.sort_unstable();
    for parts in parts.chunk_by(|a, b| a.0 == b.0) {
        found.cases.push(assemble(parts)?);
    }
    found.cases.sort_by(|a, b| natural_order(&a.name, &b.name));
    found.strays.sort();
    Ok(found)
}

/// Where the answer of a case belongs, in the layout of its input. `usual` is another case's answer.
pub fn place_of_answer(root: &Path, input: &Path, usual: Option<&Path>) -> PathBuf {
    let (folder, name) = (input.parent().unwrap_or(root), files::name(input));
    if is_paired(root, folder) {
        let (own, partner) = if folder.ends_with("in") {
            ("in", "out")
        } else {
            ("input", "output")
        };
        let name = match (name.strip_prefix("input"), name.strip_suffix(".in")) {
            (Some(number), _) if own == "input" => format!("output{number}"),
            (_, Some(stem)) => format!("{stem}.out"),
            _ => name,
        };
        return folder.with_file_name(partner).join(name);
    }
    input.with_extension(match usual.and_then(Path::extension) {
        _ if input.extension().is_none() => "a",
        Some(extension) if extension == "out" => "out",
        _ => "ans",
    })
}

/// A whole Polygon or Library Checker problem also holds files that only look like cases.
fn starting_points(root: &Path) -> Result<Vec<PathBuf>> {
    for (marker, folders) in [
        ("problem.xml", &["tests"][..]),
        ("info.toml", &["in", "out"]),
    ] {
        if root.join(marker).is_file() && root.join(folders[0]).is_dir() {
            let mut starts = files::entries(root)?;
            starts.retain(|path| path.is_file() && files::name(path).starts_with(FOUND_BY_STRESS));
            starts.extend(folders.iter().map(|folder| root.join(folder)));
            return Ok(starts);
        }
    }
    Ok(vec![root.to_owned()])
}

fn assemble(parts: &[(String, Role, PathBuf)]) -> Result<Case> {
    if let Some([first, second]) = parts.windows(2).find(|pair| pair[0].1 == pair[1].1) {
        bail!(
            "{} and {} are both the case `{}`",
            shown(&first.2),
            shown(&second.2),
            first.0
        );
    }
    match &parts[0] {
        (name, Role::Input, input) => {
            let answer = parts.get(1).filter(|part| part.1 != Role::Snapshot);
            if answer.is_none()
                && files::name(input) == format!("I.{}", files::name(Path::new(name)))
            {
                bail!("{} has no answer file", shown(input));
            }
            Ok(Case {
                name: name.clone(),
                input: input.clone(),
                answer: answer.map(|part| part.2.clone()),
            })
        }
        (_, Role::Snapshot, path) => bail!("{} is a snapshot with no input", shown(path)),
        (_, _, path) => bail!("{} {NO_INPUT}", shown(path)),
    }
}

/// Remembers for each folder whether it is one of a pair such as `in/` and `out/`.
#[derive(Default)]
struct Layouts(BTreeMap<PathBuf, Option<Role>>);

impl Layouts {
    fn classify(&mut self, root: &Path, path: &Path) -> Option<(String, Role)> {
        let mut folder = path.parent()?;
        let file_name = path.file_name()?.to_string_lossy();
        let (stem, extension) = file_name.rsplit_once('.').unwrap_or((&file_name, ""));
        let is_number =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let paired = match self.0.get(folder) {
            Some(known) => *known,
            None => *self
                .0
                .entry(folder.to_owned())
                .or_insert(paired_role(root, folder)),
        };
        let (name, role) = match (paired, extension.to_ascii_lowercase().as_str()) {
            (_, "new") if stem.ends_with(".snap") => return None,
            (Some(_), "snap") => return None,
            (Some(role), _) => {
                let prefix = files::name(folder);
                folder = folder.parent()?;
                // CMS numbers its files input0.txt and output0.txt.
                let number = stem.strip_prefix(&prefix).filter(|rest| is_number(rest));
                (number.unwrap_or(stem), role)
            }
            (None, "in") => (stem, Role::Input),
            (None, "ans") => (stem, Role::Answer),
            (None, "out")
                if stem == "a"
                    && files::is_executable(path)
                    && !path.with_extension("in").exists() =>
            {
                return None;
            }
            (None, "out") => (stem, Role::Output),
            (None, "snap") => (stem, Role::Snapshot),
            (None, "") if is_number(stem) => (stem, Role::Input),
            (None, "a") if is_number(stem) => (stem, Role::Answer),
            (None, _) if is_number(extension) && stem == "I" => (extension, Role::Input),
            (None, _) if is_number(extension) && stem == "O" => (extension, Role::Answer),
            _ => return None,
        };
        let name = folder.strip_prefix(root).ok()?.join(name);
        Some((crate::os::paths::slashed(name), role))
    }
}

/// Whether a folder is one of a pair such as `in/` and `out/`.
pub fn is_paired(root: &Path, folder: &Path) -> bool {
    paired_role(root, folder).is_some()
}

fn paired_role(root: &Path, folder: &Path) -> Option<Role> {
    let (partner, role) = match folder.file_name()?.to_str()? {
        "in" => ("out", Role::Input),
        "out" => ("in", Role::Answer),
        "input" => ("output", Role::Input),
        "output" => ("input", Role::Answer),
        _ => return None,
    };
    (folder != root && folder.with_file_name(partner).is_dir()).then_some(role)
}
