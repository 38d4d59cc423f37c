//! The packet that asks a reaper to start a program.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Result, ensure};

use super::packet;
use crate::os::process::Launch;
use crate::os::unix::resources;

pub fn encode(launch: &Launch, folder: &Path, core: Option<usize>) -> Result<Vec<u8>> {
    let has_environment = !launch.env.is_empty();
    let header = packet::Header {
        stack: resources::stack_size(launch.limits),
        cpu_seconds: launch.cpu_backstop().as_secs(),
        arguments: launch.argv.len(),
        has_environment,
        core,
    };
    let mut request = header.to_bytes().concat();
    let environment = match has_environment {
        true => assignments(std::env::vars_os().collect(), &launch.env),
        false => Vec::new(),
    };
    let words = launch.argv.iter().chain(&environment);
    let words = words.map(|word| word.as_bytes());
    for word in [folder.as_os_str().as_bytes()].into_iter().chain(words) {
        ensure!(!word.contains(&0), "an argument holds a NUL byte");
        request.extend_from_slice(word);
        request.push(0);
    }
    let largest = packet::LARGEST_REQUEST;
    ensure!(
        request.len() <= largest,
        "the command{} is longer than {largest} bytes",
        if has_environment {
            " with its environment"
        } else {
            ""
        }
    );
    Ok(request)
}

/// `NAME=value` for every variable that is left after the changes.
fn assignments(
    mut variables: BTreeMap<OsString, OsString>,
    changes: &[(OsString, Option<OsString>)],
) -> Vec<OsString> {
    for (name, value) in changes.iter().cloned() {
        match value {
            Some(value) => variables.insert(name, value),
            None => variables.remove(&name),
        };
    }
    let assignment = |(name, value)| OsString::from_iter([name, "=".into(), value]);
    variables.into_iter().map(assignment).collect()
}
