//! `listen`, against requests such as the extension, web pages and broken clients send.

use predicates::str::contains;
use serde_json::json;

use crate::listener::{EXTENSION, Listener, problem, request};
use crate::scaffold::{toml, workspace};

#[test]
fn a_whole_contest_gets_safe_and_distinct_names() {
    let folder = workspace();
    let titles = [
        ("A. C++", "a-c"),
        ("A. C#", "a-c-2"),
        ("../../x\"\n[y]\u{1b}[2J", "x-y-2j"),
        ("Lib", "lib-problem"),
        ("Contest", "contest-2"),
        ("Б. Арбуз", "b-arbuz"),
        ("", "problem"),
    ];
    let listener = Listener::start(&folder, "--once");
    let _idle = listener.connect();
    for (title, _) in titles {
        listener.post(&problem(title, "https://example.org/round/1", titles.len()));
    }
    let (status, printed) = listener.judge.end();
    assert_eq!(
        (status, printed.lines().count()),
        (0, titles.len()),
        "{printed}"
    );
    for (title, name) in titles {
        let settings = toml(&folder, &format!("problems/{name}/problem.toml"));
        assert_eq!(settings["title"].as_str(), Some(title));
        assert_eq!(
            folder.read(&format!("cases/{name}/sample/1.in")),
            "2\n3 1\n"
        );
        assert_eq!(folder.read(&format!("cases/{name}/sample/2.ans")), "7\n");
    }
    let row = "1.5 s  256 MiB  tokens   2      https://example.org/round/1";
    folder
        .judge("list")
        .assert()
        .stdout(contains(row).count(titles.len()));
}

#[test]
fn a_second_import_only_adds_missing_samples() {
    let folder = workspace();
    let listener = Listener::start(&folder, "");
    listener.post(&problem("Max", "https://example.org/1", 1));
    listener.judge.until("made problems/max with 2 samples");
    let settings = folder
        .read("problems/max/problem.toml")
        .replace("1.5s", "9s");
    folder.write("problems/max/problem.toml", &settings);
    folder.write("problems/max/main.rs", "mine");
    folder.write("cases/max/sample/1.ans", "mended");
    for file in ["2.in", "2.ans"] {
        std::fs::remove_file(folder.path("cases/max/sample").join(file)).unwrap();
    }

    listener.post(&problem("Max", "https://example.org/1", 1));
    let printed = listener
        .judge
        .until("kept problems/max, and added 1 sample");
    assert!(printed.contains("cases/max/sample/1 differs"), "{printed}");
    assert_eq!(folder.read("problems/max/main.rs"), "mine");
    assert_eq!(folder.read("problems/max/problem.toml"), settings);
    assert_eq!(folder.read("cases/max/sample/1.ans"), "mended");
    assert_eq!(folder.read("cases/max/sample/2.in"), "1\n7\n");

    listener.post(&problem("Max", "https://example.org/2", 1));
    listener.judge.until("made problems/max-2");

    folder.write("problems/max/problem.toml", settings + "typo = 1\n");
    listener.post(&problem("Max", "https://example.org/1", 1));
    listener
        .judge
        .until("cannot import `Max`: problems/max/problem.toml");
    assert!(!folder.path("problems/max-3").exists());
}

#[test]
fn what_cannot_be_judged_as_sent_is_pointed_out() {
    let folder = workspace();
    let listener = Listener::start(&folder, "--once");
    let mut odd = problem("Guess", "", 1);
    odd["interactive"] = json!(true);
    odd["timeLimit"] = json!(0);
    odd["memoryLimit"] = json!(null);
    odd["input"] = json!({"type": "file", "fileName": "../guess.in"});
    listener.post(&odd);
    let (status, printed) = listener.judge.end();
    assert_eq!(status, 0);
    for note in ["interactive", "time_limit", "guess.in", "with 0 samples"] {
        assert!(printed.contains(note), "{printed}");
    }
    folder
        .judge("list")
        .assert()
        .stdout(contains("2 s   1024 MiB"));
}

#[test]
fn the_advice_for_an_interactive_problem_works() {
    let folder = workspace();
    let listener = Listener::start(&folder, "--once");
    let mut guess = problem("Guess", "https://example.org/1", 1);
    guess["interactive"] = json!(true);
    listener.post(&guess);
    let (_, printed) = listener.judge.end();
    let advice = r#"`interactor = "icpc:PATH"` or `"testlib:PATH"`"#;
    assert!(
        printed.contains(advice) && printed.contains("cases/guess/1.in"),
        "{printed}"
    );

    std::fs::remove_file(folder.path("problems/guess/main.rs")).unwrap();
    folder.write("problems/guess/main.py", "print(input())\n");
    folder.write("cases/guess/1.in", "7\n");
    let imported = folder.read("problems/guess/problem.toml");
    for (protocol, accept) in [("icpc", 42), ("testlib", 0)] {
        let interactor =
            format!("#!/bin/sh\ncat \"$1\"\nread reply\n[ $reply = 7 ] && exit {accept}\n");
        folder.write("problems/guess/talk", interactor);
        let line = format!("interactor = \"{protocol}:talk\"");
        folder.write("problems/guess/problem.toml", format!("{imported}{line}"));
        assert_eq!(folder.verdicts("guess"), ["1 AC"]);
    }
}

#[test]
fn a_sample_with_no_output_gets_a_warning_and_no_answer() {
    let folder = workspace();
    let listener = Listener::start(&folder, "");
    let mut max = problem("Max", "https://example.org/1", 1);
    max["tests"][1]["output"] = json!("\n");
    listener.post(&max);
    let printed = listener.judge.until("made problems/max with 2 samples");
    assert!(
        printed.contains("sample 2 came with no output"),
        "{printed}"
    );
    assert!(!folder.path("cases/max/sample/2.ans").exists());

    folder.write("cases/max/sample/2.ans", "7\n");
    listener.post(&max);
    let printed = listener
        .judge
        .until("kept problems/max, and added 0 samples");
    assert!(!printed.contains("warning"), "{printed}");
}

#[test]
fn without_a_url_the_samples_tell_problems_of_one_title_apart() {
    let folder = workspace();
    let listener = Listener::start(&folder, "");
    let (first, mut second) = (problem("A", "", 1), problem("A", "", 1));
    second["tests"][1]["input"] = json!("other\n");
    listener.post(&first);
    listener.judge.until("made problems/a with");
    listener.post(&second);
    let printed = listener.judge.until("made problems/a-2 with 2 samples");
    assert!(
        printed.contains("problems/a has the same title"),
        "{printed}"
    );
    assert_eq!(folder.read("cases/a-2/sample/2.in"), "other\n");
    for (again, name) in [(second, "a-2"), (first, "a")] {
        listener.post(&again);
        listener
            .judge
            .until(&format!("kept problems/{name}, and added 0"));
    }
}

#[test]
fn web_pages_and_bad_requests_are_refused_and_the_server_lives_on() {
    let folder = workspace();
    let listener = Listener::start(&folder, "--once");
    let body = problem("Unwanted", "", 1).to_string();
    let changed = |old, new| request(&EXTENSION.replace(old, new), &body);
    for (request, status) in [
        (
            changed("chrome-extension://abc", "https://example.org"),
            403,
        ),
        (
            changed("chrome-extension://abc", "http://localhost:8000"),
            403,
        ),
        (changed("chrome-extension://abc", "null"), 403),
        (changed("localhost", "localhost.example.org"), 403),
        (changed("application/json", "text/plain"), 415),
        ("OPTIONS / HTTP/1.1\r\n\r\n".into(), 405),
        (format!("POST / HTTP/1.1\r\n{EXTENSION}\r\n"), 411),
        (
            format!("POST / HTTP/1.1\r\n{EXTENSION}Content-Length: 99999999999\r\n\r\n"),
            413,
        ),
        (request(EXTENSION, &" ".repeat(17 << 20)), 413),
        (request(EXTENSION, &body)[..200].into(), 400),
        (request(EXTENSION, "{\"name\": 1}"), 400),
        ("not HTTP\r\n\r\n".into(), 400),
        (
            request(
                &format!("{EXTENSION}Transfer-Encoding: chunked\r\n"),
                "0\r\n\r\n",
            ),
            411,
        ),
        ("x".repeat(100_000), 431),
    ] {
        assert_eq!(listener.send(&request), status, "{request:.200}");
    }
    let taken = folder
        .judge(&format!("listen --port {}", listener.port))
        .assert();
    taken.code(2).stderr(contains("cannot listen on port"));
    listener.post(&problem("Wanted", "", 1));
    assert_eq!(listener.judge.end().0, 0);
    assert!(folder.path("problems/wanted").is_dir() && !folder.path("problems/unwanted").exists());
}
