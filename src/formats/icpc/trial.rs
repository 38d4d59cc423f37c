//! Runs one submission on a package's cases, each at most once under a time limit.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::time::Duration;

use super::Package;
use super::data::DataCase;
use super::expectation::Rule;
use super::submission::Submission;
use crate::judging::{self, Worker};
use crate::model::{Evidence, Limits, Outcome, Recording, Verdict};

pub struct Trial<'a> {
    pub package: &'a Package,
    pub submission: &'a Submission,
    jobs: usize,
    time_limit: Duration,
    outcomes: HashMap<&'a str, Outcome>,
}

impl<'a> Trial<'a> {
    pub fn new(
        package: &'a Package,
        submission: &'a Submission,
        time_limit: Duration,
        jobs: usize,
    ) -> Self {
        Self {
            package,
            submission,
            jobs,
            time_limit,
            outcomes: HashMap::new(),
        }
    }

    /// The same trial under another limit, keeping the runs that it cannot have changed.
    pub fn under(&self, time_limit: Duration) -> Self {
        let limits = Limits {
            time: time_limit,
            ..Limits::default()
        };
        let mut outcomes = self.outcomes.clone();
        outcomes.retain(|_, outcome| {
            let usage = outcome.usage;
            let is_within = usage.cpu <= limits.time && usage.wall <= limits.wall();
            is_within && outcome.verdict != Verdict::TimeLimit
        });
        Self {
            time_limit,
            outcomes,
            ..*self
        }
    }

    pub fn case_name(&self, index: usize) -> &'a str {
        &self.package.data.cases[index].case.name
    }

    /// The outcome of a case. If it has to be run, so are the cases `ahead`, side by side, up to
    /// the first that fails if `stop_at_failure`.
    pub fn outcome(
        &mut self,
        index: usize,
        ahead: impl Iterator<Item = usize>,
        stop_at_failure: bool,
    ) -> Outcome {
        if self.known(index).is_none() {
            self.run([index].into_iter().chain(ahead), |outcome| {
                stop_at_failure && !outcome.passed()
            });
        }
        self.known(index)
            .expect("the first case of a run is always judged")
            .clone()
    }

    /// The outcome of a case, if it was run.
    pub fn known(&self, index: usize) -> Option<&Outcome> {
        self.outcomes
            .get(self.package.data.cases[index].identity.as_str())
    }

    /// The cases that a rule is about.
    pub fn cases_of(&self, rule: &Rule) -> Vec<usize> {
        let all = 0..self.package.data.cases.len();
        all.filter(|&index| rule.covers(self.case_name(index)))
            .collect()
    }

    /// Runs those of `indices` that were not run yet, until `is_enough`.
    pub fn run(
        &mut self,
        indices: impl Iterator<Item = usize>,
        is_enough: impl Fn(&Outcome) -> bool + Sync,
    ) {
        let mut seen = HashSet::new();
        let cases = indices.map(|index| &self.package.data.cases[index]);
        let is_new = |identity: &str| !self.outcomes.contains_key(identity);
        let cases: Vec<_> = cases
            .filter(|case| is_new(&case.identity) && seen.insert(&case.identity))
            .collect();
        let judge = |worker: &mut Worker, case: &'a DataCase| {
            let task = case.task(self.time_limit, &self.submission.files);
            (
                case,
                worker.judge(&self.submission.program, &task, Recording::Never),
            )
        };
        let mut judged = Vec::new();
        judging::in_order(cases, self.jobs, judge, |(case, mut outcome)| {
            if outcome.passed() {
                outcome.evidence = Evidence::default();
            }
            let stop = is_enough(&outcome);
            judged.push((case.identity.as_str(), outcome));
            if stop {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        self.outcomes.extend(judged);
    }

    /// The longest CPU time among those of `indices` that were run.
    pub fn slowest(&self, indices: impl IntoIterator<Item = usize>) -> Option<Duration> {
        let outcomes = indices.into_iter().filter_map(|index| self.known(index));
        outcomes.map(|outcome| outcome.usage.cpu).max()
    }

    /// The longest CPU time on `cases`; `None` as soon as one of them gets TLE.
    pub fn time(&mut self, cases: &[usize]) -> Option<Duration> {
        let is_too_slow = |outcome: &Outcome| outcome.verdict == Verdict::TimeLimit;
        let timed_out = |trial: &Self| {
            cases
                .iter()
                .filter_map(|&index| trial.known(index))
                .any(is_too_slow)
        };
        if !timed_out(self) {
            self.run(cases.iter().copied(), is_too_slow);
        }
        self.slowest(cases.iter().copied())
            .filter(|_| !timed_out(self))
    }

    /// The slowest run that the time limit has to leave room for.
    pub fn slowest_that_must_pass(&mut self) -> Option<Duration> {
        self.submission.program.build().ok()?;
        let rules = self.submission.rules().filter(|rule| rule.is_lower_bound);
        let cases: Vec<usize> = rules.flat_map(|rule| self.cases_of(rule)).collect();
        self.time(&cases)
    }
}
