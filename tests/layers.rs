//! The shape of `src/`, as docs/architecture.md describes it.

#[path = "layers/imports.rs"]
mod imports;

use std::fs;
use std::path::Path;

use imports::{Sources, imports, module_of};
use walkdir::WalkDir;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// From top to bottom. `cargo_test.rs` stands beside the first.
const LAYERS: [&str; 10] = [
    "cli", "commands", "report", "judging", "check", "build", "formats", "run", "os", "model",
];
const SYSTEM_NAMES: [&str; 8] = [
    "libc",
    "rustix",
    "windows_sys",
    "std::os::unix",
    "std::os::windows",
    "/proc",
    "/bin/sh",
    "/dev/null",
];

const SYSTEM_CONDITIONS: [&str; 6] = [
    "unix",
    "windows",
    "target_os",
    "target_family",
    "target_env",
    "target_vendor",
];

fn sources() -> Sources {
    let root = Path::new(REPOSITORY).join("src");
    let entries = WalkDir::new(&root).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().extension().is_some_and(|end| end == "rs"));
    let read = |file: walkdir::DirEntry| {
        let name = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
        (
            name.replace('\\', "/"),
            fs::read_to_string(file.path()).unwrap(),
        )
    };
    files.map(read).collect()
}

/// How far a file is from the top; `None` for one that belongs to no layer.
fn depth(file: &str) -> Option<usize> {
    match file.split_once('/') {
        Some((folder, _)) => LAYERS
            .iter()
            .position(|layer| *layer == folder)
            .map(|at| at + 1),
        None if file == "cargo_test.rs" => Some(1),
        None => ["lib.rs", "main.rs"].contains(&file).then_some(0),
    }
}

fn strays(sources: &Sources) -> Vec<String> {
    sources
        .keys()
        .filter(|file| depth(file).is_none())
        .cloned()
        .collect()
}

fn upward_imports(sources: &Sources) -> Vec<String> {
    let is_upward = |(user, used): &(String, String)| {
        let is_same_layer = module_of(user).first() == module_of(used).first();
        !is_same_layer && depth(used) <= depth(user)
    };
    let upward = imports(sources).into_iter().filter(is_upward);
    upward
        .map(|(user, used)| format!("{user} uses {used}"))
        .collect()
}

fn mutual_imports(sources: &Sources) -> Vec<String> {
    let imports = imports(sources);
    let is_mutual = |(a, b): &&(String, String)| {
        let (of_a, of_b) = (module_of(a), module_of(b));
        let are_related = of_a.starts_with(&of_b) || of_b.starts_with(&of_a);
        a < b && !are_related && imports.contains(&(b.clone(), a.clone()))
    };
    let mutual = imports.iter().filter(is_mutual);
    mutual.map(|(a, b)| format!("{a} and {b}")).collect()
}

/// Whether `name` stands in `line` by itself, unlike `libc` in `glibc` or `/proc` in `/process`.
fn names(line: &str, name: &str) -> bool {
    let continues = |character: char| character.is_alphanumeric() || "_+".contains(character);
    line.match_indices(name).any(|(at, _)| {
        let is_inside_word = !name.starts_with('/') && line[..at].ends_with(continues);
        !is_inside_word && !line[at + name.len()..].starts_with(continues)
    })
}

fn system_names(sources: &Sources) -> Vec<String> {
    let mut found = Vec::new();
    for (file, text) in sources.iter().filter(|(file, _)| !file.starts_with("os/")) {
        for (number, line) in (1..).zip(text.lines()) {
            // Without `std::`, so that `use std::{os::unix::…}` counts too.
            let is_named = |name: &&&str| names(line, name.trim_start_matches("std::"));
            let named = SYSTEM_NAMES.iter().filter(is_named);
            found.extend(named.map(|name| format!("{file}:{number} names {name}")));
        }
    }
    found
}

/// Each `cfg`, `cfg!` or `cfg_attr` outside `os/` that asks for a system, however it is laid out.
fn system_conditions(sources: &Sources) -> Vec<String> {
    let mut found = Vec::new();
    for (file, text) in sources.iter().filter(|(file, _)| !file.starts_with("os/")) {
        let starts = ["cfg(", "cfg!(", "cfg_attr("].map(|start| text.match_indices(start));
        for (at, start) in starts.into_iter().flatten() {
            let mut depth = 1;
            let is_inside = |&character: &char| {
                depth += i32::from(character == '(') - i32::from(character == ')');
                depth > 0
            };
            let condition: String = text[at + start.len()..]
                .chars()
                .take_while(is_inside)
                .collect();
            let number = 1 + text[..at].matches('\n').count();
            let asked = SYSTEM_CONDITIONS
                .iter()
                .filter(|name| names(&condition, name));
            found.extend(asked.map(|name| format!("{file}:{number} asks for {name}")));
        }
    }
    found
}

/// The folders that head the rows of the first table with `cli/` in it.
fn documented_layers(page: &str) -> Vec<&str> {
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| `cli/`"));
    let rows = rows.take_while(|line| line.starts_with('|'));
    rows.filter_map(|row| row.split('`').nth(1)?.strip_suffix('/'))
        .collect()
}

#[track_caller]
fn assert_none(findings: Vec<String>) {
    assert!(findings.is_empty(), "\n{}", findings.join("\n"));
}

#[test]
fn the_folders_are_the_documented_layers() {
    let sources = sources();
    assert_none(strays(&sources));
    for layer in LAYERS {
        assert!(sources.contains_key(&format!("{layer}/mod.rs")), "{layer}");
    }
    let page = fs::read_to_string(Path::new(REPOSITORY).join("docs/architecture.md")).unwrap();
    assert_eq!(documented_layers(&page), LAYERS);
}

#[test]
fn each_layer_uses_only_those_below_it() {
    assert_none(upward_imports(&sources()));
}

#[test]
fn no_two_files_import_each_other() {
    assert_none(mutual_imports(&sources()));
}

#[test]
fn only_os_names_the_system() {
    assert_none(system_names(&sources()));
}

#[test]
fn only_os_differs_between_systems() {
    assert_none(system_conditions(&sources()));
}

fn made_up(files: &[(&str, &str)]) -> Sources {
    let files = [("lib.rs", "")].iter().chain(files);
    files
        .map(|&(file, text)| (file.into(), text.into()))
        .collect()
}

#[test]
fn a_stray_file_and_a_wrong_table_are_found() {
    let sources = made_up(&[("util.rs", ""), ("misc/mod.rs", ""), ("os/mod.rs", "")]);
    assert_eq!(strays(&sources), ["misc/mod.rs", "util.rs"]);
    let page = "| `src/` | |\n\n| `cli/` | a |\n| `model/` | b |\n| `os/` | c |\n\n| `run/` | |";
    assert_eq!(documented_layers(page), ["cli", "model", "os"]);
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    for text in [
        "use crate::{cli::f};",
        "use crate::cli::*;",
        "use crate::cli as top;",
        "fn g() { super::cli::f() }",
        "fn g() { assert!(x && (crate::cli::f())) }",
        "mod tests { use super::super::cli::f; }",
    ] {
        let top = ("cli/mod.rs", "use crate::os::g; pub fn f() {}");
        let sources = made_up(&[top, ("os/mod.rs", text)]);
        assert_eq!(
            upward_imports(&sources),
            ["os/mod.rs uses cli/mod.rs"],
            "{text}"
        );
    }
    let beside = made_up(&[("cli/mod.rs", ""), ("cargo_test.rs", "use crate::cli;")]);
    assert_eq!(upward_imports(&beside), ["cargo_test.rs uses cli/mod.rs"]);
}

#[test]
fn a_mutual_import_is_found_behind_a_reexport() {
    for reexport in [
        "pub use a::A;",
        "pub use a::*;",
        "pub use self::a::{A as A};",
    ] {
        let parent = format!("mod a; mod b; {reexport} pub struct Shared;");
        let with = |b| {
            let a = "use super::{Shared, b}; pub struct A(b::B);";
            mutual_imports(&made_up(&[
                ("os/mod.rs", &parent),
                ("os/a.rs", a),
                ("os/b.rs", b),
            ]))
        };
        assert_eq!(with("pub struct B(crate::os::A);"), ["os/a.rs and os/b.rs"]);
        assert_none(with("pub struct B(crate::os::Shared);"));
    }
}

#[test]
fn each_name_of_the_system_is_found() {
    for name in SYSTEM_NAMES {
        let text = format!("// glibc, libc++ and /process\nf({name});");
        let sources = made_up(&[("run/mod.rs", &text), ("os/mod.rs", &text)]);
        assert_eq!(
            system_names(&sources),
            [format!("run/mod.rs:2 names {name}")]
        );
    }
}

#[test]
fn each_way_to_ask_for_a_system_is_found() {
    for (condition, name) in [
        ("#[cfg(unix)]", "unix"),
        ("#[cfg(all(not(test),\n windows))]", "windows"),
        ("if cfg!(target_os = \"macos\") {}", "target_os"),
        ("#[cfg_attr(target_env = \"musl\", inline)]", "target_env"),
    ] {
        let text = format!("#[cfg(test)] fn f() {{ bytes.windows(2); }}\n{condition}");
        let sources = made_up(&[("run/mod.rs", &text), ("os/mod.rs", &text)]);
        let expected = format!("run/mod.rs:2 asks for {name}");
        assert_eq!(system_conditions(&sources), [expected]);
    }
}
