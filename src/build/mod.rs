//! Turning what a user names as a program into something that can be run.

mod cache;
pub mod cargo;
mod command_line;
mod compile;
pub mod compiler;
mod dependencies;
mod headers;
mod inputs;
pub mod java;
pub mod language;
mod make_rules;
mod mentions;
mod private;
mod recipe;
mod record;
mod site;
pub mod store;
mod toolchain;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use crate::model::{Limits, MIB};
use crate::os::files;
use crate::run::Launch;
pub use compile::language_of;
pub use inputs::remember_inputs;
pub use mentions::is_noise;
pub use record::{Inputs, Tree};

/// Changes to the judge's own: a variable's new value, or `None` to remove it.
type Environment = Vec<(OsString, Option<OsString>)>;

/// Where a program comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A binary target of a Cargo package, built with the release profile.
    Cargo { manifest: PathBuf, binary: String },
    /// A source file, a folder of sources or an executable.
    Path {
        path: PathBuf,
        /// A language's name, where the extensions are not to decide.
        language: Option<String>,
        /// The file or class to start from, where it is not to be guessed.
        entry: Option<String>,
    },
    /// A command line for the shell.
    Command(String),
}

impl Source {
    pub fn at(path: &Path) -> Result<Self> {
        path.metadata()
            .with_context(|| format!("cannot read {}", files::shown(path)))?;
        Ok(Self::Path {
            path: std::path::absolute(path)?,
            language: None,
            entry: None,
        })
    }
}

#[derive(Clone, Debug)]
pub enum BuildError {
    /// The program's fault, with the compiler's message.
    Compile(String),
    /// Its language is unknown, or not installed.
    Unavailable(String),
    Other(String),
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Compile(text) | Self::Unavailable(text) | Self::Other(text)) = self;
        f.write_str(text)
    }
}

impl From<anyhow::Error> for BuildError {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(format!("{error:#}"))
    }
}

/// A program that is built the first time it is needed.
pub struct Program {
    pub source: Source,
    label: String,
    /// Set if it is built as a site would: the file that it is a copy of, or else itself.
    sent_for: Option<PathBuf>,
    built: OnceLock<Result<Executable, BuildError>>,
    /// What the build of a path depended on, whether or not it failed.
    inputs: OnceLock<Inputs>,
}

impl Program {
    pub fn new(source: Source) -> Arc<Self> {
        let label = match &source {
            Source::Cargo { binary, .. } => binary.clone(),
            Source::Path { path, .. } => files::shown(path),
            Source::Command(command) => command.clone(),
        };
        Self::labelled(source, label)
    }

    /// For a program that is built from a copy, whose path would mean nothing in a message.
    pub fn labelled(source: Source, label: String) -> Arc<Self> {
        let built = OnceLock::new();
        Arc::new(Self {
            source,
            label,
            sent_for: None,
            inputs: OnceLock::new(),
            built,
        })
    }

    /// A copy of a solution as a site would build and run it: without the user's search paths,
    /// macros and libraries. Its language is set up by the `judge.toml` of `original`.
    pub fn without_user_paths(source: Source, label: String, original: &Path) -> Arc<Self> {
        Arc::new(Self {
            source,
            label,
            sent_for: Some(original.to_owned()),
            inputs: OnceLock::new(),
            built: OnceLock::new(),
        })
    }

    pub fn build(&self) -> Result<&Executable, &BuildError> {
        let build = || match &self.source {
            Source::Cargo { manifest, binary } => cargo::build(manifest, &[binary]).swap_remove(0),
            Source::Path {
                path,
                language,
                entry,
            } => {
                let (language, entry) = (language.as_deref(), entry.as_deref());
                let mut inputs = Inputs::default();
                let built =
                    compile::build(path, language, entry, self.sent_for.as_deref(), &mut inputs);
                self.keep_inputs(inputs);
                built
            }
            Source::Command(command) => Ok(command_line::executable(command)?),
        };
        self.built.get_or_init(build).as_ref()
    }

    /// For a program that is not on trial, whose failure to compile is an error like any other.
    pub fn executable(&self) -> Result<&Executable> {
        self.build().map_err(|error| match error {
            BuildError::Compile(message) => anyhow::anyhow!("{self} does not compile:\n{message}"),
            _ => anyhow::anyhow!("{self}: {error}"),
        })
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)
    }
}

/// Builds the Cargo binaries among `programs` with one call of cargo for each package.
pub fn build_together<'a>(programs: impl IntoIterator<Item = &'a Program>) {
    let mut packages = std::collections::BTreeMap::<&Path, (Vec<&str>, Vec<&Program>)>::new();
    for program in programs {
        if let (Source::Cargo { manifest, binary }, None) = (&program.source, program.built.get()) {
            let (binaries, programs) = packages.entry(manifest).or_default();
            binaries.push(binary);
            programs.push(program);
        }
    }
    for (manifest, (binaries, programs)) in packages {
        for (program, built) in programs.iter().zip(cargo::build(manifest, &binaries)) {
            let _ = program.built.set(built);
        }
    }
}

/// Whether a file is named as a program's entry point.
pub fn is_main(file: &Path) -> bool {
    (file.file_stem()).is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
}

/// A command that is ready to run.
#[derive(Clone)]
pub struct Executable {
    argv: Vec<OsString>,
    env: Environment,
    /// Keeps the files that `argv` names, if they are copies.
    copies: Option<Arc<private::Copies>>,
}

impl fmt::Debug for Executable {
    /// The same for the same command, wherever its copies are.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.with_real_paths(&format!("{:?}", self.argv)))
    }
}

impl Executable {
    /// Of the file that is started.
    pub fn digest(&self) -> u64 {
        record::content(Path::new(&self.argv[0]))
    }

    /// What the program printed, with the paths of its copies turned back into the user's.
    pub fn with_real_paths(&self, text: &str) -> String {
        match &self.copies {
            Some(copies) => text.replace(&*copies.root().to_string_lossy(), ""),
            None => text.to_owned(),
        }
    }

    fn file(path: impl Into<OsString>) -> Self {
        Self::command(vec![path.into()])
    }

    fn command(argv: Vec<OsString>) -> Self {
        Self {
            argv,
            env: Vec::new(),
            copies: None,
        }
    }

    pub fn launch(
        &self,
        limits: Limits,
        args: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Launch<'static> {
        // The JVM refuses a stack above 1 GiB.
        let stack = limits.memory.min(1024 * MIB);
        // What a runtime's heap can fill before it has to collect, with room for the runtime itself.
        let heap_mib = (limits.memory / MIB * 7 / 8).clamp(64, 1024) - 40;
        let fill = |word: &OsString| match word.to_str() {
            Some(text) if text.contains('{') => OsString::from(
                text.replace("{memory_mib}", &limits.memory.div_ceil(MIB).to_string())
                    .replace("{heap_mib}", &heap_mib.to_string())
                    .replace("{stack_kib}", &(stack / 1024).to_string()),
            ),
            _ => word.clone(),
        };
        let argv = self.argv.iter().map(fill);
        Launch {
            argv: argv.chain(args.into_iter().map(Into::into)).collect(),
            limits,
            folder: None,
            env: self.env.clone(),
        }
    }
}
