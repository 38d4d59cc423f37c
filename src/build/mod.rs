//! Turning a [`Program`](crate::model::Program) into something that can be run.

mod as_on_site;
mod builder;
mod cache;
pub mod cargo;
mod command_line;
mod compile;
mod compiler;
mod config;
mod copies;
mod cpu;
mod dependencies;
mod executable;
mod file_kinds;
mod headers;
mod inputs;
pub mod java;
mod language;
mod make_rules;
mod mentions;
mod packaged;
mod places;
mod plan;
mod precompiled;
mod recipe;
mod record;
mod services;
pub mod store;
mod toolchain;

pub use builder::Builder;
pub use config::{Additions, CONFIG_FILE, Config, Languages, ONLINE_JUDGE, Site};
pub use executable::{BuildError, Executable};
pub use file_kinds::is_editor_or_build_file;
pub use language::Language;
pub use record::{Inputs, Tree};
pub use services::Services;
