//! Keys and clicks become actions, and actions change the state.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::app::App;
use super::keys::{self, Action};
use super::list::FLAGGED;
use super::prompt::Question;
use super::sheets::{Jump, Sheet};
use super::views::{VIEWS, View};
use crate::fence::Mode;
use crate::text::{excerpt, printable};

impl App {
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
            Event::Mouse(mouse) if self.prompt.is_none() => self.point(mouse),
            Event::Paste(text) => self.paste(&text),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        self.notice = None;
        self.refresh_marks();
        if key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL) {
            match self.prompt.take() {
                Some(prompt) if prompt.question == Question::Leave => self.quit = true,
                _ => self.leave(),
            }
        } else if let Some(prompt) = self.prompt.take() {
            self.type_key(prompt, key);
        } else if let Some(action) = keys::action(key) {
            self.act(action);
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let (at, areas) = (Position::new(mouse.column, mouse.row), self.areas.clone());
        let line_in =
            |area: ratatui::layout::Rect| area.contains(at).then(|| usize::from(at.y - area.y));
        match mouse.kind {
            MouseEventKind::ScrollDown | MouseEventKind::ScrollUp => {
                self.just_marked = None;
                let by = if mouse.kind == MouseEventKind::ScrollUp { -1 } else { 1 };
                match &mut self.sheet {
                    Some(sheet) => sheet.step(by),
                    None if areas.list.contains(at) => self.list.step(by),
                    None => self.act(Action::Scroll(3 * by)),
                }
            }
            MouseEventKind::Down(MouseButton::Left) => {
                (self.notice, self.just_marked) = (None, None);
                if let Some((_, action)) = areas.buttons.iter().find(|(area, _)| area.contains(at))
                {
                    self.act(*action);
                } else if let Some(sheet) = &mut self.sheet {
                    match line_in(areas.sheet).map(|line| sheet.click(line)) {
                        Some(true) => self.act(Action::Enter),
                        Some(false) => {}
                        None => self.sheet = None,
                    }
                } else if let Some(place) = line_in(areas.list).map(|line| self.list.top + line) {
                    self.list.cursor = Some(place)
                        .filter(|place| *place < self.list.shown.len())
                        .or(self.list.cursor);
                    self.reading = false;
                } else if areas.findings.contains(at) {
                    self.act(Action::Finding(1));
                } else {
                    self.reading |= areas.body.contains(at);
                }
            }
            _ => {}
        }
    }

    fn act(&mut self, action: Action) {
        self.just_marked.take_if(|_| action != Action::Note);
        if self.sheet.is_some() && self.act_in_sheet(action) {
            return;
        }
        let page = |area: ratatui::layout::Rect| area.height.saturating_sub(1).max(1) as isize;
        match action {
            Action::Move(by) if self.reading => self.act(Action::Scroll(by)),
            Action::Move(by) => self.list.step(by),
            Action::MovePage(by) => self.act(Action::Move(
                by * page(if self.reading { self.areas.body } else { self.areas.list }),
            )),
            Action::Scroll(by) => {
                self.scroll = Some(self.scroll.unwrap_or_default().saturating_add_signed(by))
            }
            Action::Enter if self.list.cursor.is_none() => self.list.step(0),
            Action::Enter => self.reading = true,
            Action::SwitchPane => (self.reading, self.zoomed) = (!self.reading, false),
            Action::Zoom => (self.zoomed, self.reading) = (!self.zoomed, !self.zoomed),
            Action::Back => self.back(),
            Action::Quit if self.exporting > 0 => {
                self.tell("An export is still being written. Ctrl-C quits anyway.")
            }
            Action::Quit => self.leave(),
            Action::View(view) => self.show_view(view),
            Action::TurnView(by) => {
                self.show_view(VIEWS[(self.view as usize + 4).wrapping_add_signed(by) % 4].0)
            }
            Action::Finding(by) => self.step_finding(by),
            Action::Open(sheet) => self.open(sheet),
            Action::TypeCall => self.ask(Question::Call, ""),
            Action::ReloadPolicy => {
                self.reload_policy().unwrap_or_else(|error| self.report(Err(error)))
            }
            Action::ReadPictures => {
                self.read_pictures().unwrap_or_else(|error| self.report(Err(error)))
            }
            Action::AskJudge => {
                let asked = self.ask_judge();
                self.report(asked);
            }
            Action::ReloadRules => {
                let reloaded = self.reload_rules();
                self.report(reloaded);
            }
            Action::Filter => {
                // The flagged view is where one starts, not something that was typed.
                let query =
                    Some(&self.list.query).filter(|query| !query.is_empty() && *query != FLAGGED);
                self.ask(
                    Question::Filter,
                    &query.map(|query| format!("{query} ")).unwrap_or_default(),
                );
            }
            Action::ToggleAll => self
                .list
                .show_query(if self.list.query == FLAGGED { "" } else { FLAGGED }, &self.store),
            Action::Sort => self.list.next_order(),
            Action::Pick => {
                if let Some(index) =
                    self.list.selected().filter(|index| !self.list.picked.remove(index))
                {
                    self.list.picked.insert(index);
                }
                self.list.step(1);
            }
            Action::PickAll if self.list.picked.len() == self.list.shown.len() => {
                self.list.picked.clear()
            }
            Action::PickAll => self.list.picked.extend(&self.list.shown),
            Action::Mark(judgement) => self.mark(&self.list.targets(), judgement),
            Action::Note => self.ask_for_note(),
            Action::Undo => self.undo(),
            Action::Copy => {
                let finding = self
                    .opened()
                    .filter(|_| !self.is_opening())
                    .and_then(|detail| detail.current());
                self.copy(
                    finding
                        .map(|finding| finding.decoded.as_ref().unwrap_or(&finding.text).clone()),
                );
            }
            Action::Theme if self.theme.name.is_empty() => self.tell("Colour is turned off."),
            Action::Theme => {
                let theme = self.theme.next().map(|theme| self.theme = theme);
                self.report(theme.map(|()| format!("Theme: {}", self.theme.name)));
            }
        }
    }

    /// Whether the open sheet took the action. One that it has no use for closes it.
    fn act_in_sheet(&mut self, action: Action) -> bool {
        let Some(sheet) = &mut self.sheet else { return false };
        let (jump, copy) =
            sheet.entry().map_or((None, None), |entry| (entry.jump.clone(), entry.copy.clone()));
        match (action, jump) {
            (Action::Move(by) | Action::Scroll(by), _) => sheet.step(by),
            (Action::MovePage(by), _) => sheet.turn_page(by),
            (Action::Enter, Some(jump)) => self.jump(jump),
            (Action::Enter, None) if sheet.kind == Sheet::Replay => {
                self.tell("This step leads to no message.")
            }
            (Action::Copy, _) => self.copy(copy),
            (Action::Mark(judgement), Some(Jump::Campaign(campaign))) => {
                self.mark(&campaign.members, judgement)
            }
            (Action::Mark(_) | Action::Pick | Action::PickAll, _)
                if !sheet.kind.is_about_the_message() => {}
            (Action::Open(kind), _) if kind != sheet.kind => self.open(kind),
            (Action::Back | Action::Quit | Action::Enter | Action::Open(_), _) => self.sheet = None,
            (Action::TypeCall | Action::ReloadPolicy | Action::Undo | Action::Theme, _) => {
                return false;
            }
            _ => {
                self.sheet = None;
                return false;
            }
        }
        true
    }

    fn jump(&mut self, jump: Jump) {
        self.sheet = None;
        match jump {
            Jump::Row(index, words) => {
                self.list.reveal(index, &self.store);
                (self.seek, self.view) = (words, View::XRay);
                if self.opened().is_some_and(|detail| detail.index == index)
                    && self.wanted == Some(index)
                {
                    self.go_to_sought();
                }
            }
            Jump::Spot(spot) => {
                if let Some(Ok(detail)) = &mut self.detail {
                    detail.focus = Some(spot);
                }
                self.view = View::XRay;
                self.lay_out_afresh();
            }
            Jump::Query(query) => self.list.show_query(&query, &self.store),
            Jump::Campaign(campaign) => {
                self.list.show("", Default::default(), Some(campaign), &self.store)
            }
            Jump::Allow(draft) => self.ask(Question::Reason(draft), ""),
            Jump::Evidence(attachments) => self.ask(Question::Evidence(attachments), "pf-evidence"),
            Jump::Export(format, file) => self.ask(Question::ExportPath(format), file),
        }
    }

    fn back(&mut self) {
        if self.reading {
            (self.reading, self.zoomed) = (false, false);
        } else if !self.list.picked.is_empty() {
            self.list.picked.clear();
        } else {
            self.list.show_query(FLAGGED, &self.store);
        }
    }

    fn show_view(&mut self, view: View) {
        if (self.view, view) == (View::Model, View::Model) {
            self.mode = match self.mode {
                Mode::Tags => Mode::Datamark,
                Mode::Datamark => Mode::Base64,
                Mode::Base64 => Mode::Tags,
            };
        }
        self.view = view;
        self.lay_out_afresh();
    }

    fn step_finding(&mut self, by: isize) {
        let Some(Ok(detail)) = &mut self.detail else { return };
        detail.step(by);
        if detail.current().is_none() {
            return self.tell("This message has no findings.");
        }
        self.view = View::XRay;
        self.lay_out_afresh();
    }

    /// What is copied may be pasted into a shell, so it is one line with no control characters.
    fn copy(&mut self, text: Option<String>) {
        let Some(text) = text.filter(|text| !text.is_empty()) else {
            return self.tell("There is nothing to copy here.");
        };
        self.tell(format!("Copied “{}”", excerpt(&text, 60)));
        self.clipboard =
            Some(printable(&text[..text.floor_char_boundary(50_000)].replace('\n', " ")).into());
    }
}
