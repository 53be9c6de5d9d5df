//! The product as its users meet it: the `pf` command, its screen, and the public library.

mod allows;
mod answer;
mod baseline;
mod coverage;
#[cfg(unix)]
mod dovecot;
mod drill;
mod filter;
mod gate;
mod hook;
mod imap;
mod incident;
mod judge;
mod mailboxes;
mod mcp;
mod outlook;
mod pictures;
#[cfg(unix)]
mod proxy;
mod pst;
mod replay;
mod reports;
mod rules;
mod sample;
mod scan;
#[cfg(unix)]
mod screen;
mod secrets;
mod splitting;
mod stored;
mod support;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod triage;
#[cfg(unix)]
mod watch;
