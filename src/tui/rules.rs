//! Reloading the rules. The list stays in use until all mail has been scanned by the new ones.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::channel;

use anyhow::{Context, Result, ensure};

use super::app::App;
use super::judging::Docket;
use super::scanning::Mailbox;
use super::{Update, spawn};
use crate::detect::Code;
use crate::mailbox::Gap;
use crate::text::{count, thousands};
use crate::triage::Cached;

impl App {
    pub fn reload_rules(&mut self) -> Result<String> {
        ensure!(!self.rule_files.is_empty(), "There are only built-in rules: --rules adds a file.");
        let rules = (self.read_rules)(&self.rule_files).context("The rules stay as they were")?;
        let scanner = self.mailbox.scanner.clone().rules(rules);
        ensure!(
            !self.scanning && !self.rescanning && !self.arrivals.are_being_scanned,
            "A scan is running. Press R when it has ended."
        );
        if scanner == self.mailbox.scanner {
            return Ok("The rules have not changed.".into());
        }
        self.rescanning = true;
        let mailbox = Arc::new(Mailbox { scanner, ..Mailbox::clone(&self.mailbox) });
        let updates = self.updates.clone();
        spawn(move || {
            let ((own, arrived), mut results) = (channel(), Vec::new());
            mailbox.scan(None, &own, &AtomicBool::new(false));
            let mut unsaved = None;
            for update in arrived.try_iter() {
                match update {
                    Update::Rows(rows) => results.extend(rows),
                    Update::Done(_) => unsaved = Some(update),
                    _ => {}
                }
            }
            for update in [Update::Rescanned(mailbox, results)].into_iter().chain(unsaved) {
                let _ = updates.send(update);
            }
        });
        Ok("Scanning again by the new rules…".into())
    }

    pub fn rescanned(&mut self, mailbox: Arc<Mailbox>, results: Vec<Result<Arc<Cached>, Gap>>) {
        // What was about to be marked may now have other findings.
        self.withdraw_bulk();
        // The judge is asked again afterwards, so what only it flagged is not cleared.
        let was_judged = |index: &usize| self.list.row(*index).judge.is_some();
        let judged: Vec<usize> = (0..self.list.rows.len()).filter(was_judged).collect();
        let mut before = self.list.flagged.clone();
        before.retain(|index| self.list.row(*index).codes != [Code::Judged]);
        self.list.renew(results, &self.store);
        let kept = before.iter().filter(|it| self.list.flagged.binary_search(it).is_ok()).count();
        let [flagged, cleared] =
            [self.list.flagged.len() - kept, before.len() - kept].map(thousands);
        self.shape.rules = mailbox.scanner.rules.clone();
        (self.mailbox, self.rescanning) = (mailbox, false);
        (self.wanted, self.detail, self.page) = (None, None, None);
        self.summarise();
        self.run_replay();
        self.docket = Docket::default();
        self.start_judging(&judged);
        self.scan_arrivals(Vec::new());
        let excused = count(self.list.coverage.totals.excused, "finding");
        self.report(Ok(format!(
            "New rules: {flagged} newly flagged, {cleared} no longer flagged, {excused} excused."
        )));
    }
}
