//! The line at the bottom where the reviewer types.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::allow::{Draft, USUAL_FILE};
use super::app::App;
use super::export::{Export, save_evidence, typed_path};
use super::gate::Replay;
use super::keys::{self, Action};
use super::list::FLAGGED;
use super::scanning::Mailbox;
use super::sheets::Sheet;
use super::{Update, spawn};
use crate::report::{Evidence, Format, Shape, check_place};
use crate::triage::{Baseline, Filter};

const WAITING: &str = "Waiting for the search to end. Esc cancels.";

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Filter,
    /// The rows, and the note that was on screen.
    Note(Vec<usize>, String),
    Call,
    Log,
    /// Why an allow is wanted, and then which file it goes in.
    Reason(Draft),
    RuleFile(Draft),
    ExportPath(Format),
    /// Where to save messages, and whether with their attachments.
    Evidence(bool),
    Overwrite(Format, PathBuf),
    /// Whether to add to the baseline in this file.
    Update(PathBuf),
    /// Whether to make the bulk mark. With a choice, some members are alike and some are not.
    Bulk {
        has_choice: bool,
    },
    /// Whether to quit with marks that are not saved.
    Leave,
}

#[derive(Debug)]
pub struct Prompt {
    pub question: Question,
    pub input: Input,
    pub error: Option<String>,
}

impl Question {
    /// The label before the answer, and the hint above it.
    pub fn words(&self) -> (String, &'static str) {
        let (label, hint) = match self {
            Self::Filter => (
                "Filter: ",
                "words, or verdict: code: from: to: mailbox: dmarc: date: triage: is: …  (-not)",
            ),
            Self::Note(..) => ("Note: ", "Enter saves it with the mark. Esc cancels."),
            Self::Call => ("Call: ", "send_email to=ann@example.net body=\"Hello\", or JSON"),
            Self::Log => ("Agent log: ", "The path of a log to replay. Esc cancels."),
            Self::Reason(_) => ("Reason: ", "Why this sender is excused. Esc cancels."),
            Self::RuleFile(_) => {
                ("Add to the rules in: ", "Enter adds it and scans again. Later runs need --rules.")
            }
            Self::ExportPath(_) => ("Export to: ", "Enter writes the file. Esc cancels."),
            Self::Evidence(_) => ("Save in: ", "A new or empty folder. Esc cancels."),
            Self::Bulk { has_choice: true } => {
                ("y marks all, a only those that are alike, n none ", "j and k scroll.")
            }
            Self::Bulk { has_choice: false } => ("y marks all, n none ", "j and k scroll."),
            Self::Leave => ("r tries again, Q quits and loses them ", ""),
            Self::Update(path) => {
                let hint = "Its entries stay, but for those that are marked malicious.";
                return (format!("Add to the baseline {}? (y/n) ", path.display()), hint);
            }
            Self::Overwrite(_, path) => {
                return (format!("Replace {}? (y/n) ", path.display()), "That file exists.");
            }
        };
        (label.into(), hint)
    }
}

impl App {
    pub fn ask(&mut self, question: Question, start: &str) {
        self.prompt = Some(Prompt { question, input: Input::new(start.into()), error: None });
    }

    pub fn paste(&mut self, text: &str) {
        let Some(prompt) = &mut self.prompt else { return };
        for c in text.chars().map(|c| if c.is_control() { ' ' } else { c }) {
            prompt.input.handle(InputRequest::InsertChar(c));
        }
    }

    pub fn type_key(&mut self, mut prompt: Prompt, key: KeyEvent) {
        match (key.code, &prompt.question) {
            (KeyCode::Char('y' | 'Y'), Question::Overwrite(format, path)) => {
                self.export(*format, path.clone())
            }
            (_, Question::Overwrite(format, path)) => {
                self.ask(Question::ExportPath(*format), &path.to_string_lossy())
            }
            (KeyCode::Char('y' | 'Y'), Question::Update(path)) => {
                self.export(Format::Baseline, path.clone())
            }
            (_, Question::Update(path)) => {
                self.ask(Question::ExportPath(Format::Baseline), &path.to_string_lossy())
            }
            (KeyCode::Char('y' | 'Y'), Question::Bulk { .. }) => self.settle_bulk(true, true),
            (KeyCode::Char('a'), Question::Bulk { has_choice: true }) => {
                self.settle_bulk(true, false)
            }
            (KeyCode::Char('n' | 'N' | 'q') | KeyCode::Esc, Question::Bulk { .. }) => {
                self.settle_bulk(false, false)
            }
            (_, Question::Bulk { .. }) => {
                match (keys::action(key), &mut self.sheet) {
                    (Some(Action::Move(by) | Action::Scroll(by)), Some(sheet)) => sheet.step(by),
                    (Some(Action::MovePage(by)), Some(sheet)) => sheet.turn_page(by),
                    _ => {}
                }
                self.prompt = Some(prompt);
            }
            (KeyCode::Esc, _) => {}
            (KeyCode::Char('Q'), Question::Leave) => self.quit = true,
            (KeyCode::Char('r' | 'q') | KeyCode::Enter, Question::Leave) => self.leave(),
            (_, Question::Leave) => self.prompt = Some(prompt),
            (KeyCode::Enter, _) => self.submit(prompt),
            _ => {
                prompt.input.handle_event(&Event::Key(key));
                self.prompt = Some(Prompt { error: None, ..prompt });
            }
        }
    }

    fn submit(&mut self, mut prompt: Prompt) {
        if let Err(error) = self.answer(&mut prompt) {
            self.prompt = Some(Prompt { error: Some(format!("{error:#}")), ..prompt });
        }
    }

    /// Tries again an export that waits for the list to be whole.
    pub fn resume_export(&mut self) {
        if let Some(prompt) = self.prompt.take_if(|it| it.error.as_deref() == Some(WAITING)) {
            self.submit(prompt);
        }
    }

    fn answer(&mut self, prompt: &mut Prompt) -> Result<()> {
        let text = prompt.input.value().to_owned();
        match &prompt.question {
            Question::Filter => {
                let filter = text.parse::<Filter>().inspect_err(|error| {
                    prompt.input.handle(InputRequest::SetCursor(error.column - 1));
                })?;
                let scope = self.list.scope.take();
                self.list.show(&text, filter, scope, &self.store);
                self.list.step(0);
            }
            Question::Note(rows, shown) => self.note(rows, shown, text.trim()),
            Question::Call => self.try_call(&text)?,
            Question::Reason(draft) => {
                let file = self.rule_files.last().map(|file| file.to_string_lossy().into_owned());
                let draft = Draft { reason: text.trim().into(), ..draft.clone() };
                self.ask(Question::RuleFile(draft), file.as_deref().unwrap_or(USUAL_FILE));
            }
            Question::RuleFile(draft) => self.add_allow(draft, &typed_path(&text))?,
            Question::Log => {
                self.replay = Some(Replay::read(&typed_path(&text))?);
                self.run_replay();
                self.link_replay();
                self.open(Sheet::Replay);
            }
            Question::ExportPath(Format::Baseline) if !self.store.was_read() => {
                bail!("the marks cannot be read, so a baseline might accept malicious mail")
            }
            Question::ExportPath(_) | Question::Evidence(_) if self.is_searching() => {
                bail!(WAITING)
            }
            Question::ExportPath(Format::Purge) if self.scanning || !self.store.was_read() => {
                bail!("a purge list needs the whole scan, and marks that can be read")
            }
            Question::Evidence(with_attachments) => {
                ensure!(!self.shape.redact, "evidence is message text, which --redact leaves out");
                let evidence =
                    Evidence::start(&typed_path(&text), *with_attachments, &self.mailbox.roots)?;
                let rows = self.list.rows_at(self.list.chosen());
                self.start_export(move |mailbox| save_evidence(&evidence, &rows, mailbox));
            }
            Question::ExportPath(format) => {
                format.check_redaction(self.shape.redact)?;
                let path = typed_path(&text);
                check_place(&path, &self.mailbox.roots)?;
                match path.symlink_metadata() {
                    Ok(_) if *format == Format::Baseline && Baseline::load(&path).is_ok() => {
                        self.ask(Question::Update(path), "")
                    }
                    Ok(_) => self.ask(Question::Overwrite(*format, path), ""),
                    Err(_) => self.export(*format, path),
                }
            }
            // One key answers these.
            Question::Overwrite(..)
            | Question::Update(_)
            | Question::Bulk { .. }
            | Question::Leave => {}
        }
        Ok(())
    }

    fn export(&mut self, format: Format, path: PathBuf) {
        let mut coverage = self.list.coverage.clone();
        if self.scanning {
            coverage.cut_short(&self.mailbox.roots);
        }
        coverage.totals.not_judged += self.docket.open;
        coverage.sifted.filtered_out = self.list.rows.len() - self.list.shown.len();
        let mut listed = self.list.shown.clone();
        let mut query = Some(self.list.query.clone()).filter(|query| !query.is_empty());
        // The flagged view is where one starts, and no choice of what to remove.
        if format == Format::Purge && self.list.query == FLAGGED {
            (query, listed) =
                (None, (0..self.list.rows.len()).filter(|at| self.list.is_in_scope(*at)).collect());
        }
        let is_listed: foldhash::HashSet<&usize> = listed.iter().collect();
        let others = (0..self.list.rows.len()).filter(|at| !is_listed.contains(at)).collect();
        let shape = Shape {
            filter: query,
            campaign: self.list.scope.as_ref().map(|campaign| campaign.label.clone()),
            marks_unread: !self.store.was_read(),
            ..self.shape.clone()
        };
        let export = Export {
            path,
            format,
            shape: if shape.redact { shape.without_mail_text() } else { shape },
            rows: self.list.rows_at(listed),
            others: self.list.rows_at(others),
            marks: self.store.marks().clone(),
            coverage,
            policy: self.policy.clone(),
        };
        self.start_export(move |mailbox| export.run(mailbox));
    }

    fn start_export(&mut self, run: impl FnOnce(&Mailbox) -> Result<String> + Send + 'static) {
        let (mailbox, updates) = (Arc::clone(&self.mailbox), self.updates.clone());
        self.exporting += 1;
        self.tell("Exporting…");
        spawn(move || drop(updates.send(Update::Exported(run(&mailbox)))));
    }
}
