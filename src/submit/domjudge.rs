//! DOMjudge, by its contest API.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::http::{Client, Origin, Reply, encoded};
use super::{
    Address, Choice, Destination, File, Judgement, Receipt, Ruling, Site, Standing, in_doubt,
    in_home, netrc,
};

pub struct Domjudge {
    client: Client,
    /// Without a final slash.
    base: String,
    user: String,
    needs_entry_point: bool,
}

/// A contest, a problem or a language.
#[derive(Deserialize)]
struct Entry {
    id: String,
    name: Option<String>,
    shortname: Option<String>,
    short_name: Option<String>,
    label: Option<String>,
    extensions: Option<Vec<String>>,
    entry_point_required: Option<bool>,
}

impl Entry {
    fn is_called(&self, wanted: &str) -> bool {
        let names = [&self.label, &self.shortname, &self.short_name, &self.name]
            .into_iter()
            .flatten();
        names
            .chain([&self.id])
            .any(|name| name.eq_ignore_ascii_case(wanted))
    }

    fn short(&self) -> &str {
        self.label
            .as_ref()
            .or(self.shortname.as_ref())
            .unwrap_or(&self.id)
    }

    fn choice(&self) -> Choice {
        let name = self.name.as_ref().map(|name| format!(" ({name})"));
        Choice {
            id: self.id.clone(),
            title: Some(self.short().to_owned() + &name.unwrap_or_default()),
        }
    }
}

impl Domjudge {
    /// Reads the settings, and makes no request.
    pub fn configured(url: Option<String>) -> Result<Self> {
        let url = (url.or_else(|| variable("SUBMITBASEURL")))
            .context("give the DOMjudge site's address with --url or SUBMITBASEURL")?;
        let origin = Origin::of(&url).context("the DOMjudge site's address")?;
        let base = url.trim_end_matches('/');
        let pages = ["/team", "/public", "/api/v4", "/api"].iter();
        let base = pages
            .filter_map(|page| base.strip_suffix(page))
            .find(|base| Origin::of(base).is_ok())
            .unwrap_or(base);
        let path =
            variable("NETRC").map_or_else(|| in_home(".netrc"), |path| Ok(PathBuf::from(path)))?;
        let login = netrc::login(&path, &origin.host)?;
        let mut client = Client::new(origin, concat!("judge/", env!("CARGO_PKG_VERSION")))?;
        client.authorize(&login.user, &login.password);
        Ok(Self {
            client,
            base: base.to_owned(),
            user: login.user,
            needs_entry_point: false,
        })
    }

    fn url(&self, contest: Option<&str>, endpoint: &str) -> String {
        let within = contest.map(|contest| format!("contests/{}/", encoded(contest)));
        format!("{}/api/{}{endpoint}", self.base, within.unwrap_or_default())
    }

    fn get<T: DeserializeOwned>(
        &mut self,
        contest: Option<&str>,
        endpoint: &str,
        deadline: Option<Instant>,
    ) -> Result<T> {
        let reply = self.client.get(&self.url(contest, endpoint), deadline)?;
        match reply.status {
            200 => reply.json(),
            _ => Err(self.refusal(&reply)),
        }
    }

    fn list(&mut self, contest: Option<&str>, endpoint: &str) -> Result<Vec<Entry>> {
        self.get(contest, endpoint, None)
            .with_context(|| format!("cannot list the {endpoint} of {}", self.base))
    }

    fn refusal(&self, reply: &Reply) -> anyhow::Error {
        #[derive(Deserialize)]
        struct Complaint {
            message: String,
        }
        let cause = match reply.status {
            400 => "DOMjudge rejects the request",
            401 => "the login or password in .netrc is wrong",
            403 => "the contest has not started, or is closed to this account",
            404 => "DOMjudge has no such page; check the site's address",
            429 => "too many submissions for now; wait a while",
            _ => return reply.unexpected(),
        };
        reply.failure(match reply.json::<Complaint>() {
            Ok(complaint) => format!("{cause}: {}", self.client.quote(&complaint.message)),
            Err(_) => cause.to_owned(),
        })
    }

    /// The only entry that fits; otherwise an error that lists the choices for `flag`.
    fn choose<'a>(
        &self,
        entries: &'a [Entry],
        fits: impl Fn(&Entry) -> bool,
        what: &str,
        flag: &str,
    ) -> Result<&'a Entry> {
        let fitting: Vec<&Entry> = entries.iter().filter(|entry| fits(entry)).collect();
        let (number, choices) = match fitting[..] {
            [only] => return Ok(only),
            [] => ("no", entries.iter().collect()),
            _ => ("more than one", fitting),
        };
        let choices: Vec<&str> = choices.into_iter().map(Entry::short).collect();
        Err(match self.client.quote(&choices.join(", ")) {
            none if none.is_empty() => {
                anyhow!("DOMjudge shows this account no {what}, nor any other")
            }
            choices => anyhow!("DOMjudge has {number} {what}; choose with {flag} from {choices}"),
        })
    }
}

impl Site for Domjudge {
    /// The stock build command names none.
    fn edition(&self) -> &'static str {
        "2015"
    }

    fn max_bytes(&self) -> usize {
        256 << 10
    }

    fn prepare(&mut self, address: &Address, file: &File) -> Result<Destination> {
        let contests = self.list(None, "contests")?;
        let contest = match address
            .contest
            .clone()
            .or_else(|| variable("SUBMITCONTEST"))
        {
            Some(name) => self.choose(
                &contests,
                |entry| entry.is_called(&name),
                &format!("contest `{name}`"),
                "--contest",
            )?,
            None => self.choose(&contests, |_| true, "contest", "--contest")?,
        };
        let (problems, name) = (
            self.list(Some(&contest.id), "problems")?,
            address.id.as_ref().unwrap_or(&address.name),
        );
        // A label goes first, since a number may be one problem's label and another's id.
        let has_label = |entry: &Entry| entry.short().eq_ignore_ascii_case(name);
        let is_label = problems.iter().any(has_label);
        let fits = |entry: &Entry| {
            if is_label {
                has_label(entry)
            } else {
                entry.is_called(name)
            }
        };
        let problem = self.choose(&problems, fits, &format!("problem `{name}`"), "--id")?;

        let languages = self.list(Some(&contest.id), "languages")?;
        let language = match &address.language {
            Some(name) => self.choose(
                &languages,
                |entry| entry.is_called(name),
                &format!("language `{name}`"),
                "--language",
            )?,
            None => {
                let takes = |entry: &Entry| {
                    entry
                        .extensions
                        .iter()
                        .flatten()
                        .any(|known| known == file.extension())
                };
                self.choose(
                    &languages,
                    takes,
                    &format!("language for .{}", file.extension()),
                    "--language",
                )?
            }
        };
        self.needs_entry_point = language.entry_point_required == Some(true);
        Ok(Destination {
            site: self.base.clone(),
            user: self.user.clone(),
            contest: Some(contest.choice()),
            assignment: None,
            problem: problem.choice(),
            language: language.id.clone(),
        })
    }

    fn send(&mut self, destination: &Destination, file: &File) -> Result<Receipt> {
        #[derive(Deserialize)]
        struct Submission {
            id: String,
        }
        let mut fields = vec![
            ("problem", destination.problem.id.as_str()),
            ("language", &destination.language),
        ];
        if self.needs_entry_point {
            fields.push((
                "entry_point",
                file.main_class.as_ref().unwrap_or(&file.name),
            ));
        }
        let url = self.url(destination.contest_id(), "submissions");
        let doubtful = |error| in_doubt(error, &format!("{}/team", self.base));
        let reply = self
            .client
            .post_file(&url, &fields, "code[]", file)
            .map_err(doubtful)?;
        let Submission { id } = match reply.status {
            200..300 => reply.json().map_err(doubtful)?,
            400..500 => return Err(self.refusal(&reply)),
            _ => return Err(doubtful(reply.unexpected())),
        };
        Ok(Receipt {
            page: format!("{}/team/submission/{}", self.base, encoded(&id)),
            id,
        })
    }

    fn poll(
        &mut self,
        destination: &Destination,
        receipt: &Receipt,
        deadline: Instant,
    ) -> Result<Standing> {
        #[derive(Deserialize)]
        struct Judging {
            submission_id: String,
            judgement_type_id: Option<String>,
            current: Option<bool>,
        }
        let endpoint = format!("judgements?submission_id={}", encoded(&receipt.id));
        let judgings: Vec<Judging> =
            self.get(destination.contest_id(), &endpoint, Some(deadline))?;
        let counts = |judging: &Judging| {
            judging.submission_id == receipt.id && judging.current != Some(false)
        };
        let Some(verdict) = judgings
            .into_iter()
            .rfind(counts)
            .and_then(|judging| judging.judgement_type_id)
        else {
            return Ok(Standing::Pending("waiting for a verdict".to_owned()));
        };
        let (ruling, name) = match verdict.as_str() {
            "AC" => (Ruling::Accepted, "Accepted"),
            "JE" => (Ruling::JudgeError, "Judge Error"),
            "CE" => (Ruling::Rejected, "Compile Error"),
            "MLE" => (Ruling::Rejected, "Memory Limit Exceeded"),
            "NO" => (Ruling::Rejected, "No Output"),
            "OLE" => (Ruling::Rejected, "Output Limit Exceeded"),
            "RTE" => (Ruling::Rejected, "Run Time Error"),
            "TLE" => (Ruling::Rejected, "Time Limit Exceeded"),
            "WA" => (Ruling::Rejected, "Wrong Answer"),
            other => (Ruling::Rejected, other),
        };
        Ok(Standing::Judged(Judgement {
            ruling,
            headline: self.client.quote(name),
            detail: String::new(),
        }))
    }

    fn silence_note(&self) -> &'static str {
        " (DOMjudge shows none for a submission made after the contest)"
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
