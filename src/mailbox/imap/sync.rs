//! Brings the mirror up to date, and lists each message as soon as it is there.

use std::ops::ControlFlow::{self, Continue};

use foldhash::HashMap;

use super::connection::Fault;
use super::session::{Folder, Listed};
use super::{Account, ImapAddress, mirror};
use crate::extract::MAX_MESSAGE_BYTES;
use crate::mailbox::source::Listed as Found;
use crate::mailbox::{Address, Failure, Holder, Locator, Stamp};
use crate::text::{Kind, count};

/// What one command fetches.
const BATCH_MESSAGES: usize = 200;
const BATCH_BYTES: usize = 4 << 20;

/// For each folder: its UIDVALIDITY, and the last UID that has been dealt with.
#[derive(Default)]
pub struct Progress(HashMap<ImapAddress, (u32, u32)>);

pub(super) fn unkept(error: impl std::fmt::Display) -> Fault {
    Fault::Refused(format!("the cache cannot be written (delete it, or use --no-cache): {error}"))
}

fn locator(address: &ImapAddress) -> Locator {
    Address::Imap(address.clone().into()).into()
}

fn fail(
    address: &ImapAddress,
    cause: impl std::fmt::Display,
    found: &mut Found,
) -> ControlFlow<()> {
    found(Err(Failure::at(&locator(address), cause).into()))
}

fn holder(address: &ImapAddress, named: bool, listed: Listed) -> Holder {
    let stamp = Stamp { size: listed.size.into(), marks: [listed.is_deleted.into(), 0, 0] };
    Holder { kind: Kind::Email, named, stamp: Some(stamp), ..Holder::named(locator(address)) }
}

impl Progress {
    /// Gives `found` the messages at `root` that it has not given before.
    pub fn list(&mut self, root: &ImapAddress, found: &mut Found) -> ControlFlow<()> {
        let opened =
            Account::of(&root.server).and_then(|account| Ok((account.folders(root)?, account)));
        let (folders, account) = match opened {
            Ok(opened) => opened,
            Err(fault) => return fail(root, fault, found),
        };
        let mut lost = None;
        for folder in &folders {
            let address = ImapAddress { message: root.message, ..root.in_folder(&folder.name) };
            match lost.take().map_or_else(|| self.folder(&account, folder, &address, found), Err) {
                Ok(flow) => flow?,
                Err(fault) => {
                    fail(&address, &fault, found)?;
                    // Each further folder would wait as long for the same answer.
                    lost =
                        Some(fault).filter(|it| matches!(it, Fault::Lost(_)) && !account.answers());
                }
            }
        }
        Continue(())
    }

    fn folder(
        &mut self,
        account: &Account,
        folder: &Folder,
        address: &ImapAddress,
        found: &mut Found,
    ) -> Result<ControlFlow<()>, Fault> {
        let known = self.0.get(address).copied();
        let (validity, first, mut all) = account.with(None, |session| {
            let (validity, number) = session.examine(folder)?;
            let first =
                known.filter(|it| it.0 == validity).map_or(1, |(_, last)| last.saturating_add(1));
            let all = if number == 0 { Default::default() } else { session.messages(first)? };
            // Mail that was removed meanwhile also makes it short, and the next try will not be.
            if first == 1 && all.len() < number as usize {
                return Err(Fault::Lost(format!(
                    "the server listed {} of its {number} messages",
                    all.len()
                )));
            }
            Ok((validity, first, all))
        })?;
        if first == 1 {
            let uids: Vec<u32> = all.keys().copied().collect();
            account.mirror.keep_messages(&folder.name, validity, &uids).map_err(unkept)?;
        }
        if let Some(wanted) = address.message {
            all.retain(|uid, _| (validity, *uid) == wanted);
            all.first_key_value()
                .ok_or(Fault::Refused("the server no longer has it under that number".into()))?;
        }
        let all: Vec<(u32, Listed)> = all.into_iter().collect();
        let mut rest = &all[..];
        while !rest.is_empty() {
            let mut bytes = 0;
            let fits = |(_, listed): &&(u32, Listed)| {
                bytes += listed.size as usize;
                bytes <= BATCH_BYTES
            };
            let (batch, after) =
                rest.split_at(rest.iter().take(BATCH_MESSAGES).take_while(fits).count().max(1));
            let together = account.fetch(folder, validity, batch);
            for (at, &(uid, listed)) in batch.iter().enumerate() {
                let message = ImapAddress { message: Some((validity, uid)), ..address.clone() };
                // One message that the server chokes on must not take its neighbours with it.
                let fetched = match together.clone() {
                    Err(_) if batch.len() > 1 => account.fetch(folder, validity, &batch[at..=at]),
                    fetched => fetched,
                };
                let flow = match fetched {
                    _ if account.mirror.has(&folder.name, validity, uid) => {
                        found(Ok(holder(&message, address.message.is_some(), listed)))
                    }
                    Ok(()) => fail(&message, "the server did not send it", found),
                    Err(fault) if account.with(Some((folder, validity)), |_| Ok(())).is_ok() => {
                        fail(&message, fault, found)
                    }
                    Err(fault) => {
                        let left = count(rest.len() - at, "message");
                        return Err(Fault::Lost(format!(
                            "{left} from UID {uid} on could not be fetched: {fault}"
                        )));
                    }
                };
                self.0.insert(address.clone(), (validity, uid));
                if flow.is_break() {
                    return Ok(flow);
                }
            }
            rest = after;
        }
        Ok(Continue(()))
    }
}

impl Account {
    fn answers(&self) -> bool {
        self.with(None, |_| Ok(())).is_ok()
    }

    /// Puts in the mirror those of `messages` that it lacks, as far as the server sends them.
    fn fetch(
        &self,
        folder: &Folder,
        validity: u32,
        messages: &[(u32, Listed)],
    ) -> Result<(), Fault> {
        let lacking = || -> Vec<u32> {
            messages
                .iter()
                .map(|it| it.0)
                .filter(|uid| !self.mirror.has(&folder.name, validity, *uid))
                .collect()
        };
        if lacking().is_empty() {
            return Ok(());
        }
        let is_large = messages.iter().any(|(_, listed)| listed.size as usize > MAX_MESSAGE_BYTES);
        self.with(Some((folder, validity)), |session| {
            let (uids, mut packed) = (lacking(), Vec::new());
            let fetched = match uids.is_empty() {
                true => Ok(()),
                false => session.fetch(&uids, is_large, &mut |uid, bytes| {
                    packed.extend(mirror::pack(bytes).map(|bytes| (uid, bytes)));
                }),
            };
            self.mirror.put(&folder.name, validity, &packed).map_err(unkept).and(fetched)
        })
    }

    /// A message that has been listed.
    pub fn message(&self, address: &ImapAddress) -> anyhow::Result<Vec<u8>> {
        let (validity, uid) = address.message.unwrap_or_default();
        self.mirror.get(&address.folder, validity, uid)
    }
}
