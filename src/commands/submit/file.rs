//! The one file of a submission.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::kotlin;
use crate::build::{Builder, Languages, java};
use crate::model::{MIB, Preparation, Program, Size, Source};
use crate::os::RealPath;
use crate::os::files::{self, shown};
use crate::os::temporary_folder;

const LARGEST_SOURCE: u64 = 8 * MIB;

pub struct File {
    /// Its name without the extension, of characters that every site takes.
    pub stem: String,
    pub extension: String,
    /// Read once, so that a later save cannot come between the test and the sending.
    pub bytes: Vec<u8>,
    /// The name of its language here.
    pub language: String,
    /// The class to start from, where the language has one.
    pub main_class: Option<String>,
}

impl File {
    pub fn of_bundle(text: String) -> Self {
        Self {
            stem: "main".to_owned(),
            extension: "rs".to_owned(),
            bytes: text.into_bytes(),
            language: "rust".to_owned(),
            main_class: None,
        }
    }

    /// A solution in a language that is not bundled.
    pub fn of_source(languages: &Languages, solution: &Source) -> Result<Self> {
        let path = path_of(solution)?;
        let Some(language) = languages.of(path)?.filter(|_| path.is_file()) else {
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
        let own = path.extension().and_then(|extension| extension.to_str());
        let claimed = language
            .extensions
            .iter()
            .find(|known| Some(known.as_str()) == own);
        let extension = claimed
            .or(language.extensions.first())
            .cloned()
            .unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let (stem, main_class) = match extension.as_str() {
            "java" => {
                let outline = java::outline(&text);
                (
                    outline.public_class.unwrap_or("Main".to_owned()),
                    outline.main_class,
                )
            }
            "kt" => ("Main".to_owned(), Some(kotlin::main_class(&text, "MainKt"))),
            // These name the module or object that they start from after the file.
            "erl" | "ex" | "mod" | "scala" => (plain_stem(path).unwrap_or("main").to_owned(), None),
            _ => ("main".to_owned(), None),
        };
        Ok(Self {
            stem,
            extension,
            bytes,
            language: language.name.clone(),
            main_class,
        })
    }

    /// As a judge has it: without the files beside `solution`, and the user's search paths and macros.
    pub fn alone(&self, solution: &Source) -> Result<Program> {
        let name = self.name_with(&self.extension);
        let path = temporary_folder()?.join(&name);
        files::create(&path, &self.bytes)?;
        let source = Source::Path {
            path,
            language: Some(self.language.clone()),
            entry: None,
        };
        let original = path_of(solution)?.to_owned();
        Ok(Program::new(source, name).prepared(Preparation::AsOnSite {
            original,
            headers: None,
        }))
    }

    /// A header that the build of `alone` took from this machine by its full path, which needs no
    /// search path. One in a branch that the preprocessor skips does no harm.
    pub fn local_header(&self, builder: &Builder, alone: &Program) -> Option<PathBuf> {
        let text = String::from_utf8_lossy(&self.bytes);
        let headers = text.lines().filter_map(included);
        let mut headers = headers.filter(|header| header.is_absolute());
        let is_read = |header: &&Path| {
            let Ok(header) = header.real_path() else {
                return false;
            };
            let listed = builder.inputs(alone).listed;
            let mut read = listed.iter().flat_map(|file| file.real_path());
            builder.build(alone).is_ok() && read.any(|file| file == header)
        };
        headers.find(is_read).map(PathBuf::from)
    }

    pub fn name_with(&self, extension: &str) -> String {
        format!("{}.{extension}", self.stem)
    }

    /// The spelling of its extension that sites know, and that means the same to the compiler.
    pub fn usual_extension(&self) -> &str {
        match self.extension.as_str() {
            "C" => "cpp",
            "py3" => "py",
            "cjs" => "js",
            usual => usual,
        }
    }

    /// Whether the solution's file has been saved with other contents since this was read.
    pub fn is_outdated(&self, languages: &Languages, solution: &Source) -> bool {
        Self::of_source(languages, solution).is_ok_and(|now| now.bytes != self.bytes)
    }
}

fn path_of(solution: &Source) -> Result<&Path> {
    match solution {
        Source::Path { path, .. } => Ok(path),
        _ => bail!("the solution is not a file"),
    }
}

/// The file that a line of C or C++ includes.
fn included(line: &str) -> Option<&Path> {
    let directive = line
        .trim_start_matches('\u{feff}')
        .trim_start()
        .strip_prefix('#')?;
    let operand = directive.trim_start().strip_prefix("include")?.trim_start();
    let (name, _) = operand.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
    Some(Path::new(name))
}

fn plain_stem(path: &Path) -> Option<&str> {
    let stem = path.file_stem()?.to_str()?;
    let is_plain = stem
        .chars()
        .all(|mark| mark.is_ascii_alphanumeric() || mark == '_');
    is_plain.then_some(stem)
}
