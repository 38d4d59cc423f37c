//! The zoo on Windows, or under Wine.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;
use windows_sys::Win32::Foundation::{FALSE, STATUS_CONTROL_C_EXIT};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use crate::support::{Folder, JUDGE, is_wine};
use crate::{Setup, ends_with_no_verdict, trial, wait_until};

/// Starting a program takes far longer here.
pub const RUNS: usize = 4;
pub const SCRATCH: &str = "tmp/judge-runs";
const BEYOND_WINE: [&str; 2] = [
    // Wine tells nothing of the memory of a process that has ended.
    "touches_too_much",
    // Wine 8 ends such a process with status 0.
    "overflows_its_stack",
];

/// There is only one way to start the judge.
#[derive(Clone, Copy)]
pub struct Way;

impl Way {
    pub const ALL: &[Self] = &[Self];

    pub fn name(self) -> &'static str {
        "windows"
    }

    pub fn can_show(self, name: &str) -> bool {
        !is_wine() || !BEYOND_WINE.contains(&name)
    }

    pub fn judge(self, folder: &Folder) -> Command {
        let mut command = folder.program(JUDGE);
        command.env("TMP", folder.path("tmp"));
        command.env("ALIVE_FILE", folder.path("alive"));
        command
    }
}

pub fn copy_programs(folder: &Folder, misbehave: &Path) {
    fs::copy(misbehave, folder.path("misbehave.exe")).unwrap();
    folder.write("alive", "");
}

/// Each `misbehave` keeps a file open, which nobody else can then have to itself.
pub fn processes(folder: &Folder) -> Vec<String> {
    let alone = File::options()
        .read(true)
        .share_mode(0)
        .open(folder.path("alive"));
    Vec::from_iter(alone.err().map(|_| "misbehave".to_owned()))
}

pub fn own_trials() -> Vec<Trial> {
    vec![
        trial(Way, "nothing_outlives_ctrl_c", nothing_outlives_ctrl_c),
        trial(Way, "nothing_outlives_a_kill", nothing_outlives_a_kill),
    ]
}

fn nothing_outlives_ctrl_c() {
    let setup = Setup::new("waits_for_ctrl_c", Way);
    // A test runner may ignore Ctrl-C, which the judge would inherit.
    // SAFETY: it is given no handler.
    unsafe { SetConsoleCtrlHandler(None, FALSE) };
    // In a console of its own, so that the key reaches nothing else.
    let judge = setup.start_waiting(|command| _ = command.creation_flags(CREATE_NO_WINDOW));
    let mut user = Command::new(setup.folder.path("misbehave.exe"));
    user.env("BEHAVIOUR", format!("presses_ctrl_c {}", judge.id()));
    assert!(user.status().unwrap().success());
    let status = ends_with_no_verdict(judge);
    // Wine ends a program with status 0 there.
    assert!(is_wine() || status.code() == Some(STATUS_CONTROL_C_EXIT));
    assert_eq!(setup.leftovers(), [""; 0]);
}

fn nothing_outlives_a_kill() {
    let setup = Setup::new("waits_for_ctrl_c", Way);
    let mut judge = setup.start_waiting(|_| {});
    judge.kill().unwrap();
    ends_with_no_verdict(judge);
    wait_until(|| processes(&setup.folder).is_empty());
    // The next judge removes its files.
    setup.folder.write("test/0.in", "behaves");
    assert!(setup.judge("0").output().unwrap().status.success());
    assert_eq!(setup.leftovers(), [""; 0]);
}
