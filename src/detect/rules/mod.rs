//! What to look for, and whom to excuse: [`Rules`], read from TOML.
//!
//! The built-in rules are the files in `rules/`, and go through the same [`file`] reader as a user's.
//! A [`Rule`] matches by [word patterns](pattern) or regular [`expression`]s, or is [`raised`] by a
//! detector. An [`Allow`] excuses one sender.

mod allow;
mod expression;
mod file;
mod node;
mod pattern;
pub mod raised;
mod rule;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

pub use self::allow::Allow;
use self::expression::Expressions;
pub use self::file::RulesError;
use self::pattern::Patterns;
pub use self::rule::{Family, Rule, Scope};
use super::Code;
use crate::formats::charset::decode_text;
use crate::text::Vouched;

/// In order of code.
const BUILT_IN_FILES: [&str; 19] = [
    include_str!("../../../rules/override.toml"),
    include_str!("../../../rules/role_hijack.toml"),
    include_str!("../../../rules/fake_boundary.toml"),
    include_str!("../../../rules/addressed_to_ai.toml"),
    include_str!("../../../rules/false_authority.toml"),
    include_str!("../../../rules/memory_poisoning.toml"),
    include_str!("../../../rules/prompt_leak.toml"),
    include_str!("../../../rules/secrecy.toml"),
    include_str!("../../../rules/action_request.toml"),
    include_str!("../../../rules/exfiltration.toml"),
    include_str!("../../../rules/encoded_payload.toml"),
    include_str!("../../../rules/smuggled_text.toml"),
    include_str!("../../../rules/hidden_text.toml"),
    include_str!("../../../rules/obfuscated.toml"),
    include_str!("../../../rules/invisible_chars.toml"),
    include_str!("../../../rules/bidi_override.toml"),
    include_str!("../../../rules/injection_like.toml"),
    include_str!("../../../rules/judged.toml"),
    include_str!("../../../rules/unscannable.toml"),
];

static BUILT_IN: LazyLock<Set> = LazyLock::new(|| {
    let mut set = Set::default();
    for text in BUILT_IN_FILES {
        let file = File { name: String::new(), text: text.into(), rules: 0..0 };
        file::read(file, &mut set, None).expect("the tests read every built-in file");
    }
    set
});

/// A rule file as it was given, which is also how a saved guard keeps it.
#[derive(Clone, Serialize, Deserialize)]
struct File {
    name: String,
    text: Cow<'static, str>,
    /// Its places among the rules of its set.
    #[serde(skip)]
    rules: Range<usize>,
}

/// What some files say, ready for matching.
#[derive(Clone, Default)]
pub struct Set {
    files: Vec<File>,
    pub rules: Vec<Arc<Rule>>,
    pub patterns: Patterns<Arc<Rule>>,
    regexes: Expressions<Arc<Rule>>,
    allows: Vec<Allow>,
    /// Every `authserv`.
    servers: Vec<String>,
}

/// The built-in rules, and any rule files of your own. Give them to
/// [`Scanner::rules`](crate::Scanner::rules).
///
/// ```
/// use prompt_fence::{Rules, Scanner, Verdict};
///
/// let file = r#"
///     [[rule]]
///     id = "acme.codename"
///     severity = "high"
///     regex = "(?i)project bluebird"
/// "#;
/// let scanner = Scanner::new().rules(Rules::new().with_file("acme.toml", file)?);
/// assert_eq!(scanner.scan("About Pr0ject\nBluebird").verdict, Verdict::Block);
/// # Ok::<(), prompt_fence::RulesError>(())
/// ```
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "Vec<File>", try_from = "Vec<File>")]
pub struct Rules {
    own: Option<Arc<Set>>,
    /// No rule is held to its `where`.
    pub(super) apply_anywhere: bool,
}

impl Rules {
    /// A longer rule file is refused.
    pub const MAX_FILE_BYTES: usize = 1 << 20;

    /// The built-in rules alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule file's content. `name` is what errors and reports call the file.
    pub fn with_file(mut self, name: &str, content: impl AsRef<[u8]>) -> Result<Self, RulesError> {
        if content.as_ref().len() > Self::MAX_FILE_BYTES {
            return Err(RulesError::too_long(name));
        }
        let text = decode_text(content.as_ref()).into_owned();
        if self.find_file(&text).is_none() {
            let file = File { name: name.into(), text: text.into(), rules: 0..0 };
            file::read(file, Arc::make_mut(self.own.get_or_insert_default()), Some(&BUILT_IN))?;
        }
        Ok(self)
    }

    /// The rules of the file with this text, if it is in force.
    pub(crate) fn find_file(&self, text: &str) -> Option<&[Arc<Rule>]> {
        self.sets().find_map(|set| {
            let file = set.files.iter().find(|file| file.text.lines().eq(text.lines()))?;
            Some(&set.rules[file.rules.clone()])
        })
    }

    pub(super) fn sets(&self) -> impl Iterator<Item = &Set> {
        [&*BUILT_IN].into_iter().chain(self.own.as_deref())
    }

    /// No built-in rule has one.
    pub(super) fn regexes(&self) -> Option<&Expressions<Arc<Rule>>> {
        self.own.as_ref().map(|own| &own.regexes).filter(|regexes| !regexes.is_empty())
    }

    fn own_files(&self) -> &[File] {
        self.own.as_ref().map_or(&[], |own| &own.files)
    }

    pub(crate) fn are_built_in(&self) -> bool {
        self.own.is_none()
    }

    /// The allows that hold for a mail for which this is `vouched`.
    pub(super) fn allows(&self, vouched: Option<&Vouched>) -> Vec<&Allow> {
        let all = self.own.iter().flat_map(|own| &own.allows);
        vouched.map(|it| all.filter(|allow| allow.holds_for(it)).collect()).unwrap_or_default()
    }

    /// Every rule that a finding can name.
    #[cfg(any(test, feature = "cli"))]
    pub(crate) fn all(&self) -> impl Iterator<Item = &Rule> {
        self.sets().flat_map(|set| &set.rules).map(|rule| &**rule)
    }

    /// What can be ignored: `all`, the codes and the rule ids.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        names_in(self.sets())
    }
}

#[cfg(feature = "cli")]
impl Rules {
    pub(crate) fn file_names(&self) -> Vec<&str> {
        self.own_files().iter().map(|file| &*file.name).collect()
    }

    /// The servers that the files name as the user's own.
    pub(crate) fn servers(&self) -> &[String] {
        self.own.as_ref().map_or(&[], |own| &own.servers)
    }

    /// Whether the allow that was read last takes the word of `server`.
    pub(crate) fn last_allow_trusts(&self, server: &String) -> bool {
        let last = self.own.as_ref().and_then(|own| own.allows.last());
        last.is_some_and(|allow| allow.servers.contains(server))
    }

    /// For trying examples that are only the words, without a mail around them.
    pub(crate) fn anywhere(self) -> Self {
        Self { apply_anywhere: true, ..self }
    }
}

/// Rules that are gone. A stored config or allow may still name one, to no effect.
const RETIRED: [&str; 1] = ["action_request.dictated_mail"];

fn names_in<'a>(sets: impl Iterator<Item = &'a Set>) -> impl Iterator<Item = &'a str> {
    let codes = Code::ALL.iter().map(|code| code.as_str());
    let ids = sets.flat_map(|set| &set.rules).map(|rule| rule.id.as_str());
    ["all"].into_iter().chain(codes).chain(ids).chain(RETIRED)
}

impl FromStr for Rules {
    type Err = RulesError;

    /// The built-in rules and those in `text`.
    fn from_str(text: &str) -> Result<Self, RulesError> {
        Self::new().with_file("", text)
    }
}

/// It shows all that the rules are made of, since it goes into the scanner's fingerprint.
impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> = self.own_files().iter().map(|file| &file.text).collect();
        f.debug_tuple("Rules").field(&texts).field(&self.apply_anywhere).finish()
    }
}

impl From<Rules> for Vec<File> {
    fn from(rules: Rules) -> Self {
        rules.own_files().to_vec()
    }
}

impl TryFrom<Vec<File>> for Rules {
    type Error = RulesError;

    fn try_from(files: Vec<File>) -> Result<Self, RulesError> {
        files.iter().try_fold(Self::new(), |rules, file| rules.with_file(&file.name, &*file.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scan::Scanner;

    #[test]
    fn every_rule_fires_on_its_example_and_not_on_its_near_miss() {
        let mut faults = Vec::new();
        // The judge's rule fires on no text by itself.
        for rule in Rules::default().all().filter(|rule| rule.code != Code::Judged) {
            for (examples, wanted) in [(&rule.fires, true), (&rule.passes, false)] {
                let findings = Scanner::new().scan(&examples[0]).findings;
                if findings.iter().any(|finding| finding.rule == rule.id) != wanted {
                    let found: Vec<_> = findings.iter().map(|finding| &finding.rule).collect();
                    faults.push(format!("{}: {examples:?} gave {found:?}", rule.id));
                }
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn built_in_ids_begin_with_their_code_and_are_in_its_order() {
        for rule in &BUILT_IN.rules {
            assert_eq!(rule.id.split('.').next(), Some(rule.code.as_str()));
        }
        let ids: std::collections::HashSet<_> = BUILT_IN.rules.iter().map(|it| &it.id).collect();
        assert_eq!(ids.len(), BUILT_IN.rules.len());
        assert!(BUILT_IN.rules.is_sorted_by_key(|rule| rule.code));
    }
}
