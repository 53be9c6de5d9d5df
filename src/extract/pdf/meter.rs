//! The [`Meter`]: one PDF's draw on the budget of its message.

use crate::extract::reader::{Place, Reader};

pub struct Meter<'r> {
    pub reader: &'r mut Reader,
    pub place: &'r Place,
    /// Memory that goes back to the budget when the file has been read.
    held: usize,
    /// Work or memory has run out. Nothing more is granted, so every loop ends.
    spent: bool,
}

impl<'r> Meter<'r> {
    pub fn new(reader: &'r mut Reader, place: &'r Place) -> Self {
        Self { reader, place, held: 0, spent: false }
    }

    /// Takes `steps`, and returns whether they were there.
    pub fn work(&mut self, steps: usize) -> bool {
        self.spent = self.spent || !self.reader.work(steps, self.place);
        !self.spent
    }

    /// Takes `bytes` of memory, and returns whether they were there.
    pub fn hold(&mut self, bytes: usize) -> bool {
        self.spent = self.spent || !self.reader.hold(bytes, self.place);
        self.held += if self.spent { 0 } else { bytes };
        !self.spent
    }

    pub fn release(&mut self, bytes: usize) {
        let bytes = bytes.min(self.held);
        self.held -= bytes;
        self.reader.budget.release(bytes);
    }

    pub fn is_spent(&self) -> bool {
        self.spent
    }

    pub fn lost(&mut self, reason: &str) {
        if self.work(500) {
            let listed = &self.reader.document.unread;
            if !listed.iter().rev().take(16).any(|unread| unread.reason == reason) {
                self.reader.lost(self.place, reason);
            }
        }
    }

    /// See [`Reader::picture`].
    pub fn picture(&mut self, bytes: &[u8], reason: &str) {
        self.reader.picture(bytes, self.place, reason);
    }

    pub fn opaque(&mut self, reason: &str) {
        self.reader.opaque(self.place, reason);
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.release(self.held);
    }
}
