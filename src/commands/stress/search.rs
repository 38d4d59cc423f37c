//! Looks for an input on which a solution fails, then for a small one.
//!
//! Rounds run on all cores but are taken in order, and every budget counts rounds, never seconds.
//! So a seed gives the same result with any number of threads.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};

use super::cut;
use super::round::{Finding, Round, Schedule};
use super::tester::Tester;
use crate::judging::Worker;
use crate::model::Verdict;

/// Beyond this, shrinking skips more and more sizes.
const EVERY_SIZE_UP_TO: u64 = 128;
/// How many failing inputs of the smallest size are compared.
const ENOUGH_FAILURES: usize = 10;

pub struct Search<'a> {
    pub tester: Tester<'a>,
    pub schedule: Schedule,
}

impl Search<'_> {
    /// The first round that fails. `passed` hears of each one before it.
    pub fn first_failure(&self, mut passed: impl FnMut(Round) + Send) -> Result<Option<Finding>> {
        let rounds = (0..self.schedule.runs.get()).map(|index| self.schedule.round(index));
        let attempt = |worker: &mut Worker, round| (round, self.tester.try_round(worker, round));
        let take = |(round, result): (Round, Result<Option<Finding>>)| match result.transpose() {
            Some(end) => ControlFlow::Break(end),
            None => {
                passed(round);
                ControlFlow::Continue(())
            }
        };
        let found = self
            .tester
            .judge
            .in_order(rounds, attempt, take)
            .transpose()?;
        self.tester.ensure_some_input(self.schedule.last())?;
        Ok(found)
    }

    /// After a search that found nothing: fails if it tried one input over and over, and gives a
    /// warning if it tried few.
    pub fn check_variety(&self) -> Result<Option<String>> {
        const ADVICE: &str = "its first argument is the seed to use, and its second the size";
        let runs = self.schedule.runs.get() as usize;
        let different = self.tester.different_inputs().unwrap_or(runs);
        ensure!(
            different > 1 || runs == 1,
            "the generator printed the same input in all {runs} rounds; {ADVICE}"
        );
        let is_few = different <= runs / 10;
        Ok(is_few
            .then(|| format!("the generator printed only {different} different inputs; {ADVICE}")))
    }

    /// Replaces `finding` by smaller ones while it can, and hands each to `keep`. After an error it
    /// is the best so far.
    pub fn shrink(
        &self,
        finding: &mut Finding,
        mut say: impl FnMut(&str),
        mut keep: impl FnMut(&Finding) -> Result<()> + Send,
    ) -> Result<()> {
        let next = |&size: &u64| match size {
            ..EVERY_SIZE_UP_TO => Some(size + 1),
            _ => Some(size + size / 16),
        };
        let found_at = finding.round.size;
        let smaller = std::iter::successors(Some(1), next).take_while(|&size| size < found_at);
        for size in smaller.chain([found_at]) {
            say(&format!("trying size {size}"));
            if self.try_size(size, finding, &mut keep)? {
                break;
            }
        }
        if self.tester.can_validate() {
            cut::minimise(&self.tester, finding, say, keep)?;
        }
        Ok(())
    }

    /// Whether some seed gives a failing input of this size that is smaller than `best`.
    fn try_size(
        &self,
        size: u64,
        best: &mut Finding,
        mut keep: impl FnMut(&Finding) -> Result<()> + Send,
    ) -> Result<bool> {
        // Seeds that the search did not use; more of them where rounds are cheap and matter most.
        let first = self.schedule.last().seed.wrapping_add(1);
        let rounds = (0..(1000 / size).clamp(10, 200)).map(|offset| Round {
            seed: first.wrapping_add(offset),
            size,
        });
        let (mut failures, mut improved) = (0, false);
        let attempt = |worker: &mut Worker, round| self.tester.try_round(worker, round);
        let take = |result: Result<Option<Finding>>| match result {
            Err(error) => ControlFlow::Break(Err(error)),
            Ok(None) => ControlFlow::Continue(()),
            Ok(Some(found)) => {
                failures += 1;
                // Each of these takes the whole time limit.
                let is_slow = found.outcome.verdict == Verdict::TimeLimit;
                if found.size() < best.size() {
                    (*best, improved) = (found, true);
                    if let Err(error) = keep(best) {
                        return ControlFlow::Break(Err(error));
                    }
                }
                match is_slow || failures == ENOUGH_FAILURES {
                    true => ControlFlow::Break(Ok(())),
                    false => ControlFlow::Continue(()),
                }
            }
        };
        self.tester
            .judge
            .in_order(rounds, attempt, take)
            .transpose()?;
        Ok(improved)
    }
}
