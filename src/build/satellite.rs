//! A package outside the user's workspace that depends on one inside it.
//!
//! Cargo resolves it without the workspace's other members, and so without the judge's own crates.

use std::path::{Path, PathBuf};

use anyhow::Result;
use toml::{Table, Value};

use crate::files;

pub struct Satellite<'a> {
    /// The workspace's folder.
    pub root: &'a Path,
    /// The manifest of the package that it depends on.
    pub host: &'a Path,
    /// Whether it can name that package's dependencies, too.
    pub shares_dependencies: bool,
}

impl Satellite<'_> {
    /// Writes it into `folder`, with the binary `name` made of `main`. Returns its manifest.
    pub fn write(&self, folder: &Path, name: &str, main: &Path) -> Result<PathBuf> {
        let (own, root) = (read(self.host)?, read(&self.root.join("Cargo.toml"))?);
        let own_folder = self.host.with_file_name("");
        let mut dependencies = Table::new();
        if self.shares_dependencies {
            let inherited = rebased(
                &table(&table(&root, "workspace"), "dependencies"),
                self.root,
            );
            dependencies = rebased(&table(&own, "dependencies"), &own_folder);
            dependencies.retain(|_, dependency| dependency.get("optional") != Some(&true.into()));
            for (name, dependency) in &mut dependencies {
                if let Some(shared) = dependency.get("workspace").and(inherited.get(name)) {
                    dependency.clone_from(shared);
                }
            }
        }
        let package = table(&own, "package");
        let text = |key| package.get(key).and_then(Value::as_str);
        let (path, main) = (own_folder.display().to_string(), main.display().to_string());
        let host = text("name").unwrap_or_default().to_owned();
        dependencies.insert(host, toml::toml!(path = path).into());
        let mut patch = table(&root, "patch");
        for (_, crates) in &mut patch {
            *crates = rebased(crates.as_table().unwrap_or(&Table::new()), self.root).into();
        }
        let edition = text("edition").unwrap_or("2021");
        let manifest = toml::toml! {
            dependencies = dependencies
            patch = patch
            [workspace]
            resolver = "2"
            [package]
            name = name
            edition = edition
            [[bin]]
            name = name
            path = main
        };
        let (path, lock) = (folder.join("Cargo.toml"), self.root.join("Cargo.lock"));
        files::replace(&path, toml::to_string(&manifest)?.as_bytes())?;
        if lock.is_file() {
            files::copy(&lock, &folder.join("Cargo.lock"))?;
        }
        Ok(path)
    }
}

/// A manifest; an empty one if there is none.
pub fn read(manifest: &Path) -> Result<Table> {
    match manifest.is_file() {
        true => files::parse_toml(manifest, &files::read_text(manifest)?),
        false => Ok(Table::new()),
    }
}

pub fn table(within: &Table, key: &str) -> Table {
    (within.get(key).and_then(Value::as_table).cloned()).unwrap_or_default()
}

/// Dependencies with their paths made absolute.
fn rebased(dependencies: &Table, folder: &Path) -> Table {
    let mut dependencies = dependencies.clone();
    for (_, dependency) in &mut dependencies {
        if let Some(Value::String(path)) = dependency.get_mut("path") {
            *path = folder.join(&*path).display().to_string();
        }
    }
    dependencies
}
