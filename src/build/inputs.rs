//! The files that decide what a program does, as far as is known without a build.

use std::path::PathBuf;

use super::config::Languages;
use super::mentions::HEADER_EXTENSIONS;
use super::record::Tree;
use crate::model::Source;

impl Languages {
    /// Files, and folders with all below them.
    pub fn places_of(&self, source: &Source) -> Vec<PathBuf> {
        match source {
            Source::Cargo { manifest, .. } => vec![manifest.with_file_name("")],
            Source::Path { path, .. } => {
                [self.own_config_places(path), vec![path.clone()]].concat()
            }
            Source::Words(_) => Vec::new(),
            Source::Command(command) => {
                let words = crate::os::system::split_words(command).unwrap_or_default();
                let paths = words.iter().flat_map(std::path::absolute);
                paths.filter(|path| path.is_file()).collect()
            }
        }
    }

    /// The files beside a source that it may import or include.
    pub fn neighbours_of(&self, source: &Source) -> Option<Tree> {
        let path = source.path()?;
        let language = self.of(path).ok()??;
        let headers = HEADER_EXTENSIONS.map(String::from);
        Some(Tree {
            folder: path.with_file_name(""),
            extensions: [&language.extensions[..], &headers].concat(),
            is_deep: false,
        })
    }
}
