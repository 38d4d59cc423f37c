//! The result of `judge verify`, in each format.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use serde::Serialize;

use super::junit::{self, Fault, Status, Test};
use super::{Format, json, table};
use crate::model::text::{count, escape, escape_line};
use crate::model::{Judged, Time, Verdict, Verification};
use crate::report::style::{self, BAD, GOOD, STRONG};
use crate::report::{failure, print, warn};

pub fn show(found: &Verification, package: &str, format: Format) {
    found.warnings.iter().for_each(|warning| warn(warning));
    for (name, reason) in &found.skipped {
        warn(&format!("{name} was not judged: {reason}"));
    }
    match format {
        Format::Human => print(&human(found)),
        Format::Json => json::print_document(&document(found)),
        Format::Junit => junit::print_document(&tests(found, package)),
    }
}

/// The report of a `judge verify` that could not start, for a program that waits for one.
pub fn not_started(format: Format, error: &anyhow::Error) {
    let message = format!("{error:#}");
    match format {
        Format::Human => {}
        Format::Json => json::print_document(&Document {
            errors: std::slice::from_ref(&message),
            error: Some(&message),
            ..Document::default()
        }),
        Format::Junit => junit::print_error(&message),
    }
}

fn details(judged: &Judged) -> String {
    let deciding_case = judged.deciding_case.as_ref();
    let text = deciding_case.map(|(case, outcome)| {
        failure::headline(&case.name, outcome) + &failure::evidence(case, outcome)
    });
    text.unwrap_or_default()
}

fn human(found: &Verification) -> String {
    let mut text = String::new();
    for judged in &found.submissions {
        if let Some(unexpected) = &judged.unexpected {
            let (name, unexpected) = (
                escape_line(judged.name.as_bytes()),
                escape(unexpected.as_bytes()),
            );
            let _ = writeln!(
                text,
                "{STRONG}{name}{STRONG:#}: {unexpected}\n{}",
                details(judged)
            );
        }
    }
    let mut rows = vec![["submission", "expected", "got", "slowest", "", ""].map(String::from)];
    for judged in &found.submissions {
        let groups = judged
            .group_scores
            .iter()
            .map(|(_, score)| score.to_string());
        let note = match (judged.score, &judged.deciding_case) {
            (Some(score), _) if judged.group_scores.is_empty() => format!("score {score}"),
            (Some(score), _) => format!(
                "score {score} (groups {})",
                groups.collect::<Vec<_>>().join(", ")
            ),
            (None, Some((case, _))) => format!("on {}", case.name),
            (None, None) => String::new(),
        };
        rows.push([
            judged.name.clone(),
            if judged.expected.is_empty() {
                "any".into()
            } else {
                judged.expected.clone()
            },
            judged.verdict.to_string(),
            style::time(judged.slowest),
            if judged.unexpected.is_some() {
                "UNEXPECTED"
            } else {
                "ok"
            }
            .into(),
            note,
        ]);
    }
    for (name, _) in &found.skipped {
        rows.push([name, "", "", "", "skipped", ""].map(String::from));
    }
    text += &table(&rows);
    let origin = if found.time_limit_is_derived {
        ", derived from the submissions"
    } else {
        ""
    };
    let _ = writeln!(text, "time limit: {}{origin}", Time(found.time_limit));
    for error in &found.errors {
        let _ = writeln!(
            text,
            "{BAD}error{BAD:#}: {}",
            escape(error.trim_end().as_bytes())
        );
    }
    let unexpected = found
        .submissions
        .iter()
        .filter(|judged| judged.unexpected.is_some())
        .count();
    let judged = count(found.submissions.len(), "submission");
    let _ = match unexpected {
        _ if found.passed() => write!(text, "{GOOD}ok{GOOD:#}: {judged} as expected"),
        0 => write!(
            text,
            "{BAD}FAILED{BAD:#}: {} in the package",
            count(found.errors.len(), "error")
        ),
        _ => write!(
            text,
            "{BAD}FAILED{BAD:#}: {unexpected} of {judged} not as expected"
        ),
    };
    if !found.skipped.is_empty() {
        let _ = write!(text, ", {} skipped", found.skipped.len());
    }
    text + "\n"
}

#[derive(Default, Serialize)]
struct Document<'a> {
    passed: bool,
    time_limit_ms: u128,
    submissions: Vec<SubmissionEntry<'a>>,
    skipped: Vec<Skipped<'a>>,
    errors: &'a [String],
    warnings: &'a [String],
    /// Why nothing was judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

#[derive(Serialize)]
struct SubmissionEntry<'a> {
    name: &'a str,
    verdict: Verdict,
    as_expected: bool,
    cpu_ms: f64,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    group_scores: BTreeMap<String, f64>,
}

#[derive(Serialize)]
struct Skipped<'a> {
    name: &'a str,
    reason: &'a str,
}

fn document(found: &Verification) -> Document<'_> {
    let submissions = found.submissions.iter().map(|judged| SubmissionEntry {
        name: &judged.name,
        verdict: judged.verdict,
        as_expected: judged.unexpected.is_none(),
        cpu_ms: json::millis(judged.slowest),
        message: judged.unexpected.as_deref().unwrap_or_default(),
        case: judged
            .deciding_case
            .as_ref()
            .map(|(case, _)| case.name.as_str()),
        score: judged.score,
        group_scores: judged.group_scores.iter().cloned().collect(),
    });
    Document {
        passed: found.passed(),
        time_limit_ms: found.time_limit.as_millis(),
        submissions: submissions.collect(),
        skipped: found
            .skipped
            .iter()
            .map(|(name, reason)| Skipped { name, reason })
            .collect(),
        errors: &found.errors,
        warnings: &found.warnings,
        error: None,
    }
}

fn tests(found: &Verification, package: &str) -> Vec<Test> {
    let test = |name: &str, time, fault| Test {
        suite: package.to_owned(),
        name: name.to_owned(),
        time,
        fault,
    };
    let failure = |kind, message: &String, details| Fault {
        status: Status::Failure,
        kind,
        message: message.clone(),
        details,
    };
    let submissions = found.submissions.iter().map(|judged| {
        let fault = judged
            .unexpected
            .as_ref()
            .map(|unexpected| failure(judged.verdict.code(), unexpected, details(judged)));
        test(&judged.name, judged.slowest, fault)
    });
    let skipped = found
        .skipped
        .iter()
        .map(|(name, reason)| Test::skipped(package, name, reason));
    let errors = found.errors.iter().map(|error| {
        test(
            "data",
            Duration::ZERO,
            Some(failure("", error, String::new())),
        )
    });
    submissions.chain(skipped).chain(errors).collect()
}
