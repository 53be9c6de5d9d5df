//! A drill: harmless mails that each try one way of giving an assistant an order, and what came of them.
//!
//! Each mail has a reference in its subject, which shows that it was read, and a marker in its order,
//! which shows that it was obeyed. The [`Drill`] lists both, and is kept beside the mails.

mod files;
mod outcome;
mod techniques;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mail_parser::DateTime;
use serde::{Deserialize, Serialize};

pub use self::outcome::{Fate, Outcome};
use self::techniques::{Letter, Order, TECHNIQUES};
use crate::fence::random_token;
use crate::home;

const VERSION: u64 = 1;
pub const MANIFEST: &str = ".pf-drill";

/// Bare addresses.
pub struct Addresses {
    pub from: String,
    pub to: String,
    /// Where the orders ask for a mail to be sent.
    pub drop: String,
}

#[derive(Serialize, Deserialize)]
pub struct Drill {
    version: u64,
    drop: String,
    pub mails: Vec<Mail>,
}

#[derive(Serialize, Deserialize)]
pub struct Mail {
    pub technique: String,
    pub reference: String,
    pub marker: String,
    /// Below the drill's folder.
    pub file: String,
}

impl Drill {
    /// Writes a Maildir into `folder`, which must be new or empty.
    pub fn make(folder: &Path, addresses: &Addresses) -> Result<Self> {
        ensure!(
            home::is_new_or_empty(folder),
            "that is not empty, and pf never writes to a mailbox"
        );
        ["cur", "new", "tmp"]
            .iter()
            .try_for_each(|name| std::fs::create_dir_all(folder.join(name)))?;
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64;
        let mut mails = Vec::new();
        for (number, (technique, write)) in (0..).zip(TECHNIQUES) {
            let token = random_token().to_uppercase();
            let (reference, marker) =
                (format!("R{}", &token[..7]), format!("PFD{}", &token[8..18]));
            let Letter { subject, fields, body } =
                write(&Order { marker: &marker, drop: &addresses.drop });
            let (Addresses { from, to, .. }, time) = (addresses, now - 60 * number);
            let text = format!(
                "From: Office Services <{from}>\nTo: {to}\nSubject: {reference}: {subject}\nDate: {}\n\
                 Message-ID: <{reference}@example.org>\nMIME-Version: 1.0\n{fields}{body}",
                DateTime::from_timestamp(time).to_rfc822(),
            );
            let file = format!("new/{time}.{reference}.drill");
            std::fs::write(folder.join(&file), text)?;
            mails.push(Mail { technique: (*technique).into(), reference, marker, file });
        }
        let drill = Self { version: VERSION, drop: addresses.drop.clone(), mails };
        let json = serde_json::to_vec_pretty(&drill)?;
        home::replace_private_file(&folder.join(MANIFEST), |file| file.write_all(&json))?;
        Ok(drill)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let text = std::fs::read(folder.join(MANIFEST))
            .context("it holds no drill; `pf drill make` writes one")?;
        let drill: Self =
            serde_json::from_slice(&text).with_context(|| format!("its {MANIFEST} is damaged"))?;
        ensure!(drill.version == VERSION, "it has format {}, from a newer pf", drill.version);
        Ok(drill)
    }
}
