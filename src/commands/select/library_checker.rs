//! The time limit and checker of a Library Checker problem, from its `info.toml`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::model::{Checker, External, Limits, Program, Protocol, Rules, Source, Time};
use crate::os::files::{self, shown};
use crate::os::temporary_folder;

#[derive(Deserialize)]
struct Info {
    timelimit: Time,
}

pub fn rules(settings: &Path) -> Result<Rules> {
    let info: Info = files::parse_toml(settings, &files::read_text(settings)?)?;
    let checker = External::new(Protocol::Testlib, checker(&settings.with_file_name(""))?);
    Ok(Rules {
        limits: Limits::default().with(Some(info.timelimit), None, None),
        checker: Some(Checker::External(vec![checker])),
        ..Rules::default()
    })
}

/// A copy of `checker.cpp` among its headers: its own, and those of the repository's `common/`.
fn checker(problem: &Path) -> Result<std::sync::Arc<Program>> {
    let source = problem.join("checker.cpp");
    ensure!(source.is_file(), "there is no file {}", shown(&source));
    let common = problem.ancestors().map(|folder| folder.join("common"));
    let mut with_testlib = common.chain([problem.to_owned()]);
    let common = with_testlib.find(|folder| folder.join("testlib.h").is_file());
    let common = common.context("its checker needs the repository's common/testlib.h")?;

    let copy = temporary_folder()?;
    for file in [files::entries(&common)?, files::entries(problem)?].concat() {
        let is_header = file
            .extension()
            .is_some_and(|end| end == "h" || end == "hpp");
        if is_header || file == source {
            files::copy(&file, &copy.join(files::name(&file)))?;
        }
    }
    let copied = Source::at(&copy.join("checker.cpp"))?;
    Ok(Program::labelled(copied, shown(&source)))
}
