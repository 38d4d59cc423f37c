//! Paths, line ends, compilers, the shell, checkers and interactors.

use std::path::MAIN_SEPARATOR;

use crate::support::{Folder, Needing, text};
use crate::{PYTHON, SUM_CPP, SUM_PY, folder};

#[rustfmt::skip]
pub const ALL: &[Needing] = &[
    ("text_mode_passes_exact", "g++", text_mode_passes_exact),
    ("a_snapshot_is_the_same_everywhere", PYTHON, a_snapshot_is_the_same_everywhere),
    ("paths_may_have_spaces_and_any_script", "g++", paths_may_have_spaces_and_any_script),
    ("an_edit_is_rebuilt", "g++", an_edit_is_rebuilt),
    ("the_stack_is_large", "g++", the_stack_is_large),
    ("a_char_is_signed_and_testlib_gets_unix_lines", "g++", a_char_is_signed_and_testlib_gets_unix_lines),
    ("the_debug_profile_finds_a_bad_index", "g++", the_debug_profile_finds_a_bad_index),
    ("a_command_runs_in_the_systems_shell", PYTHON, a_command_runs_in_the_systems_shell),
    ("built_in_checkers", PYTHON, built_in_checkers),
    ("checker_programs", "g++", checker_programs),
    ("an_interactive_problem", PYTHON, an_interactive_problem),
    ("a_long_dialogue_loses_nothing", PYTHON, a_long_dialogue_loses_nothing),
];

/// The verdict and the message of the only case.
fn judged(folder: &Folder, arguments: &str) -> String {
    let case = folder.json(&format!("test -d test {arguments}"))["cases"][0].take();
    format!("{} {}", text(&case["verdict"]), text(&case["message"]))
        .trim()
        .to_owned()
}

fn text_mode_passes_exact() {
    let spaced = "print(3, '')";
    let folder = folder(&[("a.cpp", SUM_CPP), ("a.py", SUM_PY), ("spaced.py", spaced)]);
    for answer in ["3\n", "3\r\n"] {
        folder.write("test/1.ans", answer);
        for (solution, verdict) in [("a.cpp", "1 AC"), ("a.py", "1 AC"), ("spaced.py", "1 WA")] {
            let arguments = format!("-s {solution} -d test --checker exact");
            assert_eq!(folder.verdicts(&arguments), [verdict], "{solution}");
        }
    }
}

fn a_snapshot_is_the_same_everywhere() {
    let solution = "import sys\nprint('é')\nprint(2)\nprint('oh', file=sys.stderr)\nsys.exit(3)";
    let folder = Folder::with(&[("test/1.in", ""), ("a.py", solution)]);
    folder.judge("accept -s a.py -d test").assert().success();
    let snapshot = folder.read("test/1.snap");
    let body = "---\nexit status: 3\nstdout:\n| é\n| 2\nstderr:\n| oh\n";
    assert!(
        snapshot.ends_with(body) && !snapshot.contains('\r'),
        "{snapshot:?}"
    );
    // As git may check it out on Windows.
    folder.write("test/1.snap", snapshot.replace('\n', "\r\n"));
    assert_eq!(folder.verdicts("-s a.py -d test"), ["1 AC"]);
    folder.write("a.py", solution.replace('2', "4"));
    assert_eq!(folder.verdicts("-s a.py -d test"), ["1 WA"]);
}

fn paths_may_have_spaces_and_any_script() {
    let with_header = format!("#include \"own.h\"\n{SUM_CPP}");
    let folder = folder(&[
        ("задача 一/моё решение.cpp", &with_header),
        ("задача 一/моё решение.py", SUM_PY),
        ("задача 一/тесты/группа/1.in", "1 2\n"),
        ("задача 一/тесты/группа/1.ans", "3\n"),
        ("библиотека/own.h", ""),
        ("judge.toml", "[languages.cpp]\ninclude = ['библиотека']"),
    ]);
    let problem = folder.path("задача 一").display().to_string();
    for extension in ["cpp", "py"] {
        let solution = format!("{problem}{MAIN_SEPARATOR}моё решение.{extension}");
        let arguments = format!("-s '{solution}' -d 'задача 一{MAIN_SEPARATOR}тесты'");
        assert_eq!(folder.verdicts(&arguments), ["группа/1 AC"]);
    }
}

fn an_edit_is_rebuilt() {
    let source = format!(
        "#include \"../my lib/a.h\"\n{}",
        SUM_CPP.replace("+ b", "+ b + N")
    );
    let folder = folder(&[("src/ответ.cpp", &source)]);
    for (value, verdict) in [("0", "1 AC"), ("1", "1 WA"), (")", "1 CE"), ("0", "1 AC")] {
        folder.write("my lib/a.h", format!("#define N {value}\r\n"));
        assert_eq!(folder.verdicts("-s src/ответ.cpp -d test"), [verdict]);
    }
    assert_eq!(std::fs::read_dir(folder.path("src")).unwrap().count(), 1);
}

fn the_stack_is_large() {
    let source = "#include <cstdio>
        int f(int n) { volatile char frame[1000]; frame[0] = 0; return n ? f(n - 1) + frame[0] : 3; }
        int main() { std::printf(\"%d\", f(100000)); }";
    assert_eq!(judged(&folder(&[("a.cpp", source)]), "-s a.cpp"), "AC");
}

fn a_char_is_signed_and_testlib_gets_unix_lines() {
    let source = "#include <cstdio>
        #if defined(_WIN32) && !defined(FOR_LINUX)
        #error testlib would demand CRLF
        #endif
        int main() { char step = -1; std::printf(\"%d\", 4 + step); }";
    assert_eq!(judged(&folder(&[("a.cpp", source)]), "-s a.cpp"), "AC");
}

fn the_debug_profile_finds_a_bad_index() {
    let source = "#include <cstdio>\n#include <vector>
        int main() { std::vector<int> v(3); v.pop_back(); std::printf(\"%d\", 3 + v[2]); }";
    let folder = folder(&[("a.cpp", source)]);
    assert_eq!(folder.verdicts("-s a.cpp -d test"), ["1 AC"]);
    assert_eq!(
        folder.verdicts("-s a.cpp -d test --profile debug"),
        ["1 RE"]
    );
}

fn a_command_runs_in_the_systems_shell() {
    let folder = folder(&[("my code/a.py", SUM_PY), ("same.py", "print(input())")]);
    for (command, outcome) in [
        (format!(r#"{PYTHON} "my code/a.py""#), "AC"),
        (
            format!(r#"{PYTHON} same.py | {PYTHON} "my code/a.py""#),
            "AC",
        ),
        ("echo 3&& exit 7".to_owned(), "RE exited with status 7"),
    ] {
        assert_eq!(
            judged(&folder, &format!("-c '{command}'")),
            outcome,
            "{command}"
        );
    }
}

fn built_in_checkers() {
    let folder = folder(&[("near.py", "print(' 3.001')"), ("spaced.py", "print(' 3')")]);
    for (solution, checker, verdict) in [
        ("spaced.py", "tokens", "1 AC"),
        ("near.py", "tokens", "1 WA"),
        ("near.py", "float:1e-2", "1 AC"),
        ("near.py", "float:1e-6", "1 WA"),
    ] {
        let arguments = format!("-s {solution} -d test --checker {checker}");
        assert_eq!(folder.verdicts(&arguments), [verdict], "{arguments}");
    }
}

/// The cases have names that a C program on Windows cannot be given as they are.
fn checker_programs() {
    let icpc = "import sys
if input() == open(sys.argv[2]).read().strip(): sys.exit(42)
print('differs', file=open(sys.argv[3] + 'judgemessage.txt', 'w'), flush=True)
sys.exit(43)";
    let testlib = "#include <fstream>\n#include <iostream>
        int main(int, char** files) {
            int output, answer;
            if (!(std::ifstream(files[2]) >> output) || !(std::ifstream(files[3]) >> answer)) return 3;
            if (output != answer) std::cerr << \"differs\\n\";
            return output != answer;
        }";
    let folder = folder(&[
        ("icpc.py", icpc),
        ("testlib.cpp", testlib),
        ("right.py", SUM_PY),
        ("wrong.py", "print(4)"),
    ]);
    for extension in ["in", "ans"] {
        let [old, new] = ["1", "一"].map(|name| folder.path(&format!("test/{name}.{extension}")));
        std::fs::rename(old, new).unwrap();
    }
    for checker in ["icpc:icpc.py", "testlib:testlib.cpp"] {
        for (solution, outcome) in [("right.py", "AC"), ("wrong.py", "WA differs")] {
            let arguments = format!("-s {solution} --checker {checker}");
            assert_eq!(judged(&folder, &arguments), outcome, "{arguments}");
        }
    }
}

fn an_interactive_problem() {
    let interactor = "import sys\nprint(20, flush=True)\nsys.exit(42 if input() == '21' else 43)";
    let folder = folder(&[("ask.py", interactor)]);
    for (solution, verdict, message) in [
        ("print(int(input()) + 1)", "AC", ""),
        ("print(0, flush=True)\nwhile True: pass", "WA", ""),
        ("input()", "WA", "EOFError"),
        ("input()\nraise SystemExit(5)", "RE", "status 5"),
        ("input()\ninput()", "TLE", "flushed"),
        ("while True: pass", "TLE", "CPU"),
    ] {
        folder.write("a.py", solution);
        let outcome = judged(&folder, "-s a.py --interactor icpc:ask.py -t 1");
        assert!(
            outcome.starts_with(verdict) && outcome.contains(message),
            "{solution}: {outcome}"
        );
    }
}

/// Short round trips, and then more than a pipe holds in both directions at once.
fn a_long_dialogue_loses_nothing() {
    let interactor = "import sys
for n in range(500):
    print(n, flush=True)
    assert input() == str(n)
print('x' * 10**6, flush=True)
sys.exit(42 if sys.stdin.read() == 'y' * 10**6 + '\\n' + str(10**6) + '\\n' else 43)";
    let solution = "for n in range(500): print(input(), flush=True)
print('y' * 10**6, flush=True)
print(len(input()))";
    let folder = folder(&[("ask.py", interactor), ("a.py", solution)]);
    assert_eq!(
        judged(&folder, "-s a.py --interactor icpc:ask.py -t 10"),
        "AC"
    );
}
