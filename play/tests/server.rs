//! Starts the real server and talks to it over a socket.

use puzzles::board::Board;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const PLAY: &str = env!("CARGO_BIN_EXE_play");
/// One of the 4×4 boards that need the most moves, 80.
const HARDEST: &str = "0 12 9 13 15 11 10 14 3 7 2 5 4 8 6 1";

struct Server {
    process: Child,
    host: String,
}

impl Server {
    fn start() -> Server {
        Server::spawn(Command::new(PLAY).arg("--no-open"))
    }

    fn spawn(command: &mut Command) -> Server {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let mut line = String::new();
        stdout.read_line(&mut line).unwrap();
        let host = line.split('/').nth(2).unwrap().to_string();
        Server { process, host }
    }

    fn send(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    /// The status and the body of the answer.
    fn exchange(&self, request: &str) -> (u16, String) {
        let mut answer = String::new();
        self.send(request).read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), body.trim_end().into())
    }

    fn request(&self, start: &str, headers: &str, body: &str) -> String {
        let host = &self.host;
        format!("{start} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n{headers}\r\n{body}")
    }

    fn post_request(&self, path: &str, body: &str) -> String {
        let length = format!("Content-Length: {}\r\n", body.len());
        self.request(&format!("POST {path}"), &length, body)
    }

    fn call(&self, path: &str, body: &str) -> Value {
        let (status, answer) = self.exchange(&self.post_request(path, body));
        assert_eq!(status, 200, "{answer}");
        serde_json::from_str(&answer).unwrap()
    }

    /// Also checks that the server is still there afterwards.
    fn assert_refuses(&self, request: &str, status: u16, cause: &str) {
        assert_eq!(self.exchange(request), (status, cause.into()));
        let (status, page) = self.exchange(&self.request("GET /", "", ""));
        assert!(status == 200 && page.contains("<title>Sliding puzzle</title>"));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn numbers(list: &Value) -> Vec<u8> {
    serde_json::from_value(list.clone()).unwrap()
}

#[test]
fn both_3x3_searches_give_the_route_of_eight_puzzle() {
    let server = Server::start();
    for path in ["/solve/bfs", "/solve/dfs"] {
        assert_eq!(
            server.call(path, "data={0,4,1,3,8,2,6,7,5};"),
            json!({ "route": [1, 2, 5, 8], "shortest": true })
        );
        assert_eq!(server.call(path, "2 1 3 4 5 6 7 8 0")["route"], Value::Null);
    }
}

#[test]
fn a_4x4_board_gets_a_shortest_route() {
    // Korf's twelfth board (1985), turned to have the blank last, needs 45 moves.
    let korf = [14, 1, 9, 6, 4, 8, 12, 5, 7, 2, 3, 0, 10, 11, 13, 15];
    let tiles: Vec<u8> = korf.iter().rev().map(|tile| (16 - tile) % 16).collect();
    let text = format!("{tiles:?}").replace(['[', ']'], "");
    let route = numbers(&Server::start().call("/solve", &text)["route"]);
    let mut board = Board::new(&tiles).unwrap();
    route.iter().for_each(|&cell| board.slide(cell.into()));
    assert_eq!((route.len(), board.is_goal()), (45, true));
}

#[test]
fn abandoned_searches_do_not_hold_up_a_newer_one() {
    let server = Server::start();
    // Run to their ends one after another, these would outlast the read's timeout.
    let request = server.post_request("/solve", HARDEST);
    let abandoned: Vec<_> = (0..200).map(|_| server.send(&request)).collect();
    assert_eq!(server.call("/inspect", HARDEST)["solvable"], true);
    drop(abandoned);
    let answer = server.call("/solve", "1 2 3 4 5 6 7 8 9 10 11 12 13 0 14 15");
    assert_eq!(answer["route"], json!([14, 15]));
}

#[test]
fn shuffles_are_solvable_and_differ() {
    let server = Server::start();
    for side in [3, 4, 5] {
        let deal = |_| numbers(&server.call(&format!("/shuffle/{side}"), "")["tiles"]);
        let deals: Vec<_> = (0..20).map(deal).collect();
        for board in deals.iter().map(|tiles| Board::new(tiles).unwrap()) {
            assert_eq!((board.side(), board.is_solvable()), (side, true));
        }
        assert!(deals.iter().any(|tiles| *tiles != deals[0]));
    }
}

#[test]
fn a_malformed_board_is_refused() {
    let server = Server::start();
    let (board, cause) = ("1 2 3\n4 5 6\n7 7 0", "line 3: tile 7 occurs twice");
    server.assert_refuses(&server.post_request("/solve", board), 400, cause);
    assert_eq!(
        server.call("/inspect", board),
        json!({ "error": cause, "unfinished": null })
    );
    let cause = "bfs and dfs are for 3×3 boards; use /solve";
    server.assert_refuses(&server.post_request("/solve/bfs", HARDEST), 400, cause);
}

#[test]
fn an_oversized_request_is_refused() {
    let server = Server::start();
    let chunks = format!("1001\r\n{}\r\n0\r\n\r\n", " ".repeat(0x1001));
    for request in [
        server.post_request("/solve", &" ".repeat(4097)),
        server.post_request("/inspect", &"1 ".repeat(5_000_000)),
        server.request("POST /solve", "Content-Length: 999999999999999\r\n", ""),
        server.request("POST /solve", "Transfer-Encoding: chunked\r\n", &chunks),
    ] {
        server.assert_refuses(&request, 413, "a request may hold at most 4096 bytes");
    }
    let long_header = format!("Cookie: {}\r\n", "a".repeat(1 << 20));
    server.assert_refuses(&server.request("GET /", &long_header, ""), 431, "");
    let longest = format!("{HARDEST:4096}");
    assert_eq!(server.call("/inspect", &longest)["distance"], 6);
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    let server = Server::start();
    let request = server.request("GET /", "", "");
    let cause = "the Host header must name 127.0.0.1 or localhost";
    for host in [
        "example.test",
        "localhost.example.test",
        "127.0.0.1.test",
        "",
    ] {
        server.assert_refuses(&request.replace("127.0.0.1", host), 403, cause);
    }
    server.assert_refuses("GET / HTTP/1.0\r\n\r\n", 403, cause);
    assert_eq!(
        server
            .exchange(&request.replace("127.0.0.1", "localhost"))
            .0,
        200
    );

    let request = server.request("POST /shuffle/3", "Origin: http://example.test\r\n", "");
    server.assert_refuses(
        &request,
        403,
        "requests from other sites' pages are refused",
    );
}

#[test]
fn only_the_embedded_files_are_served() {
    let server = Server::start();
    let request = server.request("GET /../Cargo.toml", "", "");
    server.assert_refuses(&request, 404, "nothing here answers GET /../Cargo.toml");
}

#[test]
fn a_port_in_use_is_refused_and_its_server_goes_on() {
    let server = Server::start();
    let port = server.host.strip_prefix("127.0.0.1:").unwrap();
    let second = Command::new(PLAY)
        .args(["--no-open", "--port", port])
        .output()
        .unwrap();
    assert_eq!(second.status.code(), Some(2));
    assert_eq!(
        String::from_utf8_lossy(&second.stderr),
        format!(
            "error: port {port} is in use; pick another, or leave out --port to get a free one\n"
        )
    );
    assert_eq!(server.call("/inspect", HARDEST)["solvable"], true);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_browser_it_says_so_and_goes_on() {
    let mut server = Server::spawn(Command::new(PLAY).env("PATH", "").stderr(Stdio::piped()));
    let mut warning = String::new();
    let mut stderr = BufReader::new(server.process.stderr.take().unwrap());
    stderr.read_line(&mut warning).unwrap();
    assert!(warning.ends_with(&format!("open http://{}/ yourself\n", server.host)));
    assert_eq!(server.call("/inspect", HARDEST)["solvable"], true);
}
