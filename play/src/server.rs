//! The HTTP side: the page's files, three calls, and what is refused.
//!
//! When a client goes away, hyper drops the future that was answering it. So
//! the page ends a search just by aborting its request.

use crate::games::{self, Search, Searcher};
use crate::typed;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderMap};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};

const LONGEST_BODY: usize = 4096;
const LONGEST_HEAD: usize = 64 << 10;
/// The page can reach nothing but this server, and show no images but its own.
const POLICY: &str = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'";

const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 12] = [
    ("/", HTML, include_str!("../page/index.html")),
    ("/style.css", "text/css", include_str!("../page/style.css")),
    (
        "/picture.svg",
        "image/svg+xml",
        include_str!("../page/picture.svg"),
    ),
    ("/api.js", SCRIPT, include_str!("../page/api.js")),
    ("/board.js", SCRIPT, include_str!("../page/board.js")),
    ("/dom.js", SCRIPT, include_str!("../page/dom.js")),
    ("/game.js", SCRIPT, include_str!("../page/game.js")),
    ("/main.js", SCRIPT, include_str!("../page/main.js")),
    ("/picture.js", SCRIPT, include_str!("../page/picture.js")),
    ("/saved.js", SCRIPT, include_str!("../page/saved.js")),
    ("/square.js", SCRIPT, include_str!("../page/square.js")),
    ("/typed.js", SCRIPT, include_str!("../page/typed.js")),
];

struct Refusal(StatusCode, String);

pub async fn serve(listener: TcpListener) -> ! {
    let searcher = Searcher::default();
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(converse(stream, searcher.clone()))),
            // Out of file descriptors, most likely, which passes as connections close.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn converse(mut stream: TcpStream, searcher: Searcher) {
    let service = service_fn(|request| respond(request, &searcher));
    // An error here is this client's alone: it left, or hyper has refused its request.
    let _ = http1::Builder::new()
        .max_buf_size(LONGEST_HEAD)
        .serve_connection(TokioIo::new(&mut stream), service)
        .await;
    // Closing on unread bytes resets the connection, and the refusal would be lost.
    let _ = stream.shutdown().await;
    let mut sink = tokio::io::sink();
    let discard = tokio::io::copy(&mut stream, &mut sink);
    let _ = tokio::time::timeout(Duration::from_secs(2), discard).await;
}

async fn respond(
    request: Request<Incoming>,
    searcher: &Searcher,
) -> hyper::http::Result<Response<Full<Bytes>>> {
    let (status, content_type, body) = match route(request, searcher).await {
        Ok((content_type, body)) => (StatusCode::OK, content_type, body),
        Err(Refusal(status, cause)) => (status, "text/plain; charset=utf-8", cause + "\n"),
    };
    Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, content_type)
        .header(header::CONTENT_SECURITY_POLICY, POLICY)
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CACHE_CONTROL, "no-cache")
        .body(body.into())
}

/// The content type and the body of the answer.
async fn route(
    request: Request<Incoming>,
    searcher: &Searcher,
) -> Result<(&'static str, String), Refusal> {
    let (head, body) = request.into_parts();
    check_sender(&head.headers)?;
    let (body, path) = (read_body(body).await?, head.uri.path());
    if let (Method::GET | Method::HEAD, Some(&(_, content_type, text))) = (
        head.method.clone(),
        FILES.iter().find(|file| file.0 == path),
    ) {
        return Ok((content_type, text.into()));
    }
    let answer = match (head.method.as_str(), path) {
        ("POST", "/shuffle/3") => shuffle(3),
        ("POST", "/shuffle/4") => shuffle(4),
        ("POST", "/shuffle/5") => shuffle(5),
        ("POST", "/inspect") => inspect(&body),
        ("POST", "/solve") => solve(&body, None, searcher).await?,
        ("POST", "/solve/bfs") => solve(&body, Some(Search::BreadthFirst), searcher).await?,
        ("POST", "/solve/dfs") => solve(&body, Some(Search::DepthFirst), searcher).await?,
        (method, _) => {
            let cause = format!("nothing here answers {method} {path}");
            return Err(Refusal(StatusCode::NOT_FOUND, cause));
        }
    };
    Ok(("application/json", answer.to_string()))
}

/// Keeps out other sites' pages, which can post to loopback or point their own name at it.
fn check_sender(headers: &HeaderMap) -> Result<(), Refusal> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or(""));
    let host = text(header::HOST).unwrap_or("").to_ascii_lowercase();
    let name = host.split_once(':').map_or(&*host, |(name, _port)| name);
    let cause = if !matches!(name, "127.0.0.1" | "localhost") {
        "the Host header must name 127.0.0.1 or localhost"
    } else if text(header::ORIGIN).is_some_and(|origin| origin != format!("http://{host}")) {
        "requests from other sites' pages are refused"
    } else {
        return Ok(());
    };
    Err(Refusal(StatusCode::FORBIDDEN, cause.into()))
}

async fn read_body(body: Incoming) -> Result<String, Refusal> {
    let too_long = || {
        let cause = format!("a request may hold at most {LONGEST_BODY} bytes");
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, cause)
    };
    if body.size_hint().lower() > LONGEST_BODY as u64 {
        return Err(too_long());
    }
    match Limited::new(body, LONGEST_BODY).collect().await {
        Ok(body) => String::from_utf8(body.to_bytes().into()).map_err(bad_request),
        Err(error) if error.is::<LengthLimitError>() => Err(too_long()),
        Err(error) => Err(bad_request(error)),
    }
}

fn bad_request(cause: impl ToString) -> Refusal {
    Refusal(StatusCode::BAD_REQUEST, cause.to_string())
}

fn shuffle(side: u8) -> Value {
    json!({ "tiles": games::shuffle(side, &mut fastrand::Rng::new()).tiles() })
}

/// The page asks at each keystroke, so a half-typed board is a finding and no failure.
fn inspect(text: &str) -> Value {
    match typed::read(text) {
        Ok(typed) => json!({
            "tiles": typed.board.tiles(),
            "blank": typed.blank,
            "evenPermutation": typed.board.is_even_permutation(),
            "distance": typed.board.blank_distance(),
            "solvable": typed.board.is_solvable(),
        }),
        Err(error) => json!({ "error": error.to_string(), "unfinished": typed::unfinished(text) }),
    }
}

/// Only a 3×3 board has a choice of search.
async fn solve(text: &str, chosen: Option<Search>, searcher: &Searcher) -> Result<Value, Refusal> {
    let board = typed::read(text).map_err(bad_request)?.board;
    let search = match (board.side(), chosen) {
        (3, Some(search)) => search,
        (_, Some(_)) => return Err(bad_request("bfs and dfs are for 3×3 boards; use /solve")),
        // A shortest solution could take hours.
        (5, None) => Search::Quick,
        (_, None) => Search::PatternDatabases,
    };
    let route = searcher.route(board, search).await;
    Ok(json!({ "route": route, "shortest": search != Search::Quick }))
}
