//! The legacy format's default grader.

use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};

use super::{Aggregation, Grade, Grader, Grading, number, rounded};
use crate::formats::icpc::data::{Group, Item, Settings};
use crate::formats::yaml::{self, Scalar};
use crate::model::{Score, Verdict};

pub struct DefaultGrader {
    stop_at_reject: bool,
    accept_score: f64,
    reject_score: f64,
    pub(super) range: RangeInclusive<f64>,
    aggregation: Aggregation,
    /// The flags that concern verdicts.
    flags: Vec<String>,
}

impl Grading {
    pub fn legacy(settings: &Settings) -> Result<Self> {
        let is_default = settings
            .grading
            .as_deref()
            .is_none_or(|grading| grading == "default");
        ensure!(is_default, "custom graders are not supported");
        let score = |score: &Option<Scalar>, default| {
            score
                .as_ref()
                .map_or(Ok(default), |score| number(&score.text()))
        };
        let mut grader = DefaultGrader {
            stop_at_reject: match settings.on_reject.as_deref() {
                None | Some("break" | "first_error") => true,
                Some("continue" | "grade" | "worst_error") => false,
                Some(other) => bail!("on_reject is `break` or `continue`, not `{other}`"),
            },
            accept_score: score(&settings.accept_score, 1.0)?,
            reject_score: score(&settings.reject_score, 0.0)?,
            range: match &yaml::words(&settings.range)[..] {
                [] => f64::NEG_INFINITY..=f64::INFINITY,
                [low, high] => number(low)?..=number(high)?,
                _ => bail!("range takes two numbers"),
            },
            aggregation: Aggregation::Sum,
            flags: Vec::new(),
        };
        for flag in yaml::words(&settings.grader_flags) {
            match flag.as_str() {
                "sum" => grader.aggregation = Aggregation::Sum,
                "avg" => grader.aggregation = Aggregation::Average,
                "min" => grader.aggregation = Aggregation::Min,
                "max" => grader.aggregation = Aggregation::Max,
                "worst_error"
                | "no_errors"
                | "first_error"
                | "always_accept"
                | "ignore_sample"
                | "accept_if_any_accepted" => grader.flags.push(flag),
                _ => bail!("the default grader has no flag `{flag}`"),
            }
        }
        Ok(Self::Legacy(grader))
    }
}

impl Grader<'_, '_> {
    pub(super) fn legacy(&mut self, group: &Group, grader: &DefaultGrader) -> Result<Grade> {
        let metadata = &self.trial.package.metadata;
        let has = |flag: &str| grader.flags.iter().any(|found| found == flag);
        let mut grades: Vec<Grade> = Vec::new();
        for (position, item) in group.items.iter().enumerate() {
            grades.push(match item {
                Item::Group(inner) => self.grade(inner)?,
                Item::Case(index) => {
                    let ahead = group.items[position..].iter().map_while(|item| match item {
                        Item::Case(index) => Some(*index),
                        Item::Group(_) => None,
                    });
                    let outcome = self.trial.outcome(*index, ahead, grader.stop_at_reject);
                    let score = match outcome.score {
                        _ if !outcome.passed() => grader.reject_score,
                        Some(Score::Points(points)) => points,
                        _ if metadata.has_custom_scores => bail!(
                            "the validator accepted {} and wrote no score.txt",
                            self.trial.case_name(*index)
                        ),
                        _ => grader.accept_score,
                    };
                    Grade::of_case(*index, &outcome, score)
                }
            });
            if grader.stop_at_reject
                && grades
                    .last()
                    .is_some_and(|grade| grade.verdict != Verdict::Accepted)
            {
                break;
            }
        }
        if let Some(error) = grades
            .iter()
            .find(|grade| grade.verdict == Verdict::JudgeError)
        {
            return Ok(error.clone());
        }
        let ignored = group.name.is_empty() && has("ignore_sample") && grades.len() > 1;
        let grades = &grades[usize::from(ignored)..];
        let failures = grades
            .iter()
            .filter(|grade| grade.verdict != Verdict::Accepted);
        let is_forgiven = has("always_accept")
            || (has("accept_if_any_accepted") && failures.clone().count() < grades.len());
        let failure = match has("first_error") {
            _ if is_forgiven => None,
            true => failures.into_iter().next(),
            false => failures.rev().max_by_key(|grade| grade.verdict),
        };
        let score = grader
            .aggregation
            .of(&grades.iter().map(|grade| grade.score).collect::<Vec<_>>());
        let is_in_range = !metadata.is_scoring || grader.range.contains(&rounded(score));
        ensure!(
            is_in_range,
            "the score {score} is outside the range of data/{}",
            group.name
        );
        Ok(Grade {
            score,
            ..failure.cloned().unwrap_or_default()
        })
    }
}
