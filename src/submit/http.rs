//! Requests to one site. Credentials go nowhere else, and never into a message.
//!
//! No request is repeated here, and no redirect is followed.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use ureq::http::{Response, Uri, header};
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::unversioned::multipart::{Form, Part};
use ureq::{Agent, Body, Proxy, RequestBuilder};

use super::File;
use crate::files;
use crate::text::escape;

const TIMEOUT: Duration = Duration::from_secs(60);
const LONGEST_QUOTE: usize = 4000;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// A failure that may be gone by the next request.
#[derive(Debug)]
pub struct Passing(String);

impl fmt::Display for Passing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Passing {}

/// A scheme, a host and a port.
#[derive(Clone, PartialEq, Eq)]
pub struct Origin {
    pub is_encrypted: bool,
    pub host: String,
    port: u16,
}

impl Origin {
    /// Its errors leave the address out, since that may hold a password.
    pub fn of(url: &str) -> Result<Self> {
        let uri = url.parse::<Uri>().ok();
        let parts = uri
            .as_ref()
            .and_then(|uri| uri.scheme_str().zip(uri.authority()));
        let Some((scheme @ ("http" | "https"), authority)) = parts else {
            bail!("it is not an address that starts with https:// or http://");
        };
        ensure!(
            !authority.as_str().contains('@'),
            "a login cannot be part of the address"
        );
        let is_encrypted = scheme == "https";
        let port = authority
            .port_u16()
            .unwrap_or(if is_encrypted { 443 } else { 80 });
        Ok(Self {
            is_encrypted,
            host: authority.host().to_lowercase(),
            port,
        })
    }

    fn is_loopback(&self) -> bool {
        let address = self
            .host
            .trim_matches(['[', ']'])
            .parse::<std::net::IpAddr>();
        self.host == "localhost" || address.is_ok_and(|address| address.is_loopback())
    }
}

pub struct Reply {
    pub status: u16,
    pub body: String,
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        // The parser's message could quote the reply.
        serde_json::from_str(&self.body)
            .map_err(|_| Passing("the reply is not the JSON expected".to_owned()).into())
    }

    /// An error for this status, which is passing if the site is busy or broken.
    pub fn failure(&self, cause: String) -> anyhow::Error {
        let message = format!("{cause} (HTTP {})", self.status);
        match self.status {
            429 | 500.. => Passing(message).into(),
            _ => anyhow!(message),
        }
    }

    /// For a status that means nothing particular to the site.
    pub fn unexpected(&self) -> anyhow::Error {
        let cause = match self.status {
            300..400 => {
                "the site redirects, and credentials are not taken elsewhere; check its address"
            }
            413 => "the submission is too large",
            429 => "too many requests; wait a while",
            500.. => "the site has failed",
            _ => "the site refuses the request",
        };
        self.failure(cause.to_owned())
    }
}

pub struct Client {
    agent: Agent,
    origin: Origin,
    authorization: Option<String>,
    cookies: BTreeMap<String, String>,
    secrets: Vec<String>,
}

impl Client {
    pub fn new(origin: Origin, user_agent: &'static str) -> Result<Self> {
        if !origin.is_encrypted && !origin.is_loopback() {
            crate::report::warn(&format!("{} is reached without encryption", origin.host));
        }
        // Only through TLS is a proxy kept from reading the credentials.
        let proxy = Proxy::try_from_env().filter(|_| origin.is_encrypted && !origin.is_loopback());
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            // The site may have closed a connection by the time the user has confirmed.
            .max_idle_connections(0)
            .user_agent(user_agent)
            .proxy(proxy)
            .tls_config(tls()?);
        Ok(Self {
            agent: config.build().into(),
            origin,
            authorization: None,
            cookies: BTreeMap::new(),
            secrets: Vec::new(),
        })
    }

    /// Keeps `secret` out of all that is quoted from the site.
    pub fn conceal(&mut self, secret: &str) {
        if !secret.is_empty() {
            self.secrets.extend([secret.to_owned(), encoded(secret)]);
        }
    }

    pub fn authorize(&mut self, user: &str, password: &str) {
        let credentials = BASE64_STANDARD.encode(format!("{user}:{password}"));
        self.conceal(&credentials);
        self.conceal(password);
        self.authorization = Some(format!("Basic {credentials}"));
    }

    /// Text from the site, fit for a terminal or a log.
    pub fn quote(&self, text: &str) -> String {
        let hide = |text: String, secret: &String| text.replace(secret, "[hidden]");
        let text = self.secrets.iter().fold(text.trim().to_owned(), hide);
        escape(
            text.chars()
                .take(LONGEST_QUOTE)
                .collect::<String>()
                .as_bytes(),
        )
    }

    pub fn get(&mut self, url: &str, deadline: Option<Instant>) -> Result<Reply> {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let timeout = left
            .unwrap_or(TIMEOUT)
            .clamp(Duration::from_secs(1), TIMEOUT);
        let response = self.dress(self.agent.get(url), url, timeout)?.call();
        self.receive(response)
    }

    pub fn post_form(&mut self, url: &str, fields: &[(&str, &str)]) -> Result<Reply> {
        let response = self
            .dress(self.agent.post(url), url, TIMEOUT)?
            .send_form(fields.iter().copied());
        self.receive(response)
    }

    pub fn post_file(
        &mut self,
        url: &str,
        fields: &[(&str, &str)],
        field: &str,
        file: &File,
    ) -> Result<Reply> {
        let part = Part::bytes(&file.bytes)
            .file_name(&file.name)
            .mime_str("application/octet-stream")?;
        let form = fields
            .iter()
            .fold(Form::new(), |form, (name, value)| form.text(name, value));
        let response = self
            .dress(self.agent.post(url), url, TIMEOUT)?
            .send(form.part(field, part));
        self.receive(response)
    }

    fn dress<B>(
        &self,
        mut request: RequestBuilder<B>,
        url: &str,
        timeout: Duration,
    ) -> Result<RequestBuilder<B>> {
        ensure!(
            Origin::of(url)? == self.origin,
            "credentials go only to {}",
            self.origin.host
        );
        if let Some(authorization) = &self.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        if !self.cookies.is_empty() {
            let pairs: Vec<String> = self
                .cookies
                .iter()
                .map(|(name, value)| format!("{name}={value}"))
                .collect();
            request = request.header(header::COOKIE, pairs.join("; "));
        }
        Ok(request.config().timeout_global(Some(timeout)).build())
    }

    fn receive(&mut self, response: Result<Response<Body>, ureq::Error>) -> Result<Reply> {
        let read =
            response.and_then(|mut response| Ok((response.body_mut().read_to_vec()?, response)));
        let (body, response) = read.map_err(|error| {
            Passing(format!(
                "no answer from {}: {}",
                self.origin.host,
                self.quote(&error.to_string())
            ))
        })?;
        for cookie in response.headers().get_all(header::SET_COOKIE) {
            let pair = cookie
                .to_str()
                .ok()
                .and_then(|cookie| cookie.split(';').next()?.split_once('='));
            if let Some((name, value)) = pair {
                // A short value is a setting, and hiding it would garble messages.
                if value.len() >= 8 {
                    self.conceal(value);
                }
                self.cookies
                    .insert(name.trim().to_owned(), value.to_owned());
            }
        }
        Ok(Reply {
            status: response.status().as_u16(),
            body: String::from_utf8_lossy(&body).into_owned(),
        })
    }
}

/// Text as one part of an address.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The public authorities, or those of `SSL_CERT_FILE` for a contest that has its own.
fn tls() -> Result<TlsConfig> {
    let mut roots = RootCerts::WebPki;
    if let Some(path) = std::env::var_os("SSL_CERT_FILE") {
        let text = files::read_text(Path::new(&path)).context("SSL_CERT_FILE")?;
        let mut certificates = Vec::new();
        for item in ureq::tls::parse_pem(text.as_bytes()) {
            if let PemItem::Certificate(certificate) = item.context("SSL_CERT_FILE")? {
                certificates.push(certificate);
            }
        }
        roots = RootCerts::new_with_certs(&certificates);
    }
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but its successor is a far larger C build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(roots)
        .build())
}
