//! Reading a package's YAML files, and the loose ways in which they write lists.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::parsers::parse_yaml;
use crate::os::files::{self, shown};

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
    Ok(parse_yaml(path, &text)?.unwrap_or_default())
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

/// A string, a number or a boolean, as text.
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
