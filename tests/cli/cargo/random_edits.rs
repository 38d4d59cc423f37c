//! After any edit, each program prints what its sources and settings say.

use std::fs;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use fastrand::Rng;

use super::{backdate, judge, verdicts};
use crate::support::Folder;

const MANIFEST: &str = "[package]\nname = 'kit'\nedition = '2021'\n[lib]\npath = 'lib/lib.rs'
    [[bin]]\nname = 'a'\npath = 'a/main.rs'\n[[bin]]\nname = 'b'\npath = 'b/main.rs'
    [dependencies]\nfar = { path = '../far' }\n[profile.release]\nopt-level = 0\n";

const MAIN: &str = r#"fn main() {
    let variable = option_env!("VARIABLE").unwrap_or("unset");
    let settings = [cfg!(flag), cfg!(config), cfg!(debug_assertions)];
    println!("{} {} {} {} {variable} {settings:?}", @, kit::N, far::N, far::DATA);
}"#;

const SCRIPT: &str = r#"fn main() {
    println!("cargo:rerun-if-changed=data");
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(out + "/data.rs", std::fs::read("data").unwrap()).unwrap();
}"#;

const FAR: &str = r#"pub const N: u8 = @;
pub const DATA: u8 = include!(concat!(env!("OUT_DIR"), "/data.rs"));"#;

/// Each holds one digit, in place of the `@`.
const FILES: [(&str, &str); 5] = [
    ("problems/a/main.rs", MAIN),
    ("problems/b/main.rs", MAIN),
    ("problems/lib/part.rs", "pub const N: u8 = @;"),
    ("far/src/lib.rs", FAR),
    ("far/data", "@"),
];
const NAMES: [&str; 2] = ["one", "two"];

#[derive(Clone, Copy, Debug, Default)]
struct Workspace {
    /// None is a syntax error.
    digits: [Option<u8>; 5],
    has_config: bool,
    has_assertions: bool,
}

struct World {
    folder: Folder,
    random: Rng,
    workspaces: [Workspace; 2],
    has_flag: bool,
    variable: Option<u8>,
}

impl World {
    fn new(seed: u64) -> Self {
        let folder = Folder::with(&[]);
        let log = folder.path("log");
        let wrapper = format!("#!/bin/sh\necho \"$3\" >> '{}'\nexec \"$@\"", log.display());
        folder.write("wrapper", wrapper);
        let mut world = Self {
            folder,
            random: Rng::with_seed(seed),
            workspaces: Default::default(),
            has_flag: false,
            variable: None,
        };
        for which in 0..2 {
            world.save(which, "problems/Cargo.toml", MANIFEST);
            world.save(which, "problems/lib/lib.rs", "mod part; pub use part::N;");
            world.save(which, "far/Cargo.toml", "[package]\nname = 'far'");
            world.save(which, "far/build.rs", SCRIPT);
            world.save(which, "cases/a/1.in", "");
            world.save(which, "cases/b/1.in", "");
            (0..FILES.len()).for_each(|file| world.set(which, file, Some(which as u8)));
        }
        world
    }

    /// In place or by a rename, with the present time or an old one.
    fn save(&mut self, which: usize, name: &str, text: &str) {
        let name = format!("{}/{name}", NAMES[which]);
        let path = self.folder.path(&name);
        if path.exists() && self.random.bool() {
            self.folder.write("saving", text);
            fs::rename(self.folder.path("saving"), &path).unwrap();
        } else {
            self.folder.write(&name, text);
        }
        if self.random.u8(..3) > 0 {
            backdate(&path);
        }
    }

    fn set(&mut self, which: usize, file: usize, digit: Option<u8>) {
        let (name, template) = FILES[file];
        let value = digit.map_or("=".to_owned(), |digit| digit.to_string());
        self.save(which, name, &template.replace('@', &value));
        self.workspaces[which].digits[file] = digit;
    }

    /// Returns what it did.
    fn edit(&mut self, which: usize) -> &'static str {
        let [own, other] = [which, 1 - which].map(|which| self.folder.path(NAMES[which]));
        let workspace = &mut self.workspaces[which];
        let file = self.random.usize(..FILES.len());
        if let Some(broken) = workspace.digits.iter().position(Option::is_none) {
            self.set(which, broken, Some(0));
            return "mend";
        }
        match self.random.u8(..14) {
            0 => {
                self.has_flag ^= true;
                "RUSTFLAGS"
            }
            1 => {
                self.variable = self.random.u8(..3).checked_sub(1);
                "variable"
            }
            2 => {
                workspace.has_config ^= true;
                let flags = ["", "'--cfg=config'"][usize::from(workspace.has_config)];
                let config = format!("build.rustflags = [{flags}]");
                self.save(which, ".cargo/config.toml", &config);
                "config"
            }
            3 => {
                workspace.has_assertions ^= true;
                let manifest = format!("{MANIFEST}debug-assertions = {}", workspace.has_assertions);
                self.save(which, "problems/Cargo.toml", &manifest);
                "profile"
            }
            4 => {
                let spare = self.folder.path("spare");
                for (from, to) in [(&own, &spare), (&other, &own), (&spare, &other)] {
                    fs::rename(from, to).unwrap();
                }
                self.workspaces.swap(0, 1);
                "swap the workspaces"
            }
            5 => {
                fs::remove_dir_all(&own).unwrap();
                let mut copy = Command::new("cp");
                copy.arg("-Rp").args([&other, &own]).assert().success();
                self.workspaces[which] = self.workspaces[1 - which];
                "copy the other workspace"
            }
            6 => {
                workspace.digits.swap(0, 1);
                let [a, b, spare] = ["a", "b", "c"].map(|name| own.join("problems").join(name));
                for (from, to) in [(&a, &spare), (&b, &a), (&spare, &b)] {
                    fs::rename(from, to).unwrap();
                }
                "swap the problems"
            }
            7 => {
                self.set(which, file, None);
                "break"
            }
            _ => {
                let digit = workspace.digits[file].map(|old| (old + self.random.u8(1..3)) % 3);
                self.set(which, file, digit);
                FILES[file].0
            }
        }
    }

    /// What problem `a` or `b` has to print; none if it cannot compile.
    fn output(&self, which: usize, problem: usize) -> Option<String> {
        let workspace = self.workspaces[which];
        let [.., library, far, data] = workspace.digits;
        let (own, library, far, data) = (workspace.digits[problem]?, library?, far?, data?);
        let variable = self.variable.map_or("unset".into(), |n| n.to_string());
        // RUSTFLAGS takes the place of the configured flags.
        let has_config = workspace.has_config && !self.has_flag;
        let settings = [self.has_flag, has_config, workspace.has_assertions];
        Some(format!(
            "{own} {library} {far} {data} {variable} {settings:?}\n"
        ))
    }

    /// The verdict, and whether anything was compiled for it.
    fn test(&self, which: usize, problem: &str) -> (String, bool) {
        self.folder.write("log", "");
        let mut test = judge(&self.folder, &format!("test {problem}"));
        test.current_dir(self.folder.path(NAMES[which]))
            .env("CARGO_TARGET_DIR", self.folder.path("target"))
            .env("RUSTC_WRAPPER", self.folder.path("wrapper"))
            .envs(self.has_flag.then_some(("RUSTFLAGS", "--cfg=flag")))
            .envs(self.variable.map(|value| ("VARIABLE", value.to_string())));
        let verdict = verdicts(&mut test);
        let crates = ["a", "b", "kit", "far", "build_script_build"];
        let log = self.folder.read("log");
        (verdict, log.lines().any(|name| crates.contains(&name)))
    }
}

#[test]
fn every_verdict_is_that_of_a_build_from_nothing() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut world = World::new(seed);
    let mut history = Vec::new();
    for step in 0..40 {
        let which = usize::from(world.random.u8(..4) == 0);
        let problem = usize::from(world.random.u8(..4) == 0);
        let name = ["a", "b"][problem];
        history.push((which, world.edit(which), name));
        let output = world.output(which, problem);
        let answer = format!("{}/cases/{name}/1.ans", NAMES[which]);
        world.folder.write(&answer, output.as_deref().unwrap_or(""));
        let (verdict, has_built) = world.test(which, name);
        assert!(has_built || step > 0);
        assert_eq!(verdict, output.map_or("CE", |_| "AC"), "{history:?}");
        if verdict == "AC" {
            assert_eq!(world.test(which, name), (verdict, false), "{history:?}");
        }
    }
}
