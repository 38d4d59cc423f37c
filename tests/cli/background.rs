//! A `judge` that keeps running, and the lines that it prints.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::support::{Folder, JUDGE};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Background {
    child: Child,
    lines: Receiver<String>,
}

impl Background {
    pub fn start(folder: &Folder, arguments: &str) -> Self {
        Self::of(folder.program(JUDGE), arguments)
    }

    pub fn of(mut command: Command, arguments: &str) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        command.args(shlex::split(arguments).unwrap());
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        let child = command.spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(reader).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// What it prints up to and with the next line that holds `mark`.
    pub fn until(&self, mark: &str) -> String {
        let mut text = String::new();
        loop {
            let line = self.lines.recv_timeout(PATIENCE);
            let line = line.unwrap_or_else(|_| panic!("no `{mark}` after:\n{text}"));
            text += &format!("{line}\n");
            if line.contains(mark) {
                return text;
            }
        }
    }

    /// Its exit status, and the rest of what it printed.
    pub fn end(mut self) -> (i32, String) {
        let mut text = String::new();
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => text += &format!("{line}\n"),
                Err(RecvTimeoutError::Timeout) => panic!("it does not end after:\n{text}"),
                Err(RecvTimeoutError::Disconnected) => {
                    return (self.child.wait().unwrap().code().unwrap(), text);
                }
            }
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
