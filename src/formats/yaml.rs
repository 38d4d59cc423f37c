//! Reading a package's YAML files, and the loose ways in which they write lists.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::granit_parser::ErrorKind;
use serde_saphyr::{
    DuplicateKeyPolicy, Error, ExternalMessageSource, NonFiniteFloatPolicy, Options,
    UserMessageFormatter,
};

use crate::os::files::{self, shown};

const DEEPEST: usize = 64;
const MOST_VALUES: usize = 250_000;

/// The keys of a map that were not read.
pub type OtherKeys = BTreeMap<String, IgnoredAny>;

/// The file's contents after `rewrite`; the default for a missing or empty file.
pub fn read<T: DeserializeOwned + Default>(
    path: &Path,
    rewrite: impl Fn(String) -> String,
) -> Result<T> {
    if !path.exists() {
        return Ok(T::default());
    }
    let text = rewrite(files::read_text(path)?);
    let parsed = serde_saphyr::from_str_with_options::<Option<T>>(&text, options());
    let parsed = parsed.map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        anyhow!("{}:{line}: {}", shown(path), cause(&error))
    })?;
    Ok(parsed.unwrap_or_default())
}

fn options() -> Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            flow_nesting_limit: DEEPEST,
            max_nodes: MOST_VALUES,
            // Hundreds of submissions may share one anchor.
            enforce_alias_anchor_ratio: false,
        },
        // Arguments such as `no`, `007` and `1_000` have to reach a program as they are written.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        lowercase_radix_prefixes_only: true,
        // As in the YAML reader of problemtools.
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        emit_comments: false,
        with_snippet: false,
    }
}

fn cause(error: &Error) -> String {
    match error {
        _ if is_too_deep(error) => format!("it is nested more than {DEEPEST} levels deep"),
        Error::AliasError { error, .. } => cause(error),
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => {
            format!("it is too large; the limit is {MOST_VALUES} values, with aliases expanded")
        }
        _ => error.render_with_formatter(&UserMessageFormatter),
    }
}

fn is_too_deep(error: &Error) -> bool {
    match error {
        Error::Budget { breach, .. } => matches!(breach, BudgetBreach::Depth { .. }),
        // Brackets are counted earlier, by the parser.
        Error::ExternalMessage { source, .. } => matches!(
            &**source,
            ExternalMessageSource::Parser(error) if *error.kind() == ErrorKind::RecursionLimitExceeded
        ),
        _ => false,
    }
}

/// Warns of each key that is neither read nor among the space-separated `harmless` ones.
pub fn warn_of_unknown(path: &Path, keys: &OtherKeys, harmless: &str, warnings: &mut Vec<String>) {
    let unknown = keys
        .keys()
        .filter(|key| !harmless.split_whitespace().any(|known| known == *key));
    warnings.extend(
        unknown.map(|key| format!("{}: the key `{key}` is unknown and ignored", shown(path))),
    );
}

/// A string, a number or a truth value, as text.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a string or a number")]
pub enum Scalar {
    Text(String),
    Integer(i64),
    Number(f64),
    Truth(bool),
}

impl Scalar {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(number) => number.to_string(),
            Self::Number(number) => format!("{number:?}"),
            Self::Truth(truth) => truth.to_string(),
        }
    }
}

/// A list, or one string of words.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Words {
    List(Vec<Scalar>),
    One(Scalar),
}

impl Words {
    pub fn to_vec(&self) -> Vec<String> {
        match self {
            Self::List(items) => items.iter().map(Scalar::text).collect(),
            Self::One(words) => words.text().split_whitespace().map(String::from).collect(),
        }
    }
}

pub fn words(words: &Option<Words>) -> Vec<String> {
    words.as_ref().map(Words::to_vec).unwrap_or_default()
}
