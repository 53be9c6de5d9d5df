//! Messages saved as they were found, with their hashes, in a folder of their own.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mail_parser::{MessageParser, MimeHeaders};
use sha2::{Digest, Sha256};

use super::csv::row;
use super::place::check_outside;
use crate::home;
use crate::mailbox::{Failure, Locator, Record};
use crate::text::count;

const HEADER: &str = "file,sha256,bytes,form,name,mailbox,message_id,verdict,id,locator\n";

pub struct Evidence {
    folder: PathBuf,
    with_attachments: bool,
}

/// One saved file, as its lines in the two lists.
pub struct Exhibit {
    is_message: bool,
    sum: String,
    manifest: String,
}

/// No program opens it by its ending, and no part of it is the sender's but letters and digits.
fn safe_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    format!("{}.bin", &name[name.len().saturating_sub(60)..])
}

impl Evidence {
    /// `folder` must be new or empty, and outside the mail under `roots`.
    pub fn start(folder: &Path, with_attachments: bool, roots: &[Locator]) -> Result<Self> {
        check_outside(folder, roots)?;
        ensure!(
            home::is_new_or_empty(folder),
            "that is not empty, and evidence is never overwritten"
        );
        Ok(Self { folder: folder.into(), with_attachments })
    }

    /// Saves a message, and its attachments if they are wanted.
    pub fn save(&self, record: &Record) -> Result<Vec<Exhibit>, Failure> {
        let failed = |error| format!("it was not saved as evidence: {error}");
        self.exhibits(record)
            .map_err(|error| Failure::at(&record.message.origin.locator, failed(error)))
    }

    fn exhibits(&self, record: &Record) -> io::Result<Vec<Exhibit>> {
        let (message, report) = (&record.message, record.report());
        let (origin, place) = (&message.origin, message.origin.locator.to_string());
        let exhibit = |file: &str, bytes: &mut dyn Read, form: &str, name: Option<&str>| {
            let (sum, size) = self.write(file, bytes)?;
            let manifest = row([
                file,
                &sum,
                &size.to_string(),
                form,
                name.unwrap_or_default(),
                &origin.mailbox,
                record.message_id(),
                report.verdict.as_str(),
                &report.id,
                &place,
            ]);
            io::Result::Ok(Exhibit {
                is_message: name.is_none(),
                sum: format!("{sum}  {file}\n"),
                manifest,
            })
        };
        // Copies in several mailboxes differ in their trace, so each is kept.
        let stem = hex::encode(&Sha256::digest(format!("{place}\n{}", report.id))[..8]);
        let file = origin
            .locator
            .address
            .path()
            .filter(|it| origin.locator.is_whole_file() && it.is_file());
        let mut exhibits = vec![match file {
            Some(path) => {
                let is_plain =
                    report.email.is_some() && path.metadata()?.len() == message.bytes.len() as u64;
                let name = if is_plain {
                    ".eml".into()
                } else {
                    format!(
                        "-{}",
                        safe_name(&path.extension().unwrap_or_default().to_string_lossy())
                    )
                };
                exhibit(&format!("{stem}{name}"), &mut File::open(path)?, "the whole file", None)?
            }
            None => {
                let form = match &origin.locator {
                    _ if !message.missing.is_empty() => "incomplete: as much as could be read",
                    Locator { node: Some(_), .. } => "rebuilt from Outlook's properties",
                    Locator { index: Some(_), .. } => {
                        "cut from a mailbox file, without its framing"
                    }
                    _ => "as it was unpacked or received",
                };
                exhibit(&format!("{stem}.eml"), &mut &message.bytes[..], form, None)?
            }
        }];
        let wanted = report.email.as_ref().filter(|_| self.with_attachments);
        let parsed = wanted.and_then(|_| MessageParser::new().parse(&message.bytes));
        for (number, part) in (1..).zip(parsed.iter().flat_map(|parsed| parsed.attachments())) {
            let name = part.attachment_name().unwrap_or_default();
            let file = format!("{stem}-{number}-{}", safe_name(name));
            // The parser has recoded text, and evidence must not be.
            let raw = message.bytes.get(part.offset_body as usize..part.offset_end as usize);
            let bytes = match (raw, part.is_text()) {
                (Some(raw), true) => undo_transfer(raw, part.encoding),
                _ => part.contents().to_vec(),
            };
            exhibits.push(exhibit(&file, &mut &bytes[..], "an attachment, decoded", Some(name))?);
        }
        Ok(exhibits)
    }

    /// Gives the hash and the size of what is then on disk.
    fn write(&self, name: &str, bytes: &mut dyn Read) -> io::Result<(String, u64)> {
        let (mut hasher, mut size, mut buffer) = (Sha256::new(), 0, vec![0; 1 << 16]);
        home::replace_private_file(&self.folder.join(name), |file| {
            while let length @ 1.. = bytes.read(&mut buffer)? {
                hasher.update(&buffer[..length]);
                file.write_all(&buffer[..length])?;
                size += length as u64;
            }
            Ok(())
        })?;
        Ok((hex::encode(hasher.finalize()), size))
    }

    /// Writes the manifest and the list that `sha256sum -c` reads, and says what was saved.
    pub fn finish(&self, exhibits: &[Exhibit]) -> Result<String> {
        let manifest: String =
            [HEADER].into_iter().chain(exhibits.iter().map(|it| &*it.manifest)).collect();
        let write = || {
            let (sum, _) = self.write("manifest.csv", &mut manifest.as_bytes())?;
            let sums: String = exhibits.iter().map(|it| &*it.sum).collect();
            self.write("SHA256SUMS", &mut format!("{sums}{sum}  manifest.csv\n").as_bytes())
        };
        write()
            .with_context(|| format!("the lists in {} were not written", self.folder.display()))?;
        let messages = exhibits.iter().filter(|it| it.is_message).count();
        let attachments = self
            .with_attachments
            .then(|| format!(" and {}", count(exhibits.len() - messages, "attachment")));
        Ok(format!(
            "Saved {}{} in {}",
            count(messages, "message"),
            attachments.unwrap_or_default(),
            self.folder.display()
        ))
    }
}

fn undo_transfer(raw: &[u8], encoding: mail_parser::Encoding) -> Vec<u8> {
    use crate::formats::transfer;
    match encoding {
        mail_parser::Encoding::Base64 => transfer::base64(raw),
        mail_parser::Encoding::QuotedPrintable => transfer::quoted_printable(raw),
        mail_parser::Encoding::None => raw.to_vec(),
    }
}
