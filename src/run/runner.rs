//! What supervision needs of a system.

use std::any::Any;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::os::process::{Exit, Interest, Launch, Reading, Ready};

/// Starts programs.
pub trait Runner: Send + Sync {
    /// Starts a program on `input`, or on no input.
    fn start(&self, launch: &Launch, input: Option<&Path>) -> Result<Box<dyn Child>>;

    /// Starts, in this order, two programs whose input the calling thread writes.
    fn start_pair(&self, first: &Launch, second: &Launch) -> Result<[Box<dyn Child>; 2]>;
}

/// A program and all its descendants. Dropping it kills them.
///
/// Only `wait` blocks. The program's writes never fail for want of a reader, and it sees
/// end-of-file only after `close_input`.
pub trait Child: Any + Send {
    /// The clock by which `wait` times out.
    fn now(&self) -> Instant;

    /// Sleeps until this program or its partner from `start_pair` is ready, or for `timeout`.
    /// Returns what is ready of this one, and of the partner.
    fn wait(
        &self,
        interest: Interest,
        partner: Option<(&dyn Child, Interest)>,
        timeout: Duration,
    ) -> io::Result<[Ready; 2]>;

    /// Reads the standard output that is there; 0 when there is none now.
    fn read_output(&mut self, buffer: &mut [u8]) -> io::Result<usize>;

    /// The same for standard error.
    fn read_errors(&mut self, buffer: &mut [u8]) -> io::Result<usize>;

    /// Writes as much as there is room for.
    fn write_input(&mut self, bytes: &[u8]) -> io::Result<usize>;

    fn close_input(&mut self);

    /// Whether it has read all that was written to it, and sleeps. Never true of a program that
    /// is still being started, or whose end `wait` does not report yet.
    fn sleeps_with_no_input(&self) -> bool;

    /// Whether so much output is unread that it may be blocked in a write.
    fn output_may_be_full(&self) -> bool;

    fn sample(&mut self) -> Reading;

    /// Asks for its end, which `wait` then reports.
    fn kill(&mut self);

    /// Call once, after `wait` has said that it ended.
    fn collect(&mut self) -> io::Result<Exit>;
}
