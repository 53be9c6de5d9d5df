//! A [`Document`] to findings, and findings to a verdict. No I/O happens here.
//!
//! It is one pass. Each part has a few [`readings`], and each of those becomes [`words`]. The
//! [`detectors`] look at them, most by way of the [`rules`], and [`context`] weighs what they saw.
//! That gives [`Hit`]s, which this module turns into [`Finding`]s, and [`verdict`] adds those up.

mod context;
mod detectors;
mod finding;
mod hit;
mod model;
mod passage;
mod readings;
mod rules;
mod setting;
mod verdict;
mod words;

pub use detectors::Detectors;
pub use finding::{Code, DecodeStep, Excused, Finding, Severity};
#[cfg(feature = "train")]
pub use model::train;
#[cfg(feature = "cli")]
pub use rules::Rule;
pub use rules::{Rules, RulesError};
pub use verdict::{Thresholds, Verdict, score};

use foldhash::HashMap;

use self::context::Shown;
use self::hit::Hit;
use self::model::Attention;
use self::passage::Searcher;
use self::readings::{Known, hits_in};
use self::rules::raised::{FURTHER_DIRECTION, UNSCANNABLE};
use self::setting::{Audience, Setting};
use crate::text::{Area, Document, Part, Role, Unread};

/// Repeats of a rule beyond this many add nothing to the score, and are not listed.
const MAX_REPEATS: usize = 50;

/// What a document gave, in order of part and position.
#[derive(Default)]
pub struct Detected {
    pub findings: Vec<Finding>,
    pub excused: Vec<Excused>,
    /// Ranks documents by how near the encoder came to a finding.
    pub suspicion: f32,
}

/// All findings in `document` that are not `ignored`.
pub fn detect(
    document: &Document,
    rules: &Rules,
    detectors: &Detectors,
    ignored: &[String],
) -> Detected {
    if ignored.iter().any(|name| name == "all") {
        return Detected::default();
    }
    let audience = if document.is_for_a_model { Audience::Model } else { Audience::Person };
    let attention = &Attention::default();
    let setting =
        Setting { rules, ignored, audience, attention, area: Area::Body, is_attached: false };
    let allows = rules.allows(document.vouched.as_ref());
    // An allow covers what its sender wrote, as we read it.
    let is_covered =
        |part: &Part| !allows.is_empty() && !part.is_forwarded && part.role != Role::Reading;
    let found = hits_by_part(document, Searcher { setting, detectors }, is_covered);
    let mut repeats: HashMap<(String, Severity, bool), usize> = HashMap::default();
    let (mut findings, mut covered) = (Vec::new(), Vec::new());
    for (part, mut hits) in document.parts.iter().zip(found) {
        hits.sort_by_key(|hit| (hit.range.start, std::cmp::Reverse(hit.severity)));
        let mut cursor = Cursor::default();
        for hit in hits {
            let key = (hit.rule.id.clone(), hit.severity, is_covered(part));
            let count = repeats.entry(key).or_default();
            *count += 1;
            if *count <= MAX_REPEATS {
                findings.push(locate(hit, part, &mut cursor));
                covered.push(is_covered(part));
            }
        }
    }
    if !setting.ignores(&FURTHER_DIRECTION) {
        context::mark_further_directions(&mut findings);
    }
    let lost = document.unread.iter().filter(|unread| unread.lost_text);
    let lost = lost.take(MAX_REPEATS).map(|unread| (unscannable(unread), false));
    let mut detected = Detected { suspicion: attention.suspicion(), ..Detected::default() };
    for (finding, is_covered) in findings.into_iter().zip(covered).chain(lost) {
        match allows.iter().find(|allow| is_covered && allow.names(&finding)) {
            _ if ignored.iter().any(|name| finding.is_named(name)) => {}
            Some(allow) => detected.excused.push(Excused { finding, reason: allow.reason.clone() }),
            None => detected.findings.push(finding),
        }
    }
    detected
}

/// Another program's readings come last, as only what they add to ours counts.
fn hits_by_part(
    document: &Document,
    searcher: Searcher,
    is_covered: impl Fn(&Part) -> bool,
) -> Vec<Vec<Hit>> {
    let shown = Shown::new(document);
    let find = |part: &Part| hits_in(part, searcher, &shown);
    let is_ours = |part: &Part| part.role != Role::Reading;
    let ours = |part| if is_ours(part) { find(part) } else { Vec::new() };
    let mut found: Vec<Vec<Hit>> = document.parts.iter().map(ours).collect();
    if !document.parts.iter().all(is_ours) {
        // A hit that may be excused must not stand for one in a reading of someone else's mail.
        let forwards = document.parts.iter().any(|part| part.is_forwarded);
        let counted = document.parts.iter().zip(&found).filter(|it| !forwards || !is_covered(it.0));
        let mut known = Known::new(document, counted.flat_map(|(_, hits)| hits));
        for (part, hits) in document.parts.iter().zip(&mut found) {
            if !is_ours(part) {
                *hits = known.news_in(part, find);
            }
        }
    }
    found
}

/// A place in a text, with lines and columns counted from 0. It only moves forward.
#[derive(Default)]
struct Cursor {
    at: usize,
    line: usize,
    column: usize,
}

impl Cursor {
    fn advance(&mut self, text: &str, to: usize) {
        let mut passed = &text[self.at..to];
        if let Some(last) = passed.rfind('\n') {
            self.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count();
            (self.column, passed) = (0, &passed[last + 1..]);
        }
        self.column += passed.chars().count();
        self.at = to;
    }
}

fn locate(hit: Hit, part: &Part, cursor: &mut Cursor) -> Finding {
    let start = part.text.floor_char_boundary(hit.range.start);
    let end = part.text.ceil_char_boundary(hit.range.end).max(start);
    cursor.advance(&part.text, start);
    let why = hit.why.map(str::to_owned);
    let why = why.or_else(|| part.region_in(start..end).map(|region| region.why.clone()));
    Finding {
        code: hit.rule.code,
        rule: hit.rule.id.clone(),
        severity: hit.severity,
        part: part.name.clone(),
        start,
        end,
        line: cursor.line + 1,
        column: cursor.column + 1,
        text: part.text[start..end].to_owned(),
        hidden: why.is_some(),
        why,
        obfuscated: hit.obfuscated,
        decoded: hit.decoded,
        steps: hit.steps,
        features: hit.features,
    }
}

/// The finding for words of `part` that the judge objects to.
#[cfg(feature = "cli")]
pub fn judged(part: &Part, range: std::ops::Range<usize>) -> Finding {
    locate(Hit::new(&rules::raised::JUDGED, range), part, &mut Cursor::default())
}

fn unscannable(unread: &Unread) -> Finding {
    let part = Part { name: unread.part.clone(), ..Part::default() };
    let hit = Hit::new(&UNSCANNABLE, 0..0);
    Finding { why: Some(unread.reason.clone()), ..locate(hit, &part, &mut Cursor::default()) }
}
