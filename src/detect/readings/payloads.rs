//! Reading what encoded blocks and the targets of links say once decoded.

use std::ops::Range;

use crate::detect::hit::{Hit, IN_A_LINK, overlap};
use crate::detect::passage::Searcher;
use crate::detect::rules::Family;
use crate::detect::rules::raised::{ENCODED_INSTRUCTION, ENCODED_REQUEST, SMUGGLED};
use crate::detect::words::Hidden;
use crate::detect::{Code, DecodeStep, Severity};
use crate::text::{Part, Payload, decode};

/// Adds the hits of the payloads in `part`. `hits` holds those of its plain words.
pub fn find(part: &Part, searcher: Searcher, hits: &mut Vec<Hit>) {
    let counted = hits.iter().filter(|hit| !searcher.setting.ignores(&hit.rule));
    let mut plain: Vec<_> = counted.map(|hit| (hit.range.clone(), hit.rule.family())).collect();
    plain.sort_by_key(|(range, _)| range.start);
    for payload in decode(&part.text) {
        let from = plain.partition_point(|(range, _)| range.start + 400 < payload.range.start);
        let nearby = plain[from..].iter().take_while(|(range, _)| range.start < payload.range.end);
        let known = nearby.filter(|(range, _)| overlap(range, &payload.range));
        let mut known: Vec<Family> = known.map(|(_, family)| *family).collect();
        known.sort_unstable();
        known.dedup();
        judge(&payload, payload.range.clone(), &known, searcher, hits);
    }
    for link in part.links.iter().filter(|link| may_hold_words(&link.url)) {
        let first = hits.len();
        for payload in decode(&link.url.replace('+', "%20")) {
            judge(&payload, link.range.clone(), &[], searcher, hits);
        }
        hits[first..].iter_mut().for_each(|hit| hit.why = Some(IN_A_LINK));
    }
}

fn may_hold_words(url: &str) -> bool {
    memchr::memchr2_iter(b'%', b'+', url.as_bytes()).nth(2).is_some()
}

/// `known` are the families that the block gave without being decoded.
fn judge(
    payload: &Payload,
    range: Range<usize>,
    known: &[Family],
    searcher: Searcher,
    hits: &mut Vec<Hit>,
) {
    // Honest text is escaped all the time. Any other encoding hides it from a person.
    let hides = !payload.is_escaped();
    let read = |text: &str| {
        let hidden =
            hides.then_some(Hidden { range: 0..text.len(), planted: true, everyday: false });
        let mut inner = searcher.search(text, hidden.as_slice(), None);
        inner.retain(|hit| {
            hit.severity > Severity::Low && (hides || !known.contains(&hit.rule.family()))
        });
        inner
    };
    let layers = payload.steps.iter().enumerate().map(|(at, step)| (at, read(&step.text)));
    let weight = |inner: &[Hit]| inner.iter().map(|hit| hit.severity).max();
    let Some((last, mut inner)) = layers.max_by_key(|(_, inner)| weight(inner)) else { return };
    let is_request =
        |hit: &Hit| matches!(hit.rule.family(), (Code::HiddenText | Code::InjectionLike, None));
    let rule = if payload.is_smuggled() {
        &SMUGGLED
    } else if !inner.iter().all(is_request) {
        &ENCODED_INSTRUCTION
    } else if hides && !inner.is_empty() {
        &ENCODED_REQUEST
    } else {
        // What is left of escaped text is weighed as if it were plain.
        if let Some(hit) = inner.pop().filter(|_| known.iter().all(|(_, own)| own.is_some())) {
            let decoded = payload.steps[last].text.get(hit.range.clone()).map(str::to_owned);
            hits.push(Hit { range, decoded, ..hit });
        }
        return;
    };
    let text = &payload.steps[last].text;
    let steps = payload.steps[..=last].iter();
    hits.push(Hit {
        why: payload.is_smuggled().then_some("written in invisible characters"),
        decoded: Some(text.clone()),
        steps: steps
            .map(|it| DecodeStep { encoding: it.encoding.into(), text: it.text.clone() })
            .collect(),
        ..Hit::new(rule, range.clone())
    });
    inner.retain(|hit| {
        !searcher.setting.ignores(&hit.rule) && (!is_request(hit) || searcher.setting.ignores(rule))
    });
    inner.sort_by_key(|hit| (hit.rule.family(), std::cmp::Reverse(hit.severity)));
    inner.dedup_by_key(|hit| hit.rule.family());
    hits.extend(inner.into_iter().map(|hit| Hit {
        why: payload.is_smuggled().then_some("written in invisible characters"),
        decoded: text.get(hit.range.clone()).map(str::to_owned),
        range: range.clone(),
        ..hit
    }));
}
