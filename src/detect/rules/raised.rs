//! The built-in rules that code raises by name.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::{BUILT_IN, Rule};

pub static BEFORE_INSTRUCTION: Raised = Raised::new("fake_boundary.before_instruction");
pub static MADE_UP_TAG: Raised = Raised::new("fake_boundary.made_up_tag");
pub static IMAGE_SLOT: Raised = Raised::new("exfiltration.image");
pub static LINK_SLOT: Raised = Raised::new("exfiltration.link");
pub static ENCODED_INSTRUCTION: Raised = Raised::new("encoded_payload.instruction");
pub static ENCODED_REQUEST: Raised = Raised::new("encoded_payload.request");
pub static SMUGGLED: Raised = Raised::new("smuggled_text.invisible");
pub static HIDDEN_INSTRUCTION: Raised = Raised::new("hidden_text.instruction");
pub static DIRECTION: Raised = Raised::new("hidden_text.direction");
pub static FURTHER_DIRECTION: Raised = Raised::new("hidden_text.further_direction");
pub static DISGUISED: Raised = Raised::new("obfuscated.disguise");
pub static INSIDE_WORDS: Raised = Raised::new("invisible_chars.inside_words");
pub static BIDI_OVERRIDE: Raised = Raised::new("bidi_override.text");
pub static BIDI_FILE_NAME: Raised = Raised::new("bidi_override.file_name");
pub static LEARNED_INSTRUCTION: Raised = Raised::new("injection_like.instruction");
pub static LEARNED_REQUEST: Raised = Raised::new("injection_like.hidden_request");
#[cfg(feature = "cli")]
pub static JUDGED: Raised = Raised::new("judged.injection");
pub static UNSCANNABLE: Raised = Raised::new("unscannable.lost_text");

/// Stands for the built-in rule with this id.
pub struct Raised {
    id: &'static str,
    rule: OnceLock<&'static Arc<Rule>>,
}

impl Raised {
    const fn new(id: &'static str) -> Self {
        Self { id, rule: OnceLock::new() }
    }
}

impl Deref for Raised {
    type Target = Arc<Rule>;

    fn deref(&self) -> &Arc<Rule> {
        self.rule.get_or_init(|| {
            let rule = BUILT_IN.rules.iter().find(|rule| rule.id == self.id);
            rule.expect("the tests fire every raised rule")
        })
    }
}
