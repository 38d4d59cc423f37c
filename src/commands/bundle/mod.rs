//! A solution as one file.

pub mod check;
pub mod rust;
