//! What each bad program must get, and on which systems.

/// Its name, the flags it is judged under, its verdict, and part of the message.
pub type Behaviour = (&'static str, &'static str, &'static str, &'static str);

const BAD_ACCESS: &str = if cfg!(windows) {
    "access violation"
} else {
    "SIGSEGV"
};
const MINUS_1: &str = if cfg!(windows) {
    "status -1"
} else {
    "status 255"
};

/// Those that this system has.
pub fn all() -> impl Iterator<Item = &'static Behaviour> {
    let tables = [
        (true, EVERYWHERE),
        (cfg!(unix), ON_UNIX),
        (cfg!(target_os = "linux"), ON_LINUX),
        (cfg!(windows), ON_WINDOWS),
    ];
    let here = tables.into_iter().filter(|(is_here, _)| *is_here);
    here.flat_map(|(_, table)| table)
}

#[rustfmt::skip]
const EVERYWHERE: &[Behaviour] = &[
    ("behaves", "", "AC", ""),
    ("spins", "-t 50ms", "TLE", "CPU time"),
    ("sleeps", "-t 200ms -j 20", "TLE", "wall time limit of 1.4 s"),
    ("spins_in_threads", "-t 50ms", "TLE", "CPU time"),
    ("spins_in_a_child", "-t 50ms", "TLE", "CPU time"),
    ("spins_in_a_daemon", "-t 50ms", "TLE", "CPU time"),
    ("writes_a_big_file", "--output-limit 1", "OLE", "files"),
    ("writes_many_files", "--output-limit 1", "OLE", "files"),
    ("writes_a_small_file", "--output-limit 1K", "AC", ""),
    ("touches_too_much", "-m 64", "MLE", "64 MiB"),
    ("grows_forever", "-m 32", "MLE", "32 MiB"),
    ("touches_too_much_together", "-m 64", "MLE", "64 MiB"),
    ("only_reserves", "-m 32", "AC", ""),
    ("floods_stdout", "--output-limit 4", "OLE", "4 MiB"),
    ("floods_stderr", "--output-limit 4", "AC", ""),
    ("crashes", "", "RE", BAD_ACCESS),
    ("exits_3", "", "RE", "status 3"),
    ("exits_minus_1", "", "RE", MINUS_1),
    ("leaves_a_child_on_stdout", "", "AC", ""),
    ("leaves_a_daemon", "", "AC", ""),
    ("prints_invalid_utf8", "", "WA", "\\xff\\xfe"),
    ("litters", "", "AC", ""),
    ("checker_crashes", "", "JE", BAD_ACCESS),
    ("checker_hangs", "-j 20", "JE", "wall time"),
    ("checker_exits_0", "", "JE", "status 0"),
    ("checker_leaves_a_daemon", "", "AC", ""),
];

const ON_UNIX: &[Behaviour] = &[
    ("ignores_signals", "-t 50ms", "TLE", "CPU time"),
    ("stops_itself", "-t 50ms -j 20", "TLE", "wall time"),
    ("shares_memory_with_children", "-m 64", "AC", ""),
    ("starts_other_programs", "-m 64", "AC", ""),
    ("recurses_deeply", "-m 64", "AC", ""),
    ("recurses_forever", "-m 64", "MLE", "64 MiB"),
    ("signals_its_group", "", "RE", "SIGTERM"),
];

const ON_LINUX: &[Behaviour] = &[
    ("spins_in_forgotten_children", "-t 50ms", "TLE", "CPU time"),
    ("fills_a_memfd", "-m 16", "MLE", "16 MiB"),
    ("maps_a_memfd", "-m 32", "AC", ""),
    ("fills_detached_segments", "-m 16", "MLE", "16 MiB"),
    ("fits_a_tiny_limit", "-m 1", "AC", ""),
    ("outgrows_a_tiny_limit", "-m 1", "MLE", "1 MiB"),
    ("writes_a_deleted_file", "--output-limit 1", "OLE", "files"),
];

const ON_WINDOWS: &[Behaviour] = &[
    // The judge did not build this executable, so it keeps the stack that it was linked with.
    ("overflows_its_stack", "", "RE", "stack overflow"),
    ("raises_a_stack_overflow", "", "RE", "stack overflow"),
    #[cfg(target_arch = "x86_64")]
    ("divides_by_zero", "", "RE", "division by zero"),
];
