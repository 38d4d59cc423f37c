//! What makes a build faster and leaves its result the same: a precompiled header, an archive of the
//! compiler's classes, a faster linker.
//!
//! A build only uses what is ready. It notes what else it wanted, and the command makes that after it
//! has shown its results.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::class_archive::ClassArchive;
use super::compiler::Output;
use super::executable::BuildError;
use super::plan::Plan;
use super::precompiled::{CORRECTION, HEADER, Header};
use super::record::{Reads, Record};
use crate::os::{self, files, system};
use crate::run::Runner;

/// What the builds of this run would have used, by its key.
#[derive(Default)]
pub struct Wanted(Mutex<BTreeMap<String, Missing>>);

enum Missing {
    Header(Header),
    ClassArchive(ClassArchive),
}

impl Wanted {
    pub fn is_empty(&self) -> bool {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .is_empty()
    }

    pub fn make_all(&self, runner: &dyn Runner) {
        let all = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        for missing in all.values() {
            match missing {
                Missing::Header(header) => header.make(runner),
                Missing::ClassArchive(archive) => archive.make(runner),
            }
        }
    }

    fn add(&self, key: String, missing: Missing) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.insert(key, missing);
    }
}

#[derive(Default)]
pub struct Shortcuts {
    /// For the end of the build command.
    flags: Vec<OsString>,
    /// What the compiler reads in place of the source.
    pub stdin: Option<PathBuf>,
    /// The precompiled header, and what was read to make it.
    header: Option<(PathBuf, Record)>,
}

impl Shortcuts {
    /// `source` is `None` for a program of several files.
    pub fn find(plan: &Plan, source: Option<&Path>, wanted: &Wanted) -> Self {
        let (language, env) = (&plan.language, &plan.env);
        let linker = system::tools::fast_linker(&language.name, &language.build);
        let mut found = Self {
            flags: Vec::from_iter(linker.map(OsString::from)),
            ..Self::default()
        };
        let Some(source) = source.filter(|_| plan.is_users_own) else {
            return found;
        };
        if let Some(header) = Header::of(source, language, env) {
            match header.find() {
                Some(None) => {}
                Some(made) => {
                    if let Ok(stdin) = stand_in(&header, source) {
                        (found.header, found.stdin) = (made, stdin);
                    }
                }
                None if header.is_worth_making() => {
                    wanted.add(header.key(), Missing::Header(header))
                }
                None => {}
            }
        }
        if let Some((path, _)) = &found.header {
            for file in [path.clone(), path.with_file_name(CORRECTION)] {
                found.flags.extend(["-include".into(), file.into()]);
            }
        }
        if let Some(archive) = ClassArchive::of(&source.with_file_name(""), language, env) {
            match archive.flags() {
                Some(flags) => found.flags.extend(flags),
                None => wanted.add(archive.key(), Missing::ClassArchive(archive)),
            }
        }
        found
    }

    /// `source` is the word of `argv` that names it.
    pub fn command(&self, argv: &[OsString], source: &Path) -> Vec<OsString> {
        let mut argv = [argv, &self.flags].concat();
        let place = argv.iter().position(|word| word == source);
        // On standard input, the source still finds its headers in the compiler's folder.
        if let Some(place) = place.filter(|_| self.stdin.is_some()) {
            argv.splice(place..=place, ["-x", "c++", "-"].map(OsString::from));
        }
        argv
    }

    /// The compiler does not list the files behind a precompiled header.
    pub fn note(self, reads: &mut Reads) {
        if let Some((path, record)) = self.header {
            reads.forget_below(&path.with_file_name(""));
            reads.include(record);
        }
    }

    /// Whether a build may have failed because of them, and not because of the source.
    pub fn may_have_failed(&self, output: &Output) -> bool {
        let marks = [
            HEADER,
            CORRECTION,
            "precompiled",
            "PCH",
            "-fuse-ld",
            "collect2",
            "linker command failed",
            "-XX",
            "Java Virtual Machine",
            ".jsa",
        ];
        let is_context = |line: &&str| {
            line.trim_start().starts_with("from ") || line.starts_with("In file included")
        };
        match output.result() {
            _ if self.flags.is_empty() => false,
            Ok(()) => false,
            Err(BuildError::Compile(message)) => {
                let mut lines = message.lines().filter(|line| !is_context(line));
                message.contains("internal compiler error")
                    || lines.any(|line| marks.iter().any(|mark| line.contains(mark)))
            }
            Err(_) => true,
        }
    }
}

fn stand_in(header: &Header, source: &Path) -> Result<Option<PathBuf>> {
    let Some(text) = header.rest_of(source, &files::name(source))? else {
        return Ok(None);
    };
    let path = os::temporary_folder()?.join("source");
    std::fs::write(&path, text)?;
    Ok(Some(path))
}
