//! A Polygon problem: the limits, checker and interactor in its `problem.xml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use super::parsers::parse_xml;
use super::{Format, plain, program_at};
use crate::model::{Checker, External, Limits, Problem, Protocol, Rules};
use crate::os::files::{self, shown};

pub const FORMAT: Format = Format { find, read };

#[derive(Deserialize)]
struct ProblemFile {
    judging: Judging,
    #[serde(default)]
    assets: Assets,
}

#[derive(Deserialize)]
struct Judging {
    testset: Vec<TestSet>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct TestSet {
    #[serde(rename = "@name")]
    name: String,
    /// Milliseconds.
    time_limit: u64,
    /// Bytes.
    memory_limit: u64,
}

#[derive(Default, Deserialize)]
struct Assets {
    checker: Option<Asset>,
    interactor: Option<Asset>,
}

#[derive(Deserialize)]
struct Asset {
    source: SourceFile,
}

#[derive(Deserialize)]
struct SourceFile {
    #[serde(rename = "@path")]
    path: String,
}

/// In the folder itself, or beside it if it is a set of tests.
fn find(folder: &Path) -> Option<PathBuf> {
    let name = files::name(folder);
    let is_test_set = name.starts_with("tests") || name.ends_with("tests");
    let places = [Some(folder), folder.parent().filter(|_| is_test_set)];
    let mut candidates = places
        .into_iter()
        .flatten()
        .map(|place| place.join("problem.xml"));
    candidates.find(|settings| settings.is_file())
}

fn read(settings: &Path, folder: &Path) -> Result<Problem> {
    let file: ProblemFile = parse_xml(&files::read_text(settings)?)?;
    let set_named = |name: &str| file.judging.testset.iter().find(|set| set.name == name);
    let tests = set_named(&super::folder_name(folder)).or_else(|| set_named("tests"));
    let tests = tests.context("it has no testset named `tests`")?;
    let time = format!("{}ms", tests.time_limit).parse();
    let memory = format!("{}K", tests.memory_limit / 1024).parse();
    let limits = Limits::default().with(
        Some(time.map_err(|cause: String| anyhow!(cause))?),
        Some(memory.map_err(|cause: String| anyhow!(cause))?),
        None,
    );
    let tool = |asset: Asset| -> Result<External> {
        let path = settings.with_file_name(asset.source.path);
        ensure!(path.is_file(), "there is no file {}", shown(&path));
        Ok(External::new(Protocol::Testlib, program_at(&path)?))
    };
    let checker = file.assets.checker.map(tool).transpose()?;
    let rules = Rules {
        limits,
        checker: checker.map(|checker| Checker::External(vec![checker])),
        interactor: file.assets.interactor.map(tool).transpose()?,
        ..Rules::default()
    };
    Ok(plain::with_rules(folder, rules))
}
