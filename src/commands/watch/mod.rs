//! `judge test --watch`.

pub mod changes;
