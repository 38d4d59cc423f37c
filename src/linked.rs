//! Loose Rust files that use the workspace's library or crates, which bare `rustc` cannot find.
//!
//! A second attempt or a brute force often starts as a copy of the solution. Such a file becomes the
//! binary of a package of its own under `target/`.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::build::satellite::{self, Satellite};
use crate::build::{Program, Source};
use crate::files::{self, shown};
use crate::workspace::Workspace;

pub fn program(source: Source) -> Result<Arc<Program>> {
    if let Source::Path { path, .. } = &source
        && let Some(linked) = with_crates(path)?
    {
        return Ok(Program::labelled(linked, shown(path)));
    }
    Ok(Program::new(source))
}

fn with_crates(file: &Path) -> Result<Option<Source>> {
    let is_rust = file.is_file() && file.extension().is_some_and(|extension| extension == "rs");
    let Some(workspace) = is_rust.then(Workspace::find).and_then(Result::ok) else {
        return Ok(None);
    };
    let host = workspace.problems_manifest();
    let own = satellite::read(&host)?;
    let name = |table| own.get(table)?.get("name")?.as_str();
    let Some(library) = name("lib").or(name("package")) else {
        return Ok(None);
    };
    let text = files::read_text(file)?;
    let is_used = |name: &str| {
        let says =
            |before, after| text.contains(&format!("{before}{}{after}", name.replace('-', "_")));
        // A bundle has its own copy.
        (says("", "::") || says("crate ", "")) && !says("mod ", " {")
    };
    let dependencies = satellite::table(&own, "dependencies");
    // Code calls ac-library-rs, for one, `ac_library`.
    let crates = dependencies
        .keys()
        .flat_map(|name| [name, name.trim_end_matches("-rs")]);
    if !crates.chain([library]).any(is_used) {
        return Ok(None);
    }
    let binary = format!("helper-{:x}", xxh3_64(file.as_os_str().as_encoded_bytes()));
    let satellite = Satellite {
        root: &workspace.root,
        host: &host,
        shares_dependencies: true,
    };
    let folder = workspace.root.join("target/judge").join(&binary);
    let manifest = satellite.write(&folder, &binary, file)?;
    Ok(Some(Source::Cargo { manifest, binary }))
}
