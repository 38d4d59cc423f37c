//! Workspaces with many problems, and problems with many cases.

pub fn workspaces(_: &crate::measure::Bench) {}
