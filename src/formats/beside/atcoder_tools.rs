//! Unnamed pairs of files beside the source, and the `metadata.json` that atcoder-tools adds.

use anyhow::Result;
use serde::Deserialize;

use super::pairs;
use super::sources::Sources;
use super::store::{self, Store};
use crate::model::{Checker, Comparison, TokenRules};

#[derive(Deserialize)]
struct Metadata {
    judge: Option<Judge>,
    timeout_ms: Option<f64>,
}

#[derive(Deserialize)]
#[serde(tag = "judge_type", rename_all = "snake_case")]
enum Judge {
    Normal,
    Decimal { error_type: ErrorKind, diff: f64 },
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum ErrorKind {
    Absolute,
    Relative,
    AbsoluteOrRelative,
}

pub fn read(home: &Sources) -> Result<Option<Store>> {
    let Some(mut store) = pairs::unnamed(&home.folder)? else {
        return Ok(None);
    };
    let path = home.folder.join("metadata.json");
    if path.is_file() {
        let metadata: Metadata = store::read_json(&path)?;
        store.stated.time = store::limit(&path, metadata.timeout_ms, "ms")?;
        if let Some(Judge::Decimal { error_type, diff }) = metadata.judge {
            store.stated.checker = Some(Checker::Builtin(Comparison::Tokens(TokenRules {
                absolute_tolerance: (error_type != ErrorKind::Relative).then_some(diff),
                relative_tolerance: (error_type != ErrorKind::Absolute).then_some(diff),
                ..TokenRules::within(diff)
            })));
        }
    }
    Ok(Some(store))
}
