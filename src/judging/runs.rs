//! Runs one submission on a problem's cases, each at most once under a time limit.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::worker::{Judge, Worker};
use crate::model::{
    Evidence, Expectation, Limits, Outcome, Problem, Recording, Rules, Submission, Task, Verdict,
};
use crate::os::RealPath;

/// A problem's cases, of which those that are links to the same files are run once.
pub struct CaseSet<'a> {
    pub problem: &'a Problem,
    /// For each case, the first that has the same files and is judged the same way.
    first_alike: Vec<usize>,
}

impl<'a> CaseSet<'a> {
    pub fn of(problem: &'a Problem) -> Self {
        let mut firsts = HashMap::new();
        let mut first = |(index, task)| *firsts.entry(identity(task)).or_insert(index);
        Self {
            problem,
            first_alike: problem.tasks.iter().enumerate().map(&mut first).collect(),
        }
    }

    /// The case under `time_limit`. A group's own limit is scaled by the same factor.
    fn task(&self, index: usize, time_limit: Duration) -> Task {
        let task = &self.problem.tasks[index];
        let mut rules = Rules::clone(&task.rules);
        let share = rules
            .limits
            .time
            .div_duration_f64(self.problem.limits().time);
        rules.limits.time = time_limit.mul_f64(share);
        Task {
            case: task.case.clone(),
            rules: Arc::new(rules),
        }
    }
}

/// Equal for two cases if every solution gets the same result on both.
pub fn identity(Task { case, rules }: &Task) -> String {
    let real = |path: &Path| path.real_path().unwrap_or_else(|_| path.to_owned());
    let files = (real(&case.input), case.answer.as_deref().map(real));
    let checking = (&rules.checker, &rules.interactor);
    let named_files = (&rules.input_file, &rules.output_file);
    let running = (rules.limits, &rules.args, &rules.files, named_files);
    format!("{:?}", (files, checking, running))
}

pub struct Runs<'a> {
    pub judge: Judge<'a>,
    cases: &'a CaseSet<'a>,
    pub submission: &'a Submission,
    time_limit: Duration,
    /// Indexed by the first of the identical cases.
    outcomes: HashMap<usize, Outcome>,
}

impl<'a> Runs<'a> {
    pub fn new(
        judge: Judge<'a>,
        cases: &'a CaseSet<'a>,
        submission: &'a Submission,
        time_limit: Duration,
    ) -> Self {
        Self {
            judge,
            cases,
            submission,
            time_limit,
            outcomes: HashMap::new(),
        }
    }

    pub fn problem(&self) -> &'a Problem {
        self.cases.problem
    }

    /// The same submission under another limit, keeping the runs whose results cannot depend on the
    /// change.
    pub fn under(&self, time_limit: Duration) -> Self {
        let mut outcomes = self.outcomes.clone();
        outcomes.retain(|&index, outcome| {
            let limits: Limits = self.cases.task(index, time_limit).rules.limits;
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
        &self.problem().tasks[index].case.name
    }

    /// The outcome of a case. If it has to be run, so are the cases `ahead`, in parallel, up to
    /// the first that fails if `stop_at_failure`.
    pub fn outcome(
        &mut self,
        index: usize,
        ahead: impl Iterator<Item = usize>,
        stop_at_failure: bool,
    ) -> Outcome {
        if self.known(index).is_none() {
            let is_enough = |outcome: &Outcome| stop_at_failure && !outcome.passed();
            self.run([index].into_iter().chain(ahead), is_enough);
        }
        let outcome = self.known(index);
        outcome.expect("the first case is always run").clone()
    }

    /// The outcome of a case, if it was run.
    pub fn known(&self, index: usize) -> Option<&Outcome> {
        self.outcomes.get(&self.cases.first_alike[index])
    }

    /// The cases that an expectation is about.
    pub fn cases_of(&self, expectation: &Expectation) -> Vec<usize> {
        let all = 0..self.problem().tasks.len();
        all.filter(|&index| expectation.covers(self.case_name(index)))
            .collect()
    }

    /// Runs those of `indices` that were not run yet, until `is_enough`.
    pub fn run(
        &mut self,
        indices: impl Iterator<Item = usize>,
        is_enough: impl Fn(&Outcome) -> bool + Sync,
    ) {
        let mut seen = HashSet::new();
        let first_alike = &self.cases.first_alike;
        let is_new =
            |&index: &usize| self.known(index).is_none() && seen.insert(first_alike[index]);
        let new: Vec<usize> = indices.filter(is_new).collect();
        let judge = |worker: &mut Worker, index| {
            let task = self.cases.task(index, self.time_limit);
            let outcome = worker.judge(&self.submission.program, &task, Recording::Never);
            (index, outcome)
        };
        let mut judged = Vec::new();
        self.judge.in_order(new, judge, |(index, mut outcome)| {
            if outcome.passed() {
                outcome.evidence = Evidence::default();
            }
            let flow = match is_enough(&outcome) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            };
            judged.push((first_alike[index], outcome));
            flow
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
        let has_timed_out = |runs: &Self| {
            let mut known = cases.iter().filter_map(|&index| runs.known(index));
            known.any(is_too_slow)
        };
        if !has_timed_out(self) {
            self.run(cases.iter().copied(), is_too_slow);
        }
        self.slowest(cases.iter().copied())
            .filter(|_| !has_timed_out(self))
    }

    /// The slowest run that the time limit has to leave room for.
    pub fn slowest_that_must_pass(&mut self) -> Option<Duration> {
        let expectations = self.submission.expectations();
        let lower_bounds = expectations.filter(|expectation| expectation.is_lower_bound);
        let cases: Vec<usize> = lower_bounds.flat_map(|each| self.cases_of(each)).collect();
        if cases.is_empty() || self.judge.builder.build(&self.submission.program).is_err() {
            return None;
        }
        self.time(&cases)
    }
}
