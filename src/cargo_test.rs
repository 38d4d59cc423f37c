//! `cargo test`: one libtest-mimic test for each case.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use libtest_mimic::{Arguments, ColorSetting, Failed, Trial};

use crate::check::insta;
use crate::check::snapshot::SnapshotFile;
use crate::commands::select::Request;
use crate::formats::workspace::Workspace;
use crate::judging::Worker;
use crate::model::{Shown, Suite, Task};
use crate::os::{Session, files};
use crate::report::failure::{self, Hints};
use crate::report::{self, style};

pub fn run(root: &Path) -> ExitCode {
    let arguments = Arguments::from_args();
    let colored = match arguments.color {
        Some(ColorSetting::Always) => true,
        Some(ColorSetting::Never) => false,
        _ => anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never,
    };
    let run = || -> Result<ExitCode> {
        let session = Session::start()?;
        session.make_scratch_root()?;
        let trials = trials(&Workspace::at(std::path::absolute(root)?), colored)?;
        Ok(libtest_mimic::run(&arguments, trials).exit_code())
    };
    run().unwrap_or_else(|error| {
        report::error(&error);
        ExitCode::from(2)
    })
}

fn trials(workspace: &Workspace, colored: bool) -> Result<Vec<Trial>> {
    let cases = workspace.cases_folder();
    let is_workspace = cases.is_dir() || workspace.problems_folder().is_dir();
    ensure!(is_workspace, "there is no folder {}", files::shown(&cases));
    let (mut trials, mut warnings) = (Vec::new(), Vec::new());
    for name in workspace.names()? {
        let problem = workspace.problem(&name);
        match problem.and_then(|problem| Request::default().suite(Some(&problem), &mut warnings)) {
            Ok(suite) => {
                let suite = Arc::new(suite);
                trials.extend(suite.tasks.iter().map(|task| {
                    let (suite, task) = (suite.clone(), task.clone());
                    Trial::test(suite.name_of(&task.case), move || {
                        test(&suite, &task, colored)
                    })
                }));
            }
            // One broken problem fails as a test of its own, and the others still run.
            Err(error) => {
                let message = crate::model::text::escape(format!("{error:#}").as_bytes());
                trials.push(Trial::test(name, || Err(message.into())));
            }
        }
    }
    warnings.iter().for_each(|warning| report::warn(warning));
    Ok(trials)
}

fn test(suite: &Suite, task: &Task, colored: bool) -> Result<(), Failed> {
    if task.is_snapshot() {
        declare_in_use(SnapshotFile::beside(&task.case.input).path())?;
    }
    let outcome = Worker::default().judge(&suite.solution, task, suite.recording);
    // `cargo insta test` wants changed snapshots to pass, so that it can review them all after.
    let is_under_review = matches!(outcome.evidence.shown, Shown::Snapshot { .. })
        && insta::Settings::around(&task.case.input).is_ok_and(|settings| settings.forces_pass());
    if outcome.passed() || is_under_review {
        return Ok(());
    }
    let report = failure::describe(
        &suite.name_of(&task.case),
        &task.case,
        &outcome,
        &Hints::CargoTest,
    );
    Err(if colored {
        report
    } else {
        style::plain(&report)
    }
    .into())
}

/// Keeps `cargo insta test --unreferenced=delete` from deleting the snapshot.
fn declare_in_use(snapshot: &Path) -> std::io::Result<()> {
    let Some(list) = std::env::var_os("INSTA_SNAPSHOT_REFERENCES_FILE") else {
        return Ok(());
    };
    let mut list = std::fs::File::options()
        .append(true)
        .create(true)
        .open(list)?;
    list.write_all(format!("{}\n", snapshot.display()).as_bytes())
}
