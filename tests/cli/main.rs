//! The `judge` command, driven as a user would: a module for each topic.

#[path = "../support/mod.rs"]
mod support;

mod checkers;
mod layouts;
mod packages;
mod problems;
mod reports;
mod running;
