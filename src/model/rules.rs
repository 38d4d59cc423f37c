//! How a case is run and checked.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::case::Case;
use super::limits::{Limits, Size, Time};
use super::program::Program;

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub limits: Limits,
    /// The solution's arguments.
    pub args: Vec<String>,
    /// `None` is the default checker, or none at all after an interactor.
    pub checker: Option<Checker>,
    /// The checker is a program named on the command line, so it applies to snapshot cases too.
    pub checks_every_case: bool,
    pub interactor: Option<External>,
    /// Folders whose files the solution finds in its working directory.
    pub files: Vec<PathBuf>,
    /// The case tests the problem's own binary, and means nothing for another solution.
    pub own_binary_only: bool,
    pub validator_args: ValidatorArgs,
}

impl Rules {
    /// The checkers and the interactor that are programs.
    pub fn tools(&self) -> impl Iterator<Item = &External> {
        let checkers = match &self.checker {
            Some(Checker::External(checkers)) => &checkers[..],
            _ => &[],
        };
        checkers.iter().chain(&self.interactor)
    }
}

/// A case and its rules.
#[derive(Clone)]
pub struct Task {
    pub case: Case,
    pub rules: Arc<Rules>,
}

impl Task {
    pub fn is_snapshot(&self) -> bool {
        self.case.answer.is_none() && self.rules.interactor.is_none()
    }
}

#[derive(Clone, Debug)]
pub enum Checker {
    Builtin(Comparison),
    /// Every one of them has to accept.
    External(Vec<External>),
}

impl Default for Checker {
    fn default() -> Self {
        Self::Builtin(Comparison::Tokens(TokenRules::default()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Exact,
    Tokens(TokenRules),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TokenRules {
    pub ignore_case: bool,
    pub exact_space: bool,
    pub keep_byte_order_mark: bool,
    /// Take numbers as written. The ICPC default validator rounds them to doubles.
    pub exact_numbers: bool,
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
}

impl TokenRules {
    pub fn within(tolerance: f64) -> Self {
        Self {
            exact_numbers: true,
            absolute_tolerance: Some(tolerance),
            relative_tolerance: Some(tolerance),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Icpc,
    Testlib,
}

/// A checker or an interactor that is a program.
#[derive(Clone, Debug)]
pub struct External {
    pub protocol: Protocol,
    pub program: Program,
    pub args: Vec<String>,
    /// Its CPU time; by default that follows the solution's limit.
    pub time: Option<Duration>,
    /// The score at which a testlib program accepts, if the user stated it.
    pub full_score: Option<f64>,
}

impl External {
    pub fn new(protocol: Protocol, program: Program) -> Self {
        Self {
            protocol,
            program,
            args: Vec::new(),
            time: None,
            full_score: None,
        }
    }
}

/// The arguments of a case's input validators.
#[derive(Clone, Debug, Default)]
pub struct ValidatorArgs {
    pub for_all: Vec<String>,
    /// By a validator's file name, with or without its extension.
    pub by_name: BTreeMap<String, Vec<String>>,
}

/// Settings from the command line, which go before a problem's own.
#[derive(Clone, Default)]
pub struct Overrides {
    pub time: Option<Time>,
    pub memory: Option<Size>,
    pub output: Option<Size>,
    pub checker: Option<Checker>,
    pub interactor: Option<External>,
}

impl Overrides {
    pub fn apply(&self, rules: &Rules) -> Rules {
        Rules {
            limits: rules.limits.with(self.time, self.memory, self.output),
            checker: self.checker.clone().or(rules.checker.clone()),
            checks_every_case: matches!(self.checker, Some(Checker::External(_))),
            interactor: self.interactor.clone().or(rules.interactor.clone()),
            ..rules.clone()
        }
    }

    pub fn apply_to_all(&self, tasks: &mut [Task]) {
        // Neighbours nearly always share their rules, and keep sharing them.
        for run in tasks.chunk_by_mut(|a, b| Arc::ptr_eq(&a.rules, &b.rules)) {
            let rules = Arc::new(self.apply(&run[0].rules));
            run.iter_mut().for_each(|task| task.rules = rules.clone());
        }
    }
}
