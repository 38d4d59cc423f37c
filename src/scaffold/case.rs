//! A new case.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::cases::Case;
use crate::files::{self, shown};

/// A case's contents. With no answer it is a snapshot case, or an interactive one.
#[derive(Clone, Debug)]
pub struct Contents {
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
}

/// A name in a folder of cases, which may or may not have a case.
pub struct Place<'a> {
    folder: &'a Path,
    name: String,
}

impl<'a> Place<'a> {
    pub fn named(folder: &'a Path, name: &str) -> Result<Self> {
        let name = match name.rsplit_once('.') {
            Some((stem, extension)) if extension.eq_ignore_ascii_case("in") => stem,
            _ => name,
        };
        let is_plain = |part: &str| {
            !part.is_empty() && !part.starts_with('.') && !part.contains(char::is_control)
        };
        ensure!(
            name.split('/').all(is_plain),
            "`{name}` cannot name a case: write NAME or GROUP/NAME, where no part starts with a dot"
        );
        let name = name.to_owned();
        Ok(Self { folder, name })
    }

    /// The first of `{prefix}1`, `{prefix}2`, … that is free or holds just these contents.
    pub fn numbered(folder: &'a Path, prefix: &str, contents: &Contents) -> Result<Self> {
        let mut number = 1;
        loop {
            let place = Self::named(folder, &format!("{prefix}{number}"))?;
            if place.occupant()?.is_none() || place.holds(contents) {
                return Ok(place);
            }
            number += 1;
        }
    }

    /// A file that belongs to a case of this name.
    pub fn occupant(&self) -> Result<Option<PathBuf>> {
        let input = self.file("in");
        let is_part = |path: &PathBuf| {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            path.file_stem() == input.file_stem()
                && ["in", "ans", "out", "snap"]
                    .map(Into::into)
                    .contains(&extension)
        };
        let neighbours = files::entries(input.parent().unwrap_or(self.folder))?;
        Ok(neighbours.into_iter().find(is_part))
    }

    pub fn holds(&self, contents: &Contents) -> bool {
        let read = |extension| std::fs::read(self.file(extension)).ok();
        read("in").as_ref() == Some(&contents.input) && read("ans") == contents.answer
    }

    pub fn ensure_free(&self) -> Result<()> {
        match self.occupant()? {
            Some(path) => bail!("{} exists; choose another name", shown(&path)),
            None => Ok(()),
        }
    }

    /// Writes the case, unless it is there already. Fails if another one is.
    pub fn save(&self, contents: &Contents) -> Result<Case> {
        let case = Case {
            name: self.name.clone(),
            input: self.file("in"),
            answer: contents.answer.is_some().then(|| self.file("ans")),
        };
        if self.holds(contents) {
            return Ok(case);
        }
        self.ensure_free()?;
        files::create(&case.input, &contents.input)?;
        if let (Some(path), Some(answer)) = (&case.answer, &contents.answer) {
            // An input left alone would pass for a snapshot case.
            files::create(path, answer).inspect_err(|_| drop(std::fs::remove_file(&case.input)))?;
        }
        Ok(case)
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.name))
    }
}
