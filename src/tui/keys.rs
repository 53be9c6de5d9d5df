//! The key map. The help and the hints are drawn from the same table, so they cannot go stale.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::sheets::Sheet;
use super::views::View;
use crate::triage::Judgement;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Moves in the pane that has the keys, by rows.
    Move(isize),
    MovePage(isize),
    Scroll(isize),
    SwitchPane,
    Enter,
    Back,
    Quit,
    View(View),
    TurnView(isize),
    Finding(isize),
    Zoom,
    Open(Sheet),
    TypeCall,
    ReloadPolicy,
    ReloadRules,
    AskJudge,
    ReadPictures,
    Filter,
    ToggleAll,
    Sort,
    Pick,
    PickAll,
    Mark(Option<Judgement>),
    Note,
    Undo,
    Copy,
    Theme,
}

pub struct Binding {
    /// Names of keys, with spaces between.
    pub keys: &'static str,
    pub action: Action,
    pub help: &'static str,
}

const fn key(keys: &'static str, action: Action, help: &'static str) -> Binding {
    Binding { keys, action, help }
}

pub const GROUPS: [(&str, &[Binding]); 4] = [
    (
        "Move",
        &[
            key("j ↓", Action::Move(1), "down"),
            key("k ↑", Action::Move(-1), "up"),
            key("PgDn ^d ^f", Action::MovePage(1), "a page down"),
            key("PgUp ^u ^b", Action::MovePage(-1), "a page up"),
            key("g Home", Action::Move(isize::MIN), "to the top"),
            key("G End", Action::Move(isize::MAX), "to the end"),
            key("J", Action::Scroll(3), "scroll the message down"),
            key("K", Action::Scroll(-3), "scroll the message up"),
            key("Tab", Action::SwitchPane, "between list and message"),
            key("Enter", Action::Enter, "open, or jump to it"),
            key("Esc", Action::Back, "close, or clear filter"),
            key("q", Action::Quit, "close, or quit"),
        ],
    ),
    (
        "Look",
        &[
            key("1", Action::View(View::Person), "what a person sees"),
            key("2", Action::View(View::XRay), "x-ray: all a model can read"),
            key("3", Action::View(View::Model), "fenced; again: next mode"),
            key("4", Action::View(View::Source), "the source"),
            key("l →", Action::TurnView(1), "next view"),
            key("h ←", Action::TurnView(-1), "previous view"),
            key("n", Action::Finding(1), "next finding"),
            key("N", Action::Finding(-1), "previous finding"),
            key("d", Action::Open(Sheet::Decode), "decode, step by step"),
            key("H", Action::Open(Sheet::Headers), "headers, SPF, DKIM, DMARC"),
            key("p", Action::Open(Sheet::Parts), "tree of parts"),
            key("i", Action::Open(Sheet::Indicators), "indicators"),
            key("O", Action::ReadPictures, "read and show its pictures"),
            key("F", Action::Open(Sheet::Trail), "what followed it, in all mail"),
            key("z", Action::Zoom, "zoom the message"),
            key("T", Action::Theme, "next theme"),
        ],
    ),
    (
        "Gate and rules",
        &[
            key("w", Action::Open(Sheet::WhatIf), "what if an agent obeyed"),
            key("t", Action::TypeCall, "type a call to try"),
            key("r", Action::Open(Sheet::Replay), "replay an agent's log"),
            key("P", Action::ReloadPolicy, "reload the policy"),
            key("A", Action::Open(Sheet::Allow), "allow this sender and rule"),
            key("R", Action::ReloadRules, "reload the rules"),
            key("v", Action::AskJudge, "ask the judge"),
        ],
    ),
    (
        "Work",
        &[
            key("/", Action::Filter, "filter"),
            key("a", Action::ToggleAll, "all mail, or only flagged"),
            key("!", Action::Open(Sheet::Unread), "what was not fully read"),
            key("s", Action::Sort, "next sort order"),
            key("c", Action::Open(Sheet::Campaigns), "campaigns"),
            key("o", Action::Open(Sheet::Overview), "overview"),
            key("Space", Action::Pick, "pick this message"),
            key("*", Action::PickAll, "pick all that are listed"),
            key("m", Action::Mark(Some(Judgement::Malicious)), "mark as malicious"),
            key("f", Action::Mark(Some(Judgement::FalseAlarm)), "mark as a false alarm"),
            key("x", Action::Mark(None), "clear the mark"),
            key("M", Action::Note, "add a note to the mark"),
            key("u", Action::Undo, "undo"),
            key("e", Action::Open(Sheet::Export), "export what is listed"),
            key("y", Action::Copy, "copy the finding or line"),
            key("?", Action::Open(Sheet::Help), "this help"),
        ],
    ),
];

fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

pub fn action(event: KeyEvent) -> Option<Action> {
    let name = match event.code {
        _ if event.modifiers.contains(KeyModifiers::ALT) => return None,
        KeyCode::Char(c) if event.modifiers.contains(KeyModifiers::CONTROL) => format!("^{c}"),
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(c) => c.into(),
        KeyCode::Down => "↓".into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::PageUp => "PgUp".into(),
        KeyCode::BackTab => "Tab".into(),
        code => format!("{code:?}"),
    };
    bindings()
        .find(|binding| binding.keys.split(' ').any(|key| key == name))
        .map(|binding| binding.action)
}

/// The first key that does `action`.
pub fn key_for(action: Action) -> &'static str {
    let binding = bindings().find(|binding| binding.action == action);
    binding.and_then(|binding| binding.keys.split(' ').next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_key_is_bound_twice() {
        let mut keys: Vec<_> =
            super::bindings().flat_map(|binding| binding.keys.split(' ')).collect();
        keys.sort_unstable();
        assert_eq!(keys.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
