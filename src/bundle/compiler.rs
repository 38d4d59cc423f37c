//! Builds a bundle as a judge would: with plain rustc, in a folder that holds nothing else.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Bundle;
use super::output::TRAILER;
use crate::build::{Source, cargo};
use crate::files;
use crate::process::temporary_folder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linking {
    Usual,
    Static,
}

pub struct Compiler {
    pub rustc: PathBuf,
    /// None is the solution's own.
    pub edition: Option<String>,
    pub linking: Linking,
}

pub struct Built {
    /// None if the bundle does not compile.
    pub executable: Option<PathBuf>,
    /// The compiler's warnings and errors.
    pub messages: String,
    pub edition: String,
}

impl Compiler {
    pub fn build(&self, bundle: &Bundle) -> Result<Built> {
        let rustc = which::which(&self.rustc)
            .with_context(|| format!("cannot run `{}`", self.rustc.display()))?;
        let folder = temporary_folder()?;
        let (source, executable) = (
            folder.join("bundle.rs"),
            folder.join(executable_name(bundle)),
        );
        fs::write(&source, &bundle.text)?;
        let edition = self.edition.as_ref().unwrap_or(&bundle.edition).clone();
        // It runs where the user stands, so that rustup picks the workspace's toolchain.
        let mut command = Command::new(rustc);
        command
            .args(["-C", "opt-level=3", "--edition", &edition, "-o"])
            .args([&executable, &source]);
        command.arg(format!("--remap-path-prefix={}=", folder.display()));
        if self.linking == Linking::Static {
            command.args(["-C", "target-feature=+crt-static", "-C", "strip=symbols"]);
        }
        command.args(provided_crates(bundle)?).stdin(Stdio::null());
        let output = command
            .output()
            .with_context(|| format!("cannot run `{}`", self.rustc.display()))?;
        let is_built = output.status.success();
        if is_built && self.linking == Linking::Static {
            File::options()
                .append(true)
                .open(&executable)?
                .write_all(TRAILER)?;
        }
        Ok(Built {
            executable: is_built.then_some(executable),
            messages: String::from_utf8_lossy(&output.stderr).into_owned(),
            edition,
        })
    }
}

/// The name that the solution has under `judge test`, which its messages may show.
fn executable_name(bundle: &Bundle) -> &str {
    match &bundle.origin {
        Source::Cargo { binary, .. } => binary,
        _ => "main",
    }
}

/// The flags that give rustc the crates which the judge provides, once cargo has built them.
fn provided_crates(bundle: &Bundle) -> Result<Vec<OsString>> {
    #[derive(Deserialize)]
    struct Artifact {
        package_id: String,
        filenames: Vec<PathBuf>,
    }
    let (Source::Cargo { manifest, binary }, [_, ..]) = (&bundle.origin, &bundle.provided[..])
    else {
        return Ok(Vec::new());
    };
    let mut command = cargo::command("build", manifest);
    command.args([
        "--release",
        "--quiet",
        "--message-format=json-render-diagnostics",
        "--bin",
        binary,
    ]);
    let output = cargo::output(&mut command)?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let lines = output.stdout.split(|&byte| byte == b'\n');
    let artifacts: Vec<Artifact> = lines.flat_map(serde_json::from_slice).collect();

    let mut flags = Vec::new();
    for library in &bundle.provided {
        let own = artifacts
            .iter()
            .filter(|artifact| artifact.package_id == library.package_id);
        let is_library = |file: &&PathBuf| files::name(file).starts_with("lib");
        let built: Vec<&PathBuf> = own
            .flat_map(|artifact| &artifact.filenames)
            .filter(is_library)
            .collect();
        ensure!(
            !built.is_empty(),
            "cargo cannot build `{}`:\n{complaint}",
            library.name
        );
        flags.push(joined(&format!("--extern={}=", library.name), built[0]));
        flags.extend(
            built
                .iter()
                .map(|file| joined("-Ldependency=", &file.with_file_name(""))),
        );
    }
    Ok(flags)
}

fn joined(flag: &str, path: &Path) -> OsString {
    OsString::from_iter([flag.as_ref(), path.as_os_str()])
}
