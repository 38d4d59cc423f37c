//! Builds a package's binaries with cargo, optimised.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{BuildError, Executable, cache};
use crate::files;

/// One line of cargo's JSON output, as far as it matters here.
#[derive(Deserialize)]
struct Message {
    package_id: String,
    target: Target,
    executable: Option<PathBuf>,
    message: Option<Diagnostic>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    rendered: Option<String>,
}

impl Target {
    fn is_binary(&self) -> bool {
        self.kind == ["bin"]
    }
}

/// A call of cargo on the package of `manifest`.
pub fn command(subcommand: &str, manifest: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.arg(subcommand).arg("--manifest-path").arg(manifest);
    // Cargo reads its settings from the folder it is called in.
    command
        .current_dir(manifest.parent().unwrap_or(manifest))
        .stdin(Stdio::null());
    command
}

pub fn output(command: &mut Command) -> Result<Output> {
    command
        .output()
        .context("cannot run `cargo`; is Rust installed?")
}

/// One result for each of `binaries`: one that does not compile leaves the others usable.
pub(super) fn build(manifest: &Path, binaries: &[&str]) -> Vec<Result<Executable, BuildError>> {
    let built = Build::fresh(manifest, binaries).map_err(BuildError::from);
    let result = |binary| built.as_ref().map_err(Clone::clone)?.result(binary);
    binaries.iter().copied().map(result).collect()
}

struct Build {
    messages: Vec<Message>,
    stderr: String,
}

impl Build {
    /// Cargo goes by timestamps, and so misses a source that was put back with an old one.
    fn fresh(manifest: &Path, binaries: &[&str]) -> Result<Self> {
        let mut build = Self::run(manifest, binaries)?;
        if build.executables().any(has_backdated_source) {
            let mut clean = command("clean", manifest);
            let local = build
                .messages
                .iter()
                .filter(|line| line.package_id.starts_with("path+"));
            for message in local {
                clean.args(["--package", &message.package_id]);
            }
            let cleaned = output(clean.args(["--release", "--quiet"]))?;
            ensure!(
                cleaned.status.success(),
                "{}",
                String::from_utf8_lossy(&cleaned.stderr)
            );
            build = Self::run(manifest, binaries)?;
        }
        build.executables().try_for_each(record_sources)?;
        Ok(build)
    }

    fn run(manifest: &Path, binaries: &[&str]) -> Result<Self> {
        let mut command = command("build", manifest);
        command.args([
            "--release",
            "--keep-going",
            "--quiet",
            "--message-format=json",
        ]);
        command.args(binaries.iter().map(|binary| format!("--bin={binary}")));
        let output = output(&mut command)?;
        let lines = output.stdout.split(|&byte| byte == b'\n');
        Ok(Self {
            messages: lines.flat_map(serde_json::from_slice).collect(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        })
    }

    fn executables(&self) -> impl Iterator<Item = &Path> {
        self.messages
            .iter()
            .filter_map(|message| message.executable.as_deref())
    }

    fn result(&self, binary: &str) -> Result<Executable, BuildError> {
        let mut errors = String::new();
        for Message {
            target,
            executable,
            message,
            ..
        } in &self.messages
        {
            if target.is_binary() && target.name != binary {
                continue;
            }
            if let Some(executable) = executable {
                return Ok(Executable::file(executable));
            }
            let error = message.as_ref().filter(|message| message.level == "error");
            errors.extend(error.and_then(|error| error.rendered.as_deref()));
        }
        Err(match errors.is_empty() {
            true => BuildError::Other(format!(
                "cargo cannot build it:\n{}",
                self.stderr.trim_end()
            )),
            false => BuildError::Compile(errors),
        })
    }
}

/// The sources of an executable and their digests, from the list that cargo writes beside it.
fn sources(executable: &Path) -> BTreeMap<String, String> {
    let rule = fs::read(executable.with_extension("d")).unwrap_or_default();
    let digest = |path: PathBuf| {
        (
            path.display().to_string(),
            cache::digest((), Path::new(""), &[path]),
        )
    };
    cache::prerequisites(&rule)
        .into_iter()
        .map(digest)
        .collect()
}

fn record_path(executable: &Path) -> PathBuf {
    executable.with_extension("judge-sources")
}

fn recorded_sources(executable: &Path) -> Option<BTreeMap<String, String>> {
    serde_json::from_slice(&fs::read(record_path(executable)).ok()?).ok()
}

/// Whether the record was made after the executable, and so describes it.
fn is_record_current(executable: &Path) -> bool {
    cache::modified(&record_path(executable)) >= cache::modified(executable)
}

fn record_sources(executable: &Path) -> Result<()> {
    let sources = sources(executable);
    if is_record_current(executable) && recorded_sources(executable).as_ref() == Some(&sources) {
        return Ok(());
    }
    files::replace(&record_path(executable), &serde_json::to_vec(&sources)?)
}

/// Whether a source may have changed although its timestamp says it has not.
fn has_backdated_source(executable: &Path) -> bool {
    let recorded = recorded_sources(executable).unwrap_or_default();
    let recorded_at = cache::modified(&record_path(executable));
    let is_current = is_record_current(executable);
    sources(executable).iter().any(|(path, digest)| {
        let differs = recorded.get(path).is_some_and(|before| before != digest);
        // Of a build that was made without the judge, only the time of the last move can tell.
        let moved_since = || status_changed(Path::new(path)) > cache::modified(executable);
        (differs && cache::modified(Path::new(path)) <= recorded_at)
            || (!is_current && moved_since())
    })
}

fn status_changed(path: &Path) -> Option<SystemTime> {
    let file = fs::metadata(path).ok()?;
    Some(UNIX_EPOCH + Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32))
}

/// The names of the binaries in the package of `manifest`.
pub fn binaries(manifest: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    #[derive(Deserialize)]
    struct Package {
        manifest_path: PathBuf,
        targets: Vec<Target>,
    }
    let output = output(command("metadata", manifest).args(["--no-deps", "--format-version=1"]))?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    let metadata: Metadata = serde_json::from_slice(&output.stdout)?;
    let packages = metadata
        .packages
        .into_iter()
        .filter(|package| package.manifest_path == manifest);
    let targets = packages
        .flat_map(|package| package.targets)
        .filter(Target::is_binary);
    Ok(targets.map(|target| target.name).collect())
}

/// The files and folders that the last build of `binary`, or the last attempt, depended on.
#[allow(dead_code, reason = "--watch is about to ask")]
pub fn inputs(manifest: &Path, _binary: &str) -> Vec<PathBuf> {
    vec![manifest.with_file_name("")]
}
