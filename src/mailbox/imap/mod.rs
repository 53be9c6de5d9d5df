//! Mail on an IMAP server. Nothing there is ever changed: folders are opened with `EXAMINE`, and
//! messages fetched with `BODY.PEEK`.
//!
//! An [`Account`] must be opened for each [`Server`] first, and only the command line does that. So no
//! path from anywhere else leads to a connection. Listing brings the [`mirror`] up to date, and all
//! reading is from there.

mod account;
mod address;
mod connection;
mod login;
mod mirror;
mod session;
mod sync;

pub use self::account::{Account, open_account};
pub use self::address::{ImapAddress, Server};
pub use self::login::{Login, PASSWORD_VARIABLE, TOKEN_VARIABLE};
pub use self::sync::Progress;
