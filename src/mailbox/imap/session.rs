//! The few commands that `pf` sends. None of them changes anything.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use base64::prelude::*;
use imap_codec::imap_types::auth::AuthMechanism;
use imap_codec::imap_types::command::CommandBody;
use imap_codec::imap_types::fetch::{MessageDataItem as Item, MessageDataItemName as Name};
use imap_codec::imap_types::flag::{Flag, FlagFetch};
use imap_codec::imap_types::mailbox::Mailbox;
use imap_codec::imap_types::response::{Capability, Code, Data, Response, Status, StatusBody};

use super::connection::{Connection, Fault, Turn};
use super::login::Secret;
use crate::extract::MAX_MESSAGE_BYTES;
use crate::mailbox::layout::from_imap_utf7;
use crate::text::excerpt;

/// Routers forget a silent connection long before a server would, so IDLE is renewed this often.
const IDLING: Duration = Duration::from_secs(120);
/// For a server that has no IDLE.
const POLLING: Duration = Duration::from_secs(1);

pub struct Session {
    connection: Connection,
    can_idle: bool,
}

#[derive(Clone, Debug)]
pub struct Folder {
    /// Decoded, with `/` between its levels.
    pub name: String,
    /// As the server spells it.
    raw: Vec<u8>,
}

/// What a folder lists of a message.
#[derive(Clone, Copy, Debug, Default)]
pub struct Listed {
    pub size: u32,
    pub is_deleted: bool,
}

fn unspellable(_: impl Sized) -> Fault {
    Fault::Refused("that cannot be said in IMAP".into())
}

fn not_understood(what: &str) -> Fault {
    Fault::Refused(format!("the server's list of {what} was not understood"))
}

fn is_arrival(answer: &Response) -> bool {
    matches!(answer, Response::Data(Data::Exists(_)))
}

impl Session {
    pub fn start(mut connection: Connection, user: &str, secret: &Secret) -> Result<Self, Fault> {
        let is_in = connection.greeting()?;
        let mut session = Self { connection, can_idle: false };
        if !is_in {
            let blob = format!("user={user}\x01auth=Bearer {}\x01\x01", secret.text());
            let blob = BASE64_STANDARD.encode(blob);
            // A server may repeat what it was sent, in any spelling. So its words are given only
            // if they have no stretch in common with that.
            let safe = |said: String| {
                let has_part_of = |text: &str| {
                    let mut parts = text.as_bytes().windows(text.len().clamp(1, 6));
                    parts.any(|part| memchr::memmem::find(said.as_bytes(), part).is_some())
                };
                let is_echo =
                    has_part_of(secret.text()) || has_part_of(&blob) || said.contains('\\');
                if is_echo {
                    "the login failed".into()
                } else {
                    format!("the login failed: {}", excerpt(&said, 300))
                }
            };
            session.log_in(user, secret, &blob).map_err(|fault| match fault {
                Fault::Lost(said) => Fault::Lost(safe(said)),
                Fault::Refused(said) => Fault::Refused(safe(said)),
            })?;
        }
        session.connection.ask(CommandBody::Capability, &mut |answer| {
            if let Response::Data(Data::Capability(all)) = answer {
                session.can_idle = all.as_ref().contains(&Capability::Idle);
            }
        })?;
        Ok(session)
    }

    fn log_in(&mut self, user: &str, secret: &Secret, blob: &str) -> Result<(), Fault> {
        let (command, lines) = match secret {
            Secret::Password(password) => {
                (CommandBody::login(user, &**password).map_err(unspellable)?, vec![])
            }
            // The empty line answers the server's account of why it refuses.
            Secret::Token(_) => (CommandBody::authenticate(AuthMechanism::XOAuth2), vec![blob, ""]),
        };
        let (mut turn, mut lines) = (self.connection.ask(command, &mut |_| {})?, lines.into_iter());
        while turn == Turn::More {
            let line = lines.next().ok_or(Fault::Refused("the server asks for more".into()))?;
            self.connection.write(format!("{line}\r\n").as_bytes())?;
            turn = self.connection.listen(&mut |_| {})?;
        }
        Ok(())
    }

    /// Fails if an answer is garbled, since that may have been one of `what` is listed.
    fn list(
        &mut self,
        what: &str,
        command: CommandBody,
        each: &mut dyn FnMut(Response),
    ) -> Result<(), Fault> {
        let garbled = self.connection.garbled;
        self.connection.ask(command, each)?;
        if self.connection.garbled > garbled { Err(not_understood(what)) } else { Ok(()) }
    }

    /// Those that can hold mail: the inbox, and then the others by name.
    pub fn folders(&mut self) -> Result<Vec<Folder>, Fault> {
        let mut folders = Vec::new();
        self.list("folders", CommandBody::list("", "*").map_err(unspellable)?, &mut |answer| {
            let Response::Data(Data::List { items, delimiter, mailbox, .. }) = answer else {
                return;
            };
            let is_empty =
                |flag: String| ["\\noselect", "\\nonexistent"].contains(&&*flag.to_lowercase());
            let raw = match &mailbox {
                _ if items.iter().map(ToString::to_string).any(is_empty) => return,
                Mailbox::Inbox => b"INBOX".to_vec(),
                Mailbox::Other(other) => other.as_ref().to_vec(),
            };
            let name = from_imap_utf7(&String::from_utf8_lossy(&raw));
            let name = delimiter.map_or(name.clone(), |it| name.replace(it.inner(), "/"));
            folders.push(Folder { name, raw });
        })?;
        folders.sort_by(|a, b| (a.name != "INBOX", &a.name).cmp(&(b.name != "INBOX", &b.name)));
        folders.dedup_by(|a, b| a.raw == b.raw);
        Ok(folders)
    }

    /// Opens `folder` read-only, and gives its UIDVALIDITY and how many messages it holds.
    pub fn examine(&mut self, folder: &Folder) -> Result<(u32, u32), Fault> {
        let (mut validity, mut count) = (None, None);
        let command = CommandBody::examine(&folder.raw[..]).map_err(unspellable)?;
        self.connection.ask(command, &mut |answer| match answer {
            Response::Data(Data::Exists(number)) => count = Some(number),
            Response::Status(Status::Untagged(StatusBody {
                code: Some(Code::UidValidity(number)),
                ..
            })) => {
                validity = Some(number.get());
            }
            _ => {}
        })?;
        validity
            .zip(count)
            .ok_or(Fault::Refused("the server gave no UIDVALIDITY or no count for it".into()))
    }

    /// The messages of the open folder from `first` on, by UID.
    pub fn messages(&mut self, first: u32) -> Result<BTreeMap<u32, Listed>, Fault> {
        let (mut all, range) = (BTreeMap::<u32, Listed>::new(), format!("{first}:*"));
        let command =
            CommandBody::fetch(&*range, vec![Name::Uid, Name::Flags, Name::Rfc822Size], true);
        self.list("messages", command.map_err(unspellable)?, &mut |answer| {
            // The last message is sent even if it lies before `first`.
            let Some((uid, items)) = fetched(answer).filter(|(uid, _)| *uid >= first) else {
                return;
            };
            let listed = all.entry(uid).or_default();
            for item in items {
                match item {
                    Item::Rfc822Size(size) => listed.size = size,
                    Item::Flags(flags) => {
                        listed.is_deleted = flags.contains(&FlagFetch::Flag(Flag::Deleted))
                    }
                    _ => {}
                }
            }
        })?;
        Ok(all)
    }

    /// Hands `each` those of the messages that the server sends. One that `is_large` is cut just past
    /// what a scan reads, so that the scan says so.
    pub fn fetch(
        &mut self,
        uids: &[u32],
        is_large: bool,
        each: &mut dyn FnMut(u32, &[u8]),
    ) -> Result<(), Fault> {
        let set = uids.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        let partial = NonZeroU32::new(MAX_MESSAGE_BYTES as u32 + 1)
            .filter(|_| is_large)
            .map(|most| (0, most));
        let names = vec![Name::Uid, Name::BodyExt { section: None, partial, peek: true }];
        let command = CommandBody::fetch(&*set, names, true).map_err(unspellable)?;
        let asked = self.connection.ask(command, &mut |answer| {
            let Some((uid, items)) = fetched(answer).filter(|(uid, _)| uids.contains(uid)) else {
                return;
            };
            for item in &items {
                if let Item::BodyExt { section: None, data, .. } = item {
                    data.0.iter().for_each(|bytes| each(uid, bytes.as_ref()));
                }
            }
        });
        asked.map(drop)
    }

    /// Waits a while, and says whether mail has arrived in the open folder.
    pub fn wait(&mut self) -> Result<bool, Fault> {
        let (connection, has_mail) = (&mut self.connection, std::cell::Cell::new(false));
        let each = &mut |answer: Response| has_mail.set(has_mail.get() || is_arrival(&answer));
        if !self.can_idle {
            std::thread::sleep(POLLING);
            connection.ask(CommandBody::Noop, each)?;
        } else if connection.ask(CommandBody::Idle, each)? == Turn::More {
            let end = Instant::now() + IDLING;
            let left = || end.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
            while let Some(left) = left().filter(|_| !has_mail.get())
                && connection.overhear(left, each)?
            {}
            connection.write(b"DONE\r\n")?;
            connection.listen(each)?;
        } else {
            self.can_idle = false;
        }
        Ok(has_mail.get())
    }
}

fn fetched(answer: Response<'_>) -> Option<(u32, Vec<Item<'_>>)> {
    let Response::Data(Data::Fetch { items, .. }) = answer else { return None };
    let items = items.into_inner();
    let uid = items
        .iter()
        .find_map(|item| if let Item::Uid(uid) = item { Some(uid.get()) } else { None });
    Some((uid?, items))
}
