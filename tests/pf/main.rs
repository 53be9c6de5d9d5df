//! The product as its users meet it: the `pf` command, its screen, and the public library.

mod answer;
mod gate;
mod hook;
mod mailboxes;
mod mcp;
mod replay;
mod sample;
mod scan;
#[cfg(unix)]
mod screen;
mod stored;
mod support;
#[cfg(unix)]
mod terminal;
