//! Deciding whether an output is right.
//!
//! The built-in checkers compare the output with the answer while the solution runs, through two
//! buffers of a fixed size, so that output of any length costs the same memory.

mod decimal;
mod exact;
pub mod external;
pub mod insta;
mod scanner;
pub mod snapshot;
mod squeeze;
mod testlib;
#[cfg(test)]
mod tests;
mod tokens;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use crate::build::cargo::loose_file;
use crate::model::Source;
use crate::os::files;
use external::{External, Protocol};
pub use scanner::Excerpt;
use scanner::Scanner;
pub use tokens::TokenRules;

#[derive(Clone)]
pub enum Checker {
    Builtin(Comparison),
    /// Every one of them has to accept.
    External(Vec<External>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Exact,
    Tokens(TokenRules),
}

impl Default for Checker {
    fn default() -> Self {
        Self::Builtin(Comparison::Tokens(TokenRules::default()))
    }
}

/// A checker or an interactor as a flag or `problem.toml` names it.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct CheckerName {
    text: String,
    kind: Named,
    /// The N of `testlib/N:PATH`.
    full_score: Option<f64>,
}

#[derive(Clone, Debug)]
enum Named {
    Builtin(Comparison),
    External(Protocol, PathBuf),
}

impl FromStr for CheckerName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let tokens = |rules| Named::Builtin(Comparison::Tokens(rules));
        let (name, argument) = text.trim().split_once(':').unwrap_or((text.trim(), ""));
        let (name, full_score) = match name.strip_prefix("testlib/").map(str::parse::<f64>) {
            None => (name, None),
            Some(Ok(score)) if score > 0.0 && score.is_finite() => ("testlib", Some(score)),
            Some(_) => {
                return Err(format!(
                    "`{text}` needs a full score, as in testlib/100:PATH"
                ));
            }
        };
        let kind = match (name, argument) {
            ("exact", "") => Named::Builtin(Comparison::Exact),
            ("tokens", "") => tokens(TokenRules::default()),
            ("float", tolerance) => match tolerance.trim().parse() {
                Ok(tolerance @ 0.0..f64::INFINITY) => tokens(TokenRules::within(tolerance)),
                _ => return Err(format!("`{text}` needs a tolerance, as in float:1e-6")),
            },
            ("icpc" | "testlib", "") => return Err(format!("`{text}` needs a path after a colon")),
            ("icpc", path) => Named::External(Protocol::Icpc, path.trim().into()),
            ("testlib", path) => Named::External(Protocol::Testlib, path.trim().into()),
            _ => {
                let known = "exact, tokens, float:EPS, icpc:PATH or testlib:PATH";
                return Err(format!("unknown checker `{text}`; use {known}"));
            }
        };
        let text = text.trim().to_owned();
        Ok(Self {
            text,
            kind,
            full_score,
        })
    }
}

impl TryFrom<String> for CheckerName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl CheckerName {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// What to say of a tolerance that lets nearly every number pass, which is usually a slip.
    pub fn warning(&self) -> Option<String> {
        let Named::Builtin(Comparison::Tokens(rules)) = self.kind else {
            return None;
        };
        let tolerance = rules.relative_tolerance.filter(|&most| most >= 1.0)?;
        let digits = match tolerance {
            ..=18.0 => tolerance.round(),
            _ => tolerance.log10().round(),
        };
        Some(format!(
            "`{}` accepts even 2 for 1; for {digits} decimal places, write float:1e-{digits}",
            self.text
        ))
    }

    /// The checker, with a relative path taken from `folder`.
    pub fn checker(&self, folder: &Path) -> Result<Checker> {
        Ok(match &self.kind {
            Named::Builtin(comparison) => Checker::Builtin(*comparison),
            Named::External(..) => Checker::External(vec![self.external(folder)?]),
        })
    }

    pub fn external(&self, folder: &Path) -> Result<External> {
        let Named::External(protocol, path) = &self.kind else {
            bail!(
                "`{}` cannot interact; use icpc:PATH or testlib:PATH",
                self.text
            );
        };
        let program = loose_file::program(Source::at(&folder.join(path))?)?;
        Ok(External {
            full_score: self.full_score,
            ..External::new(*protocol, program)
        })
    }
}

/// What a built-in checker found.
#[derive(Debug, Default)]
pub struct Compared {
    pub mismatch: Option<Mismatch>,
    /// The largest error among numbers, where there is a tolerance.
    pub largest_error: Option<f64>,
}

#[derive(Debug)]
pub struct Mismatch {
    pub message: String,
    pub difference: Difference,
}

/// The answer and the output around the first place where they part.
#[derive(Clone, Debug)]
pub struct Difference {
    pub expected: Excerpt,
    pub found: Excerpt,
}

impl Difference {
    fn here(answer: &mut Scanner, output: &mut Scanner) -> std::io::Result<Self> {
        Ok(Self {
            expected: answer.excerpt()?,
            found: output.excerpt()?,
        })
    }
}

impl Comparison {
    /// Reads `output` as far as it takes to decide.
    pub fn check(self, answer: &Path, output: &mut dyn Read) -> Result<Compared> {
        let compared = self.compare(&mut files::open(answer)?, output);
        let compared = compared.with_context(|| format!("cannot read {}", files::shown(answer)))?;
        if compared.mismatch.is_some()
            && matches!(*files::read_start(answer, 2)?, [0xff, 0xfe] | [0xfe, 0xff])
        {
            bail!("{} is UTF-16; save it as UTF-8", files::shown(answer));
        }
        Ok(compared)
    }

    fn compare(self, answer: &mut dyn Read, output: &mut dyn Read) -> std::io::Result<Compared> {
        const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
        let (mut answer, mut output) = (Scanner::new(answer), Scanner::new(output));
        let literal = matches!(self, Self::Tokens(rules) if rules.keep_byte_order_mark);
        if !literal
            && answer.peek(3)?.starts_with(BYTE_ORDER_MARK)
            && !output.peek(3)?.starts_with(BYTE_ORDER_MARK)
        {
            answer.forget(BYTE_ORDER_MARK.len());
        }
        match self {
            Self::Exact => exact::compare(&mut answer, &mut output),
            Self::Tokens(rules) => rules.compare(&mut answer, &mut output),
        }
    }
}

/// The length of the longest common start.
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    // Whole blocks first: comparing arrays is vectorised, comparing bytes one by one is not.
    let blocks = a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0);
    let start = 32 * blocks.take_while(|(a, b)| a == b).count();
    let rest = a[start..].iter().zip(&b[start..]);
    start + rest.take_while(|(a, b)| a == b).count()
}

/// White space as C's `isspace` has it, which is what contest judges split tokens on.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
