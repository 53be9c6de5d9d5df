//! IMAP URLs, after RFC 5092: `imaps://ann@example.com/INBOX;UIDVALIDITY=7/;UID=12`.

use std::fmt;

use anyhow::{Context, Result, ensure};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::text::is_loopback;

const IN_FOLDER: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b';').add(b'#').add(b'?');
const IN_USER: &AsciiSet = &IN_FOLDER.add(b'@').add(b':').add(b'/');

/// One user's mail on one server.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Server {
    pub is_secure: bool,
    pub user: String,
    /// In lower case. An IPv6 address has its brackets.
    pub host: String,
    pub port: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImapAddress {
    pub server: Server,
    /// Decoded, with `/` between its levels. It is empty for all folders.
    pub folder: String,
    /// The folder's UIDVALIDITY, and a UID.
    pub message: Option<(u32, u32)>,
}

fn usual_port(is_secure: bool) -> u16 {
    if is_secure { 993 } else { 143 }
}

fn decoded(text: &str) -> Result<String> {
    Ok(percent_decode_str(text).decode_utf8().context("it is not UTF-8")?.into())
}

impl ImapAddress {
    /// `None` if `text` is no IMAP URL at all. No error repeats `text`, which may hold a password.
    pub fn parse(text: &str) -> Option<Result<Self>> {
        let (scheme, rest) = text.split_once("://")?;
        let is_secure = scheme.eq_ignore_ascii_case("imaps");
        (is_secure || scheme.eq_ignore_ascii_case("imap")).then(|| Self::read(is_secure, rest))
    }

    fn read(is_secure: bool, rest: &str) -> Result<Self> {
        const FORM: &str = "write it as imaps://USER@HOST/ or imaps://USER@HOST/FOLDER";
        // A folder is typed as it is called, so a `#` or a `..` in it means nothing.
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let url = Url::parse(&format!("imap://{authority}")).ok().context(FORM)?;
        ensure!(
            url.password().is_none(),
            "other users can see a password in an argument: give it by {}, --password-command or the prompt",
            super::PASSWORD_VARIABLE
        );
        let user = decoded(url.username())?;
        ensure!(!user.is_empty() && url.query().or(url.fragment()).is_none(), FORM);
        let host = url::Host::parse(url.host_str().context(FORM)?).ok().context(FORM)?.to_string();
        ensure!(
            is_secure || is_loopback(&host),
            "the password and the mail would cross the network unencrypted: use imaps://"
        );
        let (folder, message) = match path.split_once(";UIDVALIDITY=") {
            Some((folder, numbers)) => {
                let (validity, uid) = numbers.split_once("/;UID=").context(FORM)?;
                (folder, Some(validity.parse().ok().zip(uid.parse().ok()).context(FORM)?))
            }
            None => (path.trim_end_matches('/'), None),
        };
        let folder =
            if folder.eq_ignore_ascii_case("inbox") { "INBOX".into() } else { decoded(folder)? };
        let server =
            Server { is_secure, user, host, port: url.port().unwrap_or(usual_port(is_secure)) };
        Ok(Self { server, folder, message })
    }

    pub fn in_folder(&self, folder: &str) -> Self {
        Self { server: self.server.clone(), folder: folder.into(), message: None }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.is_secure { "imaps" } else { "imap" };
        write!(f, "{scheme}://{}@{}", utf8_percent_encode(&self.user, IN_USER), self.host)?;
        if self.port != usual_port(self.is_secure) {
            write!(f, ":{}", self.port)?;
        }
        Ok(())
    }
}

impl fmt::Display for ImapAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.server, utf8_percent_encode(&self.folder, IN_FOLDER))?;
        self.message
            .map_or(Ok(()), |(validity, uid)| write!(f, ";UIDVALIDITY={validity}/;UID={uid}"))
    }
}

#[cfg(test)]
mod tests {
    use super::ImapAddress;

    fn parse(text: &str) -> Result<String, String> {
        ImapAddress::parse(text).unwrap().map(|it| it.to_string()).map_err(|it| it.to_string())
    }

    #[test]
    fn an_address_reads_back_as_it_is_written() {
        for (typed, written) in [
            (
                "IMAPS://ann@example.com@Mail.Example.com",
                "imaps://ann%40example.com@mail.example.com/",
            ),
            ("imap://a@[::1]:1143/inbox/", "imap://a@[::1]:1143/INBOX"),
            ("imaps://a@b:993/#shared/Sent Items", "imaps://a@b/%23shared/Sent%20Items"),
            (
                "imaps://a@b/Entwürfe;UIDVALIDITY=7/;UID=12",
                "imaps://a@b/Entw%C3%BCrfe;UIDVALIDITY=7/;UID=12",
            ),
        ] {
            assert_eq!(parse(typed).as_deref(), Ok(written));
            assert_eq!(parse(written).as_deref(), Ok(written));
        }
    }

    #[test]
    fn a_password_or_plain_text_on_a_network_is_refused_and_not_repeated() {
        for (typed, why) in [
            ("imaps://ann:hunter2@example.com/", "password in an argument"),
            ("imaps://ann:hunter2/x@example.com/", "write it as"),
            ("imap://ann@example.com/", "unencrypted"),
            ("imap://ann@localhost.example.com/", "unencrypted"),
            ("imaps://example.com/", "write it as"),
        ] {
            assert!(
                parse(typed).is_err_and(|it| it.contains(why) && !it.contains("hunter2")),
                "{typed}"
            );
        }
    }
}
