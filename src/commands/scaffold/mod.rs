//! Makes workspaces, problems and cases. Nothing here overwrites a file.

pub mod case;
pub mod name;
pub mod origin;
pub mod problem;
mod template;
pub mod workspace;
