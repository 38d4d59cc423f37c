//! What each command does.

pub mod bundle;
pub mod listen;
pub mod scaffold;
pub mod select;
pub mod stress;
pub mod submit;
pub mod watch;
