//! The runner of real processes.

use std::any::Any;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::runner::{Child, Runner};
use crate::os::Process;
use crate::os::process::{Exit, Interest, Launch, Reading, Ready};

/// Starts real processes, while a [`Session`](crate::os::Session) lives.
pub struct System;

impl Runner for System {
    fn start(&self, launch: &Launch, input: Option<&Path>) -> Result<Box<dyn Child>> {
        Ok(Box::new(Process::start(launch, input)?))
    }

    fn start_pair(&self, first: &Launch, second: &Launch) -> Result<[Box<dyn Child>; 2]> {
        let [first, second] = Process::start_pair(first, second)?;
        Ok([Box::new(first), Box::new(second)])
    }
}

impl Child for Process {
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn wait(
        &self,
        interest: Interest,
        partner: Option<(&dyn Child, Interest)>,
        timeout: Duration,
    ) -> io::Result<[Ready; 2]> {
        let partner = partner.map(|(child, interest)| {
            let process = (child as &dyn Any).downcast_ref();
            (process.expect("partners have one runner"), interest)
        });
        Process::wait(self, interest, partner, timeout)
    }

    fn read_output(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Process::read_output(self, buffer)
    }

    fn read_errors(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Process::read_errors(self, buffer)
    }

    fn write_input(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Process::write_input(self, bytes)
    }

    fn close_input(&mut self) {
        Process::close_input(self);
    }

    fn sleeps_with_no_input(&self) -> bool {
        Process::sleeps_with_no_input(self)
    }

    fn output_may_be_full(&self) -> bool {
        Process::output_may_be_full(self)
    }

    fn sample(&mut self) -> Reading {
        Process::sample(self)
    }

    fn kill(&mut self) {
        Process::kill(self);
    }

    fn collect(&mut self) -> io::Result<Exit> {
        Process::collect(self)
    }
}
