//! Where mail comes from. Each kind of [`Address`] has one [`Source`].

mod files;
mod imap;
pub(super) mod maildir;
mod stdin;
mod walk;

use std::ops::ControlFlow;

pub use self::files::stamp_of_file;
pub use self::walk::is_open_pipe;
use super::container::{Sink, Wants};
use super::{Address, Failure, Gap, Holder, Locator, Message, Stamp};

/// Takes what a source lists.
pub type Listed<'a> = dyn FnMut(Result<Holder, Gap>) -> ControlFlow<()> + 'a;

pub trait Source: Sync {
    /// Gives `found` every holder at `root`, in a fixed order.
    fn list(&self, root: &Locator, found: &mut Listed) -> ControlFlow<()>;

    /// The same for one message that it has listed before.
    fn list_again(&self, locator: &Locator, found: &mut Listed) -> ControlFlow<()> {
        self.list(locator, found)
    }

    /// Gives `sink` the wanted messages in a holder that it listed.
    fn read(&self, holder: Holder, wants: &Wants, sink: &mut Sink) -> ControlFlow<()>;

    /// The stamp of what is at `address` now, if the source can tell without reading it.
    fn stamp(&self, _address: &Address) -> Option<Stamp> {
        None
    }

    /// Fails if it is plain at once that there is nothing at `root`.
    fn check(&self, _root: &Locator) -> Result<(), Failure> {
        Ok(())
    }
}

pub fn of(address: &Address) -> &'static dyn Source {
    match address {
        Address::File(_) => &files::Files,
        Address::Imap(_) => &imap::Imap,
        Address::Stdin => &stdin::Stdin,
    }
}

/// Gives `found` every holder under `roots`.
pub fn list(roots: &[Locator], found: &mut Listed) -> ControlFlow<()> {
    roots.iter().try_for_each(|root| of(&root.address).list(root, found))
}

/// The one message that `locator` names.
pub fn open(locator: &Locator) -> Result<Message, Failure> {
    let mut found = Vec::new();
    let mut sink = |result| {
        match result {
            Ok(message) => found.push(Ok(message)),
            Err(Gap::Failed(failure)) => found.push(Err(failure)),
            Err(Gap::Skipped(_)) => {}
        }
        if found.len() < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let source = of(&locator.address);
    let _ = source.list_again(locator, &mut |listed| match listed {
        Ok(holder) => source.read(holder, &|_, _| true, &mut sink),
        Err(gap) => sink(Err(gap)),
    });
    let mut found = found.into_iter();
    let failure = |cause| Err(Failure::at(&locator.whole(), cause));
    match (found.next(), found.next()) {
        (Some(only), None) | (_, Some(only @ Err(_))) => only,
        // The others are inside it.
        (Some(Ok(whole)), _) if whole.named => Ok(whole),
        (None, _) => failure("it holds no message"),
        _ => failure("it holds several messages; name one by its locator"),
    }
}
