//! Reading a rule file, in the format that `docs/own-rules.md` describes.

use std::fmt;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::node::{Fault, Node};
use super::pattern::Pattern;
use super::{Allow, File, Rule, Rules, Scope, Set, allow, names_in};
use crate::detect::{Code, Severity};
use crate::text::{excerpt, line_of, suggestion};

const VERSION: &str = "1";
const FILE_KEYS: [&str; 4] = ["version", "authserv", "rule", "allow"];
const RULE_KEYS: [&str; 9] =
    ["id", "severity", "regex", "patterns", "code", "description", "where", "fires", "passes"];
const ALLOW_KEYS: [&str; 3] = ["sender", "rules", "reason"];
const SEVERITIES: [Severity; 3] = [Severity::High, Severity::Medium, Severity::Low];
/// In all of a user's files together.
const MAX_RULES: usize = 2000;

/// What is wrong with a rule file, and on which line.
#[derive(Clone, Debug, thiserror::Error)]
pub struct RulesError {
    file: String,
    line: Option<usize>,
    cause: String,
}

impl RulesError {
    pub(super) fn too_long(name: &str) -> Self {
        let cause = format!("a rule file may be {} MiB at most", Rules::MAX_FILE_BYTES >> 20);
        Self { file: name.into(), line: None, cause }
    }
}

impl fmt::Display for RulesError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.file.is_empty() {
            write!(f, "rules {}: ", self.file)?;
        }
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.cause)
    }
}

/// Adds `file` to `set`. A user's file is given the `built_in` set, whose names it may use.
pub(super) fn read(file: File, set: &mut Set, built_in: Option<&Set>) -> Result<(), RulesError> {
    let first = set.rules.len();
    Reader { set, built_in }.file(&file.text).map_err(|Fault { at, cause }| RulesError {
        file: file.name.clone(),
        line: Some(line_of(&file.text, at)),
        cause,
    })?;
    set.files.push(File { rules: first..set.rules.len(), ..file });
    Ok(())
}

struct Reader<'a> {
    set: &'a mut Set,
    built_in: Option<&'a Set>,
}

impl Reader<'_> {
    fn names(&self) -> impl Iterator<Item = &str> {
        names_in(self.built_in.into_iter().chain([&*self.set]))
    }

    fn file(&mut self, text: &str) -> Result<(), Fault> {
        let file = DeTable::parse(text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start);
            let is_escape = text.get(..at).is_some_and(|before| before.ends_with('\\'));
            let hint = if is_escape { "; a regex with \\ goes in single quotes" } else { "" };
            Fault { at, cause: format!("{}{hint}", error.message()) }
        })?;
        let file = Spanned::new(0..0, DeValue::Table(file.into_inner()));
        let file = Node { key: "the file", value: &file };
        // A later version may have keys that this one does not know.
        if let Some(version) = file.get("version") {
            let number = version.value.get_ref().as_integer().map(|number| number.as_str());
            if number.or(version.text().ok()) != Some(VERSION) {
                return Err(version.fault(format!("this pf reads `version = {VERSION}`")));
            }
        }
        file.has_only(&FILE_KEYS)?;
        file.list("rule").try_for_each(|rule| self.rule(rule))?;
        let servers: Arc<[String]> = file.list("authserv").map(server).collect::<Result<_, _>>()?;
        self.set.servers.extend_from_slice(&servers);
        file.list("allow").try_for_each(|allow| self.allow(allow, &servers))
    }

    fn rule(&mut self, table: Node) -> Result<(), Fault> {
        table.has_only(&RULE_KEYS)?;
        let scope = |node: Node| Ok(node.pick(&Scope::NAMED, |(name, _)| name)?.1);
        let code = table.get("code").map(|code| code.pick(Code::ALL, Code::as_str));
        let rule = Arc::new(Rule {
            id: self.id(table.need("id")?)?,
            code: code.transpose()?.unwrap_or(Code::Custom),
            severity: table.need("severity")?.pick(&SEVERITIES, Severity::as_str)?,
            description: table.text_or("description", "A rule of your own.")?.into(),
            fires: table.texts("fires")?,
            passes: table.texts("passes")?,
            scopes: table.list("where").map(scope).collect::<Result<_, _>>()?,
            own: self.built_in.map(|_| self.set.rules.len()),
        });
        match rule.own {
            Some(MAX_RULES..) => Err(format!("there may be {MAX_RULES} rules at most")),
            Some(_) if rule.code == Code::Unscannable => Err("no rule finds `unscannable`".into()),
            Some(_) if table.list("regex").chain(table.list("patterns")).next().is_none() => {
                Err("this [[rule]] has no `regex` and no `patterns`".into())
            }
            _ => Ok(()),
        }
        .map_err(|cause: String| table.fault(cause))?;
        for source in table.list("patterns") {
            let pattern = Pattern::parse(source.exact_text()?).map_err(|why| source.fault(why))?;
            self.set.patterns.add(rule.clone(), pattern);
        }
        for source in table.list("regex") {
            let added = match source.exact_text()? {
                text if text.contains('\u{8}') => Err("for \\b, put it in single quotes".into()),
                text => self.set.regexes.add(rule.clone(), text),
            };
            added.map_err(|cause| source.fault(format!("`regex` cannot be used: {cause}")))?;
        }
        self.set.rules.push(rule);
        Ok(())
    }

    fn id(&self, node: Node) -> Result<String, Fault> {
        let id = node.text()?.trim().to_ascii_lowercase();
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        if !(1..=64).contains(&id.len()) || !id.bytes().all(is_plain) || id.starts_with('-') {
            return Err(node.fault("an id has up to 64 letters, digits, dots, `_` and `-`"));
        } else if self.built_in.is_some() && self.names().any(|name| name == id) {
            return Err(node.fault(format!("there is already a rule or code `{id}`")));
        }
        Ok(id)
    }

    fn allow(&mut self, table: Node, servers: &Arc<[String]>) -> Result<(), Fault> {
        table.has_only(&ALLOW_KEYS)?;
        let sender = table.need("sender")?;
        let written = sender.exact_text()?;
        let sender = allow::sender(written).map_err(|why| {
            sender.fault(format!("`sender` cannot be `{}`: {why}", excerpt(written, 80)))
        })?;
        let rules = table.list("rules").map(|name| self.excusable(name));
        let rules: Vec<String> = rules.collect::<Result<_, _>>()?;
        if rules.is_empty() {
            return Err(table.fault("this [[allow]] names no `rules`: give codes, ids or \"all\""));
        } else if servers.is_empty() {
            let cause = "an [[allow]] needs `authserv = [\"your.mail.server\"]` at the top of \
                its file, or no sender could be proven";
            return Err(table.fault(cause));
        }
        let reason = table.text_or("reason", "")?.to_owned();
        self.set.allows.push(Allow { sender, servers: servers.clone(), rules, reason });
        Ok(())
    }

    fn excusable(&self, node: Node) -> Result<String, Fault> {
        let name = node.text()?.trim().to_ascii_lowercase();
        if name == Code::Unscannable.as_str() || name == super::raised::UNSCANNABLE.id {
            return Err(node.fault("what could not be read is never excused"));
        } else if !self.names().any(|known| known == name) {
            let (name, hint) = (excerpt(&name, 80), suggestion(&name, self.names()));
            return Err(node.fault(format!("there is no code or rule `{name}`: {hint}")));
        }
        Ok(name)
    }
}

fn server(node: Node) -> Result<String, Fault> {
    let name = node.exact_text()?.trim().to_lowercase();
    if name.is_empty() || name.contains([' ', ',', ';', '*', '=']) {
        return Err(node.fault("each `authserv` is one server's name, in quotes of its own"));
    }
    Ok(name)
}
