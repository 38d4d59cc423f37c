//! The languages as `judge.toml` changes them and adds to them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::language::{self, Language};
use crate::formats;
use crate::os::RealPath;
use crate::os::{self, files};

pub const CONFIG_FILE: &str = "judge.toml";

/// Reads each `judge.toml` once, when a source first needs it.
pub struct Languages {
    cwd: PathBuf,
    /// By the `judge.toml` near a source that sets them up, if there is one.
    loaded: Mutex<BTreeMap<Option<PathBuf>, Arc<[Language]>>>,
}

impl Languages {
    pub fn new(cwd: PathBuf) -> Self {
        let loaded = Mutex::default();
        Self { cwd, loaded }
    }

    /// Every language, as it is set up for a file or a folder of sources.
    pub fn for_source(&self, source: &Path) -> Result<Arc<[Language]>> {
        let own = self.own_config(source);
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(languages) = loaded.get(&own) {
            return Ok(languages.clone());
        }
        let mut languages = language::built_in();
        for path in self.config_files().chain(own.clone()) {
            configure(&mut languages, &path)?;
        }
        Ok(loaded.entry(own).or_insert(languages.into()).clone())
    }

    /// The language that a file's extension stands for.
    pub fn of(&self, file: &Path) -> Result<Option<Language>> {
        Ok(language::among(&self.for_source(file)?, file).cloned())
    }

    /// The user's file, then the nearest one at or above the current folder.
    pub fn config_files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let personal =
            os::paths::config_folder().map(|folder| folder.join("judge").join(CONFIG_FILE));
        let mut candidates = self.cwd.ancestors().map(|folder| folder.join(CONFIG_FILE));
        let nearest = candidates.find(|path| path.is_file());
        let personal = personal.filter(|path| path.is_file());
        personal.into_iter().chain(nearest)
    }

    /// Where a source's own `judge.toml` could be, the nearest first. Those at or above the current
    /// folder are left to [`Self::config_files`].
    pub fn own_config_places(&self, source: &Path) -> Vec<PathBuf> {
        let folder = match source.is_dir() {
            true => source.to_owned(),
            false => source.with_file_name("."),
        };
        let Ok(folder) = folder.real_path() else {
            return Vec::new();
        };
        let is_own = |folder: &&Path| !self.cwd.starts_with(folder);
        let own_folders = folder.ancestors().take_while(is_own);
        own_folders.map(|folder| folder.join(CONFIG_FILE)).collect()
    }

    /// A `judge.toml` inside a package could run any command, so it is not a source's own. It counts
    /// only for a user who stands in that package, through [`Self::config_files`].
    fn own_config(&self, source: &Path) -> Option<PathBuf> {
        if os::is_temporary(source) {
            return None;
        }
        let mut places = self.own_config_places(source).into_iter();
        let nearest = places.find(|path| path.is_file())?;
        let mut around = source.ancestors().chain(nearest.ancestors());
        (!around.any(formats::is_package_root)).then_some(nearest.clone())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    #[serde(default)]
    languages: BTreeMap<Spanned<String>, LanguageConfig>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LanguageConfig {
    extensions: Option<Vec<String>>,
    build: Option<Command>,
    run: Option<Command>,
    dependency_flags: Option<Command>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Command(Vec<String>);

impl TryFrom<String> for Command {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        const PLACEHOLDERS: [&str; 8] = [
            "source",
            "sources",
            "binary",
            "dir",
            "class",
            "memory_mib",
            "heap_mib",
            "stack_kib",
        ];
        for (before, after) in text.split('{').zip(text.split('{').skip(1)) {
            let name = after.split_once('}').map_or("", |(name, _)| name);
            let is_word = name
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
            ensure!(
                name.is_empty()
                    || !is_word
                    || before.ends_with('$')
                    || PLACEHOLDERS.contains(&name),
                "unknown placeholder {{{name}}}; there are {{{}}}",
                PLACEHOLDERS.join("}, {")
            );
        }
        os::system::split_words(&text)
            .map(Self)
            .context("a quote is not closed")
    }
}

fn configure(languages: &mut Vec<Language>, path: &Path) -> Result<()> {
    let text = files::read_text(path)?;
    let config: Config = formats::toml::parse(path, &text)?;
    for (name, changes) in config.languages {
        let line = files::line_at(text.as_bytes(), name.span().start);
        let name = name.into_inner();
        let known = languages.iter().position(|language| language.name == name);
        let mut language = known
            .map(|index| languages.remove(index))
            .unwrap_or_default();
        if let Some(extensions) = changes.extensions {
            let bare = extensions
                .iter()
                .map(|extension| extension.trim_start_matches('.'));
            language.extensions = bare.map(String::from).collect();
        }
        for (command, change) in [
            (&mut language.build, changes.build),
            (&mut language.run, changes.run),
            (&mut language.dependency_flags, changes.dependency_flags),
        ] {
            if let Some(Command(words)) = change {
                *command = words;
            }
        }
        ensure!(
            !language.run.is_empty() && !language.extensions.is_empty(),
            "{}:{line}: the new language `{name}` needs `extensions` and `run`",
            files::shown(path)
        );
        languages.insert(0, Language { name, ..language });
    }
    Ok(())
}
