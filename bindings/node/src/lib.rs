//! The library for Node.js. `index.d.ts` describes it.

use std::fmt::Display;

use napi::bindgen_prelude::{Either, Uint8Array};
use napi::{Error, Result, Status};
use napi_derive::napi;
use prompt_fence as pf;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

type Content = Either<String, Uint8Array>;

fn refused(error: impl Display) -> Error {
    Error::new(Status::InvalidArg, error.to_string())
}

/// One of the library's enums, by its name in JSON.
fn named<T: DeserializeOwned + Default>(name: Option<String>) -> Result<T> {
    name.map_or(Ok(T::default()), |name| serde_json::from_value(name.into()).map_err(refused))
}

fn in_camel_case(value: Value) -> Value {
    let renamed = |(key, value): (String, Value)| {
        let key = match key
            .split_once('_')
            .and_then(|(head, rest)| Some((head, rest.split_at_checked(1)?)))
        {
            Some((head, (initial, rest))) => format!("{head}{}{rest}", initial.to_uppercase()),
            None => key,
        };
        (key, in_camel_case(value))
    };
    match value {
        Value::Array(items) => items.into_iter().map(in_camel_case).collect(),
        Value::Object(fields) => fields.into_iter().map(renamed).collect(),
        other => other,
    }
}

fn object(result: impl Serialize) -> Result<Value> {
    Ok(in_camel_case(serde_json::to_value(result)?))
}

fn call(tool: String, args: Value) -> pf::Call {
    match args {
        Value::String(json) => pf::Call::from_json_args(tool, &json),
        args => pf::Call::new(tool, args),
    }
}

/// Each class takes the options of the one that it is built on.
#[napi(object)]
#[derive(Default)]
pub struct Options {
    pub rules: Option<String>,
    pub ignore: Option<Vec<String>>,
    pub review_at: Option<u32>,
    pub block_at: Option<u32>,
    pub mode: Option<String>,
    pub keep_hidden: Option<bool>,
    pub mask_secrets: Option<bool>,
    pub policy: Option<String>,
    pub profile: Option<String>,
}

impl Options {
    fn scanner(&self) -> Result<pf::Scanner> {
        let rules = self.rules.as_deref().map(str::parse).transpose().map_err(refused)?;
        let scanner = pf::Scanner::new().rules(rules.unwrap_or_default());
        let scanner = self.review_at.into_iter().fold(scanner, pf::Scanner::review_at);
        let scanner = self.block_at.into_iter().fold(scanner, pf::Scanner::block_at);
        self.ignore
            .iter()
            .flatten()
            .try_fold(scanner, |scanner, name| scanner.ignore(name))
            .map_err(refused)
    }

    fn fence(&self) -> Result<pf::Fence> {
        let fence = pf::Fence::new().scanner(self.scanner()?).mode(named(self.mode.clone())?);
        Ok(fence
            .keep_hidden(self.keep_hidden == Some(true))
            .mask_secrets(self.mask_secrets == Some(true)))
    }

    fn guard(&self) -> Result<pf::Guard> {
        let policy = self.policy.as_deref().map(str::parse).transpose().map_err(refused)?;
        let profile = self.profile.is_some().then(|| named(self.profile.clone())).transpose()?;
        let policy = profile.into_iter().fold(policy.unwrap_or_default(), pf::Policy::profile);
        Ok(pf::Guard::new().policy(policy).fence(self.fence()?))
    }
}

#[napi]
pub fn scan(content: Content, kind: Option<String>) -> Result<Value> {
    Scanner(pf::Scanner::new()).scan(content, kind)
}

#[napi]
pub fn fence(content: Content, source: String, kind: Option<String>) -> Result<Value> {
    Fence(pf::Fence::new()).read(content, source, kind)
}

#[napi]
pub struct Scanner(pf::Scanner);

#[napi]
impl Scanner {
    #[napi(constructor)]
    pub fn new(options: Option<Options>) -> Result<Self> {
        options.unwrap_or_default().scanner().map(Self)
    }

    #[napi]
    pub fn scan(&self, content: Content, kind: Option<String>) -> Result<Value> {
        object(self.0.scan_as(content, named(kind)?))
    }
}

#[napi]
pub struct Fence(pf::Fence);

#[napi]
impl Fence {
    #[napi(constructor)]
    pub fn new(options: Option<Options>) -> Result<Self> {
        options.unwrap_or_default().fence().map(Self)
    }

    #[napi]
    pub fn read(&self, content: Content, source: String, kind: Option<String>) -> Result<Value> {
        object(self.0.read_as(content, named(kind)?, &source))
    }

    #[napi]
    pub fn request(&self, typed: String) -> Result<Value> {
        object(self.0.request(&typed))
    }
}

#[napi]
pub struct Guard(pf::Guard);

#[napi]
impl Guard {
    #[napi(constructor)]
    pub fn new(options: Option<Options>) -> Result<Self> {
        options.unwrap_or_default().guard().map(Self)
    }

    #[napi(factory)]
    pub fn restore(saved: String) -> Result<Self> {
        pf::Guard::restore(&saved).map(Self).map_err(refused)
    }

    #[napi]
    pub fn save(&self) -> String {
        self.0.save()
    }

    #[napi]
    pub fn trust(&mut self, typed: String) {
        self.0.trust(&typed);
    }

    #[napi]
    pub fn ingest(
        &mut self,
        content: Content,
        source: String,
        kind: Option<String>,
    ) -> Result<Value> {
        object(self.0.ingest_as(content, named(kind)?, &source))
    }

    #[napi]
    pub fn ingest_from(
        &mut self,
        content: Content,
        source: String,
        sender: String,
    ) -> Result<Value> {
        object(self.0.ingest_from(content, &source, &sender))
    }

    #[napi]
    pub fn ingest_result(&mut self, tool: String, args: Value, result: String) -> Result<Value> {
        object(self.0.ingest_result(&call(tool, args), &result))
    }

    #[napi]
    pub fn ingest_unknown(&mut self) {
        self.0.ingest_unknown();
    }

    #[napi]
    pub fn check(&mut self, tool: String, args: Value) -> Result<Value> {
        object(self.0.check(&call(tool, args)))
    }

    #[napi]
    pub fn check_answer(&self, answer: String) -> Result<Value> {
        object(self.0.check_answer(&answer))
    }

    #[napi]
    pub fn system_prompt(&mut self, text: String) {
        self.0.system_prompt(&text);
    }

    #[napi]
    pub fn canary(&mut self) -> String {
        self.0.canary()
    }

    #[napi]
    pub fn approve(&mut self, id: String) -> bool {
        self.0.approve(&id)
    }

    #[napi]
    pub fn forget(&mut self, id: String) -> bool {
        self.0.forget(&id)
    }

    #[napi]
    pub fn reset(&mut self) {
        self.0.reset();
    }
}
