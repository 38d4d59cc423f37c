//! A package's programs: where they are, and the copies of them that get built.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Package;
use super::metadata::{Metadata, Version};
use crate::build;
use crate::build::language::Language;
use crate::model::{Program, Source};
use crate::os::files::{self, shown};
use crate::os::{self};

/// The entries of a folder that count: the format treats any other name as absent.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = files::entries(folder)?;
    entries.retain(|path| !matches!(files::name(path).as_str(), "__pycache__" | "__MACOSX"));
    entries.sort();
    Ok(entries)
}

/// Whether the format allows the last part of this path as a name.
pub fn has_valid_name(path: &Path) -> bool {
    let name = files::name(path);
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-+".contains(&byte);
    name.bytes().all(is_allowed) && !name.starts_with(['.', '-'])
}

pub fn output_validators(
    root: &Path,
    metadata: &Metadata,
    warnings: &mut Vec<String>,
) -> Result<Vec<Arc<Program>>> {
    let (single, several) = (
        root.join("output_validator"),
        root.join("output_validators"),
    );
    let mut paths = match &entries(&single)?[..] {
        [] => entries(&several)?,
        // Drafts of the format kept the program in a folder of its own.
        [only] if only.is_dir() => vec![only.clone()],
        _ => vec![single],
    };
    let has_programs = paths.iter().any(|path| is_program(path));
    paths.retain(|path| !has_programs || is_program(path));
    if metadata.version == Version::Legacy && !metadata.has_custom_validator && !paths.is_empty() {
        warnings.push(
            "problem.yaml has no `validation: custom`, so the output validator is not used".into(),
        );
        paths.clear();
    }
    let is_needed = metadata.has_custom_validator || metadata.is_interactive;
    ensure!(
        !(is_needed && paths.is_empty()),
        "{}: problem.yaml asks for an output validator, and there is none",
        shown(root)
    );
    let is_ambiguous = metadata.is_interactive && paths.len() > 1;
    ensure!(
        !is_ambiguous,
        "{}: an interactive problem takes one output validator",
        shown(root)
    );
    paths
        .iter()
        .map(|path| tool(root, metadata, path))
        .collect()
}

/// Tells programs from the headers and notes that lie beside them.
pub fn is_program(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_note = ["h", "hpp", "md", "txt"]
        .iter()
        .any(|known| extension == *known);
    path.is_dir() || !(is_note || files::name(path).starts_with("README"))
}

/// A validator. A lone file in no known language, such as a committed binary, is not run.
pub fn tool(root: &Path, metadata: &Metadata, path: &Path) -> Result<Arc<Program>> {
    let label = path
        .strip_prefix(root)
        .unwrap_or(path)
        .display()
        .to_string();
    let language = match path.is_file() && build::language_of(path, None).is_err() {
        true => Some(
            path.extension()
                .unwrap_or(path.as_os_str())
                .display()
                .to_string(),
        ),
        false => None,
    };
    let mut path = path.to_owned();
    if metadata.has_constants() {
        let beside = entries(path.parent().unwrap_or(root))?.into_iter();
        let headers = beside.filter(|other| path.is_file() && !is_program(other));
        path = copy(metadata, headers.chain([path.clone()]))?;
    }
    Ok(Program::labelled(
        Source::Path {
            path,
            language,
            entry: None,
        },
        label,
    ))
}

/// The folder of files that go with every submission in a language.
pub fn included_for(root: &Path, language: &Language) -> Option<PathBuf> {
    let folders = [&language.name, "default"].map(|name| root.join("include").join(name));
    folders.into_iter().find(|folder| folder.is_dir())
}

/// A submission as it is built, and the folders whose files it runs among. It is a copy, apart from
/// the other submissions, with the included files over it and the constants filled in.
pub fn submitted(
    package: &Package,
    path: &Path,
    language: &Language,
    entry: Option<String>,
) -> Result<(Source, Vec<PathBuf>)> {
    let included = included_for(&package.root, language);
    let included_files = included.as_deref().map(entries).transpose()?;
    let has_driver =
        included_files.is_some_and(|files| files.iter().any(|file| build::is_main(file)));
    let copy = copy(
        &package.metadata,
        [path.to_owned()].into_iter().chain(included.clone()),
    )?;
    let has_more_files = path.is_dir() || included.is_some();
    let files = Vec::from_iter(has_more_files.then(|| copy.clone()));
    let source = Source::Path {
        entry: entry.or_else(|| (path.is_file() && !has_driver).then(|| files::name(path))),
        path: copy,
        language: Some(language.name.clone()),
    };
    Ok((source, files))
}

/// One new folder with these files, and with the contents of these folders.
fn copy(metadata: &Metadata, parts: impl Iterator<Item = PathBuf>) -> Result<PathBuf> {
    let folder = os::temporary_folder()?;
    for part in parts {
        match part.is_dir() {
            true => files::copy_tree(&part, &folder)?,
            false => files::copy(&part, &folder.join(files::name(&part)))?,
        }
    }
    for file in files::below(&folder)?
        .iter()
        .filter(|_| metadata.has_constants())
    {
        if let Ok(text) = fs::read_to_string(file) {
            fs::write(file, metadata.with_constants(text))?;
        }
    }
    Ok(folder)
}
