//! Readers of problems.

pub mod archive;
pub mod cases;
pub mod icpc;
pub mod problem_toml;
pub mod workspace;
pub mod yaml;
