//! The files that decide what a program does, for `--watch`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use super::mentions::HEADER_EXTENSIONS;
use super::{Inputs, Tree, cargo, language};
use crate::model::{Program, Source};

static ARE_WANTED: AtomicBool = AtomicBool::new(false);

/// Makes programs remember what they were built from, which is thousands of paths for each.
pub fn remember_inputs() {
    ARE_WANTED.store(true, Ordering::Relaxed);
}

impl Source {
    /// Files, and folders with all below them, that matter as far as is known without a build.
    pub fn places(&self) -> Vec<PathBuf> {
        match self {
            Self::Cargo { manifest, .. } => vec![manifest.with_file_name("")],
            Self::Path { path, .. } => {
                [language::own_config_places(path), vec![path.clone()]].concat()
            }
            Self::Command(command) => {
                let words = shlex::split(command).unwrap_or_default();
                let paths = words.iter().flat_map(std::path::absolute);
                paths.filter(|path| path.is_file()).collect()
            }
        }
    }

    /// The files beside it that it may import or include.
    pub fn neighbours(&self) -> Option<Tree> {
        let Self::Path { path, .. } = self else {
            return None;
        };
        let language = language::of(path).ok()??;
        let headers = HEADER_EXTENSIONS.map(String::from);
        Some(Tree {
            folder: path.with_file_name(""),
            extensions: [&language.extensions[..], &headers].concat(),
            is_deep: false,
        })
    }
}

impl Program {
    pub(super) fn keep_inputs(&self, inputs: Inputs) {
        if ARE_WANTED.load(Ordering::Relaxed) || self.sent_for.is_some() {
            let _ = self.inputs.set(inputs);
        }
    }

    /// Builds a program that is [`Self::without_user_paths`], and lists what its compiler read.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.inputs().listed
    }

    /// Builds it, and tells what that read or looked for, even if it failed.
    pub fn inputs(&self) -> Inputs {
        let built = self.build();
        let mut inputs = self.inputs.get().cloned().unwrap_or_default();
        match &self.source {
            Source::Cargo { manifest, binary } => inputs.files = cargo::inputs(manifest, binary),
            Source::Command(_) => inputs.files = self.source.places(),
            Source::Path { path, .. } => inputs.files.push(path.clone()),
        }
        // No compiler tells what an interpreter will read.
        if built.is_ok_and(|executable| executable.copies.is_some()) {
            inputs.trees.extend(self.source.neighbours());
        }
        inputs
    }
}
