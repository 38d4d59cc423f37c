//! A Library Checker problem: the time limit in its `info.toml`, and its checker.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Format, plain, program_at, toml};
use crate::model::{
    Checker, Constants, External, Limits, Preparation, Problem, Program, Protocol, Rules, Time,
};
use crate::os::files::{self, shown};

pub const FORMAT: Format = Format { find, read };

#[derive(Deserialize)]
struct Info {
    timelimit: Time,
}

fn find(folder: &Path) -> Option<PathBuf> {
    Some(folder.join("info.toml")).filter(|settings| settings.is_file())
}

fn read(settings: &Path, folder: &Path) -> Result<Problem> {
    let info: Info = toml::read(settings)?;
    let checker = External::new(Protocol::Testlib, checker(&settings.with_file_name(""))?);
    let rules = Rules {
        limits: Limits::default().with(Some(info.timelimit), None, None),
        checker: Some(Checker::External(vec![checker])),
        ..Rules::default()
    };
    Ok(plain::with_rules(folder, rules))
}

/// `checker.cpp`, with the problem's own headers and those of the repository's `common/`.
fn checker(problem: &Path) -> Result<Program> {
    let source = problem.join("checker.cpp");
    ensure!(source.is_file(), "there is no file {}", shown(&source));
    let common = problem.ancestors().map(|folder| folder.join("common"));
    let mut with_testlib = common.chain([problem.to_owned()]);
    let common = with_testlib.find(|folder| folder.join("testlib.h").is_file());
    let common = common.context("its checker needs the repository's common/testlib.h")?;

    let mut headers = [files::entries(&common)?, files::entries(problem)?].concat();
    headers.retain(|file| {
        file.extension()
            .is_some_and(|end| end == "h" || end == "hpp")
    });
    let constants = Constants::default();
    Ok(program_at(&source)?.prepared(Preparation::Tool { headers, constants }))
}
