//! A site on loopback that gives set answers, and records each request.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use http_body_util::{BodyExt, Full};
use hyper::Response;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;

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
    /// Dropping it stops the server.
    _running: oneshot::Sender<()>,
    pub requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `changes` replace the usual answers to their lines. Of several, the last is repeated.
    pub fn start(usual: &[Answer], changes: &[Answer]) -> Self {
        let kept = usual
            .iter()
            .filter(|answer| changes.iter().all(|change| change.0 != answer.0));
        let owned = |&(line, status, body): &Answer| (line.to_owned(), status, body.to_owned());
        let requests = Arc::default();
        let site = Arc::new(Site {
            answers: kept.chain(changes).map(owned).collect(),
            requests: Arc::clone(&requests),
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_io()
            .build()
            .unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(site.clone().serve(stream));
            }
        });
        let (_running, stopped) = oneshot::channel();
        std::thread::spawn(move || runtime.block_on(stopped));
        Self {
            url,
            _running,
            requests,
        }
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

struct Site {
    answers: Vec<(String, u16, String)>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Site {
    async fn serve(self: Arc<Self>, mut stream: TcpStream) {
        let service = service_fn(|request| self.respond(request));
        let connection = http1::Builder::new().serve_connection(TokioIo::new(&mut stream), service);
        // No response can have the status `GARBLED`, so `respond` fails for it.
        if connection.await.is_err_and(|error| error.is_user()) {
            stream.write_all(b"broken\r\n\r\n").await.unwrap();
        }
    }

    /// The text of a redirect is where it leads.
    async fn respond(
        &self,
        request: hyper::Request<Incoming>,
    ) -> hyper::http::Result<Response<Full<Bytes>>> {
        let (head, body) = request.into_parts();
        let body = body.collect().await.unwrap().to_bytes();
        let line = format!("{} {}", head.method, head.uri);
        let mut requests = self.requests.lock().unwrap();
        let earlier = requests.iter().filter(|seen| seen.line == line).count();
        let answers = self.answers.iter().filter(|answer| answer.0 == line);
        let answer = answers.take(earlier + 1).last();
        let (status, text) = answer.map_or((404, ""), |answer| (answer.1, &answer.2));
        let headers = head.headers.iter();
        let headers =
            headers.map(|(name, value)| (name.to_string(), value.to_str().unwrap().to_owned()));
        requests.push(Request {
            line,
            headers: headers.collect(),
            body: String::from_utf8(body.into()).unwrap(),
        });
        let (name, value) = match status {
            300..400 => ("Location", text.to_owned()),
            _ => (
                "Set-Cookie",
                format!("EduSiteCookie={SESSION}; path=/; HttpOnly"),
            ),
        };
        Response::builder()
            .status(status)
            .header("Content-Type", "text/plain; charset=UTF-8")
            .header(name, value)
            .body(text.to_owned().into())
    }
}
