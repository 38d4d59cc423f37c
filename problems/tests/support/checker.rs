//! Runs the checker of a problem, compiled as a judge compiles it.

use crate::support;
use std::path::PathBuf;
use std::process::{self, Command};
use std::{env, fs, thread};

pub const ACCEPTED: Option<i32> = Some(42);

/// A folder with the checker and the files of its latest call.
pub struct Checker(PathBuf);

impl Checker {
    pub fn build(problem: &str) -> Checker {
        let name = format!(
            "{problem}-checker-{}-{:?}",
            process::id(),
            thread::current().id()
        );
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(&folder).unwrap();
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        rustc.arg(format!(
            "{}/{problem}/checker.rs",
            env!("CARGO_MANIFEST_DIR")
        ));
        assert!(rustc
            .arg("--out-dir")
            .arg(&folder)
            .status()
            .unwrap()
            .success());
        Checker(folder)
    }

    /// The checker's exit status and message.
    pub fn judge(&self, input: &str, answer: &str, output: &str) -> (Option<i32>, String) {
        let write = |name: &str, text: &str| {
            fs::write(self.0.join(name), text).unwrap();
            format!("{}/{name}", self.0.display())
        };
        let message = write("judgemessage.txt", "");
        let (input, answer) = (write("case.in", input), write("case.ans", answer));
        let folder = format!("{}/", self.0.display());
        let run = support::run(self.0.join("checker"), &[&input, &answer, &folder], output);
        (run.status, fs::read_to_string(message).unwrap())
    }
}

impl Drop for Checker {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
