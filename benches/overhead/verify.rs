//! `judge verify` on the ICPC package at `$PACKAGE`, beside problemtools and BAPCtools if they are on PATH.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::measure::{Bench, Contender, compare, run};

pub fn package(bench: &Bench) {
    let Some(package) = std::env::var_os("PACKAGE") else {
        return println!("verify: skipped; set PACKAGE to the absolute path of an ICPC package");
    };
    for copy in ["package", "upgraded"] {
        run(bench.command("cp -R").arg(&package).arg(copy));
    }
    let command = |line: &str| {
        let mut command = bench.command(line);
        command
            .env("XDG_CACHE_HOME", bench.path("cache"))
            .env("TMPDIR", bench.path("tmp"));
        command.stdin(Stdio::null());
        command
    };
    let forget = || {
        for folder in ["cache", "tmp"] {
            let _ = fs::remove_dir_all(bench.path(folder));
            fs::create_dir(bench.path(folder)).unwrap();
        }
    };
    let verify = || -> Value {
        let output = command("judge verify package --format json")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    };
    // The other tools fail a package for its statement or its metadata, and still judge it.
    let peer = |mut command: Command| {
        forget();
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .unwrap();
        None
    };
    forget();
    let first = verify();
    let seconds = first["time_limit_ms"].as_f64().unwrap() / 1000.0;
    let jobs = std::thread::available_parallelism().unwrap();

    let from_nothing = || {
        forget();
        verify();
        None
    };
    let unchanged = || {
        verify();
        None
    };
    let problemtools = || {
        peer(command(&format!(
            "verifyproblem package -p data validators submissions -t {seconds} -j {jobs}"
        )))
    };
    let bapctools = || {
        peer(command(&format!(
            "sh -c 'cd upgraded; bt validate -j {jobs}; bt run -j {jobs} -t {seconds}'"
        )))
    };
    let mut contenders: Vec<Contender> = vec![
        ("judge, first", Box::new(from_nothing)),
        ("judge, nothing changed", Box::new(unchanged)),
    ];
    if which::which("verifyproblem").is_ok() {
        contenders.push(("problemtools", Box::new(problemtools)));
    }
    if which::which("bt").is_ok() {
        // It reads only the newest version of the format.
        peer(command("sh -c 'cd upgraded; bt upgrade'"));
        contenders.push(("BAPCtools", Box::new(bapctools)));
    }
    compare("verifying a package", 3, contenders);

    verify();
    let edited = &first["submissions"][0];
    let source = bench
        .path("package/submissions")
        .join(edited["name"].as_str().unwrap());
    writeln!(fs::File::options().append(true).open(source).unwrap()).unwrap();
    let after = verify();
    let repeated = after["runs"].as_u64().unwrap() - after["reused"].as_u64().unwrap();
    let own = edited["cases"].as_array().unwrap().len();
    println!(
        "  after an edit to a submission with {own} runs, {repeated} of {} ran again",
        after["runs"]
    );
}
