//! `judge submit`, against mock judges on loopback.

mod connection;
mod domjudge;
mod domjudge_lookup;
mod kattis;
mod kattis_account;
mod mock;
mod tested;

use std::process::Command;

use crate::support::{Folder, JUDGE};
use mock::{Answer, GARBLED, Mock};

const TOKEN: &str = "0f9e8d7c6b5a";
const SESSION: &str = "session-4711";
/// `team1:0f9e8d7c6b5a`
const BASIC: &str = "Basic dGVhbTE6MGY5ZThkN2M2YjVh";
const PYTHON: &str = "print(7)\n";

fn workspace(file: &str, source: &str) -> Folder {
    Folder::with(&[
        (&format!("problems/hello/{file}"), source),
        ("cases/hello/1.in", ""),
        ("cases/hello/1.ans", "7\n"),
        (
            ".netrc",
            &format!("machine 127.0.0.1 login team1 password {TOKEN}\n"),
        ),
    ])
}

/// With no cases, so that `--force` sends it and no compiler is needed.
fn untested(file: &str, source: &str) -> Folder {
    let folder = workspace(file, source);
    std::fs::remove_dir_all(folder.path("cases/hello")).unwrap();
    folder
}

/// `judge submit`, at home in `folder` and with none of this machine's network settings.
fn command(folder: &Folder, arguments: &str) -> Command {
    let mut judge = folder.program(JUDGE);
    judge.arg("submit").args(shlex::split(arguments).unwrap());
    for (name, _) in std::env::vars() {
        let name_has = |part: &&str| name.to_uppercase().contains(part);
        if ["NETRC", "SUBMIT", "_PROXY", "SSL_CERT_"]
            .iter()
            .any(name_has)
        {
            judge.env_remove(name);
        }
    }
    // Rustup would look for its toolchains in the new home.
    let rustup = std::env::var_os("RUSTUP_HOME")
        .unwrap_or(std::env::home_dir().unwrap().join(".rustup").into());
    judge.env("RUSTUP_HOME", rustup).env("HOME", folder.root());
    judge
}

fn submit(folder: &Folder, flags: &str, typed: &str) -> (i32, String) {
    run(command(folder, &format!("hello {flags}")), typed)
}

fn submit_with(folder: &Folder, flags: &str, variables: &[(&str, &str)]) -> (i32, String) {
    let mut judge = command(folder, &format!("hello {flags}"));
    judge.envs(variables.iter().copied());
    run(judge, "")
}

/// The exit status and all that was printed, which never holds a secret.
fn run(judge: Command, typed: &str) -> (i32, String) {
    let output = assert_cmd::Command::from_std(judge)
        .write_stdin(typed)
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    for secret in [TOKEN, SESSION, &BASIC[6..], "\x1b"] {
        assert!(!printed.contains(secret), "{printed}");
    }
    (output.status.code().unwrap(), printed)
}

#[track_caller]
fn assert_ends((status, printed): (i32, String), expected_status: i32, message: &str) {
    assert!(
        status == expected_status && printed.contains(message),
        "{status}, not {expected_status} with {message:?}:\n{printed}"
    );
}

/// Only a test of the deadline has a short one, so that a busy machine fails no other.
fn patience(message: &str) -> &'static str {
    if message.starts_with("no verdict") {
        "--wait 500ms"
    } else {
        ""
    }
}
