//! Every Rust problem under `problems/` bundles small and clean, for old judges and new ones.
//!
//! `OLD_RUSTC` names the oldest compiler supported. Without it, its tests are ignored.

mod support;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use support::{Folder, JUDGE, REPOSITORY};

const SIZE_LIMIT: usize = 64_000;

fn main() -> ExitCode {
    let compilers = [
        ("current", Some(OsString::from("rustc"))),
        ("old", std::env::var_os("OLD_RUSTC")),
    ];
    let mut trials = Vec::new();
    for problem in problems() {
        for (age, rustc) in &compilers {
            for edition in ["2015", "2021"] {
                let name = format!("{problem}/{age}-rustc/edition-{edition}");
                let (problem, compiler) = (problem.clone(), rustc.clone().unwrap_or_default());
                let trial = Trial::test(name, move || check(&problem, &compiler, edition));
                trials.push(trial.with_ignored_flag(rustc.is_none()));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn problems() -> Vec<String> {
    let entries = fs::read_dir(Path::new(REPOSITORY).join("problems"))
        .unwrap()
        .map(Result::unwrap);
    let folders = entries.filter(|entry| entry.path().join("main.rs").is_file());
    let mut names: Vec<String> = folders
        .map(|entry| entry.file_name().into_string().unwrap())
        .collect();
    assert!(!names.is_empty(), "there are no problems");
    names.sort();
    names
}

fn check(problem: &str, rustc: &OsStr, edition: &str) -> Result<(), Failed> {
    let folder = Folder::with(&[]);
    let mut judge = folder.program(JUDGE);
    judge
        .current_dir(REPOSITORY)
        .args(["bundle", problem, "-j1", "--edition", edition, "--rustc"]);
    let output = judge.arg(rustc).output()?;
    let (size, report) = (output.stdout.len(), String::from_utf8_lossy(&output.stderr));
    let fault = if !output.status.success() {
        "it does not pass its cases".to_owned()
    } else if size >= SIZE_LIMIT {
        format!("it has {size} bytes")
    } else if report.lines().any(|line| line.starts_with("warning")) {
        "it builds with warnings".to_owned()
    } else {
        return Ok(());
    };
    Err(format!("{fault}:\n{report}").into())
}
