//! Bad solutions and bad checkers: each gets its verdict every time, and nothing of it is left.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use libtest_mimic::{Arguments, Trial};
use rustix::process::{
    Pid, Resource, Rlimit, Signal, geteuid, getrlimit, kill_process_group, setrlimit,
};
use serde_json::Value;
use support::{Folder, JUDGE, REPOSITORY, text};

const RUNS: usize = 20;
const NOBODY: u32 = 65534;

/// The behaviour, the flags it is judged under, its verdict, and part of the message.
const BEHAVIOURS: &[(&str, &str, &str, &str)] = &[
    ("behaves", "", "AC", ""),
    ("spins", "-t 50ms", "TLE", "CPU time"),
    ("sleeps", "-t 50ms -j 20", "TLE", "wall time limit of 1.1 s"),
    ("ignores_signals", "-t 50ms", "TLE", "CPU time"),
    ("stops_itself", "-t 50ms -j 20", "TLE", "wall time"),
    ("spins_in_threads", "-t 50ms", "TLE", "CPU time"),
    ("spins_in_a_child", "-t 50ms", "TLE", "CPU time"),
    ("spins_in_a_daemon", "-t 50ms", "TLE", "CPU time"),
    ("spins_in_forgotten_children", "-t 50ms", "TLE", "CPU time"),
    ("fills_a_memfd", "-m 16", "MLE", "16 MiB"),
    ("maps_a_memfd", "-m 32", "AC", ""),
    ("fills_detached_segments", "-m 16", "MLE", "16 MiB"),
    ("fits_a_tiny_limit", "-m 1", "AC", ""),
    ("outgrows_a_tiny_limit", "-m 1", "MLE", "1 MiB"),
    ("writes_a_big_file", "--output-limit 1", "OLE", "files"),
    ("writes_many_files", "--output-limit 1", "OLE", "files"),
    ("writes_a_deleted_file", "--output-limit 1", "OLE", "files"),
    ("writes_a_small_file", "--output-limit 1K", "AC", ""),
    ("touches_too_much", "-m 64", "MLE", "64 MiB"),
    ("grows_forever", "-m 32", "MLE", "32 MiB"),
    ("touches_too_much_together", "-m 64", "MLE", "64 MiB"),
    ("shares_memory_with_children", "-m 64", "AC", ""),
    ("starts_other_programs", "-m 64", "AC", ""),
    ("only_reserves", "-m 32", "AC", ""),
    ("floods_stdout", "--output-limit 4", "OLE", "4 MiB"),
    ("floods_stderr", "--output-limit 4", "AC", ""),
    ("crashes", "", "RE", "SIGSEGV"),
    ("exits_3", "", "RE", "status 3"),
    ("recurses_deeply", "-m 64", "AC", ""),
    ("recurses_forever", "-m 32", "MLE", "32 MiB"),
    ("leaves_a_child_on_stdout", "", "AC", ""),
    ("leaves_a_daemon", "", "AC", ""),
    ("signals_its_group", "", "RE", "SIGTERM"),
    ("prints_invalid_utf8", "", "WA", "\\xff\\xfe"),
    ("litters", "", "AC", ""),
    (
        "checker_crashes",
        "--checker icpc:misbehave",
        "JE",
        "SIGSEGV",
    ),
    (
        "checker_hangs",
        "--checker icpc:misbehave -j 20",
        "JE",
        "wall time",
    ),
    (
        "checker_exits_0",
        "--checker icpc:misbehave",
        "JE",
        "status 0",
    ),
    (
        "checker_leaves_a_daemon",
        "--checker icpc:misbehave",
        "AC",
        "",
    ),
];

fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    // Most of the time here is spent waiting, and verdicts have to hold under load.
    arguments.test_threads.get_or_insert(4);
    let mut trials = Vec::new();
    for (user, as_root) in [("root", true), ("ordinary_user", false)] {
        let mut add = |name: &str, test: Box<dyn FnOnce() + Send>| {
            let trial = Trial::test(format!("{user}::{name}"), move || {
                test();
                Ok(())
            });
            trials.push(trial.with_ignored_flag(as_root && !geteuid().is_root()));
        };
        for behaviour in BEHAVIOURS {
            add(
                behaviour.0,
                Box::new(move || gets_its_verdict(behaviour, as_root)),
            );
        }
        for (name, signal) in [
            ("ctrl_c", Signal::INT),
            ("sigterm", Signal::TERM),
            ("sigkill", Signal::KILL),
        ] {
            add(
                &format!("nothing_outlives_{name}"),
                Box::new(move || nothing_outlives(signal, as_root)),
            );
        }
    }
    trials.push(Trial::test("a_low_process_limit_is_no_panic", || {
        a_low_process_limit_is_no_panic();
        Ok(())
    }));
    libtest_mimic::run(&arguments, trials).exit_code()
}

/// A folder with its own `misbehave`, `judge` and temporary folder, so that what is left shows.
struct Setup {
    folder: Folder,
    switches_user: bool,
}

impl Setup {
    fn new(name: &str, as_root: bool) -> Self {
        let folder = Folder::with(&[]);
        let is_checker = name.starts_with("checker_");
        for run in 0..RUNS {
            folder.write(
                &format!("test/{run}.in"),
                if is_checker { "behaves" } else { name },
            );
            folder.write(
                &format!("test/{run}.ans"),
                if is_checker { name } else { "ok" },
            );
        }
        // An ordinary user may be unable to enter the folders that these are built in.
        let script = r#"
            (flock 9; [ "$2/misbehave" -nt "$1" ] || rustc -O --edition 2024 -o "$2/misbehave" "$1") 9> "$2/misbehave.lock" &&
            cp "$2/misbehave" . && { ln "$3" judge 2> /dev/null || cp "$3" judge; } && mkdir tmp && chmod a+rwx . tmp && chmod -R a+rX ."#;
        let source = format!("{REPOSITORY}/tests/zoo/misbehave.rs");
        let mut build = folder.program("sh");
        build.args([
            "-c",
            script,
            "sh",
            &source,
            env!("CARGO_TARGET_TMPDIR"),
            JUDGE,
        ]);
        assert!(build.status().unwrap().success());
        let switches_user = !as_root && geteuid().is_root();
        Self {
            folder,
            switches_user,
        }
    }

    fn judge(&self, flags: &str) -> Command {
        let mut command = self.folder.program(self.folder.path("judge"));
        command.args(["test", "-s", "misbehave", "-d", "test", "--format=json"]);
        command
            .args(flags.split_whitespace())
            .env("TMPDIR", self.folder.path("tmp"));
        if self.switches_user {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// Processes that were started from this folder, and scratch files.
    fn leftovers(&self) -> Vec<String> {
        let root = self.folder.root().to_str().unwrap();
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let commands =
            processes.flat_map(|process| fs::read_to_string(process.path().join("cmdline")));
        let scratch = fs::read_dir(self.folder.path("tmp")).unwrap().flatten();
        let scratch = scratch.map(|entry| entry.path().display().to_string());
        commands
            .filter(|command| command.starts_with(root))
            .chain(scratch)
            .collect()
    }
}

fn gets_its_verdict(&(name, flags, verdict, message): &(&str, &str, &str, &str), as_root: bool) {
    let setup = Setup::new(name, as_root);
    let output = setup.judge(flags).output().unwrap();
    assert_eq!(setup.leftovers(), [""; 0]);
    let report: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let cases = report["cases"].as_array().unwrap();
    assert_eq!(cases.len(), RUNS);
    for case in cases {
        assert!(
            case["verdict"] == verdict && text(&case["message"]).contains(message),
            "{case}"
        );
    }
    let status = match verdict {
        "AC" => 0,
        "JE" => 2,
        _ => 1,
    };
    assert_eq!(output.status.code(), Some(status));
}

/// Whatever the limit, the cases pass or the judge says that it cannot start them.
fn a_low_process_limit_is_no_panic() {
    let setup = Setup::new("behaves", false);
    for most in [1, 2, 3, 4, 6, 10, 20, 100] {
        let limit = Rlimit {
            current: Some(most),
            ..getrlimit(Resource::Nproc)
        };
        let mut judge = setup.judge("-j 20");
        // SAFETY: `setrlimit` is async-signal-safe.
        unsafe { judge.pre_exec(move || Ok(setrlimit(Resource::Nproc, limit)?)) };
        let output = judge.output().unwrap();
        let said = [&output.stdout[..], &output.stderr].concat();
        let said = String::from_utf8_lossy(&said);
        let is_refused = output.status.code() == Some(2) && said.contains("ulimit -u");
        assert!(output.status.success() || is_refused, "{most}: {said}");
    }
    assert_eq!(setup.leftovers(), [""; 0]);
}

fn nothing_outlives(signal: Signal, as_root: bool) {
    let setup = Setup::new("waits_for_ctrl_c", as_root);
    let mut command = setup.judge("-t 100");
    command.env("STARTED_FILE", setup.folder.path("started"));
    // A shell's background job ignores SIGINT, and the judge leaves an ignored signal ignored.
    let heed_signal = move || {
        // SAFETY: SIG_DFL is a valid handler.
        unsafe { libc::signal(signal.as_raw(), libc::SIG_DFL) };
        Ok(())
    };
    // SAFETY: `signal` is async-signal-safe.
    unsafe { command.pre_exec(heed_signal) };
    let mut judge = command
        .process_group(0)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until(|| setup.folder.path("started").exists());
    assert!(
        setup
            .leftovers()
            .iter()
            .any(|command| command.contains("misbehave\0"))
    );
    kill_process_group(Pid::from_child(&judge), signal).unwrap();
    wait_until(|| judge.try_wait().unwrap().is_some());
    let output = judge.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(signal.as_raw()));
    assert!(
        output.stdout.is_empty(),
        "an interrupted case has no verdict"
    );
    if signal == Signal::KILL {
        // The judge had no chance to wait for the clean-up.
        wait_until(|| setup.leftovers().is_empty());
    }
    assert_eq!(setup.leftovers(), [""; 0]);
}

fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting");
        std::thread::sleep(Duration::from_millis(5));
    }
}
