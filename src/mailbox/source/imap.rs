//! Mail on a server. Each message is a holder of its own.

use std::ops::ControlFlow;

use super::{Listed, Source};
use crate::mailbox::container::{Sink, Wants};
use crate::mailbox::imap::{Account, ImapAddress, Progress};
use crate::mailbox::{Address, Failure, Holder, Locator, Message, Origin};

pub struct Imap;

fn fetched(address: &ImapAddress) -> anyhow::Result<Vec<u8>> {
    Account::of(&address.server)?.message(address)
}

impl Source for Imap {
    fn list(&self, root: &Locator, found: &mut Listed) -> ControlFlow<()> {
        let Address::Imap(address) = &root.address else { return ControlFlow::Continue(()) };
        Progress::default().list(address, found)
    }

    fn read(&self, holder: Holder, wants: &Wants, sink: &mut Sink) -> ControlFlow<()> {
        let Holder { locator, kind, named, stamp, .. } = holder;
        let Address::Imap(address) = &locator.address else { return ControlFlow::Continue(()) };
        if !wants(&locator.address.text(), 0) {
            return ControlFlow::Continue(());
        }
        let bytes = match fetched(address) {
            Ok(bytes) => bytes,
            Err(error) => {
                let cause =
                    format!("the cache has lost it (delete that, or use --no-cache): {error}");
                return sink(Err(Failure::at(&locator, cause).into()));
            }
        };
        let origin = Origin {
            mailbox: address.server.user.clone(),
            folder: address.folder.clone(),
            deleted: stamp.is_some_and(|stamp| stamp.marks[0] == 1),
            locator,
            landmarks: Vec::new(),
        };
        sink(Ok(Message {
            origin,
            kind,
            named,
            stamp,
            lines_before: 0,
            bytes,
            missing: Vec::new(),
        }))
    }

    /// The screen shows what it has listed without asking the server again.
    fn list_again(&self, locator: &Locator, found: &mut Listed) -> ControlFlow<()> {
        found(Ok(Holder { kind: crate::text::Kind::Email, ..Holder::named(locator.clone()) }))
    }
}
