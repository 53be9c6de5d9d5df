//! The settings that shaped a report, which every format states.

use serde::{Serialize, Serializer};

use super::redact::HIDDEN;
use crate::detect::{Rules, Thresholds};
use crate::gate::Profile;
use crate::text::{Kind, defang};

/// In JSON, each field has the name of its option.
#[derive(Clone, Debug, Serialize)]
pub struct Shape {
    #[serde(serialize_with = "file_names")]
    pub rules: Rules,
    pub ignore: Vec<String>,
    pub review_at: u32,
    pub block_at: u32,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub fail_on: &'static str,
    pub filter: Option<String>,
    /// The one campaign that the screen listed.
    pub campaign: Option<String>,
    pub baseline: Option<String>,
    pub shard: Option<String>,
    /// With the profile, what the simulated calls are judged by.
    pub policy: Option<String>,
    pub profile: Option<Profile>,
    /// The model that was asked, and about how much of the mail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge: Option<String>,
    /// The languages in which pictures were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ocr: Option<String>,
    pub redact: bool,
    /// The store could not be read, so marks may be missing.
    pub marks_unread: bool,
}

fn file_names<S: Serializer>(rules: &Rules, serializer: S) -> Result<S::Ok, S::Error> {
    rules.file_names().serialize(serializer)
}

impl Default for Shape {
    fn default() -> Self {
        let Thresholds { review: review_at, block: block_at } = Thresholds::default();
        Self {
            rules: Rules::default(),
            ignore: Vec::new(),
            review_at,
            block_at,
            kind: Kind::Auto,
            fail_on: "review",
            filter: None,
            campaign: None,
            baseline: None,
            shard: None,
            policy: None,
            profile: None,
            judge: None,
            ocr: None,
            redact: false,
            marks_unread: false,
        }
    }
}

impl Shape {
    /// A filter or a campaign's name may quote the mail.
    pub fn without_mail_text(mut self) -> Self {
        for words in [&mut self.filter, &mut self.campaign].into_iter().flatten() {
            *words = HIDDEN.into();
        }
        self
    }

    /// Each setting that is not at its default, with its value. Links are defanged.
    pub fn unusual(&self) -> Vec<(&'static str, String)> {
        let usual = Self::default();
        let number = |own: u32, usual| (own != usual).then(|| own.to_string());
        let settings = [
            ("rules", (!self.rules.are_built_in()).then(|| self.rules.file_names().join(","))),
            ("ignore", (!self.ignore.is_empty()).then(|| self.ignore.join(","))),
            ("review-at", number(self.review_at, usual.review_at)),
            ("block-at", number(self.block_at, usual.block_at)),
            ("type", (self.kind != usual.kind).then(|| format!("{:?}", self.kind).to_lowercase())),
            ("fail-on", (self.fail_on != usual.fail_on).then(|| self.fail_on.into())),
            ("filter", self.filter.as_deref().map(defang)),
            ("campaign", self.campaign.as_deref().map(defang)),
            ("baseline", self.baseline.clone()),
            ("shard", self.shard.clone()),
            ("policy", self.policy.clone()),
            ("profile", self.profile.map(|profile| profile.as_str().into())),
            ("judge", self.judge.clone()),
            ("ocr", self.ocr.clone()),
            ("redact", self.redact.then(|| "true".into())),
            ("marks", self.marks_unread.then(|| "could not be read".into())),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The unusual settings on one line, which is empty if there are none.
    pub fn line(&self) -> String {
        let settings = self.unusual().into_iter().map(|(name, value)| format!("{name} {value}"));
        settings.collect::<Vec<_>>().join(" · ")
    }
}
