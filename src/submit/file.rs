//! The one file of a submission.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::build::{Program, Source, java, language};
use crate::files::{self, shown};
use crate::limits::{MIB, Size};
use crate::process::temporary_folder;

const LARGEST_SOURCE: u64 = 8 * MIB;

pub struct File {
    /// Of characters that every site takes.
    pub name: String,
    pub bytes: Vec<u8>,
    /// The name of its language here.
    pub language: String,
    /// The class to start from, where the language has one.
    pub main_class: Option<String>,
}

impl File {
    pub fn of_bundle(text: String) -> Self {
        Self {
            name: "main.rs".to_owned(),
            bytes: text.into_bytes(),
            language: "rust".to_owned(),
            main_class: None,
        }
    }

    /// A solution in a language that is not bundled.
    pub fn of_source(solution: &Source) -> Result<Self> {
        let Source::Path { path, .. } = solution else {
            bail!("the solution is not a file")
        };
        let Some(language) = language::of(path)?.filter(|_| path.is_file()) else {
            bail!(
                "{} is not one source file, which is all that can be sent",
                shown(path)
            );
        };
        let bytes = files::read_start(path, LARGEST_SOURCE + 1)?;
        let fits = bytes.len() as u64 <= LARGEST_SOURCE;
        ensure!(
            fits,
            "{} is larger than {}",
            shown(path),
            Size(LARGEST_SOURCE)
        );
        let (stem, main_class) = match language.name.as_str() {
            "java" => {
                let outline = java::outline(&String::from_utf8_lossy(&bytes));
                (
                    outline.public_class.unwrap_or("Main".to_owned()),
                    outline.main_class,
                )
            }
            "kotlin" => ("Main".to_owned(), Some("MainKt".to_owned())),
            _ => ("main".to_owned(), None),
        };
        let extension = path.extension().and_then(|extension| extension.to_str());
        let claimed = language
            .extensions
            .iter()
            .find(|known| Some(known.as_str()) == extension);
        let extension = claimed
            .or(language.extensions.first())
            .cloned()
            .unwrap_or_default();
        Ok(Self {
            name: format!("{stem}.{extension}"),
            bytes,
            language: language.name.clone(),
            main_class,
        })
    }

    /// As a judge has it: without the files beside the solution, which it might include or import.
    pub fn alone(&self) -> Result<Arc<Program>> {
        let path = temporary_folder()?.join(&self.name);
        files::create(&path, &self.bytes)?;
        let source = Source::Path {
            path,
            language: Some(self.language.clone()),
            entry: None,
        };
        Ok(Program::labelled(source, self.name.clone()))
    }

    pub fn extension(&self) -> &str {
        let extension = Path::new(&self.name).extension();
        extension
            .and_then(|extension| extension.to_str())
            .unwrap_or_default()
    }
}
