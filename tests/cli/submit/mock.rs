//! A site on loopback that gives set answers, and records each request.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Mutex};

use tiny_http::{Header, Response, Server};

use super::SESSION;

/// In place of a status: the answer is not HTTP.
pub const GARBLED: u16 = 0;

pub struct Request {
    /// The method and the address.
    pub line: String,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Request {
    /// The parts of a multipart body by name, a file's as `NAME FILE`.
    pub fn parts(&self) -> BTreeMap<String, &str> {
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
pub type Answer<'a> = (&'a str, u16, &'a str);

pub struct Mock {
    pub url: String,
    server: Arc<Server>,
    pub requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `changes` replace the usual answers to their lines. Of several, the last is repeated.
    pub fn start(usual: &[Answer], changes: &[Answer]) -> Self {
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

    pub fn lines(&self) -> Vec<String> {
        self.requests
            .lock()
            .unwrap()
            .iter()
            .map(|request| request.line.clone())
            .collect()
    }

    /// The parts of the submission that `line` carried.
    pub fn sent(&self, line: &str) -> BTreeMap<String, String> {
        let requests = self.requests.lock().unwrap();
        let request = requests
            .iter()
            .rfind(|request| request.line == line)
            .unwrap();
        let parts = request.parts().into_iter();
        parts
            .map(|(name, value)| (name, value.to_owned()))
            .collect()
    }

    pub fn count(&self, line: &str) -> usize {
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
