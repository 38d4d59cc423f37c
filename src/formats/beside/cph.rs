//! The files of the editor extension cph: `.cph/.A.cpp_HASH.prob`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::store::{self, Stated, Store};
use crate::formats::program_at;
use crate::model::{Checker, External, FileName, Protocol};
use crate::os::files::{self, shown};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    tests: Vec<Test>,
    #[serde(default)]
    src_path: String,
    url: Option<String>,
    interactive: Option<bool>,
    /// Milliseconds.
    time_limit: Option<f64>,
    /// Megabytes.
    memory_limit: Option<f64>,
    custom_checker_path: Option<String>,
    input: Option<Stream>,
    output: Option<Stream>,
}

#[derive(Deserialize)]
struct Test {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    file_name: Option<FileName>,
}

/// `folder` holds the `.prob` files.
pub fn in_folder(folder: &Path, source: &Path) -> Result<Option<Store>> {
    let mut found = Vec::new();
    for path in named_after(folder, &files::name(source)) {
        found.push((store::read_json::<Stored>(&path)?, path));
    }
    // The hash is of the source's path, so a folder that was moved or copied may have several.
    let is_current = |(stored, _): &(Stored, PathBuf)| {
        let spelt = |path: &str| path.replace('\\', "/").to_lowercase();
        spelt(&stored.src_path) == spelt(&source.to_string_lossy())
    };
    if found.iter().any(is_current) {
        found.retain(is_current);
    }
    if let [(_, first), (_, second), ..] = &found[..] {
        let (first, second) = (shown(first), shown(second));
        bail!("{first} and {second} are both for a file of this name elsewhere; remove one");
    }
    let read = |(stored, path): (Stored, PathBuf)| read(stored, &path, source);
    found.pop().map(read).transpose()
}

fn named_after(folder: &Path, source: &str) -> Vec<PathBuf> {
    let is_own = |path: &PathBuf| {
        let name = files::name(path);
        let hash = name.strip_prefix(&format!(".{source}_"));
        let hash = hash.and_then(|rest| rest.strip_suffix(".prob"));
        hash.is_some_and(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.path()).filter(is_own));
    paths.sort();
    paths
}

fn read(stored: Stored, path: &Path, source: &Path) -> Result<Store> {
    if stored.interactive == Some(true) {
        return Ok(Store::interactive(path));
    }
    let checker = stored.custom_checker_path.as_deref().map(str::trim);
    let checker = checker.filter(|checker| !checker.is_empty());
    let checker = checker.map(|checker| program_at(&source.with_file_name(checker)));
    let checker = checker.transpose().with_context(|| shown(path))?;
    let mut cases = Vec::new();
    for (number, test) in (1..).zip(&stored.tests) {
        // An empty box means that the answer is not known, unless a checker needs none.
        let has_answer = checker.is_some() || !test.output.trim().is_empty();
        let answer = has_answer.then_some(&*test.output);
        cases.push(store::inline_case(
            format!("{number}"),
            &test.input,
            answer,
        )?);
    }
    let external = |program| Checker::External(vec![External::new(Protocol::Status, program)]);
    // A problem that was made by hand has its source's path here.
    let url = stored.url.filter(|url| url.starts_with("http"));
    Ok(Store {
        origin: path.to_owned(),
        cases,
        stated: Stated {
            time: store::limit(path, stored.time_limit, "ms")?,
            memory: store::limit(path, stored.memory_limit, "M")?,
            checker: checker.map(external),
            input_file: stored.input.and_then(|stream| stream.file_name),
            output_file: stored.output.and_then(|stream| stream.file_name),
            url,
        },
        warnings: Vec::new(),
    })
}
