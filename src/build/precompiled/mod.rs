//! Precompiles the headers that a C++ source starts with, once for each compiler and set of flags.

mod prefix;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::compiler::{self, Output};
use super::dependencies::FinishedBuild;
use super::executable::{BuildError, Environment};
use super::language::Language;
use super::record::{Inputs, Reads, Record};
use super::{cache, cpu, store, toolchain};
use crate::os::files::has_extension;
use crate::os::{files, system};
use crate::run::Runner;

pub const HEADER: &str = "prefix.h";
/// Follows the header, and takes back the macros that its pragmas have left behind.
pub const CORRECTION: &str = "correction.h";
/// Both gcc and clang take this file for `-include prefix.h`.
const PRECOMPILED: &str = "prefix.h.gch";
/// With these flags, something else comes before the source, or may.
const UNSUITED: [&str; 5] = ["-include", "-imacros", "-x", "-I-", "@"];

const OTHER_INPUTS: [&str; 9] = ["c", "cc", "cpp", "cxx", "s", "S", "o", "a", "so"];

pub struct Header {
    text: String,
    pragma_lines: Vec<usize>,
    language: Language,
    compiler: OsString,
    /// Where the compiler runs.
    folder: PathBuf,
    env: Environment,
}

impl Header {
    /// `None` unless the language's command is a plain call of g++ or clang++.
    pub(super) fn of(source: &Path, language: &Language, env: &Environment) -> Option<Self> {
        let words = &language.build;
        let is_unsuited = |word: &String| UNSUITED.iter().any(|flag| word.starts_with(flag));
        let placeholders = Vec::from_iter(words.iter().filter(|word| word.contains('{')));
        let is_plain = language.name == "cpp"
            && files::name(Path::new(words.first()?)).contains("++")
            && language.dependency_flags == ["-MD", "-MF", "-"]
            && !words.iter().any(is_unsuited)
            // A further source would get the header too.
            && !words[1..].iter().any(|word| has_extension(Path::new(word), &OTHER_INPUTS))
            && words.windows(2).any(|pair| pair == ["-o", "{binary}"])
            && placeholders.len() == 2
            && placeholders.iter().any(|word| word.starts_with("{source"));
        is_plain.then_some(())?;
        let start = prefix::of(source)?;
        Some(Self {
            text: start.text,
            pragma_lines: start.pragma_lines,
            language: language.clone(),
            compiler: system::tools::find(&words[0])?.into(),
            folder: source.parent()?.to_owned(),
            env: env.clone(),
        })
    }

    /// `None` if it has not been made yet. Else its file and what it read, if it can be used.
    pub(super) fn find(&self) -> Option<Option<(PathBuf, Record)>> {
        let (built, record) = cache::find(self.key(), &self.folder)?;
        let is_usable = built.join(PRECOMPILED).is_file();
        Some(is_usable.then(|| (system::for_c_programs(&built).join(HEADER), record)))
    }

    /// The source without the pragmas that are precompiled, if it has any. `name` is what the compiler
    /// is to call it.
    pub(super) fn rest_of(&self, source: &Path, name: &str) -> Result<Option<Vec<u8>>> {
        if self.pragma_lines.is_empty() {
            return Ok(None);
        }
        let bytes = files::read_start(source, u64::MAX)?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let name = name.replace('\\', "\\\\").replace('"', "\\\"");
        let mut rest = format!("#line 1 \"{name}\"\n").into_bytes();
        for (number, line) in bytes.split_inclusive(|&byte| byte == b'\n').enumerate() {
            rest.extend(if self.pragma_lines.contains(&number) {
                b"\n"
            } else {
                line
            });
        }
        Ok(Some(rest))
    }

    /// A list of single headers changes while a solution is written, so it has to come twice.
    pub(super) fn is_worth_making(&self) -> bool {
        let mark = || store::claim(&cache::name_for(("seen", self.key())));
        self.text.contains("<bits/") || mark().is_ok_and(|mark| fs::create_dir(mark).is_err())
    }

    pub(super) fn key(&self) -> String {
        cache::name_for((
            (&self.text, &self.language, &self.compiler),
            toolchain::variables(&self.language.name, &self.env),
            toolchain::selection(&self.folder),
            cpu::features_used_by(&self.language.build),
        ))
    }

    /// A failure only leaves later builds as slow as they were.
    pub(super) fn make(&self, runner: &dyn Runner) {
        let build = |into: &Path, reads: &mut Reads| self.build(runner, into, reads);
        let _ = cache::get_or_build(self.key(), &self.folder, &[], &mut Inputs::default(), build);
    }

    /// Where the header cannot be used, the entry stays without its precompiled file.
    fn build(&self, runner: &dyn Runner, into: &Path, reads: &mut Reads) -> Result<(), BuildError> {
        let write = |name: &str, text: &str| {
            let path = system::for_c_programs(into).join(name);
            fs::write(&path, text).context("cannot write to the build cache")?;
            Ok::<_, BuildError>(path)
        };
        let (header, empty) = (write(HEADER, &self.text)?, write("empty.h", "")?);
        let twice = write("twice.h", &self.text.repeat(2))?;
        let precompiled = header.with_file_name(PRECOMPILED);
        let run =
            |source: &Path, output: &Path, flags: &[&str]| self.run(runner, source, output, flags);
        let meaning = |source: &Path| {
            let to_stdout = |flags| run(source, Path::new("-"), flags).ok();
            Some(meaning(
                &to_stdout(&["-E", "-P"])?,
                &to_stdout(&["-E", "-dM"])?,
            ))
        };
        let is_repeatable = meaning(&header).is_some_and(|once| Some(once) == meaning(&twice));
        let output = run(&header, &precompiled, &["-c", "-MD", "-MF", "-"])?;
        let build = FinishedBuild {
            language: &self.language,
            compiler: Path::new(&self.compiler),
            base: &self.folder,
            sources: std::slice::from_ref(&header),
            env: &self.env,
            output: &output,
            is_check: false,
            is_folder: false,
            compiled_from_copy: false,
        };
        build.note(reads, |flags| run(&empty, Path::new("-"), flags).ok());
        reads.forget_below(&header.with_file_name(""));
        // A warning would be shown by a plain build, and by no build that uses the header.
        let is_clean = output.result().is_ok() && output.warnings().is_empty();
        let macros = |headers: &[&Path]| {
            let mut flags = vec!["-E", "-dM", "-fpch-preprocess"];
            for header in headers {
                flags.extend(["-include", header.to_str()?]);
            }
            let output = run(&empty, Path::new("-"), &flags).ok()?;
            output.result().ok().map(|()| definitions(&output))
        };
        let plain = write("plain.h", &self.text)?;
        let are_macros_right = || {
            let (wanted, found) = (macros(&[&plain])?, macros(&[&header])?);
            let correction = write(CORRECTION, &correction(&found, &wanted)).ok()?;
            Some(macros(&[&header, &correction])? == wanted)
        };
        if !(is_repeatable && is_clean && are_macros_right() == Some(true)) {
            let _ = fs::remove_file(precompiled);
        }
        match output.result() {
            Ok(()) | Err(BuildError::Compile(_)) => Ok(()),
            broken => broken,
        }
    }

    fn run(
        &self,
        runner: &dyn Runner,
        header: &Path,
        output: &Path,
        flags: &[&str],
    ) -> Result<Output, BuildError> {
        let mut argv = vec![self.compiler.clone()];
        for word in &self.language.build[1..] {
            match word.as_str() {
                "{binary}" => argv.push(output.into()),
                "{source}" | "{sources}" => {
                    argv.extend(["-x".into(), "c++-header".into(), header.into()])
                }
                // Clang warns of the linker's flags when it does not link.
                "-s" => {}
                _ if ["-Wl,", "-l", "-L", "-fuse-ld="]
                    .iter()
                    .any(|flag| word.starts_with(flag) && word != flag) => {}
                _ => argv.push(word.into()),
            }
        }
        argv.extend(flags.iter().map(OsString::from));
        compiler::run(runner, argv, &self.folder, &self.env, None)
    }
}

/// The code that a header leaves after preprocessing, its pragmas, and its macros.
fn meaning(code: &Output, macros: &Output) -> (Vec<String>, BTreeSet<String>) {
    let lines = code
        .stdout
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let (directives, code): (Vec<_>, Vec<_>) = lines
        .map(String::from)
        .partition(|line| line.starts_with('#'));
    // With these, the C library's headers ask each other for a part. One may be left over.
    let is_request = |line: &&str| line.starts_with("#define __need_");
    let macros = macros.stdout.lines().filter(|line| !is_request(line));
    let macros = macros.map(String::from);
    (code, macros.chain(directives).collect())
}

fn definitions(macros: &Output) -> BTreeSet<String> {
    let lines = macros
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("#define "));
    lines.map(String::from).collect()
}

/// Before version 14, g++ preprocesses a whole source before it acts on `#pragma GCC target`. So a
/// source never sees `__AVX2__` and the like, though they are in a precompiled header.
fn correction(found: &BTreeSet<String>, wanted: &BTreeSet<String>) -> String {
    let names = found
        .difference(wanted)
        .filter_map(|line| line.split([' ', '(']).next());
    let removals = names.map(|name| format!("#undef {name}\n"));
    let additions = wanted
        .difference(found)
        .map(|line| format!("#define {line}\n"));
    removals.chain(additions).collect()
}
