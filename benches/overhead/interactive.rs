//! Many short round trips between two programs.

pub fn round_trips(_: &crate::measure::Bench) {}
