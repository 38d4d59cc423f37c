//! Loose Rust files that use the workspace's library, which bare `rustc` cannot find.
//!
//! A second attempt or a brute force often starts as a copy of the solution. Such a file becomes the
//! binary of a package of its own under `target/`.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use toml::{Table, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::build::{Program, Source};
use crate::files::{self, shown};
use crate::workspace::Workspace;

pub fn program(source: Source) -> Result<Arc<Program>> {
    if let Source::Path { path, .. } = &source
        && let Some(linked) = with_library(path)?
    {
        return Ok(Program::labelled(linked, shown(path)));
    }
    Ok(Program::new(source))
}

fn with_library(file: &Path) -> Result<Option<Source>> {
    let is_rust = file.is_file() && file.extension().is_some_and(|extension| extension == "rs");
    let Some(workspace) = Workspace::find().ok().filter(|_| is_rust) else {
        return Ok(None);
    };
    let problems = workspace.problems_folder();
    let own_manifest = problems.join("Cargo.toml");
    if !own_manifest.is_file() {
        return Ok(None);
    }
    let own: Table = files::parse_toml(&own_manifest, &files::read_text(&own_manifest)?)?;
    let value = |table, key| own.get(table).and_then(|table| table.get(key)?.as_str());
    let package = value("package", "name").unwrap_or_default();
    let library = value("lib", "name").unwrap_or(package).replace('-', "_");
    let text = files::read_text(file)?;
    let says = |before, after| text.contains(&format!("{before}{library}{after}"));
    // A bundle has its own copy of the library.
    if !(says("", "::") || says("crate ", "")) || says("mod ", " {") {
        return Ok(None);
    }
    let binary = format!("helper-{:x}", xxh3_64(file.as_os_str().as_encoded_bytes()));
    let edition = value("package", "edition").unwrap_or("2021");
    let [file, problems] = [file, &problems].map(|path| Value::from(path.display().to_string()));
    let text = format!(
        "[workspace]\n[package]\nname = '{binary}'\nedition = '{edition}'\n\
         [[bin]]\nname = '{binary}'\npath = {file}\n\
         [dependencies]\n{package} = {{ path = {problems} }}\n"
    );
    let manifest = workspace
        .root
        .join("target/judge")
        .join(&binary)
        .join("Cargo.toml");
    files::replace(&manifest, text.as_bytes())?;
    Ok(Some(Source::Cargo { manifest, binary }))
}
