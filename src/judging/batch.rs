//! A case with an answer file.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::attempt::Attempt;
use crate::check::external::Call;
use crate::model::{Checker, Comparison, Outcome, Shown, Task, Verdict};
use crate::os::{Scratch, files};
use crate::run::{BatchRun, Launch};

const SHOWN_OUTPUT: u64 = 4 << 10;

pub fn judge(attempt: &mut Attempt, launch: &Launch, output: &mut Scratch) -> Result<Outcome> {
    let task = attempt.task;
    let mut run = BatchRun::start(attempt.runner, launch, Some(&task.case.input))?;
    let (finished, outcome);
    if let Checker::Builtin(comparison) =
        *task.rules.checker.as_ref().unwrap_or(&Checker::default())
    {
        let compared = compare(comparison, task, &mut run)?;
        finished = run.finish()?;
        outcome = match Outcome::of_ending(finished.ending, launch.limits) {
            Some(failure) => failure.showing(compared.evidence.shown),
            None => compared,
        };
    } else {
        let output = output.empty()?.join("output");
        save(&mut run, &output).context("cannot store the output for the checker")?;
        finished = run.finish()?;
        outcome = match Outcome::of_ending(finished.ending, launch.limits) {
            Some(failure) => failure,
            None => check_file(attempt, &output)?,
        }
        .showing(Shown::Output(files::read_start(&output, SHOWN_OUTPUT)?));
    }
    Ok(outcome.of_run(finished))
}

pub fn check_file(attempt: &mut Attempt, output: &Path) -> Result<Outcome> {
    let task = attempt.task;
    let checkers = match task.rules.checker.clone().unwrap_or_default() {
        Checker::Builtin(comparison) => {
            return compare(comparison, task, &mut files::open(output)?);
        }
        Checker::External(checkers) => checkers,
    };
    let mut outcome = Outcome::default();
    for checker in checkers {
        let score = outcome.score;
        outcome = Outcome::of_ruling(checker.check(
            attempt.builder,
            attempt.runner,
            &Call {
                case: &task.case,
                output,
                feedback: attempt.feedback.empty()?,
                solution_limits: task.rules.limits,
            },
        ));
        if !outcome.passed() {
            break;
        }
        outcome.score = outcome.score.or(score);
    }
    Ok(outcome)
}

fn compare(comparison: Comparison, task: &Task, output: &mut dyn Read) -> Result<Outcome> {
    let answer = task
        .case
        .answer
        .as_deref()
        .context("the case has no answer file")?;
    let compared = comparison.check(answer, output)?;
    let outcome = match (compared.mismatch, compared.largest_error) {
        (Some(mismatch), _) => Outcome::new(Verdict::WrongAnswer, mismatch.message)
            .showing(Shown::Difference(mismatch.difference)),
        (None, Some(error)) => {
            Outcome::new(Verdict::Accepted, format!("largest error {error:.2e}"))
        }
        (None, None) => Outcome::default(),
    };
    Ok(Outcome {
        largest_error: compared.largest_error,
        ..outcome
    })
}

fn save(run: &mut BatchRun, path: &Path) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(64 << 10, File::create(path)?);
    io::copy(run, &mut file)?;
    file.flush()
}
