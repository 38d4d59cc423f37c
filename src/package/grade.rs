//! From the outcomes of cases to the verdict and the score of a group.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};

use super::data::{Group, Item, Settings};
use super::trial::Trial;
use super::yaml::{self, Scalar};
use crate::check::external::Score;
use crate::judging::{Outcome, Verdict};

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

/// The legacy format's grader.
pub struct DefaultGrader {
    stop_at_reject: bool,
    accept_score: f64,
    reject_score: f64,
    range: RangeInclusive<f64>,
    aggregation: Aggregation,
    /// The flags that concern verdicts.
    flags: Vec<String>,
}

/// Scoring as of 2025-09.
pub struct Scoring {
    /// A mere folder passes its cases on to the group around it.
    is_group: bool,
    /// Infinite when unbounded.
    max_score: f64,
    aggregation: Aggregation,
    require_pass: Vec<String>,
}

fn number(text: &str) -> Result<f64> {
    match text {
        "unbounded" => Ok(f64::INFINITY),
        _ => text
            .parse()
            .with_context(|| format!("`{text}` is not a score")),
    }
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
                None | Some("break") => true,
                Some("continue") => false,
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

    pub fn current(settings: &Settings, name: &str, has_file: bool) -> Result<Self> {
        let settings = settings.scoring.as_deref().unwrap_or(settings);
        let is_secret = name == "secret";
        Ok(Self::Current(Scoring {
            is_group: has_file || !name.contains('/'),
            max_score: match &settings.max_score {
                Some(score) => number(&score.text())?,
                None if is_secret => 100.0,
                None => f64::INFINITY,
            },
            aggregation: match settings.score_aggregation.as_deref() {
                Some("sum") => Aggregation::Sum,
                Some("min") => Aggregation::Min,
                None if is_secret => Aggregation::Sum,
                Some("pass-fail") | None => Aggregation::PassFail,
                Some(other) => bail!("score_aggregation is pass-fail, sum or min, not `{other}`"),
            },
            require_pass: yaml::words(&settings.require_pass),
        }))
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

    fn legacy(&mut self, group: &Group, grader: &DefaultGrader) -> Result<Grade> {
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

    fn current(&mut self, group: &Group, scoring: &Scoring) -> Result<Grade> {
        let is_scored = self.trial.package.metadata.is_scoring && group.name.starts_with("secret");
        let cases = group.cases();
        let (mut grades, mut secret_score) = (Vec::new(), 0.0);
        for item in &group.items {
            match item {
                Item::Group(
                    inner @ Group {
                        grading: Grading::Current(Scoring { is_group: true, .. }),
                        ..
                    },
                ) => {
                    let grade = self.grade(inner)?;
                    secret_score = grade.score;
                    grades.push(grade);
                }
                _ => {
                    for index in item.cases() {
                        let outcome = self.trial.outcome(index, cases.iter().copied(), false);
                        let score = if is_scored {
                            scoring.of_case(&outcome, cases.len())
                        } else {
                            Ok(0.0)
                        };
                        let score =
                            score.with_context(|| self.trial.case_name(index).to_owned())?;
                        grades.push(Grade::of_case(index, &outcome, score));
                    }
                }
            }
        }
        let failures = grades
            .iter()
            .filter(|grade| grade.verdict != Verdict::Accepted);
        let failure = failures.min_by_key(|grade| grade.verdict != Verdict::JudgeError);
        let mut is_unlocked = true;
        for required in &scoring.require_pass {
            let earlier = self
                .groups
                .iter()
                .find(|(name, _)| name == required || *name == format!("secret/{required}"));
            let (_, grade) = earlier.with_context(|| {
                format!(
                    "{} requires `{required}`, which is no earlier group",
                    group.name
                )
            })?;
            is_unlocked &= grade.verdict == Verdict::Accepted;
            if !is_unlocked {
                return Ok(Grade {
                    score: 0.0,
                    ..failure.unwrap_or(grade).clone()
                });
            }
        }
        let score = match scoring.aggregation {
            _ if group.name.is_empty() => secret_score,
            _ if !is_scored => 0.0,
            Aggregation::PassFail if failure.is_some() => 0.0,
            Aggregation::PassFail => scoring.max_score,
            aggregation => {
                aggregation.of(&grades.iter().map(|grade| grade.score).collect::<Vec<_>>())
            }
        };
        ensure!(score.is_finite(), "{} needs a max_score", group.name);
        ensure!(
            rounded(score) <= scoring.max_score,
            "the score {score} is above the max_score of {}",
            group.name
        );
        Ok(Grade {
            score,
            ..failure.cloned().unwrap_or_default()
        })
    }
}

impl Scoring {
    fn of_case(&self, outcome: &Outcome, cases: usize) -> Result<f64> {
        let most = match self.aggregation {
            Aggregation::Sum => self.max_score / cases as f64,
            _ => self.max_score,
        };
        Ok(match outcome.score {
            Some(_) if !outcome.passed() => {
                bail!("the validator scored an output that it rejected")
            }
            Some(_) if self.aggregation == Aggregation::PassFail => {
                bail!("the validator scored a case of a pass-fail group")
            }
            None if !outcome.passed() || self.aggregation == Aggregation::PassFail => 0.0,
            Some(Score::Points(points)) if points >= 0.0 && rounded(points) <= rounded(most) => {
                points
            }
            Some(Score::Points(points)) => bail!("the score {points} is not between 0 and {most}"),
            _ if most.is_infinite() => {
                bail!("the validator wrote no score.txt, and the group has no max_score")
            }
            Some(Score::Multiplier(share @ 0.0..=1.0)) => share * most,
            Some(Score::Multiplier(share)) => {
                bail!("the score multiplier {share} is not between 0 and 1")
            }
            None => most,
        })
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
