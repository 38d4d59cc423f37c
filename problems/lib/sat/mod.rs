//! Conflict-driven clause learning (Marques-Silva and Sakallah 1999) over a
//! theory: rules that propagate by their own code and explain on demand.

mod clauses;
mod learn;
mod order;
pub mod trail;

use self::trail::{Lit, Reason, Step, Trail};

/// The sweep alone decides until this many conflicts: it is best on easy boards.
const SWEEP_CONFLICTS: u64 = 100;
const RESTART_CONFLICTS: u64 = 200;

pub trait Theory {
    /// Sets what follows from `lit` having become true.
    fn propagate(&mut self, trail: &mut Trail, lit: Lit) -> Step;

    /// Adds to `causes` the true literals that made `rule` imply `lit`, or fail.
    fn explain(&self, trail: &Trail, rule: u32, lit: Option<Lit>, causes: &mut Vec<Lit>);
}

#[derive(Default)]
pub struct Search {
    pub trail: Trail,
    clauses: clauses::Clauses,
    learner: learn::Learner,
    order: order::Order,
    propagated: usize,
    impossible: bool,
    conflicts: u64,
    forgettings: u64,
}

impl Search {
    /// The search is satisfied once all of `sweep` is set without a conflict.
    pub fn new(vars: usize, sweep: Vec<Lit>) -> Search {
        let mut search = Search::default();
        search.trail.add_vars(vars);
        search.order = order::Order::new(vars, sweep);
        search
    }

    /// Demands that one of `lits` holds. Every decision is taken back.
    pub fn require(&mut self, lits: &[Lit]) {
        self.backtrack(0);
        let mut lits = lits.to_vec();
        lits.retain(|&lit| !self.trail.holds(!lit));
        match lits[..] {
            [] => self.impossible = true,
            [lit] => _ = self.trail.imply(lit, Reason::Given),
            _ => _ = self.clauses.add(&lits, 0),
        }
    }

    /// Whether all can be satisfied. `None` if the `effort`, in propagations,
    /// ran out first; the next call then carries on.
    pub fn run(&mut self, theory: &mut impl Theory, effort: &mut u64) -> Option<bool> {
        while !self.impossible {
            if let Some(&lit) = self.trail.lits.get(self.propagated) {
                *effort = effort.checked_sub(1)?;
                self.propagated += 1;
                let step = theory.propagate(&mut self.trail, lit);
                let step = step.and_then(|()| self.clauses.propagate(&mut self.trail, !lit));
                step.unwrap_or_else(|conflict| self.recover(theory, conflict));
            } else if let Some(lit) = self.order.next(&self.trail) {
                self.trail.decisions.push(self.trail.lits.len());
                self.trail.set(lit, Reason::Given);
            } else {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Learns a clause, and jumps back to where it propagates.
    fn recover(&mut self, theory: &impl Theory, conflict: (Reason, Option<Lit>)) {
        let (trail, clauses) = (&self.trail, &self.clauses);
        let explain = |reason, lit, causes: &mut Vec<Lit>| match reason {
            Reason::Given => {}
            Reason::Both(first, second) => causes.extend(&[first, second]),
            Reason::Rule(rule) => theory.explain(trail, rule, lit, causes),
            Reason::Clause(clause) => {
                let others = clauses.lits(clause).iter().map(|&other| !other);
                causes.extend(others.filter(|&cause| Some(!cause) != lit));
            }
        };
        let (clause, involved) = self.learner.learn(trail, &explain, conflict);
        self.conflicts += 1;
        if self.conflicts > SWEEP_CONFLICTS {
            self.order.favour(involved);
        }
        if clause.len() < 2 {
            return self.require(&clause);
        }
        let mut levels: Vec<_> = clause.iter().map(|&lit| trail.origin(lit).level).collect();
        levels.dedup();
        self.backtrack(levels[1] as usize);
        let stored = self.clauses.add(&clause, levels.len() as u32);
        self.trail.set(clause[0], Reason::Clause(stored));
        if self.conflicts % RESTART_CONFLICTS == 0 {
            self.backtrack(0);
            // Ever more rarely, so that the search must end.
            if self.conflicts > (self.forgettings + 1) * (4000 + 50 * self.forgettings) {
                self.forgettings += 1;
                self.clauses.forget();
            }
        }
    }

    fn backtrack(&mut self, level: usize) {
        if let Some(&start) = self.trail.decisions.get(level) {
            self.trail.decisions.truncate(level);
            self.propagated = start;
            for lit in self.trail.lits.drain(start..) {
                self.trail.holds[lit.index()] = false;
                self.order.reopen(lit);
            }
        }
    }
}
