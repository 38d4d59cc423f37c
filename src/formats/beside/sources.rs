//! The source files in a folder, and which problems they are for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::model::MIB;
use crate::os::files;

pub const GENERATORS: &str = "gen generator generate random rand";
pub const REFERENCES: &str = "brute bruteforce naive slow stupid good correct reference ref bf";
pub const VALIDATORS: &str = "validator validate valid";
const OTHER_HELPERS: &str =
    "check checker interactor interact stress template templates tmpl debug";
/// Words that name a solution, or a version of one, and no problem.
const GENERAL: &str = "main solution sol solve code program prog fast wa tle ac old new copy force \
                       submission submit bundle bundled combined";

/// A source and the others in its folder.
pub struct Sources {
    pub path: PathBuf,
    pub stem: String,
    /// Where its cases are looked for.
    pub folder: PathBuf,
    others: Vec<PathBuf>,
}

impl Sources {
    pub fn beside(path: &Path, extensions: &[String]) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        Ok(Self::new(path, folder, in_folder(folder, extensions)?))
    }

    /// A binary of a Cargo package, whose cases lie at the package's root.
    pub fn of_package(root: &Path, path: &Path) -> Result<Self> {
        let mut binaries = files::entries(&root.join("src").join("bin"))?;
        let own = match path.parent() {
            Some(folder) if binaries.iter().any(|binary| binary == folder) => folder,
            _ => path,
        };
        binaries.retain(|binary| binary != own);
        Ok(Self {
            stem: stem(own),
            ..Self::new(path, root, binaries)
        })
    }

    /// A solution from elsewhere, or a command, that is to be judged on the cases in `folder`.
    pub fn visiting(folder: &Path, solution: Option<&Path>) -> Self {
        Self::new(solution.unwrap_or(Path::new("")), folder, Vec::new())
    }

    fn new(path: &Path, folder: &Path, mut others: Vec<PathBuf>) -> Self {
        others.retain(|other| other != path);
        Self {
            path: path.to_owned(),
            stem: stem(path),
            folder: folder.to_owned(),
            others,
        }
    }

    /// Whether a folder or a file's prefix is named after the source, in any letter case.
    pub fn is_own_name(&self, name: &str) -> bool {
        let is_anothers = || self.others.iter().any(|other| stem(other) == name);
        let is_alike = name.eq_ignore_ascii_case(&self.stem);
        !name.is_empty() && (name == self.stem || (is_alike && !is_anothers()))
    }

    /// Whether a longer name than the source's claims a case, as `A1.cpp` does `A1-2.in`.
    pub fn is_claimed_by_another(&self, case: &str) -> bool {
        let mut stems = self.others.iter().map(|other| stem(other).to_lowercase());
        stems.any(|stem| stem.len() > self.stem.len() && case.to_lowercase().starts_with(&stem))
    }

    /// A source in the folder that seems to solve another problem.
    pub fn other_problem(&self) -> Option<PathBuf> {
        let mut others = self.others.clone();
        let mut importers = vec![self.path.clone()];
        while let Some(importer) = importers.pop() {
            let imported = imported_words(&importer);
            importers.extend(others.extract_if(.., |other| imported.contains(&stem(other))));
        }
        let mut own = subject(&self.stem);
        let mut others = others.into_iter().filter(|other| !is_bundle(other));
        others.find(|other| {
            let subject = subject(&stem(other));
            if own.is_empty() {
                own.clone_from(&subject);
            }
            !subject.is_empty() && subject != own
        })
    }
}

pub fn in_folder(folder: &Path, extensions: &[String]) -> Result<Vec<PathBuf>> {
    let is_source = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        let is_known = |known| extension.eq_ignore_ascii_case(known);
        extensions.iter().any(is_known) && path.is_file()
    };
    Ok(files::entries(folder)?
        .into_iter()
        .filter(is_source)
        .collect())
}

/// Whether `judge bundle` wrote the file.
fn is_bundle(path: &Path) -> bool {
    let start = files::read_start(path, 64).unwrap_or_default();
    memchr::memmem::find(&start, b"Made by `judge bundle`").is_some()
}

pub fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The lower-case words of a name such as `A_brute` or `a - Copy`.
pub fn words(stem: &str) -> Vec<String> {
    let words = stem.split(|mark: char| !mark.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Whether a word is one of the space-separated `kinds`, perhaps with a number after it.
pub fn is_among(word: &str, kinds: &str) -> bool {
    let word = word.trim_end_matches(|mark: char| mark.is_ascii_digit());
    kinds.split(' ').any(|kind| kind == word)
}

fn is_helper_word(word: &str) -> bool {
    let kinds = [GENERATORS, REFERENCES, VALIDATORS, OTHER_HELPERS];
    kinds.iter().any(|kinds| is_among(word, kinds))
}

/// Leaves out generators, brute forces, checkers and templates. `good-pairs.py` is none of these,
/// unless `pairs.py` is there too.
pub fn solutions(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let has_helper_word = |path: &Path| words(&stem(path)).iter().any(|word| is_helper_word(word));
    let plain = paths.iter().filter(|path| !has_helper_word(path));
    let mut subjects = HashSet::<Vec<String>>::from_iter(plain.map(|path| subject(&stem(path))));
    subjects.insert(Vec::new());
    let is_solution = |path: &PathBuf| {
        let has_own_cases = || {
            path.with_file_name(super::OWN_CASES)
                .join(stem(path))
                .is_dir()
        };
        !has_helper_word(path) || !subjects.contains(&subject(&stem(path))) || has_own_cases()
    };
    paths
        .into_iter()
        .filter(|path| is_solution(path) && !is_bundle(path))
        .collect()
}

/// The words of a name that tell the problem: `a` of `A_brute`, and none of `main`.
pub fn subject(stem: &str) -> Vec<String> {
    // With a number, as in `prog1` and `prog2`, such a word may well tell problems apart.
    let is_general = |word: &str| GENERAL.split(' ').any(|general| general == word);
    let mut words = words(stem);
    words.retain(|word| !is_helper_word(word) && !is_general(word));
    words
}

/// The names of the modules and files that a source imports.
fn imported_words(path: &Path) -> Vec<String> {
    let bytes = files::read_start(path, MIB).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let imported = text.split(['\n', ';']).filter_map(|statement| {
        let starts = ["import ", "from ", "#include \"", "mod ", "pub mod "];
        let rest = starts
            .iter()
            .find_map(|start| statement.trim().strip_prefix(start))?;
        rest.split(['.', '"']).next()?.split(" import ").next()
    });
    let names = imported.flat_map(|list| list.split(','));
    let names = names.filter_map(|name| name.split_whitespace().next());
    names.map(String::from).collect()
}
