//! One pass over a source and its headers, which gives the lines of the bundle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};

use super::conditional::Conditional;
use super::macros::{Macro, Macros, Predefined};
use super::search::{AC_LIBRARY, Found, HeaderName, Search};
use super::source::{Line, SourceFile, tested_macro};
use super::{ac_library, condition, lexer};
use crate::commands::bundle::text::{MAX_SOURCE_BYTES, is_for_debugging};
use crate::model::Size;
use crate::model::text::escape_line;
use crate::os::RealPath;
use crate::os::files::{self, shown};

/// As in GCC.
const MAX_DEPTH: usize = 200;

/// What an earlier pass has learned about the whole program.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Hindsight {
    /// The macros that stand for `#pragma once` where only the site's compiler knows whether the
    /// header was included before.
    needed_marks: BTreeSet<String>,
    /// The source has `#include __FILE__`, so no header is surely read for the first time.
    includes_itself: bool,
    /// The words of all code but ac-library's. Until they are known, all of that is kept.
    pub words: Option<BTreeSet<String>>,
}

#[derive(Default)]
pub struct Inlined {
    /// Each line, and whether it is the solution's own.
    pub lines: Vec<(Vec<u8>, bool)>,
    /// The file names of the headers.
    pub headers: BTreeSet<String>,
    /// Of the headers that the site has: the user's folder, and the name of the folder within it.
    pub sites_folders: BTreeSet<(PathBuf, String)>,
    pub hindsight: Hindsight,
}

pub struct Pass<'a> {
    search: &'a Search<'a>,
    known: &'a Hindsight,
    predefined: Predefined,
    macros: Macros,
    /// By real path, each with the macro that stands for its `#pragma once`.
    files: BTreeMap<PathBuf, (Rc<SourceFile>, String)>,
    main: PathBuf,
    depth: usize,
    bytes_read: u64,
    words: BTreeSet<String>,
    result: Inlined,
}

impl<'a> Pass<'a> {
    pub fn run(
        main: &Path,
        search: &'a Search<'a>,
        predefined: Predefined,
        known: &'a Hindsight,
    ) -> Result<Inlined> {
        let source = SourceFile::read(main)?;
        let mut pass = Self {
            search,
            known,
            predefined,
            macros: Macros::default(),
            files: BTreeMap::new(),
            main: main.real_path()?,
            depth: 0,
            bytes_read: 0,
            words: BTreeSet::new(),
            result: Inlined::default(),
        };
        pass.file(&source, None)?;
        pass.result.hindsight.words = Some(pass.words);
        Ok(pass.result)
    }

    fn get(&self, name: &str) -> Macro {
        self.macros.get(name, &self.predefined)
    }

    fn write(&mut self, text: impl Into<Vec<u8>>) {
        self.result.lines.push((text.into(), self.depth == 0));
    }

    /// `mark` is the macro that stands for the file's `#pragma once`.
    fn file(&mut self, file: &SourceFile, mark: Option<&str>) -> Result<()> {
        let mut open: Vec<Conditional> = Vec::new();
        for line in &file.lines {
            self.bytes_read += line.text.len() as u64;
            let is_live = open.last().is_none_or(|inner| inner.is_live);
            let name = line.directive().map_or("", |(name, _)| name);
            let lacks_if = || format!("{}: #{name} has no #if", file.place(line));
            match name {
                "if" | "ifdef" | "ifndef" => {
                    let mut inner = Conditional::new(line.number, is_live, &self.macros);
                    self.branch(&mut inner, file, line);
                    open.push(inner);
                }
                "elif" | "elifdef" | "elifndef" | "else" => {
                    self.branch(open.last_mut().with_context(lacks_if)?, file, line);
                }
                "endif" => {
                    let inner = open.pop().with_context(lacks_if)?;
                    if inner.is_written {
                        self.write(&*line.text);
                    }
                    inner.end(&mut self.macros, &self.predefined);
                }
                _ if !is_live => {}
                "include" => self.include(file, line)?,
                _ => self.plain_line(file, line, mark),
            }
        }
        match open.last() {
            Some(inner) => bail!("{}:{}: #if has no #endif", shown(&file.path), inner.line),
            None => Ok(()),
        }
    }

    fn plain_line(&mut self, file: &SourceFile, line: &Line, mark: Option<&str>) {
        match line.directive() {
            Some(("pragma", [word])) if word == "once" => {
                let Some(mark) = mark else { return };
                self.macros.assume(mark, true);
                if self.known.needed_marks.contains(mark) {
                    self.write(format!("#define {mark}\n"));
                }
                return;
            }
            Some(("pragma", [word, _, name, _])) if word == "pop_macro" => {
                self.macros.set(name.trim_matches('"'), Macro::Unknown);
            }
            Some(("define", [name, value @ ..])) => {
                // The value of a macro with parameters is never needed.
                let is_function =
                    memchr::memmem::find(&line.text, format!("{name}(").as_bytes()).is_some();
                self.macros
                    .set(name, Macro::Defined((!is_function).then(|| value.into())));
            }
            Some(("undef", [name, ..])) => self.macros.set(name, Macro::Undefined),
            _ => {}
        }
        if !ac_library::is_part(&file.path) {
            self.words.extend(lexer::words(&line.text));
        }
        self.write(&*line.text);
    }

    fn branch(&mut self, conditional: &mut Conditional, file: &SourceFile, line: &Line) {
        conditional.end_branch(&mut self.macros);
        let Some((name, written)) = line.directive().filter(|_| !conditional.is_settled) else {
            return;
        };
        let text = self.with_headers_answered(file, &line.text);
        let operands = lexer::words(&text).split_off(2);
        let tested = tested_macro(name, written);
        let truth = match tested {
            _ if name == "else" => Some(true),
            Some((name, wanted)) => match self.get(name) {
                Macro::Unknown => None,
                state => Some((state != Macro::Undefined) == wanted),
            },
            None => condition::evaluate(&operands, &|name| self.get(name)),
        };
        match (truth, conditional.is_written) {
            (Some(true), true) if name != "else" => self.write("#else\n"),
            (None, false) if name.starts_with("el") => {
                self.write(renamed(&text, name, &name["el".len()..]));
            }
            (Some(true), true) | (None, _) => self.write(text),
            _ => {}
        }
        conditional.start_branch(truth, tested, &mut self.macros);
    }

    /// Replaces each `__has_include` of a user's header: by 1, as the bundle has the header, or by 0
    /// if it is one for debugging, as that test is meant to fail at the site.
    fn with_headers_answered(&self, file: &SourceFile, line: &[u8]) -> Vec<u8> {
        let (mut answered, mut rest) = (Vec::new(), line);
        while let Some(token) = lexer::tokens(rest).next() {
            let call = (token.text == b"__has_include").then(|| self.has_include(file, rest));
            let (text, length) = call.flatten().unwrap_or((token.text, token.text.len()));
            answered.extend(text);
            rest = &rest[length..];
        }
        answered
    }

    /// The answer to the call that `text` starts with, and the length of the call.
    fn has_include(&self, file: &SourceFile, text: &[u8]) -> Option<(&'static [u8], usize)> {
        let call = str::from_utf8(&text[..memchr::memchr(b')', text)?]).ok()?;
        let argument = call["__has_include".len()..]
            .trim_start()
            .strip_prefix('(')?;
        let header = HeaderName::parse(argument.trim_start())?;
        let Found::Users(path) = self.search.find(&header, &file.path) else {
            return None;
        };
        let answer = if is_for_debugging(&files::name(&path)) {
            b"0"
        } else {
            b"1"
        };
        Some((answer, call.len() + 1))
    }

    fn header_name(&self, line: &Line) -> Option<HeaderName> {
        HeaderName::in_directive(&line.text).or_else(|| match line.directive()? {
            (_, [name]) => match self.get(name) {
                Macro::Defined(tokens) => HeaderName::parse(&tokens?.concat()),
                _ => None,
            },
            _ => None,
        })
    }

    fn include(&mut self, file: &SourceFile, line: &Line) -> Result<()> {
        let Some(header) = self.header_name(line) else {
            let names_itself = line
                .directive()
                .is_some_and(|(_, name)| name == ["__FILE__"]);
            self.include_unknown(&line.text, names_itself);
            return Ok(());
        };
        let path = match self.search.find(&header, &file.path) {
            Found::Users(path) => path,
            found => {
                if let (Found::SitesIn(folder), Some((inner, _))) =
                    (found, header.name.split_once('/'))
                {
                    self.result.sites_folders.insert((folder, inner.to_owned()));
                }
                self.include_sites(&header.name, line);
                return Ok(());
            }
        };
        if path.real_path()? == self.main {
            self.include_unknown(b"#include __FILE__\n", true);
            return Ok(());
        }
        if file.path.ends_with(format!("{AC_LIBRARY}all"))
            && let Some(words) = &self.known.words
            && !ac_library::is_used(&path, words)?
        {
            // `using namespace atcoder` has to work even if no part is used.
            self.write_once("namespace atcoder {}\n");
            return Ok(());
        }
        let place = || file.place(line);
        ensure!(
            self.depth < MAX_DEPTH,
            "{}: {} includes itself without end",
            place(),
            shown(&path)
        );
        let limit = 4 * MAX_SOURCE_BYTES;
        ensure!(
            self.bytes_read < limit,
            "{}: the headers add up to more than {}",
            place(),
            Size(limit)
        );
        self.inline(&path)
    }

    fn include_unknown(&mut self, line: &[u8], is_the_source: bool) {
        self.result.hindsight.includes_itself |= is_the_source;
        self.macros.forget_all();
        self.write(line);
    }

    fn include_sites(&mut self, name: &str, line: &Line) {
        self.macros.note_unseen_header(&self.predefined);
        // Headers of C, and this one, may be meant to be read again.
        match name.contains('.') || name == "cassert" {
            true => self.write(&*line.text),
            false if self.is_first_time(&format!("<{name}>")) => self.write(&*line.text),
            false => {}
        }
    }

    fn write_once(&mut self, text: &str) {
        if self.is_first_time(text) {
            self.write(text);
        }
    }

    /// False if the site's compiler has surely passed `event`, which is tracked like a macro.
    fn is_first_time(&mut self, event: &str) -> bool {
        let is_repeated = matches!(self.get(event), Macro::Defined(_));
        self.macros.assume(event, true);
        !is_repeated
    }

    fn load(&mut self, path: &Path) -> Result<(Rc<SourceFile>, String)> {
        let real = path.real_path()?;
        if !self.files.contains_key(&real) {
            let file = SourceFile::read(path)?;
            let mark = format!("BUNDLED_HEADER_{}", self.files.len() + 1);
            let is_once = |line: &Line| {
                line.directive()
                    .is_some_and(|(name, words)| name == "pragma" && words == ["once"])
            };
            if !self.known.includes_itself || !file.lines.iter().any(is_once) {
                self.predefined.guards.insert(mark.clone());
            }
            let guard = file.guard().filter(|_| !self.known.includes_itself);
            self.predefined.guards.extend(guard.map(String::from));
            self.files.insert(real.clone(), (Rc::new(file), mark));
        }
        Ok(self.files[&real].clone())
    }

    fn inline(&mut self, path: &Path) -> Result<()> {
        let (file, mark) = self.load(path)?;
        let is_first = match self.get(&mark) {
            Macro::Defined(_) => return Ok(()),
            Macro::Undefined => Some(true),
            Macro::Unknown => None,
        };
        let mut once = Conditional::new(0, true, &self.macros);
        once.start_branch(is_first, Some((&mark, false)), &mut self.macros);
        let (start, name) = (
            self.result.lines.len(),
            escape_line(files::name(path).as_bytes()),
        );
        self.depth += 1;
        if once.is_written {
            self.result.hindsight.needed_marks.insert(mark.clone());
            self.write(format!("#ifndef {mark}\n"));
        }
        let inside = self.result.lines.len();
        self.file(&file, Some(&mark))?;
        let has_code =
            |(text, _): &(Vec<u8>, bool)| lexer::tokens(text).any(|token| !token.is_blank());
        // ac-library's `dsu` only includes `dsu.hpp`.
        let is_forwarder = file.lines.len() == 1
            && file.lines[0]
                .directive()
                .is_some_and(|(name, _)| name == "include");
        if !once.is_written && !self.result.lines[inside..].iter().any(has_code) {
            self.result.lines.truncate(start);
        } else if !is_forwarder {
            self.result
                .lines
                .insert(inside, (format!("// begin {name}\n").into(), false));
            self.write(format!("// end {name}\n"));
        }
        if !is_forwarder || !ac_library::is_part(path) {
            self.result.headers.insert(name);
        }
        if once.is_written {
            self.write("#endif\n");
        }
        self.depth -= 1;
        once.end(&mut self.macros, &self.predefined);
        Ok(())
    }
}

/// The directive with another name.
fn renamed(line: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut is_done = false;
    let tokens = lexer::tokens(line).map(|token| {
        let is_name = token.text == old.as_bytes() && !std::mem::replace(&mut is_done, true);
        if is_name { new.as_bytes() } else { token.text }
    });
    tokens.flatten().copied().collect()
}
