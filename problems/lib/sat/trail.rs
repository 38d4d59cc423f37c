//! The assignment so far: which literals hold, since when, and why.

/// A variable or its negation.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lit(u32);

impl Lit {
    pub fn of(var: usize) -> Lit {
        Lit(2 * var as u32)
    }

    pub fn var(self) -> usize {
        self.index() / 2
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::ops::Not for Lit {
    type Output = Lit;

    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reason {
    /// A decision, or a fact of the problem.
    #[default]
    Given,
    Clause(u32),
    Both(Lit, Lit),
    /// A rule of the theory, which spells it out only when asked.
    Rule(u32),
}

/// Fails with a reason that cannot hold, alone or along with a true literal.
pub type Step = Result<(), (Reason, Option<Lit>)>;

#[derive(Clone, Default)]
pub struct Origin {
    pub reason: Reason,
    /// How many decisions, and how many literals, came before.
    pub level: u32,
    pub time: u32,
}

#[derive(Default)]
pub struct Trail {
    pub(super) holds: Vec<bool>,
    pub(super) origins: Vec<Origin>,
    pub(super) lits: Vec<Lit>,
    /// Where in `lits` each decision stands.
    pub(super) decisions: Vec<usize>,
}

impl Trail {
    /// Adds `count` variables and returns the first.
    pub fn add_vars(&mut self, count: usize) -> Lit {
        let first = self.origins.len();
        self.origins.resize(first + count, Origin::default());
        self.holds.resize(2 * (first + count), false);
        Lit::of(first)
    }

    pub fn holds(&self, lit: Lit) -> bool {
        self.holds[lit.index()]
    }

    pub fn is_open(&self, lit: Lit) -> bool {
        self.holds(lit) == self.holds(!lit)
    }

    pub fn origin(&self, lit: Lit) -> &Origin {
        &self.origins[lit.var()]
    }

    #[inline]
    pub fn imply(&mut self, lit: Lit, reason: Reason) -> Step {
        if self.holds(!lit) {
            return Err((reason, Some(!lit)));
        }
        if !self.holds(lit) {
            self.set(lit, reason);
        }
        Ok(())
    }

    /// As `imply`, for a literal known to be open.
    #[inline]
    pub fn set(&mut self, lit: Lit, reason: Reason) {
        self.holds[lit.index()] = true;
        let origin = &mut self.origins[lit.var()];
        origin.reason = reason;
        origin.level = self.decisions.len() as u32;
        origin.time = self.lits.len() as u32;
        self.lits.push(lit);
    }
}
