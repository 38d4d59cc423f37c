//! Runs one submission on a package's cases, each at most once.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::time::Duration;

use super::Package;
use super::expectation::Rule;
use super::submission::Submission;
use crate::check::snapshot::Recording;
use crate::judging::{self, Evidence, Outcome, Verdict, Worker};
use crate::limits::{Limits, Time};

/// The limit under which submissions are timed to find the real one.
const TIMING_CAP: Duration = Duration::from_secs(60);

pub struct Trial<'a> {
    pub package: &'a Package,
    pub submission: &'a Submission,
    jobs: usize,
    /// What outcomes are held against.
    time_limit: Duration,
    /// When a run is stopped, which may be later so that the margin can be measured.
    cutoff: Duration,
    outcomes: HashMap<&'a str, Outcome>,
}

impl<'a> Trial<'a> {
    pub fn new(package: &'a Package, submission: &'a Submission, jobs: usize) -> Self {
        Self {
            package,
            submission,
            jobs,
            time_limit: TIMING_CAP,
            cutoff: TIMING_CAP,
            outcomes: HashMap::new(),
        }
    }

    pub fn set_time_limit(&mut self, time_limit: Duration) {
        let must_be_slow = self.submission.rules.iter().any(|rule| rule.is_upper_bound);
        let margin = if must_be_slow {
            self.package.metadata.upper_margin
        } else {
            1.0
        };
        self.time_limit = time_limit;
        self.cutoff = time_limit.mul_f64(margin);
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
    }

    /// The outcome of a case under the time limit, if it was run.
    pub fn known(&self, index: usize) -> Option<Outcome> {
        self.as_run(index)
            .map(|outcome| self.held_to_limit(outcome))
    }

    /// The outcome of a case under the cutoff, if it was run.
    pub fn as_run(&self, index: usize) -> Option<&Outcome> {
        self.outcomes
            .get(self.package.data.cases[index].identity.as_str())
    }

    fn held_to_limit(&self, outcome: &Outcome) -> Outcome {
        let limits = Limits {
            time: self.time_limit,
            ..Limits::default()
        };
        let stands = matches!(outcome.verdict, Verdict::TimeLimit | Verdict::JudgeError);
        // An interactor's rejection comes before whatever the solution did next.
        let was_cut_short =
            self.package.metadata.is_interactive && outcome.verdict == Verdict::WrongAnswer;
        match outcome.usage.cpu > limits.time && !stands && !was_cut_short {
            true => Outcome {
                verdict: Verdict::TimeLimit,
                message: format!("passed the CPU time limit of {}", Time(limits.time)),
                score: None,
                ..outcome.clone()
            },
            false => outcome.clone(),
        }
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
        let judge = |worker: &mut Worker, case: &'a super::data::DataCase| {
            let task = case.task(self.cutoff, self.submission.included.as_deref());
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
        let outcomes = indices.into_iter().filter_map(|index| self.as_run(index));
        outcomes.map(|outcome| outcome.usage.cpu).max()
    }

    /// The slowest run that the time limit has to leave room for.
    pub fn slowest_that_must_pass(&mut self) -> Option<Duration> {
        let rules = self
            .submission
            .rules
            .iter()
            .filter(|rule| rule.is_lower_bound);
        let cases: Vec<usize> = rules.flat_map(|rule| self.cases_of(rule)).collect();
        if cases.is_empty() || self.submission.program.build().is_err() {
            return None;
        }
        let is_too_slow = |outcome: &Outcome| outcome.verdict == Verdict::TimeLimit;
        let timed_out = |trial: &Self| {
            cases
                .iter()
                .filter_map(|&index| trial.as_run(index))
                .any(is_too_slow)
        };
        if !timed_out(self) {
            self.run(cases.iter().copied(), is_too_slow);
        }
        self.slowest(cases.iter().copied())
            .filter(|_| !timed_out(self))
    }
}

/// The smallest multiple of the resolution that leaves the package's margin above every run that
/// has to pass. `None` if there is no such run.
pub fn derive_time_limit(
    package: &Package,
    trials: &mut [Trial],
    say: &dyn Fn(&str),
) -> Option<Duration> {
    let times = trials.iter_mut().filter_map(|trial| {
        say(&format!("timing {}", trial.submission.name));
        trial.slowest_that_must_pass()
    });
    let needed = times.max()?.mul_f64(package.metadata.lower_margin);
    let resolution = package.metadata.time_resolution;
    Some(resolution * (needed.div_duration_f64(resolution).ceil() as u32).max(1))
}
