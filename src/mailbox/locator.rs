//! The address of one message: `inbox.mbox#index=3&offset=5120`.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::imap::ImapAddress;

const RESERVED: &AsciiSet = &CONTROLS.add(b'#').add(b'&').add(b'%').add(b' ');

/// Where a [source](super::source) finds a mailbox or a file in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Address {
    File(PathBuf),
    Imap(Box<ImapAddress>),
    #[default]
    Stdin,
}

impl Address {
    fn parse(argument: &Path) -> Self {
        if argument.as_os_str() == "-" { Self::Stdin } else { Self::File(argument.into()) }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// As the user would type it.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::File(path) => path.to_string_lossy(),
            Self::Imap(address) => address.to_string().into(),
            Self::Stdin => "-".into(),
        }
    }

    /// Its last name, without folders.
    pub fn name(&self) -> Cow<'_, str> {
        match self.path() {
            Some(path) => path.file_name().unwrap_or_default().to_string_lossy(),
            None => self.text(),
        }
    }

    /// The same place for a program that runs elsewhere, if this one counts from `folder`.
    pub fn seen_from(&self, folder: &Path) -> Self {
        self.path().map_or_else(|| self.clone(), |path| Self::File(folder.join(path)))
    }
}

impl From<Address> for Locator {
    fn from(address: Address) -> Self {
        Self { address, ..Self::default() }
    }
}

/// Finds a message again. `pf` accepts its text form wherever it accepts a path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Locator {
    pub address: Address,
    /// The file inside an archive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    /// Where that member starts in the archive, once unpacked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    /// The message's place in its file or member, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<u64>,
    /// Its first byte there, once unpacked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    /// Its node in a `.pst` file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<u32>,
}

impl Locator {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Address::File(path.into()).into()
    }

    /// All that is at its address.
    pub fn whole(&self) -> Self {
        self.address.clone().into()
    }

    /// Reads a command-line argument. A file that really has this name wins.
    pub fn parse(argument: &Path) -> Self {
        let inside = argument.to_str().and_then(Self::with_fragment);
        inside.filter(|_| !argument.exists()).unwrap_or_else(|| Address::parse(argument).into())
    }

    fn with_fragment(text: &str) -> Option<Self> {
        let (path, fragment) = text.rsplit_once('#')?;
        let mut locator = Self::from(Address::parse(path.as_ref()));
        for pair in fragment.split('&') {
            match pair.split_once('=')? {
                ("member", name) => {
                    locator.member = Some(percent_decode_str(name).decode_utf8().ok()?.into());
                }
                ("at", number) => locator.at = Some(number.parse().ok()?),
                ("node", number) => locator.node = Some(number.parse().ok()?),
                ("index", number) => locator.index = Some(number.parse().ok()?),
                ("offset", number) => locator.offset = Some(number.parse().ok()?),
                _ => return None,
            }
        }
        Some(locator)
    }

    pub fn is_whole_file(&self) -> bool {
        self.member.is_none()
            && self.node.is_none()
            && self.at.or(self.index).or(self.offset).is_none()
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.address.text())?;
        let pairs = [
            self.member
                .as_ref()
                .map(|name| format!("member={}", utf8_percent_encode(name, RESERVED))),
            self.at.map(|at| format!("at={at}")),
            self.node.map(|node| format!("node={node}")),
            self.index.map(|index| format!("index={index}")),
            self.offset.map(|offset| format!("offset={offset}")),
        ];
        for (place, pair) in pairs.into_iter().flatten().enumerate() {
            write!(f, "{}{pair}", if place == 0 { '#' } else { '&' })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_form_reads_back() {
        let locator = Locator {
            address: Address::File("a#b.zip".into()),
            member: Some("Mail/All & #1.mbox".into()),
            at: Some(64),
            node: None,
            index: Some(3),
            offset: Some(512),
        };
        assert_eq!(Locator::parse(Path::new(&locator.to_string())), locator);
        assert_eq!(Locator::parse(Path::new("notes#1")), Locator::file("notes#1"));
    }
}
