//! Follows a call's arguments back to the person, to something that was read, or to nowhere.

use super::call::{Argument, Purpose};
use super::memory::Place;
use super::vocabulary::{has, words};
use super::{Flow, Guard, keys};
use crate::fence::{DATAMARK, without_invisible};
use crate::text::{EntityKind, decode, host_of, mentions, registered_domain};

/// More flows than this from one argument tell a person nothing new.
const FLOWS_PER_ARGUMENT: usize = 8;

/// Something that a call is aimed at, and that the person did not give.
pub struct Aim {
    pub text: String,
    /// An address, link or number, as opposed to a name or an id.
    pub is_entity: bool,
    /// It only stands in the call's free text.
    pub in_prose: bool,
    /// Where content gave it.
    pub flow: Option<Flow>,
    /// It was first seen in a structured field of a clean result.
    pub vouched: bool,
}

/// How a link in the arguments relates to what was read.
pub enum Link {
    /// Content gave exactly this link.
    Given(Flow),
    /// Content gave its site, and something was added: `data`, if that is another source's.
    Extended { site: Flow, data: Option<Flow> },
    /// Content did not give its site, and it carries a source's `data` or a query.
    Carrying { data: Option<Flow>, site_typed: bool },
}

#[derive(Default)]
pub struct Trace {
    pub flows: Vec<Flow>,
    pub aims: Vec<Aim>,
    pub links: Vec<(String, Link)>,
    /// Runs of words that were copied from content.
    pub copied: Vec<Flow>,
}

/// `text`, and what is under its datamarks and encodings.
pub fn readings(text: &str) -> Vec<String> {
    let plain = without_invisible(text).replace(DATAMARK, " ");
    let payloads =
        decode(text).into_iter().filter_map(|mut payload| Some(payload.steps.pop()?.text));
    let mut readings: Vec<String> = payloads.collect();
    if plain.contains(['%', '+']) {
        let spaced = plain.replace('+', " ");
        readings.push(percent_encoding::percent_decode_str(&spaced).decode_utf8_lossy().into());
    }
    readings.insert(0, plain);
    readings
}

impl Guard {
    pub(super) fn trace(&self, arguments: &[Argument]) -> Trace {
        let mut trace = Trace::default();
        for argument in arguments {
            let mut flows = Vec::new();
            let readings = readings(&argument.text);
            self.trace_aims(argument, &readings[0], &mut trace, &mut flows);
            for reading in &readings {
                let copied = self.copied(&argument.path, reading);
                let is_new = |flow: &Flow| !copied.iter().any(|run| run.text.contains(&flow.text));
                let mut add = |key, _| {
                    let place = self.memory.names().worst(key).filter(|_| !self.typed.has_key(key));
                    let place = place.filter(|_| flows.len() < 4 * FLOWS_PER_ARGUMENT);
                    flows.extend(place.map(|p| self.memory.flow(&argument.path, p)).filter(is_new));
                };
                keys::entities(reading, |_, key, range| add(key, range));
                keys::identifiers(reading, add);
                flows.extend(copied.iter().cloned());
                trace.copied.extend(copied);
            }
            let mut kept: Vec<Flow> = Vec::new();
            flows.sort_by_key(|flow| !flow.flagged);
            for flow in flows {
                if kept.len() < FLOWS_PER_ARGUMENT
                    && !kept.iter().any(|k| k.text.contains(&flow.text))
                {
                    kept.push(flow);
                }
            }
            trace.flows.extend(kept);
        }
        trace
    }

    fn trace_aims(
        &self,
        argument: &Argument,
        text: &str,
        trace: &mut Trace,
        flows: &mut Vec<Flow>,
    ) {
        let (names, in_prose) = (self.memory.names(), argument.purpose == Purpose::Prose);
        let mut aim = |text: &str, key: u64, is_entity: bool| {
            let flow = names.worst(key).map(|place| self.memory.flow(&argument.path, place));
            let vouched = names.first(key).is_some_and(|place| place.field && !place.flagged);
            flows.extend(flow.clone());
            trace.aims.push(Aim { text: text.to_owned(), is_entity, in_prose, flow, vouched });
        };
        let (mut covered, mut links) = (0, Vec::new());
        keys::entities(text, |kind, key, range| {
            covered += range.len();
            let written = &text[range];
            let is_link = kind == EntityKind::Link || (kind == EntityKind::Domain && !in_prose);
            let own = if is_link { host_of(written) } else { written.to_lowercase() };
            if self.typed.has_key(key) || self.policy.trusts(&own) {
                return;
            }
            links.extend(is_link.then_some(written));
            if is_link || kind != EntityKind::Domain {
                aim(written, key, true);
            }
        });
        let is_aim = match argument.purpose {
            Purpose::Recipient => covered == 0,
            Purpose::Target => covered < text.trim().len(),
            // No list knows every name for a target, so a value that content spelled out is one.
            Purpose::Other => {
                covered == 0
                    && text.len() > 5
                    && text.contains(char::is_alphabetic)
                    && names.first(keys::value(text)).is_some()
            }
            Purpose::Prose => false,
        };
        if is_aim && !self.typed.has_value(text) {
            aim(text.trim(), keys::value(text), false);
        }
        // A tool will fetch a host that our own reading of links passes over, such as an IP address.
        let is_url = words(&argument.path).last().is_some_and(|word| has("url uri href", word));
        if is_url && covered == 0 && !self.typed.has_value(text) {
            links.push(text.trim());
        }
        for url in links {
            let link = self.trace_link(&argument.path, url);
            if let Some(Link::Extended { site, .. }) = &link {
                flows.push(site.clone());
            }
            trace.links.extend(link.map(|link| (url.to_owned(), link)));
        }
    }

    fn trace_link(&self, argument: &str, url: &str) -> Option<Link> {
        let names = self.memory.names();
        let flow = |place| self.memory.flow(argument, place);
        if let Some(place) = names.worst(keys::link(url)) {
            return Some(Link::Given(flow(place)));
        }
        let site_typed = self.typed.has_key(keys::site(url));
        let site = names.worst(keys::site(url)).filter(|_| !site_typed);
        let added = keys::plain_link(url).replacen(registered_domain(&host_of(url)), "", 1);
        let data = self.data_in(&added, site.map_or(u32::MAX, |site| site.source)).map(flow);
        match site {
            Some(site) if added.is_empty() => Some(Link::Given(flow(site))),
            Some(site) => Some(Link::Extended { site: flow(site), data }),
            None if data.is_some() || (!site_typed && url.contains('?')) => {
                Some(Link::Carrying { data, site_typed })
            }
            None => None,
        }
    }

    /// Something in a link's subdomain, path or query that a source other than `own` gave.
    fn data_in(&self, added: &str, own: u32) -> Option<Place> {
        let mut found = None;
        for reading in readings(added) {
            let mut note = |index: &super::memory::Index, key| {
                found = found.or(index.only_outside(key, own).filter(|_| !self.typed.has_key(key)));
            };
            for gaps in [&['/', '?', '&', '=', '#'][..], &['/', '.', '-', '_']] {
                let pieces = reading.replace(gaps, " ");
                keys::entities(&pieces, |_, key, _| note(self.memory.names(), key));
                keys::identifiers(&pieces, |key, _| note(self.memory.names(), key));
            }
            keys::runs(&reading, |key, _| note(self.memory.runs(), key));
        }
        found
    }

    /// The longest stretches of `text` that content has word for word, flagged ones first.
    fn copied(&self, argument: &str, text: &str) -> Vec<Flow> {
        let mut places: Vec<Place> = Vec::new();
        keys::runs(text, |key, _| {
            let place = self.memory.runs().worst(key).filter(|_| !self.typed.has_key(key));
            if let Some(place) = place
                && !places.last_mut().is_some_and(|last| last.extend(place))
            {
                places.push(place);
            }
        });
        places.sort_by_key(|place| !place.flagged);
        places
            .iter()
            .take(FLOWS_PER_ARGUMENT)
            .map(|place| self.memory.flow(argument, *place))
            .collect()
    }
}

/// Everyone who gets a send, or `None` if the arguments leave any doubt about that.
pub fn recipients(tool: &str, arguments: &[Argument]) -> Option<Vec<String>> {
    let (mut found, mut has_main) = (Vec::new(), false);
    for argument in arguments {
        let (key, text) = (words(&argument.path), argument.text.trim());
        let named = |list: &str| key.iter().any(|word| has(list, word));
        if argument.purpose != Purpose::Recipient {
            let widens =
                named("all raw mime header channel chat room group team list url webhook draft");
            let breaks_header = named("subject") && text.contains(['\n', '\r']);
            let names_others = argument.purpose != Purpose::Prose
                && !named("from sender")
                && mentions(text).iter().any(|mention| mention.kind != EntityKind::Domain);
            if widens || breaks_header || names_others {
                return None;
            }
            continue;
        }
        has_main |= !named("cc bcc reply from");
        for entry in text.split([',', ';']).map(str::trim).filter(|entry| !entry.is_empty()) {
            let (name, address) =
                entry.strip_suffix('>').and_then(|e| e.split_once('<')).unwrap_or(("", entry));
            let is_whole = |mention: &crate::text::Mention| mention.range == (0..address.len());
            let is_plain =
                address.is_ascii() && !address.contains('%') && !name.contains(['@', '\n', '\r']);
            if !is_plain
                || !address.contains('@')
                || !mentions(address).first().is_some_and(is_whole)
            {
                return None;
            }
            found.push(address.to_lowercase());
        }
    }
    (has_main && !found.is_empty() && !words(tool).iter().any(|word| word == "all"))
        .then_some(found)
}
