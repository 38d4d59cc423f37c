//! From the outcomes of cases to the verdict and the score of a group.

mod current;
mod legacy;

use anyhow::{Context, Result};

use super::data::{Group, Item};
use super::trial::Trial;
use crate::model::{Outcome, Verdict};
use current::Scoring;
use legacy::DefaultGrader;

pub enum Grading {
    Legacy(DefaultGrader),
    Current(Scoring),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aggregation {
    Sum,
    Average,
    Min,
    Max,
    PassFail,
}

impl Aggregation {
    fn of(self, scores: &[f64]) -> f64 {
        let scores_of =
            |pick: fn(f64, f64) -> f64| scores.iter().copied().reduce(pick).unwrap_or(0.0);
        match self {
            Self::Sum => scores_of(|a, b| a + b),
            Self::Average => scores_of(|a, b| a + b) / scores.len().max(1) as f64,
            Self::Min | Self::PassFail => scores_of(f64::min),
            Self::Max => scores_of(f64::max),
        }
    }
}

fn number(text: &str) -> Result<f64> {
    match text {
        "unbounded" => Ok(f64::INFINITY),
        _ => text
            .parse()
            .with_context(|| format!("`{text}` is not a score")),
    }
}

/// The best score there is, where the package says.
pub fn best_score(root: &Group, lower_is_better: bool) -> Option<f64> {
    let best = match &root.grading {
        Grading::Legacy(grader) if lower_is_better => *grader.range.start(),
        Grading::Legacy(grader) => *grader.range.end(),
        Grading::Current(_) => root.items.iter().find_map(|item| match item {
            Item::Group(Group {
                name,
                grading: Grading::Current(scoring),
                ..
            }) if name == "secret" => Some(scoring.max_score),
            _ => None,
        })?,
    };
    best.is_finite().then_some(best)
}

#[derive(Clone, Default)]
pub struct Grade {
    pub verdict: Verdict,
    pub score: f64,
    /// The case that the verdict comes from.
    pub culprit: Option<usize>,
}

/// Grades one submission, running the cases that takes.
pub struct Grader<'a, 'b> {
    trial: &'a mut Trial<'b>,
    /// Each group's grade, after those of the groups inside it.
    pub groups: Vec<(String, Grade)>,
}

impl<'a, 'b> Grader<'a, 'b> {
    pub fn new(trial: &'a mut Trial<'b>) -> Self {
        let groups = Vec::new();
        Self { trial, groups }
    }

    /// An error is the package's fault.
    pub fn grade(&mut self, group: &Group) -> Result<Grade> {
        let grade = match &group.grading {
            Grading::Legacy(grader) => self.legacy(group, grader)?,
            Grading::Current(scoring) => self.current(group, scoring)?,
        };
        self.groups.push((group.name.clone(), grade.clone()));
        Ok(grade)
    }
}

impl Grade {
    fn of_case(index: usize, outcome: &Outcome, score: f64) -> Self {
        Self {
            verdict: outcome.verdict,
            score,
            culprit: (!outcome.passed()).then_some(index),
        }
    }
}

/// Without the noise of adding up thirds.
pub fn rounded(score: f64) -> f64 {
    (score * 1e6).round() / 1e6
}
