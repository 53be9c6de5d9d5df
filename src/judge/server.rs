//! The OpenAI-compatible chat API.

use std::fmt;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

use super::answer;
use crate::text::{excerpt, host_in, is_loopback};

pub const KEY_VARIABLE: &str = "PF_JUDGE_KEY";

const TRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const LONGEST_REPLY: u64 = 1 << 20;
const MOST_TOKENS: u32 = 2048;
/// After this many failures of the server in a row, it is left alone for a [`REST`].
const PATIENCE: u32 = 6;
const REST: Duration = Duration::from_secs(60);

pub struct Server {
    agent: ureq::Agent,
    url: Url,
    model: String,
    key: Option<String>,
    jobs: usize,
    state: Mutex<State>,
    freed: Condvar,
}

/// Leaves the key out.
impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.model, self.url.origin().ascii_serialization())
    }
}

struct State {
    busy: usize,
    /// A request to slow down holds for every thread.
    not_before: Instant,
    failures: u32,
    last_failure: (Instant, String),
}

enum Trouble {
    /// It may pass, after this long if the server says so.
    Busy(anyhow::Error, Option<Duration>),
    /// Every other question will meet it too.
    Server(anyhow::Error),
    Question(anyhow::Error),
}

/// `given` may be the server, the root of its API, or the whole endpoint.
fn endpoint(given: &str) -> Result<Url> {
    let url = Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.context("the judge's address must begin with http:// or https://")?;
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "the judge's address may hold no password: put the key in {KEY_VARIABLE}"
    );
    let root = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    url.set_path(&format!("{}/chat/completions", if root.is_empty() { "/v1" } else { root }));
    Ok(url)
}

impl Server {
    /// It connects to nothing yet.
    pub fn new(
        address: &str,
        model: &str,
        key: Option<String>,
        jobs: usize,
        timeout: Duration,
    ) -> Result<Self> {
        let url = endpoint(address)?;
        ensure!(
            url.scheme() == "https" || is_loopback(host_in(&url)),
            "mail would cross the network unencrypted: use https, or a tunnel to localhost"
        );
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        ensure!(
            key.iter().flat_map(|key| key.bytes()).all(|byte| byte.is_ascii_graphic()),
            "{KEY_VARIABLE} holds characters that no key has"
        );
        // A proxy or a redirect would be a server that the user did not name.
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0);
        let config = (config.timeout_global(Some(timeout)).http_status_as_error(false))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .max_idle_connections_per_host(jobs)
            .user_agent(concat!("pf/", env!("CARGO_PKG_VERSION")));
        let now = Instant::now();
        let state = State { busy: 0, not_before: now, failures: 0, last_failure: (now, "".into()) };
        let (agent, model) = (config.build().into(), model.into());
        Ok(Self { agent, url, model, key, jobs, state: Mutex::new(state), freed: Condvar::new() })
    }

    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    pub fn jobs(&self) -> usize {
        self.jobs
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the model writes. It waits its turn, and tries again while the server is only busy.
    pub fn complete(&self, system: &str, user: &str) -> Result<String> {
        let format = json!({"name": "opinion", "strict": true, "schema": answer::schema()});
        let request = json!({
            "model": self.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "temperature": 0,
            "max_tokens": MOST_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": format},
        });
        let free = self.freed.wait_while(self.state(), |state| state.busy >= self.jobs);
        free.unwrap_or_else(PoisonError::into_inner).busy += 1;
        let result = self.insist(&request.to_string());
        self.state().busy -= 1;
        self.freed.notify_one();
        result
    }

    fn insist(&self, request: &str) -> Result<String> {
        let mut tried = 0;
        let error = loop {
            let state = self.state();
            if state.failures >= PATIENCE && state.last_failure.0.elapsed() < REST {
                bail!("{}", state.last_failure.1);
            }
            let wait = state.not_before.saturating_duration_since(Instant::now());
            drop(state);
            std::thread::sleep(wait);
            tried += 1;
            match self.post(request) {
                Ok(content) => {
                    self.state().failures = 0;
                    return Ok(content);
                }
                Err(Trouble::Question(error)) => return Err(error),
                Err(Trouble::Busy(_, asked)) if tried < TRIES => {
                    let wait = asked.unwrap_or(FIRST_WAIT * (1 << (tried - 1))).min(LONGEST_WAIT);
                    let mut state = self.state();
                    state.not_before = state.not_before.max(Instant::now() + wait);
                }
                Err(Trouble::Busy(error, _) | Trouble::Server(error)) => break error,
            }
        };
        let mut state = self.state();
        state.failures += 1;
        state.last_failure = (Instant::now(), format!("{error:#}"));
        Err(error)
    }

    fn post(&self, request: &str) -> Result<String, Trouble> {
        let unreachable = |error| match error {
            ureq::Error::Timeout(_) => {
                Trouble::Server(anyhow!("the judge did not answer within --judge-timeout"))
            }
            error => Trouble::Server(anyhow!("the judge cannot be reached: {error}")),
        };
        let mut post = self.agent.post(self.url()).content_type("application/json");
        if let Some(key) = &self.key {
            post = post.header("Authorization", format!("Bearer {key}"));
        }
        let mut reply = post.send(request).map_err(unreachable)?;
        let body = reply.body_mut().with_config().limit(LONGEST_REPLY).read_to_vec();
        let body: Value = serde_json::from_slice(&body.map_err(unreachable)?).unwrap_or_default();
        let said = body["error"]["message"].as_str().or(body["error"].as_str());
        // Some servers repeat the key that they refuse.
        let hide =
            |said: &str| self.key.iter().fold(said.to_owned(), |it, key| it.replace(key, "…"));
        let said = said.map(|said| format!(" ({})", excerpt(&hide(said), 200))).unwrap_or_default();
        let error = anyhow!("the judge answered {}{said}", reply.status());
        match reply.status().as_u16() {
            200 => body["choices"][0]["message"]["content"].as_str().map(str::to_owned).ok_or_else(
                || Trouble::Question(anyhow!("the judge's reply holds no chat completion{said}")),
            ),
            408 | 429 | 502..=504 => {
                let asked = reply.headers().get("retry-after").and_then(|it| it.to_str().ok());
                Err(Trouble::Busy(
                    error,
                    asked.and_then(|it| it.parse().ok()).map(Duration::from_secs),
                ))
            }
            400 | 413 | 422 | 500 => Err(Trouble::Question(error)),
            _ => Err(Trouble::Server(error)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_may_be_given_in_any_of_its_usual_forms() {
        for path in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
            let url = endpoint(&format!("http://localhost:11434{path}")).unwrap();
            assert_eq!(url.as_str(), "http://localhost:11434/v1/chat/completions");
        }
    }

    #[test]
    fn mail_and_keys_never_travel_in_the_clear() {
        let server = |address| Server::new(address, "m", None, 1, Duration::from_secs(1));
        for refused in ["http://llm.example", "localhost:8080", "https://me:pw@llm.example"] {
            assert!(server(refused).is_err(), "{refused}");
        }
        for taken in ["https://llm.example", "http://127.0.0.1:1", "http://[::1]:1"] {
            assert!(server(taken).is_ok(), "{taken}");
        }
    }
}
