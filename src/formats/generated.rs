//! The record of the files that `judge generate` wrote, which are the only ones that it may change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{digest_of, sha256};
use crate::os::files::{self, shown};
use crate::os::paths::{inside, slashed};

/// Where the record is kept, except in an ICPC package, which may hold no hidden file.
pub const RECORD_FILE: &str = ".judge-generated.json";

#[derive(Default)]
pub struct Record {
    path: PathBuf,
    /// Each file's SHA-256, by its path from the record's folder. That of an answer's input may
    /// follow after a space.
    digests: BTreeMap<String, String>,
}

impl Record {
    /// An empty one if there is no file.
    pub fn read(path: &Path) -> Result<Self> {
        let mut record = Self {
            path: path.to_owned(),
            ..Self::default()
        };
        if path.is_file() {
            let digests = serde_json::from_str(&files::read_text(path)?);
            record.digests = digests.with_context(|| shown(path))?;
        }
        for name in record.digests.keys() {
            inside(record.folder(), name).with_context(|| shown(path))?;
        }
        Ok(record)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn name_of(&self, file: &Path) -> Option<String> {
        file.strip_prefix(self.folder()).ok().map(slashed)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let path = |name: &String| self.folder().join(PathBuf::from_iter(name.split('/')));
        self.digests.keys().map(path).collect()
    }

    /// The SHA-256 that a file had when it was written, and then that of its input.
    fn digests_of(&self, file: &Path) -> impl Iterator<Item = &str> {
        let written = self.name_of(file).and_then(|name| self.digests.get(&name));
        written.into_iter().flat_map(|written| written.split(' '))
    }

    /// Whether an answer was written for another input than the present one.
    pub fn is_for_other_input(&self, answer: &Path, input: &Path) -> bool {
        let written = self.digests_of(answer).nth(1);
        written.is_some_and(|written| digest_of(input).is_ok_and(|now| now != written))
    }

    /// Whether the judge wrote this file, and nobody has changed it since.
    pub fn owns(&self, file: &Path) -> bool {
        match self.digests_of(file).next() {
            None => false,
            Some(ANY_LINK) => file.is_symlink(),
            Some(written) => state_of(file).is_ok_and(|now| now == written),
        }
    }

    /// Whether there is a file that someone else wrote or changed.
    pub fn is_users(&self, file: &Path) -> bool {
        file.is_file() && !self.owns(file)
    }

    /// Whether the judge owns this file, and the input and the answer that go with it.
    pub fn owns_case_of(&self, file: &Path) -> bool {
        self.owns(file) && !partners_of(file).iter().any(|path| self.is_users(path))
    }

    /// Notes a file's present state, and that of the input which it answers. One that is gone is forgotten.
    pub fn note(&mut self, file: &Path, input: Option<&Path>) -> Result<()> {
        let name = self.name_of(file);
        let name = name.with_context(|| format!("{} is outside the problem", shown(file)))?;
        if file.symlink_metadata().is_ok() {
            let digests = [state_of(file)].into_iter().chain(input.map(digest_of));
            let digests = digests.collect::<Result<Vec<_>>>()?;
            self.digests.insert(name, digests.join(" "));
        } else {
            self.digests.remove(&name);
        }
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        let json = serde_json::to_string_pretty(&self.digests)? + "\n";
        files::replace(&self.path, json.as_bytes())
    }
}

/// A symbolic link whose target the record does not tell.
const ANY_LINK: &str = "link";

/// A file's SHA-256. A link holds no data of its own, and has that of the path in it.
fn state_of(file: &Path) -> Result<String> {
    match std::fs::read_link(file) {
        Ok(target) => Ok(format!("link:{}", sha256(&slashed(target))?)),
        Err(_) => digest_of(file),
    }
}

/// Where the input and the answer of a file's case may be, in ICPC, Polygon and Library Checker.
fn partners_of(file: &Path) -> Vec<PathBuf> {
    let mut partners = Vec::from(["in", "ans", "", "a"].map(|kind| file.with_extension(kind)));
    let (folder, name) = (file.with_file_name(""), files::name(file));
    for (own, other) in [("in", "out"), ("out", "in")] {
        if folder.ends_with(own) {
            partners.push(
                folder
                    .with_file_name(other)
                    .join(&name)
                    .with_extension(other),
            );
        }
    }
    partners
}
