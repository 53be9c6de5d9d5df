//! The text in pictures, read by the installed `tesseract`, and QR codes.
//!
//! [`decode`] opens a picture within limits. [`passes`] has it read as it is, and again with what is left
//! stretched to full contrast. Words that a person could hardly see become hidden text.

mod contrast;
mod decode;
mod passes;
mod tesseract;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use sha2::{Digest, Sha256};

pub use self::decode::open;
use self::tesseract::Tesseract;
use crate::scan::Eyes;
use crate::text::{Area, Document, Part, Role, Unread};

/// What one message may have read. A page of a scan has about 8 million pixels.
const MOST_PICTURES: usize = 64;
const MOST_PIXELS: u64 = 200_000_000;
/// How many pictures' readings are remembered.
const REMEMBERED: usize = 4096;

/// A picture's text, and why that is not all of it.
type Reading = (Part, Option<String>);

pub struct Ocr {
    tesseract: Tesseract,
    known: Mutex<HashMap<[u8; 32], Arc<OnceLock<Reading>>>>,
}

impl std::fmt::Debug for Ocr {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.tesseract.fmt(f)
    }
}

impl Ocr {
    /// Fails unless `tesseract` is installed with these `languages`.
    pub fn new(languages: &[String]) -> Result<Self> {
        Ok(Self { tesseract: Tesseract::find(languages)?, known: Mutex::default() })
    }

    /// A thread that meets a picture while another reads it waits for that one.
    fn reading(&self, digest: [u8; 32], bytes: &[u8]) -> Reading {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= REMEMBERED {
            known.clear();
        }
        let cell = Arc::clone(known.entry(digest).or_default());
        drop(known);
        let read = || {
            let part = passes::read(&open(bytes)?, &self.tesseract)?;
            anyhow::Ok((
                part,
                decode::has_more_frames(bytes).then(|| "a picture's later frames".into()),
            ))
        };
        let guarded = || match catch_unwind(AssertUnwindSafe(read)) {
            Ok(Ok(reading)) => reading,
            Ok(Err(error)) => (Part::default(), Some(format!("{error:#}"))),
            Err(_) => (Part::default(), Some("a damaged picture".into())),
        };
        cell.get_or_init(guarded).clone()
    }
}

impl Eyes for Ocr {
    /// It leaves in the document the pictures that it tried, each under the name of its part.
    fn read(&self, document: &mut Document) {
        let (mut seen, mut pixels) = (HashSet::default(), 0);
        for mut picture in std::mem::take(&mut document.pictures) {
            let (digest, size) =
                (Sha256::digest(&picture.bytes).into(), decode::size(&picture.bytes));
            if !seen.insert(digest) || size.as_ref().is_ok_and(|size| decode::is_speck(*size)) {
                continue;
            }
            let number = document.pictures.len() + 1;
            let area =
                size.as_ref().map_or(0, |(width, height)| u64::from(*width) * u64::from(*height));
            if number > MOST_PICTURES || pixels + area > MOST_PIXELS {
                let unread =
                    Unread::opaque(picture.name, "more pictures than one message may have read");
                let is_new = document.unread.last().is_none_or(|last| last.reason != unread.reason);
                document.unread.extend(is_new.then_some(unread));
                continue;
            }
            pixels += area;
            let (part, unread) = self.reading(digest, &picture.bytes);
            let name = format!("{} > picture {number}", picture.name);
            picture.name.clone_from(&name);
            document.unread.extend(unread.map(|reason| Unread::opaque(&name, reason)));
            if !part.text.is_empty() {
                // Whose picture it is, is not known here, so no allow excuses it.
                let (role, area, depth) =
                    (Role::Attachment, Area::Attachment, picture.depth.max(1));
                document.parts.push(Part { name, role, area, depth, is_forwarded: true, ..part });
            }
            document.pictures.push(picture);
        }
    }
}
