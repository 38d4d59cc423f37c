//! Stored clauses, each watched by its first two literals.

use super::trail::{Lit, Reason, Step, Trail};
use std::mem;

#[derive(Default)]
pub struct Clauses {
    /// Each with its glue: the levels that it spanned when learnt, or else 0.
    clauses: Vec<(Box<[Lit]>, u32)>,
    /// For each literal, 0 or one more than the number of its list in `watches`.
    /// Most never get a list, and a small board feels each page touched.
    lists: Vec<u32>,
    /// Clauses, each with a literal that spares a look at it while it holds.
    watches: Vec<Vec<(u32, Lit)>>,
}

impl Clauses {
    pub fn lits(&self, clause: u32) -> &[Lit] {
        &self.clauses[clause as usize].0
    }

    /// Stores a clause of two literals or more, and returns its number.
    pub fn add(&mut self, lits: &[Lit], glue: u32) -> u32 {
        let clause = self.clauses.len() as u32;
        self.clauses.push((lits.into(), glue));
        self.watch(lits[0], clause, lits[1]);
        self.watch(lits[1], clause, lits[0]);
        clause
    }

    fn watch(&mut self, lit: Lit, clause: u32, blocker: Lit) {
        if self.lists.len() <= lit.index() {
            self.lists.resize(lit.index() + 1, 0);
        }
        let list = &mut self.lists[lit.index()];
        if *list == 0 {
            self.watches.push(Vec::new());
            *list = self.watches.len() as u32;
        }
        self.watches[*list as usize - 1].push((clause, blocker));
    }

    /// Sets what follows from `failed` having become false.
    #[inline]
    pub fn propagate(&mut self, trail: &mut Trail, failed: Lit) -> Step {
        let list = match self.lists.get(failed.index()) {
            None | Some(0) => return Ok(()),
            Some(&list) => list as usize - 1,
        };
        let mut watches = mem::take(&mut self.watches[list]);
        let mut step = Ok(());
        watches.retain_mut(|&mut (clause, ref mut blocker)| {
            if trail.holds(*blocker) || step.is_err() {
                return true;
            }
            let lits = &mut self.clauses[clause as usize].0;
            let at = usize::from(lits[1] == failed);
            *blocker = lits[1 - at];
            if trail.holds(*blocker) {
                return true;
            }
            if let Some(spare) = (2..lits.len()).find(|&i| !trail.holds(!lits[i])) {
                lits.swap(at, spare);
                let lit = lits[at];
                self.watch(lit, clause, *blocker);
                return false;
            }
            step = trail.imply(*blocker, Reason::Clause(clause));
            true
        });
        self.watches[list] = watches;
        step
    }

    /// Drops the worse half of what was learnt. No decision may be standing, as
    /// this renumbers the clauses.
    pub fn forget(&mut self) {
        let mut old = mem::take(self).clauses;
        old.reverse();
        old.sort_by_key(|clause| clause.1);
        let lasting = old.partition_point(|clause| clause.1 <= 2);
        for (lits, glue) in old[..(lasting + old.len()) / 2].iter().rev() {
            self.add(lits, *glue);
        }
    }
}
