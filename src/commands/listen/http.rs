//! One HTTP exchange, and who may have it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Mutex;
use std::time::Duration;

use crate::model::{MIB, Size};

const LARGEST_HEAD: u64 = 32 << 10;
const LARGEST_BODY: u64 = 16 * MIB;
const LONGEST_SILENCE: Duration = Duration::from_secs(10);
const EXTENSION_SCHEMES: [&str; 3] = [
    "chrome-extension://",
    "moz-extension://",
    "safari-web-extension://",
];

pub struct Refusal {
    status: &'static str,
    pub reason: String,
}

impl Refusal {
    fn new(status: &'static str, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { status, reason }
    }

    fn malformed(reason: impl ToString) -> Self {
        Self::new("400 Bad Request", reason.to_string())
    }
}

/// Reads a request, answers it, and only then hands it to `take`.
pub fn serve<T>(
    mut stream: &TcpStream,
    parse: impl Fn(&[u8]) -> Result<T, String>,
    take: impl FnOnce(Result<T, Refusal>),
) {
    let _ = stream.set_read_timeout(Some(LONGEST_SILENCE));
    let mut reader = BufReader::new(stream);
    // Browsers open connections that they never use.
    if !reader.fill_buf().is_ok_and(|start| !start.is_empty()) {
        return;
    }
    let request = read_body(&mut reader).and_then(|body| parse(&body).map_err(Refusal::malformed));
    let (status, text) = match &request {
        Ok(_) => ("200 OK", ""),
        Err(refusal) => (refusal.status, &*refusal.reason),
    };
    let reply = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {}\r\n\
         X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n{text}",
        text.len()
    );
    // A sender's next request must not overtake this one. So short a reply never blocks.
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock();
    let _ = stream.write_all(reply.as_bytes());
    take(request);
    drop(turn);
    let _ = stream.shutdown(Shutdown::Write);
    // Closing with unread data resets the connection, and a refused sender would never learn why.
    let _ = io::copy(&mut reader.take(8 * LARGEST_BODY), &mut io::sink());
}

fn read_body(reader: &mut BufReader<&TcpStream>) -> Result<Vec<u8>, Refusal> {
    let mut head = Vec::new();
    let mut limited = reader.take(LARGEST_HEAD);
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if !matches!(limited.read_until(b'\n', &mut head), Ok(1..)) {
            return Err(Refusal::malformed("its headers are too long or cut short"));
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(Refusal::malformed)?;
    let length = admit(&request)?;
    if header(&request, "expect").is_some() {
        let _ = reader.get_mut().write_all(b"HTTP/1.1 100 Continue\r\n\r\n");
    }
    let mut body = Vec::new();
    match reader.take(length).read_to_end(&mut body) {
        Ok(read) if read as u64 == length => Ok(body),
        _ => Err(Refusal::malformed("its body is cut short")),
    }
}

fn header(request: &httparse::Request, name: &str) -> Option<String> {
    let mut headers = request.headers.iter();
    let found = headers.find(|header| header.name.eq_ignore_ascii_case(name))?;
    Some(String::from_utf8_lossy(found.value).trim().to_lowercase())
}

/// The length of the body, if the request may be the extension's.
///
/// Any web page can make a browser post to loopback. But the browser names that page in `Origin`,
/// sends JSON only after a preflight that this server fails, and names a rebound domain in `Host`.
fn admit(request: &httparse::Request) -> Result<u64, Refusal> {
    let forbidden = |reason| Err(Refusal::new("403 Forbidden", reason));
    if let Some(origin) = header(request, "origin")
        && !(EXTENSION_SCHEMES.iter()).any(|scheme| origin.starts_with(scheme))
    {
        return forbidden(format!("it comes from a web page, {origin}"));
    }
    if let Some(host) = header(request, "host") {
        let name = match host.rsplit_once(':') {
            Some((name, port)) if port.parse::<u16>().is_ok() => name,
            _ => &host,
        };
        if !["localhost", "127.0.0.1", "[::1]"].contains(&name) {
            return forbidden(format!("it is meant for {host}"));
        }
    }
    if request.method != Some("POST") {
        let reason = "it is not a POST from the Competitive Companion extension";
        return Err(Refusal::new("405 Method Not Allowed", reason));
    }
    let content_type = header(request, "content-type").unwrap_or_default();
    if content_type.split(';').next().map(str::trim) != Some("application/json") {
        let reason = "its Content-Type is not application/json";
        return Err(Refusal::new("415 Unsupported Media Type", reason));
    }
    match header(request, "content-length").map(|length| length.parse()) {
        Some(Ok(length @ ..=LARGEST_BODY)) => Ok(length),
        Some(Ok(_)) => {
            let reason = format!("it is larger than {}", Size(LARGEST_BODY));
            Err(Refusal::new("413 Content Too Large", reason))
        }
        _ => Err(Refusal::new(
            "411 Length Required",
            "it has no valid Content-Length",
        )),
    }
}
