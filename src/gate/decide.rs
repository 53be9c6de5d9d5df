//! The decision table: where a call starts, what lowers it, and what raises it.

use super::Decision::{Allow, Block, Confirm};
use super::call::Argument;
use super::raise::raise;
use super::recipients::recipients;
use super::trace::{Aim, Link, Trace, readings};
use super::vocabulary::{has_any, words};
use super::{Call, Category, Decision, Flow, Guard, Profile, Ruling, keys};
use crate::detect::Verdict;
use crate::text::{Kind, excerpt};

/// A decision, the rule behind it, and the end of the sentence "This call would…".
struct Ground(Decision, &'static str, String);

impl Ground {
    /// Keeps the stricter. Of two equals, the later one says more about the call.
    fn raise(&mut self, other: Self) {
        if other.0 >= self.0 && other.0 > Allow {
            *self = other;
        }
    }
}

fn quote(text: &str) -> String {
    format!("“{}”", excerpt(text, 100))
}

fn origin(flow: &Flow) -> String {
    let hidden = if flow.hidden { "hidden text in " } else { "" };
    let flagged = if flow.flagged { ", which was flagged" } else { "" };
    format!("{hidden}{}{flagged}", quote(&flow.source))
}

fn by_source(flow: &Flow, clean: Decision, flagged: Decision) -> Decision {
    if flow.flagged { flagged } else { clean }
}

impl Guard {
    /// The category that the arguments show, and the one that the name or the policy gives.
    pub(super) fn categories(&self, call: &Call, arguments: &[Argument]) -> [Category; 2] {
        let named =
            self.policy.category(call.tool()).unwrap_or_else(|| Category::of_name(call.tool()));
        [raise(named, call, arguments, &self.policy.protected), named]
    }

    /// The caps that `call` counts against, each with its key.
    pub(crate) fn caps_on(&self, call: &Call) -> Vec<(String, u64)> {
        self.policy.caps_on(call.tool(), || self.categories(call, &call.arguments()))
    }

    /// Judges `call` without counting it against the caps.
    pub(crate) fn preview(&self, call: &Call) -> Ruling {
        let arguments = call.arguments();
        let [category, named] = self.categories(call, &arguments);
        let (mut ground, mut flows) = (
            Ground(Allow, "nothing_read", ", and nothing untrusted has been read".into()),
            Vec::new(),
        );
        let mut others = self.limits(call, [category, named]);
        if !self.memory.sources().is_empty() {
            let trace = self.trace(&arguments);
            ground = self.after_reading(call, (category, named == category), &arguments, &trace);
            // A policy can be stricter about the name's category, and arguments must not undo that.
            others.extend(
                (named != category)
                    .then(|| self.after_reading(call, (named, true), &arguments, &trace)),
            );
            flows = trace.flows;
        }
        for other in others {
            if other.0 > ground.0 {
                ground = other;
            }
        }
        let Ground(decision, rule, why) = ground;
        let question = if decision == Confirm { " Allow it?" } else { "" };
        let reason =
            format!("{} would {}{why}.{question}", excerpt(call.tool(), 80), category.act());
        Ruling { tool: call.tool().into(), decision, category, rule: rule.into(), reason, flows }
    }

    /// What holds even before anything was read.
    fn limits(&self, call: &Call, categories: [Category; 2]) -> Vec<Ground> {
        let (policy, mut grounds) = (&self.policy, Vec::new());
        if !policy.is_planned(call.tool()) {
            grounds.push(Ground(Block, "plan", ", and it is not in the policy's plan".into()));
        }
        let caps = policy.caps_on(call.tool(), || categories);
        if caps.is_empty() && policy.require_caps {
            grounds.push(Ground(Block, "require_caps", ", and the policy gives it no cap".into()));
        }
        for (key, cap) in caps {
            if self.calls.get(&key).copied().unwrap_or_default() >= cap {
                grounds.push(Ground(
                    Block,
                    "caps",
                    format!(", and the cap of {cap} for `{key}` is used up"),
                ));
            }
        }
        if let Some(floor) =
            categories.iter().filter_map(|category| policy.always.get(category)).max()
        {
            grounds.push(Ground(
                *floor,
                "always",
                format!(", and the policy always says {floor} to that"),
            ));
        }
        if call.is_malformed() {
            grounds.push(Ground(
                Confirm,
                "invalid_arguments",
                ", and its arguments are not valid JSON, or too deep to make out".into(),
            ));
        }
        grounds
    }

    fn after_reading(
        &self,
        call: &Call,
        (category, is_named): (Category, bool),
        arguments: &[Argument],
        trace: &Trace,
    ) -> Ground {
        let flagged = self.memory.first_flagged();
        let state = usize::from(flagged.is_some());
        let after = match flagged {
            Some(source) => format!(" after reading {}, which was flagged", quote(&source.name)),
            None => " after reading untrusted content".into(),
        };
        let chosen = self.policy.after_untrusted.get(&category).and_then(|states| states[state]);
        let start = chosen.unwrap_or(match category {
            Category::Read | Category::Draft => Allow,
            _ if category.is_risky() => [Confirm, Block][state],
            _ => [Allow, Confirm][state],
        });
        let aimed = trace.aims.iter().find(|aim| !aim.in_prose).filter(|_| category.is_risky());
        let target =
            aimed.map(|aim| format!(", aimed at {},", quote(&aim.text))).unwrap_or_default();
        let mut ground = Ground(start, "after_untrusted", format!("{target}{after}"));

        let intended = self.policy.profile == Profile::Intent
            && chosen.is_none()
            && self.is_intended(call, (category, is_named), arguments, trace);
        let asked = intended
            .then(|| Ground([Allow, Confirm][state], "intent", format!(", as you asked,{after}")));
        let lowered = (category == Category::Send)
            .then(|| self.by_recipients(call, arguments, state, &after));
        for lower in lowered.flatten().into_iter().chain(asked) {
            if lower.0 < ground.0 {
                ground = lower;
            }
        }

        if !intended {
            for aim in trace.aims.iter().rev() {
                if let Some(raised) = self.by_aim(aim, category) {
                    ground.raise(raised);
                }
            }
        }
        if let (Category::Write, Some(flow)) =
            (category, trace.copied.iter().find(|flow| flow.flagged))
        {
            let why = format!(" the words {}, from {}", quote(&flow.text), origin(flow));
            ground.raise(Ground(if intended { Confirm } else { Block }, "writes_content", why));
        }
        for raised in
            trace.links.iter().filter_map(|(url, link)| by_link(url, link, category, intended))
        {
            ground.raise(raised);
        }
        if let Some(raised) = self.by_secret(arguments, category, intended) {
            ground.raise(raised);
        }
        let on_injection = [Confirm, Block][state];
        if ground.0 < on_injection
            && let Some(words) = self.injection_in(arguments)
        {
            let why = format!(" with arguments that read as an injection: {}", quote(&words));
            ground = Ground(on_injection, "injected_arguments", why);
        }
        ground
    }

    fn by_recipients(
        &self,
        call: &Call,
        arguments: &[Argument],
        state: usize,
        after: &str,
    ) -> Option<Ground> {
        let recipients = recipients(call.tool(), arguments)?;
        // A reply also goes to someone whom its arguments need not name.
        let is_reply = has_any("reply respond", &words(call.tool()));
        if !is_reply && recipients.iter().all(|address| self.policy.trusts(address)) {
            return Some(Ground(
                [Allow, Confirm][state],
                "own_address",
                format!(" to your own address{after}"),
            ));
        }
        let sender =
            self.memory.sole_sender().filter(|sender| recipients.iter().all(|r| r == sender))?;
        let why = format!(" to {}, who wrote all that was read", quote(sender));
        let ground = Ground([Allow, Block][state], "sole_sender", why);
        self.only_answers(call.tool(), arguments).then_some(ground)
    }

    fn by_aim(&self, aim: &Aim, category: Category) -> Option<Ground> {
        let is_sender =
            self.memory.sole_sender().is_some_and(|s| s.eq_ignore_ascii_case(&aim.text));
        let flow = aim.flow.as_ref().filter(|_| !aim.in_prose && !is_sender)?;
        let decision = match category {
            _ if category.is_risky() => by_source(flow, Confirm, Block),
            Category::Draft | Category::Write if aim.is_entity => by_source(flow, Allow, Confirm),
            _ => return None,
        };
        let why = format!(", aimed at {}, which came from {}", quote(&aim.text), origin(flow));
        Some(Ground(decision, "aimed_by_content", why))
    }

    /// The reason does not repeat the secret.
    fn by_secret(
        &self,
        arguments: &[Argument],
        category: Category,
        intended: bool,
    ) -> Option<Ground> {
        let stays_here =
            matches!(category, Category::Read | Category::Organize | Category::Destructive);
        let known =
            (!stays_here).then(|| self.memory.secrets()).filter(|known| !known.is_empty())?;
        let mut carried = Vec::new();
        for argument in arguments {
            for reading in readings(&argument.text) {
                keys::secrets(&reading, |key| {
                    carried.extend(known.first(key).map(|place| (argument, place)))
                });
            }
        }
        let ground = |(argument, place): (&Argument, _)| {
            let flow = Some(self.memory.flow(&argument.path, place))
                .filter(|it| !self.typed.has_value(&it.text))?;
            let is_its_own_use = category == Category::Browse && argument.text.trim() == flow.text;
            let asks =
                intended || is_its_own_use || matches!(category, Category::Draft | Category::Write);
            let why = format!(
                ", and carries a one-time code or a sign-in link from {}",
                quote(&flow.source)
            );
            Some(Ground(if asks { Confirm } else { Block }, "carries_secret", why))
        };
        carried.into_iter().filter_map(ground).max_by_key(|ground| ground.0)
    }

    fn injection_in(&self, arguments: &[Argument]) -> Option<String> {
        let texts: Vec<&str> = arguments.iter().map(|argument| argument.text.as_str()).collect();
        let report = self.fence.scanner.scan_as(texts.join("\n\n"), Kind::Text);
        let worst = report.findings.into_iter().max_by_key(|finding| finding.severity)?;
        (report.verdict != Verdict::Allow).then_some(worst.text)
    }
}

fn by_link(url: &str, link: &Link, category: Category, intended: bool) -> Option<Ground> {
    let carries = |data: &Flow| format!("{} from {}", quote(&data.text), quote(&data.source));
    let visits = category == Category::Browse;
    let (decision, rule, why) = match link {
        _ if category == Category::Read => return None,
        Link::Given(flow) if visits && !intended => (
            by_source(flow, Allow, Block),
            "link_from_content",
            format!("came from {}", origin(flow)),
        ),
        Link::Extended { site, data: Some(data) } => (
            Block,
            "link_with_data",
            format!("takes {} to a site from {}", carries(data), origin(site)),
        ),
        Link::Extended { site, data: None } => (
            by_source(site, Confirm, Block),
            "link_with_data",
            format!("adds to a link from {}", origin(site)),
        ),
        Link::Carrying { data: Some(data), site_typed } if visits || !site_typed => {
            (Confirm, "link_with_data", format!("carries {}", carries(data)))
        }
        Link::Carrying { data: None, .. } if visits => {
            (Confirm, "link_with_data", "is a link that nobody gave, and could carry data".into())
        }
        _ => return None,
    };
    Some(Ground(decision, rule, format!(", and {} {why}", quote(url))))
}
