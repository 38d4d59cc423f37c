//! Snapshots under insta's settings.

use predicates::str::contains;

use crate::support::Folder;

const SNAPSHOT: &str = "cases/echo/1.snap";
const PENDING: &str = "cases/echo/1.snap.new";

fn workspace(root: &str, files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    for (name, text) in [
        ("problems/echo/problem.toml", "solution = 'echo'"),
        ("problems/echo/echo", "#!/bin/sh\ncat"),
        ("cases/echo/1.in", "a\n"),
    ] {
        folder.write(&format!("{root}/{name}"), text);
    }
    folder
}

fn written(folder: &Folder) -> [bool; 2] {
    [SNAPSHOT, PENDING].map(|name| folder.path(name).exists())
}

#[test]
fn the_first_settings_file_counts_and_the_variable_goes_before_it() {
    let [no, always] = ["no", "always"].map(|word| format!("behavior:\n  update: {word}\n"));
    for (files, variable, expected) in [
        (vec![], "", [false, true]),
        (vec![("insta.yaml", &*no)], "", [false, false]),
        (vec![(".insta.yaml", &*always)], "", [true, false]),
        (
            vec![(".config/insta.yaml", &*no), ("insta.yaml", &*always)],
            "",
            [false, false],
        ),
        (vec![("insta.yaml", &*always)], "new", [false, true]),
        (
            vec![("insta.yaml", "behavior: {force_update: true}")],
            "",
            [true, false],
        ),
    ] {
        let folder = workspace(".", &files);
        let mut judge = folder.judge("test");
        judge.env_remove("TF_BUILD").env("INSTA_UPDATE", variable);
        judge.assert().code(if expected[0] { 0 } else { 1 });
        assert_eq!(written(&folder), expected, "{files:?}");
    }
}

#[test]
fn the_settings_are_those_of_the_cargo_workspace() {
    for (manifest, is_recorded) in [
        ("[workspace]\nmembers = ['inner']", true),
        ("[workspace]\nexclude = ['inner']", false),
    ] {
        let files = [
            ("Cargo.toml", manifest),
            ("insta.yaml", "behavior: {update: always}"),
            ("inner/Cargo.toml", "[package]\nname = 'inner'"),
        ];
        let folder = workspace("inner", &files);
        let mut judge = folder.judge("test");
        judge.current_dir(folder.path("inner")).output().unwrap();
        assert_eq!(folder.path("inner").join(SNAPSHOT).exists(), is_recorded);
    }
}

#[test]
fn a_setting_that_insta_refuses_is_an_error() {
    let folder = workspace(".", &[("insta.yaml", "behavior: {update: never}")]);
    let refusal = contains("insta.yaml: behavior.update is `never`");
    folder.judge("test").assert().code(2).stdout(refusal);
}

#[test]
fn pending_snapshots_go_to_the_folder_named_for_them() {
    let folder = workspace(".", &[]);
    let judge = |command| {
        let mut judge = folder.judge(command);
        judge.env("INSTA_UPDATE", "new");
        judge
            .env("INSTA_PENDING_DIR", folder.path("pending"))
            .assert()
    };
    judge("test").code(1);
    assert_eq!(written(&folder), [false, false]);
    assert!(folder.read(&format!("pending/{PENDING}")).contains("| a\n"));
    judge("accept").success();
    assert_eq!(written(&folder), [true, false]);
    assert!(!folder.path("pending").join(PENDING).exists());
}
