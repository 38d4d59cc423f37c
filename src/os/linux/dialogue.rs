//! Supervises two programs that talk to each other: their limits, and the order of their ends.

use std::time::{Duration, Instant};
use std::{io, mem};

use anyhow::Result;

use super::closing::{Situation, Step, next_step};
use super::cores::Pinned;
use super::relay::Relay;
use crate::model::{Ending, Finished, Speaker, Transcript};
use crate::run::Launch;
use crate::run::Runner;

/// The least time between two looks at an interactor that has outlived the solution.
const SHORTEST_PAUSE: Duration = Duration::from_micros(200);

pub struct Dialogue {
    pub solution: Finished,
    pub interactor: Finished,
    /// The interactor's end owes nothing to the solution's.
    pub interactor_ended_first: bool,
    /// The interactor waited for more after the solution had exited, and got end-of-file.
    pub interactor_met_end: bool,
    /// How long both were waiting.
    pub idle: Duration,
    pub transcript: Transcript,
}

/// What is known once the solution has ended before the interactor.
struct Closing {
    since: Instant,
    interactor_cpu: Duration,
    was_answered: bool,
    /// A program of several processes can look asleep for a moment, so it takes two looks.
    looked_asleep: bool,
    step: Step,
}

struct Supervisor {
    relay: Relay,
    interactor_time: Duration,
    /// The interactor's CPU time up to the last traffic. What it uses in silence after that is not
    /// the solution's doing, so an interactor that hangs breaks its own limit first.
    time_answering: Duration,
    closing: Option<Closing>,
}

/// Runs both to their ends. If the interactor ends in a way that `accepts` refuses, the verdict is
/// settled and the solution is killed; if the solution fails, the interactor is.
pub fn converse(
    _: &dyn Runner,
    solution: &Launch,
    interactor: &Launch,
    accepts: impl Fn(&Finished) -> bool,
) -> Result<Dialogue> {
    let pinned = Pinned::to_a_free_core();
    let core = pinned.as_ref().map(|pinned| pinned.core);
    let mut run = Supervisor {
        relay: Relay::start(solution, interactor, core)?,
        interactor_time: interactor.limits.time,
        time_answering: Duration::ZERO,
        closing: None,
    };
    while !run.relay.interactor.has_ended() {
        run.advance()?;
        run.close_interactor()?;
    }
    let was_stopped = run.relay.solution.running.meter().exceeded().is_some();
    let interactor = run.relay.interactor.running.finish();
    if !interactor.as_ref().is_ok_and(accepts) {
        run.relay.solution.running.kill();
    }
    while !run.relay.solution.has_ended() {
        if !run.relay.solution.has_backlog() {
            run.relay.solution.close_input();
        }
        run.advance()?;
    }
    let Supervisor { relay, closing, .. } = run;
    let step = closing.map(|closing| closing.step);
    let exited_first = relay.interactor.running.ended_at() < relay.solution.running.ended_at();
    Ok(Dialogue {
        solution: relay.solution.running.finish()?,
        interactor: interactor?,
        interactor_ended_first: !was_stopped && (exited_first || step == Some(Step::Wait)),
        interactor_met_end: step == Some(Step::AnswerWithEnd),
        idle: relay.solution.running.meter().idle(),
        transcript: relay.transcript,
    })
}

impl Supervisor {
    /// Relays until something other than a message happens, or a sample is due.
    fn advance(&mut self) -> io::Result<()> {
        while self.relay.carry_burst()? && !self.until_next_sample().is_zero() {}
        let waiting = self
            .closing
            .as_ref()
            .filter(|closing| closing.step == Step::Wait);
        let pause = waiting.map(|closing| (closing.since.elapsed() / 2).max(SHORTEST_PAUSE));
        let timeout = self.until_next_sample().min(pause.unwrap_or(Duration::MAX));
        self.relay.attend(timeout)?;
        if self.until_next_sample().is_zero() {
            self.enforce_limits()?;
        }
        Ok(())
    }

    fn until_next_sample(&self) -> Duration {
        let parties = [&self.relay.solution, &self.relay.interactor].into_iter();
        let living = parties.filter(|party| !party.has_ended());
        let waits = living.map(|party| party.running.until_next_sample());
        waits.min().unwrap_or(Duration::MAX)
    }

    fn enforce_limits(&mut self) -> io::Result<()> {
        let of_solution = self.relay.solution.running.sample();
        let of_interactor = self.relay.interactor.running.sample();
        let busy = of_solution.busy || of_interactor.busy || self.relay.is_behind()?;
        let Relay {
            solution,
            interactor,
            has_moved,
            ..
        } = &mut self.relay;
        if !interactor.has_ended() {
            // When both wait, it is the solution's time that runs out.
            let excused = busy || !solution.has_ended();
            interactor
                .running
                .enforce(&of_interactor, excused, Duration::ZERO);
        }
        if mem::take(has_moved) {
            self.time_answering = interactor.running.meter().cpu();
        }
        // A solution that left a flood of queries behind still pays for their answers.
        if !solution.has_ended() || interactor.has_backlog() {
            let excused = busy || solution.has_ended();
            solution
                .running
                .enforce(&of_solution, excused, self.time_answering);
        }
        Ok(())
    }

    /// Takes the next step with an interactor that has outlived the solution.
    fn close_interactor(&mut self) -> io::Result<()> {
        let relay = &mut self.relay;
        let Some((ending, _)) = relay.solution.running.outcome() else {
            return Ok(());
        };
        let cpu = relay.interactor.running.meter().cpu();
        let closing = self.closing.get_or_insert_with(|| Closing {
            since: Instant::now(),
            interactor_cpu: cpu,
            was_answered: relay.transcript.last_speaker() == Some(Speaker::Interactor),
            looked_asleep: false,
            step: Step::Wait,
        });
        let has_ended = relay.interactor.has_ended();
        if closing.step != Step::Wait || has_ended && ending == Ending::Exited(0) {
            return Ok(());
        }
        let looks_asleep = !has_ended
            && relay.interactor.has_read_all()
            && !relay.interactor.running.sample().busy
            && !relay.is_behind()?;
        closing.step = next_step(&Situation {
            solution: ending,
            was_answered: closing.was_answered,
            is_waiting: mem::replace(&mut closing.looked_asleep, looks_asleep) && looks_asleep,
            has_backlog: relay.interactor.has_backlog(),
            cpu_since: cpu - closing.interactor_cpu,
            cpu_left: self.interactor_time.saturating_sub(closing.interactor_cpu),
        });
        match closing.step {
            Step::Wait => {}
            Step::Kill => relay.interactor.running.kill(),
            Step::AnswerWithEnd | Step::OfferEnd => relay.interactor.close_input(),
        }
        Ok(())
    }
}
