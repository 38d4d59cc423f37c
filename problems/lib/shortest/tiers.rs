//! What to prepare, and when.
//!
//! Better estimates take longer to prepare, and nobody knows beforehand how hard the
//! input is. So each tier has a threshold in nodes: about as many as the tier before
//! could search in the time that it takes to build. It is built once the nodes
//! searched and expected reach that threshold, and so never takes much longer than
//! the search has already.

/// A threshold, and what is built there.
pub type Tier<T> = (u64, T);

/// The goal's rows, with the group of each tile: 5-5-5, 6-6-3 and 7-7-1.
pub const PARTITIONS_4X4: [Tier<&str>; 3] = [
    (100_000, "aaab caab ccbb ccb_"),
    (60_000_000, "aaab ccbb ccbb ccb_"),
    (200_000_000, "aaab aaaa cccc ccc_"),
];

/// 5-5-5-5-4 and 6-6-6-6. The second is `best-single` of clausecker/24puzzle.
pub const PARTITIONS_5X5: [Tier<&str>; 2] = [
    (5_000_000, "aabbb aabbc adecc ddecc ddee_"),
    (400_000_000, "aabbb aabbb aacdd cccdd ccdd_"),
];

/// The length of the duplicate move sequences to refuse.
pub const PRUNING: [Tier<usize>; 3] = [(0, 2), (500_000, 8), (8_000_000, 10)];

/// Each bound takes 5 to 10 times the nodes of the one before. So a board that is not
/// solved yet is expected to take this many times those of its last bound.
pub const OUTLOOK: u64 = 12;

/// The best of some tiers that has been built, and the work done towards the next.
pub struct Tiered<T> {
    pub best: Option<T>,
    pub nodes: u64,
    /// How many of the tiers have been built or passed over.
    pub reached: usize,
}

impl<T> Default for Tiered<T> {
    fn default() -> Self {
        Tiered {
            best: None,
            nodes: 0,
            reached: 0,
        }
    }
}

impl<T> Tiered<T> {
    /// Builds the last tier whose threshold `more` nodes would reach, if it is a new one.
    pub fn upgrade<Plan: Copy, E>(
        &mut self,
        tiers: &[Tier<Plan>],
        more: u64,
        build: impl FnOnce(Plan) -> Result<T, E>,
    ) -> Result<(), E> {
        let due = tiers.partition_point(|tier| tier.0 <= self.nodes + more);
        if due > self.reached {
            self.best = Some(build(tiers[due - 1].1)?);
            self.reached = due;
        }
        Ok(())
    }
}
