//! Decides how a source file, a folder of them or an executable is built.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::config::{CONFIG_FILE, Languages};
use super::executable::{BuildError, Executable};
use super::language::{self, Language};
use super::recipe::Recipe;
use super::record::{Inputs, Reads, Tree};
use super::services::Services;
use super::toolchain::{self, Command};
use super::{cache, compiler, site};
use crate::os::{self, files};

pub struct Target<'a> {
    pub path: &'a Path,
    pub language: Option<&'a str>,
    pub entry: Option<&'a str>,
    /// What `path` is a copy of, or else `path`. The `judge.toml` near it applies.
    pub original: &'a Path,
    /// It is built as a site would build it.
    pub is_for_site: bool,
}

pub fn build(
    languages: &Languages,
    services: &Services,
    target: &Target,
    inputs: &mut Inputs,
) -> Result<Executable, BuildError> {
    let Target {
        path,
        language,
        entry,
        original,
        is_for_site,
    } = *target;
    let (folder, all_files) = files_of(path)?;
    let has_script = path.join("build").is_file() || path.join("run").is_file();
    if language.is_none() && has_script {
        return build_by_script(services, folder, &all_files, inputs);
    }
    let languages = &languages.for_source(original)?;
    let language = match choose(languages, language, folder, &all_files) {
        Err(_) if language.is_none() && files::is_executable(path) => {
            return Ok(prebuilt(services, path, inputs)?);
        }
        found => found?,
    };
    let mut sources = all_files.clone();
    sources.retain(|file| {
        language::among(languages, &folder.join(file))
            .is_some_and(|found| found.name == language.name)
    });
    if sources.is_empty() {
        sources = all_files;
    }
    let (language, env) = match is_for_site {
        true => (site::language(language), site::environment()),
        false => (language.clone(), Vec::new()),
    };
    Recipe::new(services, &language, folder, sources, entry, env)?.build(path.is_dir(), inputs)
}

fn prebuilt(services: &Services, path: &Path, inputs: &mut Inputs) -> Result<Executable> {
    if os::is_temporary(path) {
        return Ok(Executable::file(path));
    }
    let copy = services.copies()?.keep_executable(path, inputs)?;
    Ok(Executable {
        runs_copies: true,
        ..Executable::file(copy)
    })
}

/// The language called `name`, or else the one that most of a program's files are in.
pub fn language_of(
    languages: &Languages,
    path: &Path,
    name: Option<&str>,
) -> Result<Language, BuildError> {
    let (folder, all_files) = files_of(path)?;
    choose(&languages.for_source(path)?, name, folder, &all_files).cloned()
}

fn choose<'a>(
    languages: &'a [Language],
    name: Option<&str>,
    folder: &Path,
    all_files: &[PathBuf],
) -> Result<&'a Language, BuildError> {
    let language_of = |file| language::among(languages, &folder.join(file));
    let found = Vec::from_iter(all_files.iter().filter_map(language_of));
    let files_in = |language: &&Language| {
        let same = found.iter().filter(|other| other.name == language.name);
        same.count()
    };
    match name {
        Some(name) => languages.iter().find(|language| language.name == name),
        None => found.iter().copied().max_by_key(files_in),
    }
    .ok_or_else(|| unknown_language(name, all_files))
}

/// A program's folder, and its files from there.
fn files_of(path: &Path) -> Result<(&Path, Vec<PathBuf>)> {
    if let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), path.is_dir()) {
        return Ok((folder, vec![name.into()]));
    }
    let below = files::below(path)?.into_iter();
    let relative = below.filter_map(|file| Some(file.strip_prefix(path).ok()?.to_owned()));
    Ok((path, relative.collect()))
}

fn unknown_language(name: Option<&str>, all_files: &[PathBuf]) -> BuildError {
    let what = match (name, all_files.iter().find_map(|file| file.extension())) {
        (Some(name), _) => format!("no language is called `{name}`"),
        (None, Some(extension)) => format!("no language is known for .{}", extension.display()),
        (None, None) => "it is not executable, and no extension tells its language".to_owned(),
    };
    BuildError::Unavailable(format!("{what}; languages are added in {CONFIG_FILE}"))
}

/// The ICPC convention: the script `build` runs in a copy of the folder, where `run` then starts
/// the program.
fn build_by_script(
    services: &Services,
    folder: &Path,
    all_files: &[PathBuf],
    inputs: &mut Inputs,
) -> Result<Executable, BuildError> {
    let has_build = folder.join("build").exists();
    let variables = toolchain::variables("", &Vec::new());
    let settings = ("scripts", has_build.then_some(&variables));
    let build = |copy: &Path, reads: &mut Reads| {
        files::copy_tree(folder, copy)?;
        if has_build {
            let script = Path::new("build");
            let command = Command::follow(script, &[], folder, reads);
            // It is already tracked by content, and its stamp would differ in a copy of the folder.
            reads.tools.remove(script);
            command.note_libraries(&[], reads);
            let outside = command.named_folders(&variables).into_iter();
            let outside = outside.filter(|folder| folder.is_absolute());
            reads.trees.extend(outside.map(|folder| Tree {
                folder,
                extensions: Vec::new(),
                is_deep: true,
            }));
            compiler::run(
                &*services.runner,
                vec![copy.join(script).into()],
                copy,
                &Vec::new(),
            )?
            .result()?;
        }
        match files::is_executable(&copy.join("run")) {
            true => Ok(()),
            false => Err(BuildError::Compile(
                "there is no executable `run`".to_owned(),
            )),
        }
    };
    let built = cache::get_or_build(settings, folder, all_files, inputs, build)?;
    Ok(Executable::file(built.join("run")))
}
