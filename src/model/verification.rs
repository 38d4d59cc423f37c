//! What `judge verify` finds.

use std::time::Duration;

use super::case::Case;
use super::outcome::{Outcome, Verdict};

#[derive(Default)]
pub struct Verification {
    pub time_limit: Duration,
    pub time_limit_is_derived: bool,
    pub submissions: Vec<Judged>,
    /// Submissions that cannot be run here, each with the reason.
    pub skipped: Vec<(String, String)>,
    /// What is wrong with the problem besides its submissions.
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

impl Verification {
    pub fn passed(&self) -> bool {
        let is_as_expected = |judged: &Judged| judged.unexpected.is_none();
        self.errors.is_empty() && self.submissions.iter().all(is_as_expected)
    }
}

/// How one submission did.
pub struct Judged {
    pub name: String,
    pub expected: String,
    pub verdict: Verdict,
    /// For a scoring problem.
    pub score: Option<f64>,
    pub group_scores: Vec<(String, f64)>,
    pub slowest: Duration,
    /// The case behind an unexpected result, or else behind the verdict.
    pub deciding_case: Option<(Case, Outcome)>,
    /// How it missed what was expected of it.
    pub unexpected: Option<String>,
}
