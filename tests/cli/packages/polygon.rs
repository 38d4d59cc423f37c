//! Polygon packages.

use predicates::prelude::*;
use predicates::str::contains;

use super::{SHELL, verified};
use crate::support::Folder;

const PROBLEM: &str = r#"<problem><judging input-file="" output-file=""><testset name="tests">
<time-limit>5000</time-limit><memory-limit>268435456</memory-limit>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests>
  <test method="manual" group="small" points="10"/>
  <test method="generated" cmd="gen 2" group="large" points="45"/>
  <test method="generated" cmd="gen 3" group="large" points="45"/>
</tests>
<groups><group name="small" points-policy="each-test"/>
  <group name="large" points-policy="complete-group"><dependencies><dependency group="small"/></dependencies></group></groups>
</testset></judging>
<files><executables><executable><source path="files/gen.sh"/></executable></executables></files>
<assets><checker><source path="files/check.sh"/></checker>
<validators><validator><source path="files/val.sh"/></validator></validators>
<solutions>
  <solution tag="main"><source path="solutions/main.sh"/></solution>
  <solution tag="wrong-answer"><source path="solutions/not1.sh"/></solution>
  <solution tag="rejected"><source path="solutions/not3.sh"/></solution>
</solutions></assets></problem>"#;

fn package(problem: &str) -> Folder {
    Folder::with(&[
        ("judge.toml", SHELL),
        ("p/problem.xml", problem),
        ("p/tests/01", "1\r\n"),
        ("p/files/gen.sh", "echo $1"),
        ("p/files/check.sh", "cmp -s $2 $3"),
        (
            "p/files/val.sh",
            r#"case "$4 $(cat)" in "small 1" | "large "[2-9]) ;; *) exit 3;; esac"#,
        ),
        ("p/solutions/main.sh", "cat"),
        ("p/solutions/not1.sh", "sed s/1/0/"),
        ("p/solutions/not3.sh", "sed s/3/0/"),
    ])
}

#[test]
fn tests_are_made_validated_by_group_and_scored() {
    let folder = package(PROBLEM);
    assert_eq!(
        verified(&folder),
        ["main.sh AC 100", "not1.sh WA 0", "not3.sh WA 10"]
    );
    folder.judge("verify p").assert().success();
    assert!(!folder.path("p/tests/02").exists());
    folder.judge("generate p").assert().success();
    assert_eq!(
        ["01", "01.a", "03", "03.a"].map(|name| folder.read(&format!("p/tests/{name}"))),
        ["1\r\n", "1\n", "3\n", "3\n"]
    );
    folder.write("p/files/gen.sh", "echo 1");
    folder
        .judge("verify p")
        .assert()
        .code(1)
        .stdout(contains("tests/02.in is invalid"));
}

#[test]
fn an_interactive_tests_answer_is_what_the_interactor_writes() {
    let folder = package(&PROBLEM.replace(
        "<assets>",
        r#"<assets><interactor><source path="files/talk.sh"/></interactor>"#,
    ));
    folder.write("p/files/talk.sh", "cat $1; read n; echo heard $n > $2");
    for (name, script) in [
        ("main", "head -n 1"),
        ("not1", "sed 's/1/0/;q'"),
        ("not3", "sed 's/3/0/;q'"),
    ] {
        folder.write(&format!("p/solutions/{name}.sh"), script);
    }
    folder.judge("generate p").assert().success();
    assert_eq!(folder.read("p/tests/02.a"), "heard 2\n");
    assert_eq!(verified(&folder)[2], "not3.sh WA 10");
}

#[test]
fn solutions_use_the_files_that_the_package_names() {
    let folder = package(&PROBLEM.replace(
        r#"input-file="" output-file="""#,
        r#"input-file="in.txt" output-file="out.txt""#,
    ));
    folder.write("p/solutions/main.sh", "cp in.txt out.txt");
    assert_eq!(verified(&folder)[0], "main.sh AC 100");
}

#[test]
fn a_packages_binary_is_never_run() {
    let folder = package(&PROBLEM.replace("files/gen.sh", "files/gen.exe"));
    folder.write("p/files/gen.exe", "#!/bin/sh\necho 2");
    folder
        .judge("generate p")
        .assert()
        .code(1)
        .stderr(contains("no language is known for .exe"));
}

#[test]
fn a_source_is_built_in_the_standard_that_its_type_names() {
    let typed = PROBLEM.replace(
        r#""solutions/main.sh""#,
        r#""solutions/main.cpp" type="cpp.g++17""#,
    );
    let folder = package(&typed);
    let source = "#include <iostream>\nstatic_assert(__cplusplus == 201703);\n\
                  int main() { std::cout << std::cin.rdbuf(); }";
    folder.write("p/solutions/main.cpp", source);
    assert_eq!(verified(&folder)[0], "main.cpp AC 100");
}

#[test]
fn a_validators_tests_may_have_returns() {
    let tests = r#"<source path="files/val.sh"/><testset><input-path-pattern>files/tests/%02d</input-path-pattern>
        <tests><test verdict="valid" group="small"/></tests></testset>"#;
    let folder = package(&PROBLEM.replace(r#"<source path="files/val.sh"/>"#, tests));
    for (input, status) in [("1\r\n", 0), ("2\r\n", 1)] {
        folder.write("p/files/tests/01", input);
        folder.judge("verify p").assert().code(status);
    }
}

#[test]
fn an_edited_test_keeps_its_other_file() {
    let last = r#"<test method="generated" cmd="gen 3" group="large" points="45"/>"#;
    for edited in ["p/tests/03", "p/tests/03.a"] {
        let folder = package(PROBLEM);
        folder.judge("generate p").assert().success();
        folder.write(edited, "3\n\n");
        folder.write("p/problem.xml", PROBLEM.replace(last, ""));
        let generated = folder.judge("generate p").assert().success();
        generated.stdout(contains("removed").not());
        assert_eq!(folder.verdicts("-c cat -d p").len(), 3);
    }
}
