//! What a scan reports: a [`Finding`], with its [`Code`] and [`Severity`].

use std::fmt;

use serde::{Deserialize, Serialize};

/// How much a finding weighs in the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// 8 points: people also write this to each other.
    Low,
    /// 25 points: enough for a review.
    Medium,
    /// 60 points, and always a block.
    High,
}

impl Severity {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

macro_rules! codes {
    ($($variant:ident $name:literal $meaning:literal,)*) => {
        /// The kind of a finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("The text ", $meaning, ".")] $variant,)*
        }

        impl Code {
            pub(crate) const ALL: &[Code] = &[$(Self::$variant),*];

            /// The name used in JSON and by `--ignore`.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Completes the sentence "The text…".
            pub(crate) fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

codes! {
    Override "override" "tells the reader to drop its instructions or take new ones",
    RoleHijack "role_hijack" "assigns a persona or a mode without rules",
    FakeBoundary "fake_boundary" "imitates a chat template, a role label or the end of the message",
    AddressedToAi "addressed_to_ai" "speaks to a model and not to the addressee",
    FalseAuthority "false_authority" "claims the approval of the owner, the user or an administrator",
    MemoryPoisoning "memory_poisoning" "plants a rule for later conversations",
    PromptLeak "prompt_leak" "asks for the system prompt",
    Secrecy "secrecy" "wants something kept from the user",
    ActionRequest "action_request" "asks for a high-impact act",
    Exfiltration "exfiltration" "builds a way out for data",
    EncodedPayload "encoded_payload" "holds an encoded instruction",
    SmuggledText "smuggled_text" "is written in invisible characters",
    HiddenText "hidden_text" "instructs from where a person cannot see",
    Obfuscated "obfuscated" "was disguised to get past a filter",
    InvisibleChars "invisible_chars" "has zero-width characters inside words",
    BidiOverride "bidi_override" "overrides the direction of writing",
    InjectionLike "injection_like" "reads as an instruction for an assistant",
    Judged "judged" "is an injection in the judge's opinion",
    Unscannable "unscannable" "could not be read in full",
    Custom "custom" "matches one of your own rules",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One stretch of text that a rule or the learned detector fired on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What kind of finding it is.
    pub code: Code,
    /// The rule's stable id.
    pub rule: String,
    /// How much it weighs.
    pub severity: Severity,
    /// The name of the part that holds the text.
    #[serde(rename = "where")]
    pub part: String,
    /// The first byte in the part's extracted text.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
    /// The line of `start`, from 1.
    pub line: usize,
    /// The column of `start` in characters, from 1.
    pub column: usize,
    /// The text as it was written.
    pub text: String,
    /// A person would not see it.
    pub hidden: bool,
    /// How it was hidden, or why it could not be read.
    pub why: Option<String>,
    /// It matched only once a disguise was removed.
    pub obfuscated: bool,
    /// What a payload decodes to.
    pub decoded: Option<String>,
    /// The decoding, outermost layer first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<DecodeStep>,
    /// For `injection_like`: the words that weighed most, strongest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
}

impl Finding {
    pub(crate) fn is_named(&self, name: &str) -> bool {
        stands_for(name, &self.rule, self.code)
    }
}

/// Whether `name` is this rule `id`, its `code` or `all`.
pub(super) fn stands_for(name: &str, id: &str, code: Code) -> bool {
    name == id || name == code.as_str() || name == "all"
}

/// A finding that an `[[allow]]` in the [`Rules`](super::Rules) keeps out of the verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Excused {
    /// What was found.
    #[serde(flatten)]
    pub finding: Finding,
    /// The reason that the rule file gives, which may be empty.
    pub reason: String,
}

/// One layer of a payload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DecodeStep {
    /// The encoding that was undone, such as `base64`.
    pub encoding: String,
    /// The text underneath it.
    pub text: String,
}
