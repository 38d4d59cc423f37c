//! Turns a conflict into a short clause that rules it out.

use super::trail::{Lit, Reason, Trail};

const DEEPEST_MINIMISING: u32 = 30;

#[derive(Default)]
pub struct Learner {
    /// For each variable met: whether the new clause holds or implies it.
    covered: Vec<Option<bool>>,
    met: Vec<Lit>,
    causes: Vec<Lit>,
}

/// Adds to the list the true literals that made a reason imply a literal, or fail.
type Explain<'a> = &'a dyn Fn(Reason, Option<Lit>, &mut Vec<Lit>);

impl Learner {
    /// The clause, latest level first, and the literals that took part. The
    /// clause is empty if no decision is to blame.
    pub fn learn(
        &mut self,
        trail: &Trail,
        explain: Explain,
        (reason, lit): (Reason, Option<Lit>),
    ) -> (Vec<Lit>, &mut [Lit]) {
        self.covered.resize(trail.origins.len(), None);
        for lit in self.met.drain(..) {
            self.covered[lit.var()] = None;
        }
        self.causes.extend(lit);
        explain(reason, lit.map(|lit| !lit), &mut self.causes);
        let level = |lit: &Lit| trail.origin(*lit).level;
        let top = self.causes.iter().map(level).max().unwrap_or(0);

        // Replace the causes of the top level by their own, until one is left.
        let (mut clause, mut pending) = (Vec::new(), 0);
        for &lit in trail.lits.iter().rev() {
            while let Some(cause) = self.causes.pop() {
                if self.covered[cause.var()].is_none() && level(&cause) > 0 {
                    self.meet(cause, true);
                    if level(&cause) == top {
                        pending += 1;
                    } else {
                        clause.push(!cause);
                    }
                }
            }
            if self.covered[lit.var()].is_some() {
                pending -= 1;
                if pending == 0 {
                    clause.push(!lit);
                    break;
                }
                explain(trail.origin(lit).reason, Some(lit), &mut self.causes);
            }
        }
        let involved = self.met.len();
        clause.retain(|&lit| level(&lit) == top || !self.is_implied(trail, explain, !lit, 0));
        clause.sort_by_key(|lit| !level(lit));
        (clause, &mut self.met[..involved])
    }

    /// Whether `lit` follows from the covered literals set before it.
    fn is_implied(&mut self, trail: &Trail, explain: Explain, lit: Lit, depth: u32) -> bool {
        let origin = trail.origin(lit);
        if origin.level == 0 || origin.reason == Reason::Given || depth > DEEPEST_MINIMISING {
            return origin.level == 0;
        }
        let start = self.causes.len();
        explain(origin.reason, Some(lit), &mut self.causes);
        let implied = (start..self.causes.len()).all(|at| {
            let cause = self.causes[at];
            self.covered[cause.var()].unwrap_or_else(|| {
                let covered = self.is_implied(trail, explain, cause, depth + 1);
                self.meet(cause, covered);
                covered
            })
        });
        self.causes.truncate(start);
        implied
    }

    fn meet(&mut self, lit: Lit, covered: bool) {
        self.covered[lit.var()] = Some(covered);
        self.met.push(lit);
    }
}
