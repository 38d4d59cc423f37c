//! The files that decide what a program does.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Program, Source, cache, language};
use crate::files;

impl Source {
    /// The files and folders in which a change may matter, as far as is known without a build.
    pub fn surroundings(&self) -> Vec<PathBuf> {
        match self {
            Self::Cargo { manifest, .. } => vec![manifest.with_file_name("")],
            Self::Path { path, .. } => {
                // It may import or include any of its neighbours.
                let mut paths = files::entries(&path.with_file_name("")).unwrap_or_default();
                paths.retain(|other| is_header(other) || is_same_language(path, other));
                paths.push(path.clone());
                paths
            }
            Self::Command(command) => {
                let words = shlex::split(command).unwrap_or_default();
                let paths = words.iter().flat_map(std::path::absolute);
                paths.filter(|path| path.is_file()).collect()
            }
        }
    }
}

impl Program {
    /// Builds it, and lists the files and folders that it was made from, as far as the build tells.
    pub fn sources(&self) -> Vec<PathBuf> {
        let Ok(executable) = self.build() else {
            return match &self.source {
                // Not the whole package: the compiler's message shows what else matters.
                Source::Cargo { manifest, binary } => vec![manifest.with_file_name(binary)],
                source => source.surroundings(),
            };
        };
        let started = Path::new(&executable.argv[0]);
        match &self.source {
            Source::Cargo { .. } => {
                cache::prerequisites(&fs::read(started.with_extension("d")).unwrap_or_default())
            }
            Source::Path { path, .. } if !executable.argv[1..].contains(&path.into()) => {
                let folder = match path.is_dir() {
                    true => path,
                    false => &path.with_file_name(""),
                };
                let read = started.ancestors().nth(2).and_then(cache::files_read);
                let read = read.into_iter().flatten().map(|file| folder.join(file));
                read.chain([path.clone()]).collect()
            }
            // No compiler tells what an interpreter will read.
            source => source.surroundings(),
        }
    }

    /// Files and folders of which one changes whenever the program does.
    pub fn witnesses(&self) -> Vec<PathBuf> {
        match (&self.source, self.build()) {
            // Cargo leaves its list of sources out of date while another binary does not compile.
            (Source::Cargo { .. }, Ok(executable)) => vec![executable.argv[0].clone().into()],
            _ => self.sources(),
        }
    }
}

fn is_header(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["h", "hh", "hpp", "hxx", "inc"]
        .iter()
        .any(|header| extension == *header)
}

fn is_same_language(a: &Path, b: &Path) -> bool {
    let name = |path| language::of(path).ok().flatten().map(|found| &found.name);
    name(a).is_some_and(|language| name(b) == Some(language))
}
