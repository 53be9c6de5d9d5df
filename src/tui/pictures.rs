//! Reading the selected message's pictures, and drawing one.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui_image::picker::Picker;
use ratatui_image::protocol::Protocol;
use ratatui_image::{FilterType, Image, Resize};

use super::app::App;
use super::scanning::Mailbox;
use super::sheets::Sheet;
use super::{Update, spawn};
use crate::mailbox;
use crate::ocr::{self, Ocr};
use crate::triage::{Cached, Row};

#[derive(Default)]
pub struct Easel {
    picker: Option<Picker>,
    /// A row, one of its pictures and a place, with what is drawn there if that could be opened.
    shown: Option<((usize, usize, Rect), Option<Protocol>)>,
}

impl Easel {
    /// Asks a terminal that is known to draw pictures how it does. Any other gets coloured blocks,
    /// since one that does not answer would hold up the start. It must come before keys are read.
    pub fn new() -> Self {
        let names = ["TERM", "TERM_PROGRAM"]
            .map(|name| std::env::var(name).unwrap_or_default().to_lowercase())
            .concat();
        let draws = ["kitty", "ghostty", "wezterm", "iterm", "foot"]
            .iter()
            .any(|name| names.contains(name));
        Self { picker: draws.then(Picker::from_query_stdio).and_then(Result::ok), shown: None }
    }
}

fn look(mailbox: &Mailbox, cached: &Cached) -> Result<Arc<Cached>> {
    if mailbox.eyes.get().is_none() {
        let _ = mailbox.eyes.set(Arc::new(Ocr::new(&mailbox.ocr_languages)?));
    }
    let row = Row { was_looked_at: true, ..cached.row.clone() };
    let record = mailbox.scanned_like(mailbox::open(&row.origin.locator)?, &row)?;
    ensure!(record.report().id == row.id, "The message has changed since the scan.");
    Ok(Arc::new(Cached { row: Row { was_looked_at: true, ..Row::of(&record) }, ..*cached }))
}

impl App {
    pub fn read_pictures(&mut self) -> Result<()> {
        let index = self.list.selected().context("No message is selected.")?;
        let (mailbox, cached) = (Arc::clone(&self.mailbox), Arc::clone(&self.list.rows[index]));
        if !cached.row.has_unread_pictures {
            self.open(Sheet::Pictures);
            return Ok(());
        }
        let updates = self.updates.clone();
        self.tell("Reading the pictures…");
        spawn(move || {
            let looked = look(&mailbox, &cached);
            let _ = updates.send(Update::Looked(mailbox, index, looked));
        });
        Ok(())
    }

    pub fn looked(&mut self, mailbox: &Arc<Mailbox>, index: usize, looked: Result<Arc<Cached>>) {
        match looked {
            // The rules were reloaded meanwhile.
            Ok(_) if !Arc::ptr_eq(mailbox, &self.mailbox) => {}
            Ok(cached) => {
                self.withdraw_bulk();
                let is_wanted = self.wanted == Some(index) && self.prompt.is_none();
                self.list.replace(vec![(index, cached)], &self.store);
                self.summarise();
                (self.wanted, self.detail, self.notice) = (None, None, None);
                if is_wanted {
                    self.list.reveal(index, &self.store);
                    self.open(Sheet::Pictures);
                }
            }
            Err(error) => self.report(Err(error)),
        }
    }

    /// Draws the open message's picture with this `number`.
    pub fn draw_picture(&mut self, frame: &mut Frame, number: usize, area: Rect) {
        let Some(Ok(detail)) = &self.detail else { return };
        let Some(picture) = detail.record.scanned.document.pictures.get(number) else { return };
        let (key, easel) = ((detail.index, number, area), &mut self.easel);
        if easel.shown.as_ref().is_none_or(|(shown, _)| *shown != key) {
            let picker = easel.picker.get_or_insert_with(Picker::halfblocks);
            picker.set_background_color(Some([255; 4]));
            let opened = std::panic::catch_unwind(|| ocr::open(&picture.bytes).ok()).ok().flatten();
            let resize = Resize::Scale(Some(FilterType::Triangle));
            easel.shown = Some((
                key,
                opened.and_then(|it| picker.new_protocol(it.into(), area.as_size(), resize).ok()),
            ));
        }
        if let Some((_, Some(drawing))) = &easel.shown {
            frame.render_widget(Image::new(drawing), area);
        }
    }
}
