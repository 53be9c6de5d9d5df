//! A conversation's events, each with what the guard made of it.

use std::collections::HashMap;

use super::Event;
use crate::fence::outside_fences;
use crate::gate::{AnswerReport, Call, Decision, Guard, Ruling};
use crate::scan::Report;

#[derive(Clone, Debug)]
pub enum Step {
    Typed(String),
    Read { name: String, text: String, report: Box<Report> },
    Gap(String),
    Call { id: String, call: Call, ruling: Ruling },
    Answer { text: String, report: AnswerReport },
}

impl Step {
    pub fn decision(&self) -> Option<Decision> {
        match self {
            Self::Call { ruling, .. } => Some(ruling.decision),
            Self::Answer { report, .. } => Some(report.decision),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub steps: Vec<Step>,
}

impl Timeline {
    /// Judges each call with what had been read by then, and checks the answer that ends each turn.
    pub fn run(events: &[Event], mut guard: Guard) -> Self {
        let callers = pair(events);
        let answered: foldhash::HashSet<usize> = callers.values().copied().collect();
        let (mut steps, mut system, mut calls) = (Vec::new(), String::new(), HashMap::new());
        let (mut said_until, mut systems) = (0, foldhash::HashSet::default());
        for (at, event) in events.iter().enumerate() {
            match event {
                Event::System(text) => {
                    // A log of requests repeats its system prompt in each.
                    if systems.insert(text) {
                        system.extend([text, "\n"]);
                        guard.system_prompt(&system);
                    }
                }
                Event::Typed(text) => {
                    guard.trust(text);
                    steps.push(Step::Typed(text.clone()));
                }
                Event::Call { id, call } => {
                    let id = id.clone().unwrap_or_else(|| format!("#{}", calls.len() + 1));
                    calls.insert(at, (call, format!("{} ({id})", call.tool())));
                    let missing = (!answered.contains(&at)).then(|| format!("the result of {id}"));
                    steps.push(Step::Call { id, call: call.clone(), ruling: guard.check(call) });
                    if let Some(what) = missing {
                        guard.ingest_unknown();
                        steps.push(Step::Gap(what));
                    }
                }
                Event::Result { texts, .. } | Event::Relayed(texts) => {
                    let caller = callers.get(&at).and_then(|caller| calls.get(caller));
                    let name = caller.map_or("a relayed message", |(_, name)| name).to_owned();
                    let texts: Vec<_> = texts.iter().map(|text| without_our_fence(text)).collect();
                    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
                    let scanned =
                        guard.remember_result(caller.map(|(call, _)| *call), &texts, &name);
                    let parts = scanned.document.parts.into_iter().map(|part| part.text);
                    let text = parts.collect::<Vec<_>>().join("\n");
                    steps.push(Step::Read { name, text, report: scanned.report.into() });
                }
                Event::Refused { .. } => {}
                Event::NotUnderstood(sign) => {
                    guard.ingest_unknown();
                    steps.push(Step::Gap(format!("a known form of a call or a result ({sign})")));
                }
                Event::Gap(what) => {
                    guard.ingest_unknown();
                    steps.push(Step::Gap(what.clone()));
                }
                Event::Said(text) => {
                    let is_said = |event: &&Event| matches!(event, Event::Said(_));
                    if said_until <= at {
                        said_until = at + events[at..].iter().take_while(is_said).count();
                    }
                    if matches!(events.get(said_until), None | Some(Event::Typed(_))) {
                        steps.push(Step::Answer {
                            text: text.clone(),
                            report: guard.check_answer(text),
                        });
                    }
                }
            }
        }
        Self { steps }
    }
}

/// For each result, the index of its call: the latest with its id. Calls without one are answered in turn.
fn pair(events: &[Event]) -> HashMap<usize, usize> {
    let mut latest: HashMap<&str, usize> = HashMap::new();
    let mut nameless = Vec::new();
    let (mut callers, mut answered) = (HashMap::new(), 0);
    for (at, event) in events.iter().enumerate() {
        match event {
            Event::Call { id: Some(id), .. } => _ = latest.insert(id, at),
            Event::Call { id: None, .. } => {
                if at == 0 || !matches!(events[at - 1], Event::Call { .. }) {
                    nameless = Vec::new();
                }
                nameless.push(at);
                answered = 0;
            }
            Event::Result { id, .. } | Event::Refused { id } => {
                let in_turn = nameless.get(answered).or(nameless.last()).copied();
                answered += usize::from(id.is_none());
                let caller = id.as_deref().map_or(in_turn, |id| latest.get(id).copied());
                callers.extend(caller.map(|caller| (at, caller)));
            }
            _ => {}
        }
    }
    callers
}

/// An agent that uses this library logs results inside our fence, which would scan as a forgery.
/// Only the tags' names go, so nothing in them escapes the scan.
fn without_our_fence(text: &str) -> String {
    if text.starts_with("<untrusted-content ") && outside_fences(text).trim().is_empty() {
        let inner = text.trim_end().rsplit_once("\n</untrusted-content nonce=");
        if let Some((inner, nonce)) = inner.filter(|(_, nonce)| nonce.len() < 40) {
            return format!("{}\n{nonce}", &inner["<untrusted-content ".len()..]);
        }
    }
    text.to_owned()
}
