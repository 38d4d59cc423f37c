//! A `judge listen` in the background, and what the extension posts to it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use serde_json::{Value, json};

use crate::background::Background;
use crate::support::Folder;

pub const EXTENSION: &str =
    "Host: localhost:10043\r\nOrigin: chrome-extension://abc\r\nContent-Type: application/json\r\n";

pub struct Listener {
    pub judge: Background,
    pub port: u16,
}

impl Listener {
    pub fn start(folder: &Folder, flags: &str) -> Self {
        let judge = Background::start(folder, &format!("listen --port 0 {flags}"));
        let line = judge.until("listening on");
        let port = line.trim().rsplit(':').next().unwrap().parse().unwrap();
        Self { judge, port }
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(("127.0.0.1", self.port)).unwrap()
    }

    /// The status of the reply.
    pub fn send(&self, request: &str) -> u16 {
        let mut stream = self.connect();
        stream.write_all(request.as_bytes()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply.split(' ').nth(1).unwrap().parse().unwrap()
    }

    pub fn post(&self, problem: &Value) {
        assert_eq!(self.send(&request(EXTENSION, &problem.to_string())), 200);
    }
}

pub fn request(headers: &str, body: &str) -> String {
    format!(
        "POST / HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

pub fn problem(title: &str, url: &str, batch_size: usize) -> Value {
    json!({
        "name": title, "group": "Judge - Round 1", "url": url, "interactive": false,
        "memoryLimit": 256, "timeLimit": 1500, "testType": "single",
        "tests": [{"input": "2\n3 1\n", "output": "3\n"}, {"input": "1\n7\n", "output": "7\n"}],
        "input": {"type": "stdin"}, "output": {"type": "stdout"},
        "languages": {"java": {"mainClass": "Main", "taskClass": "Task"}},
        "batch": {"id": "123e67c8", "size": batch_size}
    })
}
