//! `judge submit`, against mock judges on loopback that record each request.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use tiny_http::{Header, Response, Server};

use crate::support::Folder;

const TOKEN: &str = "0f9e8d7c6b5a";
const SESSION: &str = "session-4711";
/// `team1:0f9e8d7c6b5a`
const BASIC: &str = "Basic dGVhbTE6MGY5ZThkN2M2YjVh";
const PYTHON: &str = "print(7)\n";
/// In place of a status: the answer is not HTTP.
const GARBLED: u16 = 0;

struct Request {
    /// The method and the address.
    line: String,
    headers: BTreeMap<String, String>,
    body: String,
}

impl Request {
    /// The parts of a multipart body by name, a file's as `NAME FILE`.
    fn parts(&self) -> BTreeMap<String, &str> {
        let boundary = self.headers["content-type"]
            .strip_prefix("multipart/form-data; boundary=")
            .unwrap();
        let body = self
            .body
            .trim_end()
            .strip_suffix(&format!("--{boundary}--"))
            .unwrap();
        let delimiter = format!("--{boundary}\r\n");
        let parts = body.split(delimiter.as_str()).skip(1).map(|part| {
            let (head, value) = part.split_once("\r\n\r\n").unwrap();
            let names: Vec<&str> = head.split('"').skip(1).step_by(2).collect();
            (names.join(" "), value.strip_suffix("\r\n").unwrap())
        });
        parts.collect()
    }
}

/// A request's line, and the status and body that answer it.
type Answer<'a> = (&'a str, u16, &'a str);

struct Mock {
    url: String,
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `changes` replace the usual answers to their lines. Of several, the last is repeated.
    fn start(usual: &[Answer], changes: &[Answer]) -> Self {
        let kept = usual
            .iter()
            .filter(|answer| changes.iter().all(|change| change.0 != answer.0));
        let owned = |&(line, status, body): &Answer| (line.to_owned(), status, body.to_owned());
        let answers: Vec<_> = kept.chain(changes).map(owned).collect();
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let mock = Self {
            url: format!("http://{}", server.server_addr()),
            server: server.clone(),
            requests: Arc::default(),
        };
        let requests = mock.requests.clone();
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let line = format!("{} {}", request.method(), request.url());
                let mut requests = requests.lock().unwrap();
                let earlier = requests.iter().filter(|seen| seen.line == line).count();
                let answer = answers
                    .iter()
                    .filter(|answer| answer.0 == line)
                    .take(earlier + 1)
                    .last();
                let (status, text) = answer.map_or((404, ""), |answer| (answer.1, &answer.2));
                let headers = request.headers().iter();
                let headers = headers
                    .map(|header| {
                        (
                            header.field.to_string().to_lowercase(),
                            header.value.to_string(),
                        )
                    })
                    .collect();
                let body = std::io::read_to_string(request.as_reader()).unwrap();
                requests.push(Request {
                    line,
                    headers,
                    body,
                });
                respond(request, status, text);
            }
        });
        mock
    }

    fn lines(&self) -> Vec<String> {
        self.requests
            .lock()
            .unwrap()
            .iter()
            .map(|request| request.line.clone())
            .collect()
    }

    fn count(&self, line: &str) -> usize {
        self.lines().iter().filter(|seen| *seen == line).count()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// The text of a redirect is where it leads.
fn respond(request: tiny_http::Request, status: u16, text: &str) {
    if status == GARBLED {
        let mut writer = request.into_writer();
        return writer
            .write_all(b"broken\r\n\r\n")
            .and_then(|()| writer.flush())
            .unwrap();
    }
    let header = match status {
        300..400 => format!("Location: {text}"),
        _ => format!("Set-Cookie: EduSiteCookie={SESSION}; path=/; HttpOnly"),
    };
    let response = Response::from_string(text).with_status_code(status);
    request
        .respond(response.with_header(header.parse::<Header>().unwrap()))
        .unwrap();
}

fn workspace(file: &str, source: &str) -> Folder {
    Folder::with(&[
        (&format!("problems/hello/{file}"), source),
        ("cases/hello/1.in", ""),
        ("cases/hello/1.ans", "7\n"),
        (
            ".netrc",
            &format!("machine 127.0.0.1 login team1 password {TOKEN}\n"),
        ),
    ])
}

/// The exit status and all that was printed, which never holds a secret.
fn submit(folder: &Folder, flags: &str, typed: &str) -> (i32, String) {
    let mut judge = folder.judge(&format!("submit hello {flags}"));
    for name in ["NETRC", "SUBMITBASEURL", "SUBMITCONTEST"] {
        judge.env_remove(name);
    }
    // Rustup would look for its toolchains in the new home.
    let rustup = std::env::var_os("RUSTUP_HOME")
        .unwrap_or(std::env::home_dir().unwrap().join(".rustup").into());
    let output = judge
        .env("RUSTUP_HOME", rustup)
        .env("HOME", folder.root())
        .write_stdin(typed)
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    for secret in [TOKEN, SESSION, &BASIC[6..], "\x1b"] {
        assert!(!printed.contains(secret), "{printed}");
    }
    (output.status.code().unwrap(), printed)
}

#[track_caller]
fn assert_ends((status, printed): (i32, String), expected_status: i32, message: &str) {
    assert!(
        status == expected_status && printed.contains(message),
        "{status}, not {expected_status} with {message:?}:\n{printed}"
    );
}

/// Only a test of the deadline has a short one, so that a busy machine fails no other.
fn patience(message: &str) -> &'static str {
    if message.starts_with("no verdict") {
        "--wait 500ms"
    } else {
        ""
    }
}

mod kattis {
    use super::*;

    const LOGIN: &str = "POST /login";
    const SEND: &str = "POST /submit";
    const POLL: &str = "GET /submissions/42?json";
    const ACCEPTED: &str = r#"{"status_id": 16, "testcase_index": 9, "row_html": "<td data-type=\"cpu\" class=\"x\">0.01&nbsp;s</td>"}"#;
    const USUAL: [Answer; 3] = [
        (LOGIN, 200, "Login successful"),
        (SEND, 200, "Submission received. Submission ID: 42.<br />"),
        (POLL, 200, ACCEPTED),
    ];

    fn settings(url: &str) -> String {
        format!(
            "# Keep this secret.\n[user]\nusername: ada\ntoken: {TOKEN}\n\n[kattis]\n\
             loginurl: {url}/login\nsubmissionurl = {url}/submit\nsubmissionsurl: {url}/submissions\n"
        )
    }

    fn site(folder: &Folder, changes: &[Answer]) -> Mock {
        let mock = Mock::start(&USUAL, changes);
        folder.write(".kattisrc", settings(&mock.url));
        mock
    }

    #[test]
    fn sends_the_bundle_as_the_official_client_would() {
        let folder = workspace(
            "main.rs",
            "mod seven;\nfn main() { println!(\"{}\", seven::N); }\n",
        );
        folder.write("problems/hello/seven.rs", "pub const N: u8 = 7;");
        folder.write(
            "problems/hello/problem.toml",
            "url = \"https://open.kattis.com/contests/c1/problems/flowfree?tab=x\"",
        );
        let running = (POLL, 200, r#"{"status_id": 5, "testcase_index": 3}"#);
        let mock = site(&folder, &[running, (POLL, 503, ""), (POLL, 200, ACCEPTED)]);
        let (status, printed) = submit(&folder, "--to kattis", "y\n");

        let bundle =
            String::from_utf8(folder.judge("bundle hello").output().unwrap().stdout).unwrap();
        let (url, size) = (&mock.url, bundle.len());
        let expected = format!(
            "site       {url}/submit\nuser       ada\ncontest    c1\nproblem    flowfree\nlanguage   Rust\n\
             file       main.rs, {size} bytes\nsent: {url}/submissions/42\nAccepted (0.01 s)\n"
        );
        assert!(printed.contains("running, 3 done"), "{printed}");
        assert_ends((status, printed), 0, &expected);
        assert_eq!(mock.lines(), [LOGIN, SEND, POLL, POLL, POLL]);
        let requests = mock.requests.lock().unwrap();
        assert_eq!(
            requests[0].body,
            format!("user=ada&script=true&token={TOKEN}")
        );
        let parts = [
            ("submit", "true"),
            ("submit_ctr", "2"),
            ("script", "true"),
            ("language", "Rust"),
            ("problem", "flowfree"),
            ("contest", "c1"),
            ("sub_file[] main.rs", &bundle),
        ];
        assert_eq!(
            requests[1].parts(),
            parts.map(|(name, value)| (name.to_owned(), value)).into()
        );
        assert!(
            requests[1].body.contains("application/octet-stream")
                && requests[1].headers.contains_key("content-length")
        );
        for request in &requests[1..] {
            assert_eq!(
                request.headers["cookie"],
                format!("EduSiteCookie={SESSION}")
            );
            assert_eq!(request.headers["user-agent"], "kattis-cli-submit");
        }
    }

    #[test]
    fn a_java_file_is_named_after_its_class() {
        let source = "public class Greeter { public static void main(String[] a) { System.out.println(7); } }";
        let folder = workspace("main.java", source);
        let mock = site(&folder, &[]);
        // Forced, it needs no Java here.
        std::fs::remove_file(folder.path("cases/hello/1.in")).unwrap();
        std::fs::remove_file(folder.path("cases/hello/1.ans")).unwrap();
        assert_ends(
            submit(&folder, "--to kattis -y", ""),
            2,
            "hello has no cases",
        );
        assert_ends(submit(&folder, "--to kattis -y --force", ""), 0, "Accepted");
        let requests = mock.requests.lock().unwrap();
        let parts = requests[1].parts();
        let sent = [
            "language",
            "problem",
            "mainclass",
            "sub_file[] Greeter.java",
        ]
        .map(|name| parts[name]);
        assert_eq!(sent, ["Java", "hello", "Greeter", source]);
    }

    #[test]
    fn failing_cases_stop_it_unless_forced() {
        let folder = workspace("main.py", "print(8)\n");
        let mock = site(&folder, &[]);
        assert_ends(submit(&folder, "--to kattis -y", ""), 1, "nothing is sent");
        assert!(mock.lines().is_empty());
        assert_ends(
            submit(&folder, "--to kattis -y --force", ""),
            0,
            "has not passed",
        );
        assert_eq!(mock.count(SEND), 1);
    }

    #[test]
    fn a_file_that_needs_its_neighbours_is_not_sent() {
        let folder = workspace("main.py", "import seven\n");
        folder.write("problems/hello/seven.py", PYTHON);
        assert_eq!(folder.verdicts("hello"), ["1 AC"]);
        let mock = site(&folder, &[]);
        assert_ends(
            submit(&folder, "--to kattis -y", ""),
            1,
            "No module named 'seven'",
        );
        assert!(mock.lines().is_empty());
    }

    #[test]
    fn a_problem_of_a_course_goes_to_its_assignment() {
        let folder = workspace("main.py", PYTHON);
        let url = "url = 'https://open.kattis.com/courses/c/2/assignments/w1/problems/p'";
        folder.write("problems/hello/problem.toml", url);
        let mock = site(&folder, &[]);
        assert_ends(submit(&folder, "--to kattis -y", ""), 0, "assignment w1\n");
        let requests = mock.requests.lock().unwrap();
        let parts = requests[1].parts();
        assert_eq!([parts["assignment"], parts["problem"]], ["w1", "p"]);
    }

    #[test]
    fn only_a_yes_sends_it() {
        let folder = workspace("main.py", PYTHON);
        let mock = site(&folder, &[]);
        for typed in ["", "\n", "n\n", "yy\n"] {
            assert_ends(
                submit(&folder, "--to kattis --force", typed),
                2,
                "nothing is sent",
            );
        }
        assert_eq!(mock.count(SEND), 0);
        assert_ends(submit(&folder, "--to kattis", " Yes\r\n"), 0, "Accepted");
    }

    #[test]
    fn each_ending_has_its_message_and_nothing_is_sent_twice() {
        let folder = workspace("main.py", PYTHON);
        let echo = format!("\x1b[2J{TOKEN} and {SESSION}");
        let no_tokens =
            "You are out of submission tokens. Your next token will regenerate in 37 seconds.";
        let compile_error =
            r#"{"status_id": 8, "feedback_html": "<h3>Output</h3><pre>expected &lt;T&gt;</pre>"}"#;
        for (answer, status, message) in [
            (
                (LOGIN, 403, ""),
                2,
                "the username or token in .kattisrc is wrong",
            ),
            ((LOGIN, 404, ""), 2, "`loginurl` in .kattisrc is wrong"),
            ((SEND, 403, ""), 2, "denies this account"),
            ((SEND, 404, ""), 2, "`submissionurl` in .kattisrc is wrong"),
            (
                (SEND, 200, "Problem not found."),
                2,
                "Kattis has no problem `hello`",
            ),
            ((SEND, 200, no_tokens), 2, "regenerate in 37 seconds"),
            (
                (SEND, 200, &echo),
                2,
                "no submission ID, but said: \\u{1b}[2J[hidden] and [hidden]",
            ),
            ((SEND, 502, ""), 2, "may have arrived"),
            ((SEND, GARBLED, ""), 2, "may have arrived"),
            ((POLL, 403, ""), 2, "do not send it again"),
            (
                (POLL, 200, r#"{"status_id": 3}"#),
                2,
                "no verdict within 500 ms",
            ),
            ((POLL, 200, "<html>"), 2, "no verdict within 500 ms"),
            ((POLL, 200, r#"{"status_id": 6}"#), 2, "Judge Error"),
            (
                (POLL, 200, compile_error),
                1,
                "Compile Error\nexpected <T>\n",
            ),
            (
                (POLL, 200, r#"{"status_id": 12}"#),
                1,
                "Time Limit Exceeded",
            ),
            (
                (POLL, 200, r#"{"status_id": 14, "testcase_index": 4}"#),
                1,
                "Wrong Answer on case 4",
            ),
        ] {
            let mock = site(&folder, &[answer]);
            assert_ends(
                submit(
                    &folder,
                    &format!("--to kattis -y {}", patience(message)),
                    "",
                ),
                status,
                message,
            );
            assert_eq!(
                mock.count(SEND),
                usize::from(answer.0 != LOGIN),
                "{message}"
            );
        }
    }

    #[test]
    fn credentials_reach_no_other_site() {
        let (folder, other) = (workspace("main.py", PYTHON), Mock::start(&USUAL, &[]));
        for line in [LOGIN, SEND, POLL] {
            let _mock = site(&folder, &[(line, 307, &other.url)]);
            assert_ends(
                submit(&folder, "--to kattis -y", ""),
                2,
                "the site redirects",
            );
        }
        let mock = site(&folder, &[]);
        let split =
            settings(&mock.url).replace(&format!("= {}", mock.url), &format!("= {}", other.url));
        folder.write(".kattisrc", split);
        assert_ends(
            submit(&folder, "--to kattis -y", ""),
            2,
            "on different sites",
        );
        assert!(other.lines().is_empty() && mock.lines().is_empty());
    }

    #[test]
    fn settings_are_read_as_people_save_them() {
        let folder = workspace("main.py", PYTHON);
        assert_ends(
            submit(&folder, "--to kattis", ""),
            2,
            "there is no .kattisrc",
        );
        let mock = site(&folder, &[]);
        let clean = settings(&mock.url);
        for (text, status, message) in [
            (
                format!(
                    "\u{feff}{}",
                    clean.replace('\n', " \r\n").replace("token:", "Token =")
                ),
                0,
                "Accepted",
            ),
            (
                clean.replace("token", "toke"),
                2,
                ".kattisrc has no `token`",
            ),
            (
                clean.replace("loginurl", "#"),
                2,
                ".kattisrc has no `hostname`",
            ),
            (format!("[user]\n{TOKEN}"), 2, ".kattisrc:2: expected"),
            (
                format!(
                    "[user]\rusername: \"ada\" ; me\rtoken: {TOKEN} # mine\r[kattis]\rhostname: {}/",
                    mock.url
                ),
                0,
                "Accepted",
            ),
        ] {
            folder.write(".kattisrc", text);
            assert_ends(submit(&folder, "--to kattis -y", ""), status, message);
        }
        let requests = mock.requests.lock().unwrap();
        let logins = requests.iter().filter(|request| request.line == LOGIN);
        let bodies: Vec<&String> = logins.map(|request| &request.body).collect();
        assert_eq!(bodies, [&format!("user=ada&script=true&token={TOKEN}"); 2]);
    }
}

mod domjudge {
    use super::*;

    const CONTESTS: &str = "GET /dj/api/contests";
    const PROBLEMS: &str = "GET /dj/api/contests/3/problems";
    const LANGUAGES: &str = "GET /dj/api/contests/3/languages";
    const SEND: &str = "POST /dj/api/contests/3/submissions";
    const POLL: &str = "GET /dj/api/contests/3/judgements?submission_id=42";
    const ACCEPTED: &str = r#"[{"submission_id": "42", "judgement_type_id": "AC"},
        {"submission_id": "42", "judgement_type_id": "WA", "current": false},
        {"submission_id": "41", "judgement_type_id": "TLE"}]"#;
    const USUAL: [Answer; 5] = [
        (CONTESTS, 200, r#"[{"id": "3", "shortname": "demo"}]"#),
        (
            PROBLEMS,
            200,
            r#"[{"id": "8", "label": "A", "name": "Hello"}, {"id": "9", "label": "B"}]"#,
        ),
        (
            LANGUAGES,
            200,
            r#"[{"id": "rs1", "extensions": ["rs"], "entry_point_required": false},
            {"id": "py3", "extensions": ["py"], "entry_point_required": true}]"#,
        ),
        (
            SEND,
            200,
            r#"{"id": "42", "time": "2026-01-01T10:00:00.000+00:00"}"#,
        ),
        (POLL, 200, ACCEPTED),
    ];

    fn flags(mock: &Mock, more: &str) -> String {
        format!("--to domjudge -y --url {}/dj/team/ {more}", mock.url)
    }

    #[test]
    fn looks_up_the_ids_and_follows_the_current_judgement() {
        let folder = workspace("main.py", PYTHON);
        let running = (
            POLL,
            200,
            r#"[{"submission_id": "42", "judgement_type_id": null}]"#,
        );
        let mock = Mock::start(&USUAL, &[(POLL, 200, "[]"), running, (POLL, 200, ACCEPTED)]);
        let expected = format!(
            "contest    demo\nproblem    A (Hello)\nlanguage   py3\nfile       main.py, 9 bytes\n\
             sent: {}/dj/team/submission/42\nAccepted\n",
            mock.url
        );
        assert_ends(submit(&folder, &flags(&mock, ""), ""), 0, &expected);
        assert_eq!(
            mock.lines(),
            [CONTESTS, PROBLEMS, LANGUAGES, SEND, POLL, POLL, POLL]
        );
        let requests = mock.requests.lock().unwrap();
        assert!(
            requests
                .iter()
                .all(|request| request.headers["authorization"] == BASIC)
        );
        let parts = [
            ("problem", "8"),
            ("language", "py3"),
            ("entry_point", "main.py"),
            ("code[] main.py", PYTHON),
        ];
        assert_eq!(
            requests[3].parts(),
            parts.map(|(name, value)| (name.to_owned(), value)).into()
        );
    }

    #[test]
    fn rust_is_proved_as_edition_2015_unless_told_otherwise() {
        let folder = workspace(
            "main.rs",
            "fn main() { println!(\"{}\", u8::try_from(7).unwrap()); }",
        );
        let mock = Mock::start(&USUAL, &[]);
        assert_ends(
            submit(&folder, &flags(&mock, ""), ""),
            1,
            "does not compile as edition 2015",
        );
        assert!(mock.lines().is_empty());
        assert_ends(
            submit(
                &folder,
                &flags(&mock, "--edition 2021 --id b --contest demo"),
                "",
            ),
            0,
            "Accepted",
        );
        let requests = mock.requests.lock().unwrap();
        let parts = requests[3].parts();
        assert_eq!(
            (parts["problem"], parts["language"], parts.len()),
            ("9", "rs1", 3)
        );
    }

    #[test]
    fn each_ending_has_its_message_and_nothing_is_sent_twice() {
        let folder = workspace("main.py", PYTHON);
        let two_contests =
            r#"[{"id": "3", "shortname": "demo"}, {"id": "4", "shortname": "final"}]"#;
        let echo = format!(r#"{{"code": 401, "message": "{BASIC} {TOKEN}"}}"#);
        let too_large = r#"{"code": 400, "message": "Submission file(s) are larger than 256 kB."}"#;
        for (answer, status, message) in [
            (
                (CONTESTS, 401, &*echo),
                2,
                "the login or password in .netrc is wrong: Basic [hidden] [hidden]",
            ),
            ((CONTESTS, 404, ""), 2, "check the site's address"),
            ((CONTESTS, 200, "<html>"), 2, "not the JSON expected"),
            ((CONTESTS, 200, "[]"), 2, "shows this account no contest"),
            (
                (CONTESTS, 200, two_contests),
                2,
                "choose with --contest from demo, final",
            ),
            ((PROBLEMS, 403, ""), 2, "the contest has not started"),
            (
                (PROBLEMS, 200, r#"[{"id": "9", "label": "B"}]"#),
                2,
                "no problem `hello`; choose with --id from B",
            ),
            (
                (LANGUAGES, 200, r#"[{"id": "c", "extensions": ["c"]}]"#),
                2,
                "no language for .py",
            ),
            (
                (SEND, 400, too_large),
                2,
                "rejects the request: Submission file(s) are larger than 256 kB.",
            ),
            ((SEND, 429, ""), 2, "too many submissions"),
            ((SEND, 500, ""), 2, "may have arrived"),
            ((SEND, 200, "{}"), 2, "may have arrived"),
            ((SEND, GARBLED, ""), 2, "may have arrived"),
            (
                (POLL, 200, "[]"),
                2,
                "no verdict within 500 ms (DOMjudge shows none for a submission made after",
            ),
            (
                (
                    POLL,
                    200,
                    r#"[{"submission_id": "42", "judgement_type_id": "NO"}]"#,
                ),
                1,
                "No Output",
            ),
        ] {
            let mock = Mock::start(&USUAL, &[answer]);
            assert_ends(
                submit(&folder, &flags(&mock, patience(message)), ""),
                status,
                message,
            );
            assert_eq!(
                mock.count(SEND),
                usize::from([SEND, POLL].contains(&answer.0)),
                "{message}"
            );
        }
    }

    #[test]
    fn needs_an_address_and_that_hosts_own_login() {
        let (folder, mock) = (workspace("main.py", PYTHON), Mock::start(&USUAL, &[]));
        assert_ends(
            submit(&folder, "--to domjudge", ""),
            2,
            "--url or SUBMITBASEURL",
        );
        let with_login = flags(&mock, "").replace("//", &format!("//team1:{TOKEN}@"));
        assert_ends(
            submit(&folder, &with_login, ""),
            2,
            "a login cannot be part of the address",
        );
        folder.write(".netrc", format!("default login team1 password {TOKEN}"));
        assert_ends(
            submit(&folder, &flags(&mock, ""), ""),
            2,
            "needs the line `machine 127.0.0.1 login",
        );
        assert!(mock.lines().is_empty());
    }

    #[test]
    fn an_https_address_is_spoken_to_in_tls() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let flags = format!(
            "--to domjudge --url https://{}",
            listener.local_addr().unwrap()
        );
        let first_bytes = std::thread::spawn(move || {
            let mut bytes = [0; 2];
            std::io::Read::read_exact(&mut listener.accept().unwrap().0, &mut bytes).unwrap();
            bytes
        });
        assert_ends(
            submit(&workspace("main.py", PYTHON), &flags, ""),
            2,
            "no answer from 127.0.0.1",
        );
        assert_eq!(
            first_bytes.join().unwrap(),
            [0x16, 0x03],
            "the start of a handshake"
        );
    }
}
