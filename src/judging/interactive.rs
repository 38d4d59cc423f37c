//! A case in which the solution talks to an interactor.

use anyhow::{Result, ensure};

use super::{Outcome, Shown, Task, batch};
use crate::check::external::{Call, External, Protocol};
use crate::files;
use crate::process::{self, Ending, Launch, Limit, Scratch};

/// The verdict is the first of these that applies: the interactor failed; it rejected while the
/// solution was still running; the solution broke a limit or crashed; the interactor's decision.
pub fn judge(
    launch: &Launch,
    interactor: &External,
    task: &Task,
    log: &mut Scratch,
    feedback: &mut Scratch,
) -> Result<Outcome> {
    let is_icpc = interactor.protocol == Protocol::Icpc;
    let has_checker = task.rules.checker.is_some();
    ensure!(
        !(is_icpc && has_checker),
        "an icpc: interactor gives the verdict itself; leave out the checker"
    );
    let folder = log.empty()?;
    let (log, mut case) = (folder.join("output"), task.case.clone());
    // A testlib interactor that is mistaken for an ICPC one writes its log over the answer.
    if let Some(answer) = case.answer.as_mut().filter(|_| is_icpc) {
        let copy = folder.join(files::name(answer));
        files::copy(answer, &copy)?;
        *answer = copy;
    }
    let call = Call {
        case: &case,
        output: &log,
        feedback: feedback.empty()?,
        solution_limits: launch.limits,
    };
    let accepts = |ending| interactor.decision(ending) == Some(true);
    let dialogue = process::converse(launch, &interactor.launch(&call)?, accepts)?;
    let ruling = interactor.ruling("interactor", &dialogue.interactor, call.feedback);
    let is_settled = ruling.as_ref().map_or(true, |ruling| {
        !ruling.accepted && dialogue.interactor_ended_first
    });
    let failure =
        Outcome::of_ending(dialogue.solution.ending, launch.limits).filter(|_| !is_settled);
    let mut outcome = failure.unwrap_or_else(|| Outcome::of_ruling(ruling));
    if !is_settled && dialogue.solution.ending == Ending::Exceeded(Limit::Wall) {
        outcome.message += "; is every line flushed?";
    }
    if outcome.passed() && has_checker {
        outcome = batch::check_file(task, &log, feedback)?;
    }
    Ok(outcome
        .showing(Shown::Transcript(dialogue.transcript))
        .of_run(dialogue.solution))
}
