//! Was the sender real? What a message's header says of where it came from. It changes no verdict.

use std::net::IpAddr;

use mail_parser::parsers::MessageStream;
use serde::Serialize;

use super::labels;
use crate::formats::authentication::{Check, METHODS, checks, server_in};
use crate::text::Email;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Provenance {
    /// In the order of [`METHODS`].
    #[serde(flatten, serialize_with = "by_method")]
    pub checks: [Check; 3],
    /// The first public address that a `Received` line names, from the top.
    pub ip: Option<IpAddr>,
    pub return_path: Option<String>,
    /// Only those that are not in `From`.
    pub reply_to: Vec<String>,
    /// The name in the topmost `Authentication-Results`.
    #[serde(skip)]
    pub server: Option<String>,
    /// When the last server took it, in seconds since 1970.
    #[serde(skip)]
    pub received: Option<i64>,
}

fn by_method<S: serde::Serializer>(checks: &[Check; 3], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(METHODS.iter().zip(checks))
}

fn is_public(ip: &IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => !(ip.is_private() || ip.is_loopback() || ip.is_link_local()),
        IpAddr::V6(ip) => !(ip.is_unique_local() || ip.is_loopback() || ip.is_unicast_link_local()),
    }
}

impl Provenance {
    /// `servers` are the user's own.
    pub fn of(message: &[u8], email: &Email, servers: &[String]) -> Self {
        let header = String::from_utf8_lossy(labels::header(message));
        let fields: Vec<(&str, &str)> = labels::fields(header.as_bytes())
            .filter_map(|field| str::from_utf8(field).ok()?.split_once(':'))
            .collect();
        let values = |wanted: &'static str| {
            fields.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(wanted)).map(|it| it.1)
        };
        let hops = || {
            let parse = |value: &str| {
                let hop = MessageStream::new(value.as_bytes()).parse_received().into_received()?;
                Some((hop.from_ip(), hop.date().filter(|date| date.is_valid())))
            };
            values("received").filter_map(parse)
        };
        let return_path = values("return-path").next().map(str::trim);
        let return_path = return_path.map(|path| path.trim_matches(['<', '>']).to_lowercase());
        Self {
            checks: checks(&fields, servers),
            ip: hops().find_map(|(ip, _)| ip.filter(is_public)),
            return_path: return_path.filter(|path| !path.is_empty()),
            reply_to: email
                .reply_to
                .iter()
                .filter(|it| !email.senders.contains(it))
                .cloned()
                .collect(),
            server: values("authentication-results").next().map(server_in),
            received: hops().next().and_then(|(_, date)| Some(date?.to_timestamp())),
        }
    }

    /// Each check under its usual name.
    pub fn named_checks(&self) -> impl Iterator<Item = (String, Check)> {
        METHODS.map(str::to_uppercase).into_iter().zip(self.checks)
    }

    /// `SPF pass, DKIM none, DMARC fail`, or nothing if no check is recorded.
    pub fn checks_line(&self) -> String {
        let recorded = self.named_checks().filter(|(_, check)| check.result.is_some());
        recorded.map(|(name, check)| format!("{name} {check}")).collect::<Vec<_>>().join(", ")
    }

    /// The envelope's sender and the machine that handed it over, as far as they are recorded.
    pub fn sent_by(&self) -> String {
        let known = self.return_path.clone().into_iter().chain(self.ip.map(|ip| ip.to_string()));
        known.collect::<Vec<_>>().join(" from ")
    }
}
