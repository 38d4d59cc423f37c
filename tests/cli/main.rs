//! The `judge` command, driven as a user would: a module for each topic.

#[path = "../support/mod.rs"]
mod support;

mod background;
mod bundle;
mod checkers;
mod help;
mod journey;
mod layouts;
mod listen;
mod packages;
mod problems;
mod reports;
mod running;
mod scaffold;
mod stress;
mod submit;
mod watch;
