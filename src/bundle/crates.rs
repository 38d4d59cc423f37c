//! The crates that a solution may use, as `cargo metadata` tells them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Provided;
use crate::build::cargo;
use crate::build::satellite::Satellite;
use crate::files::shown;
use crate::process::temporary_folder;

pub type CrateId = usize;
pub const SOLUTION: CrateId = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Treatment {
    #[default]
    Inlined,
    /// The judge has it, so it is left out.
    Provided,
    /// It cannot be inlined, for this reason.
    Refused(&'static str),
}

#[derive(Clone, Default)]
pub struct Crate {
    /// As code spells it.
    pub name: String,
    pub root: PathBuf,
    pub edition: String,
    pub features: BTreeSet<String>,
    /// By the names that its code knows them under.
    pub dependencies: BTreeMap<String, CrateId>,
    /// What cargo tells `env!`.
    pub variables: BTreeMap<&'static str, String>,
    pub treatment: Treatment,
    pub package_id: String,
    /// The name, version and licence of a crate that is someone else's.
    pub credit: Option<String>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    resolve: Option<Resolve>,
    workspace_root: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    version: String,
    license: Option<String>,
    source: Option<String>,
    links: Option<String>,
    manifest_path: PathBuf,
    targets: Vec<Target>,
    features: BTreeMap<String, Vec<String>>,
    dependencies: Vec<Kind>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    edition: String,
}

#[derive(Deserialize)]
struct Resolve {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Edge>,
    features: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Edge {
    name: String,
    pkg: String,
    dep_kinds: Vec<Kind>,
}

/// Of a dependency: none, unless it is only for tests or for a build script.
#[derive(Deserialize)]
struct Kind {
    kind: Option<String>,
}

impl Kind {
    fn is_normal(&self) -> bool {
        self.kind.is_none()
    }
}

impl Metadata {
    /// The package of `manifest`, and what it depends on.
    fn of(manifest: &Path) -> Result<Self> {
        let members = Self::read(manifest, manifest, &["--no-deps"])?;
        let own = members.package(manifest)?;
        // Resolving is slow and may need the network, so it waits until there is a dependency.
        if !own.dependencies.iter().any(Kind::is_normal) {
            return Ok(members);
        }
        // Asked of the workspace, cargo would fetch the crates of all members and of their tests,
        // and add up their features. Only a library can be asked of from outside.
        let satellite = Satellite {
            root: &members.workspace_root,
            host: manifest,
            shares_dependencies: false,
        };
        let asked = match own.library() {
            Some(library) => {
                satellite.write(&temporary_folder()?, "judge-bundle", &library.src_path)?
            }
            None => manifest.to_owned(),
        };
        Self::read(manifest, &asked, &[])
    }

    /// What cargo tells of `asked`, under the settings that hold for `manifest`.
    fn read(manifest: &Path, asked: &Path, flags: &[&str]) -> Result<Self> {
        let mut command = cargo::command("metadata", asked);
        command.current_dir(manifest.with_file_name(""));
        let output = cargo::output(command.args(["--format-version=1", "--quiet"]).args(flags))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "cargo cannot read {}:\n{complaint}",
            shown(manifest)
        );
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    fn package(&self, manifest: &Path) -> Result<&Package> {
        let wanted = manifest.canonicalize().ok();
        let mut packages = self.packages.iter();
        packages
            .find(|package| package.manifest_path.canonicalize().ok() == wanted)
            .with_context(|| format!("{} has no [package]", shown(manifest)))
    }

    fn node(&self, package: &str) -> Option<&Node> {
        self.resolve
            .as_ref()?
            .nodes
            .iter()
            .find(|node| node.id == package)
    }

    fn describe(&self, package: &Package, target: &Target) -> Crate {
        let Package { name, version, .. } = package;
        let folder = package.manifest_path.parent().unwrap_or(Path::new(""));
        let licence = package.license.as_deref().unwrap_or("not stated");
        let node = self.node(&package.id);
        Crate {
            name: target.name.replace('-', "_"),
            root: target.src_path.clone(),
            edition: target.edition.clone(),
            features: node.map_or_else(|| package.default_features(), |node| node.features.clone()),
            dependencies: BTreeMap::new(),
            variables: BTreeMap::from([
                ("CARGO_PKG_NAME", name.clone()),
                ("CARGO_PKG_VERSION", version.clone()),
                ("CARGO_CRATE_NAME", target.name.replace('-', "_")),
                ("CARGO_BIN_NAME", target.name.clone()),
                ("CARGO_MANIFEST_DIR", folder.display().to_string()),
            ]),
            treatment: Treatment::Inlined,
            package_id: package.id.clone(),
            credit: (package.source.is_some())
                .then(|| format!("{name} {version}, licence {licence}")),
        }
    }
}

impl Package {
    fn library(&self) -> Option<&Target> {
        let is_library = |kind: &String| kind.ends_with("lib") || kind == "proc-macro";
        self.targets
            .iter()
            .find(|target| target.kind.iter().any(is_library))
    }

    fn default_features(&self) -> BTreeSet<String> {
        let (mut enabled, mut pending) = (BTreeSet::new(), vec!["default"]);
        while let Some(feature) = pending.pop() {
            if let Some(implied) = self.features.get(feature)
                && enabled.insert(feature.to_owned())
            {
                pending.extend(implied.iter().map(String::as_str));
            }
        }
        enabled
    }
}

/// A file that is built with no package around it.
pub fn of_file(root: &Path) -> Vec<Crate> {
    vec![Crate {
        root: root.to_owned(),
        edition: "2021".to_owned(),
        ..Crate::default()
    }]
}

/// The binary first, then every library below it.
pub fn of_binary(manifest: &Path, binary: &str, provided: &Provided) -> Result<Vec<Crate>> {
    let metadata = Metadata::of(manifest)?;
    let own = metadata.package(manifest)?;
    let mut targets = own.targets.iter();
    let target = targets
        .find(|target| target.kind == ["bin"] && target.name == binary)
        .with_context(|| format!("{} has no [[bin]] called `{binary}`", shown(manifest)))?;

    let mut crates = vec![metadata.describe(own, target)];
    if let Some(library) = own.library() {
        let library = metadata.describe(own, library);
        crates[SOLUTION]
            .dependencies
            .insert(library.name.clone(), 1);
        crates.push(library);
    }
    let mut unmatched = provided.names().to_vec();
    let mut next = SOLUTION;
    while let Some(user) = crates.get(next) {
        let edges = metadata
            .node(&user.package_id)
            .into_iter()
            .flat_map(|node| &node.deps);
        for edge in edges.filter(|edge| edge.dep_kinds.iter().any(Kind::is_normal)) {
            let package = metadata
                .packages
                .iter()
                .find(|package| package.id == edge.pkg);
            let Some((package, library)) = package.zip(package.and_then(Package::library)) else {
                continue;
            };
            let known = crates.iter().position(|known| known.package_id == edge.pkg);
            let id = known.unwrap_or(crates.len());
            crates[next].dependencies.insert(edge.name.clone(), id);
            if known.is_some() {
                continue;
            }
            let is_this = |name: &String| *name == package.name || *name == library.name;
            unmatched.retain(|name| !is_this(name));
            let treatment =
                if matches!(provided, Provided::All) || provided.names().iter().any(is_this) {
                    Treatment::Provided
                } else if library.kind == ["proc-macro"] {
                    Treatment::Refused("it is a procedural macro")
                } else if package.links.is_some() {
                    Treatment::Refused("it links a native library")
                } else {
                    Treatment::Inlined
                };
            crates.push(Crate {
                treatment,
                ..metadata.describe(package, library)
            });
        }
        next += 1;
    }
    let names = unmatched.join(", ");
    ensure!(
        unmatched.is_empty(),
        "--provided {names}: {} has no such dependency",
        shown(manifest)
    );
    Ok(crates)
}
