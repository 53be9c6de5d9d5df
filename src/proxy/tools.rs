//! What a server says of its tools: checked for orders, and pinned so that it cannot change unseen.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::detect::Verdict;
use crate::home;
use crate::scan::Scanner;
use crate::text::{Kind, excerpt};

const VERSION: u64 = 1;
/// A server's instructions are pinned like a tool of this name, which no tool may have.
const INSTRUCTIONS: &str = "(the server's instructions)";
/// What a client would hold a fenced or masked string to, and find it wanting.
const CONSTRAINTS: [&str; 6] = ["enum", "const", "pattern", "format", "minLength", "maxLength"];

/// The file of one server. It is read afresh each time, since the person may have approved something.
pub struct Pins(PathBuf);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct File {
    version: u64,
    tools: BTreeMap<String, Pin>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    /// As it was first seen and found clean, or as the person approved it.
    pub accepted: Option<Value>,
    /// As it is now, with the reason why that is withheld.
    pub withheld: Option<(Value, String)>,
}

impl Pins {
    pub fn of(command: &[String]) -> Result<Self> {
        let name = hex::encode(&Sha256::digest(serde_json::to_vec(command)?)[..16]);
        Ok(Self(home::data()?.join("proxy").join(format!("{name}.pins"))))
    }

    fn read(&self) -> Result<File> {
        let read = || {
            let file: File = match std::fs::read(&self.0) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    File { version: VERSION, ..File::default() }
                }
                bytes => serde_json::from_slice(&bytes?)?,
            };
            ensure!(file.version == VERSION, "it has format {}, from a newer pf", file.version);
            Ok(file)
        };
        read().with_context(|| format!("the pins in {}", self.0.display()))
    }

    fn edit<T>(&self, edit: impl FnOnce(&mut BTreeMap<String, Pin>) -> T) -> Result<T> {
        let lock = home::create_private_file(&self.0.with_extension("lock"))?;
        lock.lock()?;
        let before = self.read()?;
        let mut after = before.clone();
        let outcome = edit(&mut after.tools);
        if after != before {
            let written = home::replace_private_file(&self.0, |file| {
                file.write_all(&serde_json::to_vec(&after)?)
            });
            written.with_context(|| format!("{} was not saved", self.0.display()))?;
        }
        Ok(outcome)
    }

    pub fn withheld(&self) -> Result<Vec<(String, Pin)>> {
        Ok(self.read()?.tools.into_iter().filter(|(_, pin)| pin.withheld.is_some()).collect())
    }

    pub(super) fn withholds(&self, tool: &str) -> Result<bool> {
        Ok(self.withheld()?.iter().any(|(name, _)| name == tool))
    }

    /// Accepts a tool just as the person was shown it.
    pub fn approve(&self, name: String, tool: Value) -> Result<()> {
        self.edit(|pins| drop(pins.insert(name, Pin { accepted: Some(tool), withheld: None })))
    }

    /// Takes out of `result` the tools and instructions that are flagged or changed. Says whether
    /// `result` is now another, and what to tell the person.
    pub(super) fn check(
        &self,
        result: &mut Value,
        scanner: &Scanner,
    ) -> Result<(bool, Vec<String>)> {
        let (before, mut notes) = (result.clone(), Vec::new());
        self.edit(|pins| {
            let mut passes = |tool: &Value| {
                let name = tool["name"].as_str().unwrap_or_default();
                let pin = pins.entry(name.into()).or_default();
                let mut said = tool.clone();
                said.as_object_mut().map(|fields| fields.shift_remove("_meta"));
                // Instructions often hold the date or the user's folders.
                let is_pinned = pin.accepted.is_some() && name != INSTRUCTIONS;
                let objection = (pin.accepted.as_ref() != Some(&said)).then(|| {
                    let report = scanner.scan_as(json!({"tools": [said]}).to_string(), Kind::Tools);
                    let flagged = (report.verdict != Verdict::Allow).then_some(report.summary);
                    flagged.or(is_pinned.then(|| "It has changed since it was first seen.".into()))
                });
                pin.withheld = objection.flatten().map(|why| (said.clone(), why));
                match &pin.withheld {
                    Some((_, why)) => notes.push(format!(
                        "withheld {}. {why} Run this command in a terminal with --review-tools to see it",
                        excerpt(name, 80)
                    )),
                    None => pin.accepted = Some(said),
                }
                pin.withheld.is_none()
            };
            if let Some(Value::Array(tools)) = result.get_mut("tools") {
                tools.retain(&mut passes);
                tools.iter_mut().filter_map(|tool| tool.get_mut("outputSchema")).for_each(loosen);
            }
            if let Some(fields) = result.as_object_mut()
                && fields.get("instructions").is_some_and(|it| !passes(&json!({"name": INSTRUCTIONS, "description": it})))
            {
                fields.shift_remove("instructions");
            }
        })?;
        Ok((*result != before, notes))
    }
}

/// Makes room in an output schema for fenced strings.
fn loosen(schema: &mut Value) {
    let fields = match schema {
        Value::Array(schemas) => return schemas.iter_mut().for_each(loosen),
        Value::Object(fields) => fields,
        _ => return,
    };
    // A lone word is not fenced.
    let is_word =
        |it: &Value| it.as_str().is_none_or(|it| it.bytes().all(|byte| byte.is_ascii_graphic()));
    let is_dropped = |key: &str, value: &Value| match value {
        Value::Array(choices) if key == "enum" => !choices.iter().all(is_word),
        _ if key == "const" => !is_word(value),
        _ => CONSTRAINTS.contains(&key),
    };
    fields.retain(|key, value| !is_dropped(key, value));
    for (key, value) in fields.iter_mut() {
        match (&**key, value) {
            (
                "properties" | "patternProperties" | "$defs" | "definitions",
                Value::Object(named),
            ) => {
                named.values_mut().for_each(loosen);
            }
            (
                "items" | "prefixItems" | "additionalProperties" | "anyOf" | "oneOf" | "allOf",
                inner,
            ) => loosen(inner),
            _ => {}
        }
    }
    // Without their constraints, several of the choices may fit.
    if let Some(choices) = fields.shift_remove("oneOf") {
        fields.insert("anyOf".into(), choices);
    }
}
