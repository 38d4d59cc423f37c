//! Kattis, by the protocol of its own command-line client.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ini::{Ini, ParseOption};
use serde::Deserialize;

use super::http::{Client, Origin};
use super::{
    Address, Choice, Destination, File, Judgement, Receipt, Ruling, Site, Standing, in_doubt,
    in_home,
};
use crate::files::{self, shown};

const SYSTEM_SETTINGS: &str = "/usr/local/etc/kattisrc";
const DOWNLOAD: &str = "download it from /download/kattisrc on your Kattis site";
const LANGUAGES: [(&str, &str); 9] = [
    ("rust", "Rust"),
    ("c", "C"),
    ("cpp", "C++"),
    ("python3", "Python 3"),
    ("python2", "Python 2"),
    ("java", "Java"),
    ("kotlin", "Kotlin"),
    ("go", "Go"),
    ("javascript", "JavaScript (Node.js)"),
];

pub struct Kattis {
    client: Client,
    user: String,
    /// `token`, `password` or both, with their values.
    credentials: Vec<(&'static str, String)>,
    login_url: String,
    submit_url: String,
    submissions_url: String,
}

/// Layers of `.kattisrc`, of which the first that has a key decides.
struct Settings(Vec<Ini>);

impl Settings {
    fn read(personal: &Path) -> Result<Self> {
        ensure!(
            personal.exists(),
            "there is no {}; {DOWNLOAD}",
            shown(personal)
        );
        let read = |path: &Path| {
            let verbatim = ParseOption {
                enabled_quote: false,
                enabled_escape: false,
                ..ParseOption::default()
            };
            let text = files::read_text(path)?
                .replace("\r\n", "\n")
                .replace('\r', "\n");
            // The parser's message could quote the token.
            Ini::load_from_str_opt(&text, verbatim).map_err(|error| {
                anyhow!(
                    "{}:{}: expected `[section]` or `name: value`",
                    shown(path),
                    error.line
                )
            })
        };
        let paths = [personal, Path::new(SYSTEM_SETTINGS)].into_iter();
        Ok(Self(
            paths
                .filter(|path| path.exists())
                .map(read)
                .collect::<Result<_>>()?,
        ))
    }

    fn get(&self, section: &str, key: &str) -> Option<String> {
        let sections = self
            .0
            .iter()
            .filter_map(|layer| layer.section(Some(section)));
        let mut pairs = sections.flat_map(|section| section.iter());
        let found = pairs.find(|(name, value)| name.eq_ignore_ascii_case(key) && !value.is_empty());
        // Only a password can hold quotes, or what would else start a comment.
        found.map(|(_, value)| {
            if key == "password" {
                value
            } else {
                bare(value)
            }
            .to_owned()
        })
    }
}

/// A value without its quotes, or a comment after it.
fn bare(value: &str) -> &str {
    let is_comment = |&(at, _): &(usize, &str)| value[..at].ends_with([' ', '\t']);
    let comment = value.match_indices(['#', ';']).find(is_comment);
    value[..comment.map_or(value.len(), |(at, _)| at)]
        .trim_end()
        .trim_matches(['"', '\''])
}

impl Kattis {
    /// Reads the settings, and makes no request.
    pub fn configured() -> Result<Self> {
        let path = in_home(".kattisrc")?;
        let (settings, file) = (Settings::read(&path)?, shown(&path));
        let lacks = |what: &str| format!("{file} has no {what}; {DOWNLOAD}");
        let user = settings
            .get("user", "username")
            .with_context(|| lacks("`username` in [user]"))?;
        let credentials = ["token", "password"].map(|key| Some((key, settings.get("user", key)?)));
        let credentials: Vec<_> = credentials.into_iter().flatten().collect();
        ensure!(!credentials.is_empty(), lacks("`token` in [user]"));

        let url = |key: &str, page: &str| -> Result<(String, Origin)> {
            let (key, url) = match (
                settings.get("kattis", key),
                settings.get("kattis", "hostname"),
            ) {
                (Some(url), _) => (key, url),
                (None, Some(host)) => {
                    let scheme = if host.contains("://") { "" } else { "https://" };
                    (
                        "hostname",
                        format!("{scheme}{}/{page}", host.trim_end_matches('/')),
                    )
                }
                (None, None) => bail!(lacks("`hostname` in [kattis]")),
            };
            let origin = Origin::of(&url).with_context(|| format!("{file}: `{key}`"))?;
            Ok((url, origin))
        };
        let (login, submit) = (url("loginurl", "login")?, url("submissionurl", "submit")?);
        let submissions = url("submissionsurl", "submissions")?;
        ensure!(
            login.1 == submit.1 && login.1 == submissions.1,
            "{file}: loginurl, submissionurl and submissionsurl are on different sites, and a session goes to one only"
        );
        let mut client = Client::new(login.1, "kattis-cli-submit")?;
        credentials
            .iter()
            .for_each(|(_, secret)| client.conceal(secret));
        Ok(Self {
            client,
            user,
            credentials,
            login_url: login.0,
            submit_url: submit.0,
            submissions_url: submissions.0.trim_end_matches('/').to_owned(),
        })
    }

    fn log_in(&mut self) -> Result<()> {
        let mut fields = vec![("user", self.user.as_str()), ("script", "true")];
        fields.extend(
            self.credentials
                .iter()
                .map(|(key, secret)| (*key, secret.as_str())),
        );
        let reply = self.client.post_form(&self.login_url, &fields)?;
        Err(match reply.status {
            200 => return Ok(()),
            403 => reply.failure(format!(
                "the username or token in .kattisrc is wrong; {DOWNLOAD}"
            )),
            404 => reply.failure("the `loginurl` in .kattisrc is wrong".to_owned()),
            _ => reply.unexpected(),
        })
    }
}

impl Site for Kattis {
    fn edition(&self) -> &'static str {
        "2021"
    }

    fn max_bytes(&self) -> usize {
        128 << 10
    }

    fn prepare(&mut self, address: &Address, file: &File) -> Result<Destination> {
        let known = LANGUAGES.iter().find(|(name, _)| *name == file.language);
        let language = (address
            .language
            .clone()
            .or(known.map(|(_, name)| name.to_string())))
        .with_context(|| format!("give Kattis's name for {} with --language", file.language))?;
        self.log_in().context("cannot log in")?;
        let page = address
            .url
            .as_deref()
            .filter(|url| Origin::of(url).is_ok_and(|site| site.host.contains("kattis")));
        let part_after = |name: &str| {
            let mut parts = page?
                .split(['?', '#'])
                .next()?
                .split('/')
                .skip_while(|part| *part != name);
            parts.nth(1).map(String::from)
        };
        Ok(Destination {
            site: self.submit_url.clone(),
            user: self.user.clone(),
            contest: address
                .contest
                .clone()
                .or_else(|| part_after("contests"))
                .map(Choice::from),
            assignment: part_after("assignments").filter(|_| address.contest.is_none()),
            problem: address
                .id
                .clone()
                .or_else(|| part_after("problems"))
                .unwrap_or(address.name.to_lowercase())
                .into(),
            language,
        })
    }

    fn send(&mut self, destination: &Destination, file: &File) -> Result<Receipt> {
        let mut fields = vec![
            ("submit", "true"),
            ("submit_ctr", "2"),
            ("script", "true"),
            ("language", &destination.language),
            ("problem", &destination.problem.id),
        ];
        fields.extend(file.main_class.as_deref().map(|class| ("mainclass", class)));
        fields.extend(destination.contest_id().map(|contest| ("contest", contest)));
        fields.extend(
            destination
                .assignment
                .as_deref()
                .map(|id| ("assignment", id)),
        );
        let doubtful = |error| in_doubt(error, &self.submissions_url);
        let reply = self
            .client
            .post_file(&self.submit_url, &fields, "sub_file[]", file)
            .map_err(doubtful)?;
        match reply.status {
            200 => {}
            403 => {
                return Err(reply.failure("Kattis denies this account the submission".to_owned()));
            }
            404 => {
                return Err(reply.failure("the `submissionurl` in .kattisrc is wrong".to_owned()));
            }
            400..500 => return Err(reply.unexpected()),
            _ => return Err(doubtful(reply.unexpected())),
        }
        let text = plain(&reply.body);
        let after = text
            .split_once("Submission ID: ")
            .map_or("", |(_, after)| after);
        let id: String = after.chars().take_while(char::is_ascii_digit).collect();
        if !id.is_empty() {
            return Ok(Receipt {
                page: format!("{}/{id}", self.submissions_url),
                id,
            });
        }
        let said = self.client.quote(&text);
        if text.contains("Problem not found") {
            bail!(
                "Kattis has no problem `{}`; give its name there with --id",
                destination.problem
            );
        }
        ensure!(
            !text.contains("out of submission tokens"),
            "too many submissions for now, so this one was not taken: {said}"
        );
        Err(doubtful(anyhow!(
            "Kattis gave no submission ID, but said: {said}"
        )))
    }

    fn poll(&mut self, _: &Destination, receipt: &Receipt, deadline: Instant) -> Result<Standing> {
        #[derive(Deserialize)]
        struct Status {
            status_id: u32,
            testcase_index: Option<u32>,
            row_html: Option<String>,
            feedback_html: Option<String>,
        }
        let reply = self
            .client
            .get(&format!("{}?json", receipt.page), Some(deadline))?;
        if reply.status != 200 {
            return Err(reply.unexpected());
        }
        let status: Status = reply.json()?;
        let done = status.testcase_index.unwrap_or(0);
        let pending = |news: &str| Ok(Standing::Pending(news.to_owned()));
        let (ruling, name) = match status.status_id {
            0..=2 => return pending("waiting to be compiled"),
            3 => return pending("compiling"),
            4 => return pending("waiting to be run"),
            5 => return pending(&format!("running, {done} done")),
            6 => (Ruling::JudgeError, "Judge Error"),
            8 => (Ruling::Rejected, "Compile Error"),
            9 => (Ruling::Rejected, "Run Time Error"),
            10 => (Ruling::Rejected, "Memory Limit Exceeded"),
            11 => (Ruling::Rejected, "Output Limit Exceeded"),
            12 => (Ruling::Rejected, "Time Limit Exceeded"),
            13 => (Ruling::Rejected, "Illegal Function"),
            14 => (Ruling::Rejected, "Wrong Answer"),
            16 => (Ruling::Accepted, "Accepted"),
            unknown => bail!("Kattis gave the unknown status {unknown}"),
        };
        let mut headline = name.to_owned();
        if ruling == Ruling::Rejected && done > 0 {
            headline += &format!(" on case {done}");
        }
        let element = |html: &Option<String>, opening: &str, closing: &str| {
            let (_, inside) = html.as_ref()?.split_once(opening)?.1.split_once('>')?;
            Some(self.client.quote(&plain(inside.split_once(closing)?.0)))
                .filter(|text| !text.is_empty())
        };
        headline.extend(
            element(&status.row_html, r#"data-type="cpu""#, "</").map(|time| format!(" ({time})")),
        );
        let detail = element(&status.feedback_html, "<pre", "</pre").unwrap_or_default();
        Ok(Standing::Judged(Judgement {
            ruling,
            headline,
            detail,
        }))
    }
}

/// The text of a scrap of HTML.
fn plain(html: &str) -> String {
    let html = html.replace("<br />", "\n").replace("&nbsp;", " ");
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    text.extend(pieces.map(|piece| piece.split_once('>').map_or(piece, |(_, after)| after)));
    quick_xml::escape::unescape(&text).map_or_else(|_| text.clone(), String::from)
}
