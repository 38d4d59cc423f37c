//! Verdicts and scores as of 2025-09.

use anyhow::{Context, Result, bail, ensure};

use super::{Aggregation, Grade, Grader, Grading, number, rounded};
use crate::formats::icpc::data::{Group, Item, Settings};
use crate::formats::yaml;
use crate::model::{Outcome, Score, Verdict};

pub struct Scoring {
    /// A mere folder passes its cases on to the group around it.
    is_group: bool,
    /// Infinite when unbounded.
    pub(super) max_score: f64,
    aggregation: Aggregation,
    require_pass: Vec<String>,
}

impl Grading {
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

impl Grader<'_, '_> {
    pub(super) fn current(&mut self, group: &Group, scoring: &Scoring) -> Result<Grade> {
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

            if grade.verdict != Verdict::Accepted {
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
