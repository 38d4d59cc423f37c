//! Exceptions and consoles. There is no fork, so a child is told its behaviour in a variable.

use std::os::windows::process::CommandExt;
use std::process::{Command, exit};
use std::{env, fs, mem, ptr};

unsafe extern "system" {
    safe fn FreeConsole() -> i32;
    safe fn AttachConsole(process: u32) -> i32;
    safe fn GenerateConsoleCtrlEvent(event: u32, group: u32) -> i32;
    safe fn SetConsoleCtrlHandler(handler: usize, add: i32) -> i32;
    safe fn RaiseException(code: u32, flags: u32, count: u32, arguments: usize);
}

const STATUS_STACK_OVERFLOW: u32 = 0xC000_00FD;
const DETACHED_PROCESS: u32 = 8;
const CTRL_C_EVENT: u32 = 0;

pub fn begin() {
    // The test sees whether any process still has this open.
    mem::forget(env::var_os("ALIVE_FILE").map(fs::File::open));
    if let Ok(behaviour) = env::var("BEHAVIOUR") {
        crate::misbehave(&behaviour);
        exit(0);
    }
}

fn itself(behaviour: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.env("BEHAVIOUR", behaviour);
    command
}

pub fn child(behaviour: &str) {
    drop(itself(behaviour).spawn());
}

/// A grandchild that has left the console and lost its parent.
pub fn daemon(behaviour: &str) {
    let mut parent = itself(&format!("starts {behaviour}"));
    parent.creation_flags(DETACHED_PROCESS).status().unwrap();
}

pub fn crash() {
    // SAFETY: it is meant to fault: nothing is ever mapped there.
    unsafe { ptr::write_volatile(ptr::dangling_mut::<u64>(), 1) };
}

pub fn lock(folder: &str) {
    let file = format!("{folder}/file");
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(file, permissions).unwrap();
}

pub fn misbehave(name: &str) {
    match name.split_once(' ').unwrap_or((name, "")) {
        ("starts", behaviour) => drop(itself(behaviour).creation_flags(DETACHED_PROCESS).spawn()),
        ("raises_a_stack_overflow", _) => RaiseException(STATUS_STACK_OVERFLOW, 0, 0, 0),
        // SAFETY: it is meant to fault.
        #[cfg(target_arch = "x86_64")]
        ("divides_by_zero", _) => unsafe {
            std::arch::asm!("div {0}", in(reg) 0_u64, out("rax") _, out("rdx") _)
        },
        // Not a solution: it does what the user's key would do in the console of that process.
        ("presses_ctrl_c", process) => {
            FreeConsole();
            assert_ne!(AttachConsole(process.parse().unwrap()), 0);
            SetConsoleCtrlHandler(0, 1);
            assert_ne!(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0), 0);
        }
        _ => panic!("no behaviour is called {name}"),
    }
}
