//! `--help` and completions.

use std::io::Write;

use predicates::str::contains;

use crate::support::Folder;

fn stdout(folder: &Folder, arguments: &str) -> String {
    let run = folder.judge(arguments).assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

fn commands(folder: &Folder) -> Vec<String> {
    let help = stdout(folder, "--help");
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let names: Vec<String> = names
        .filter(|name| *name != "help")
        .map(String::from)
        .collect();
    assert!(names.len() >= 10, "{help}");
    names
}

#[test]
fn every_command_has_an_example_that_uses_only_its_own_flags() {
    let folder = Folder::with(&[]);
    for name in commands(&folder) {
        for flag in ["--help", "-h"] {
            let help = stdout(&folder, &format!("{name} {flag}"));
            let (options, examples) = help.split_once("\nExample").expect(&name);
            assert!(examples.contains(&format!("judge {name}")), "{help}");
            let flags = examples
                .split_whitespace()
                .filter(|word| word.starts_with("--"));
            flags.for_each(|flag| assert!(options.contains(flag), "{name} has no {flag}"));
        }
    }
}

#[test]
fn every_command_has_the_description_that_the_list_gives_it() {
    let folder = Folder::with(&[]);
    let list = stdout(&folder, "--help");
    for name in commands(&folder) {
        let help = stdout(&folder, &format!("{name} -h"));
        let listed = |line: &str| Some(line.strip_prefix(&format!("  {name} "))?.trim().to_owned());
        assert_eq!(
            list.lines().find_map(listed).as_deref(),
            help.lines().next()
        );
    }
}

#[test]
fn completions_list_every_command_in_every_shell() {
    let folder = Folder::with(&[]);
    let names = commands(&folder);
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = stdout(&folder, &format!("completions {shell}"));
        assert!(names.iter().all(|name| script.contains(name)), "{shell}");
    }
    let refused = folder.judge("completions csh").assert();
    refused.code(2).stderr(contains("zsh"));
}

#[test]
fn bash_completes_a_flag() {
    let folder = Folder::with(&[]);
    let mut script = stdout(&folder, "completions bash").into_bytes();
    let ask =
        "COMP_WORDS=(judge stress --gen) COMP_CWORD=2; _judge judge --gen stress; echo $COMPREPLY";
    writeln!(script, "{ask}").unwrap();
    let mut bash = assert_cmd::Command::from_std(folder.program("bash"));
    bash.write_stdin(script).assert().stdout("--generator\n");
}
