//! What names a message, says where it and its replies go, and vouches for its sender.

use super::{Entity, Field};
use crate::formats::authentication::dmarc_pass;
use crate::text::{Email, Vouched};

const ALSO_TO: [&str; 4] = ["bcc", "resent-to", "resent-cc", "resent-bcc"];
const DELIVERY: [&str; 4] = ["delivered-to", "x-original-to", "envelope-to", "x-delivered-to"];

pub fn read(message: &Entity, email: &mut Email) {
    let fields = &message.fields;
    for field in fields.iter().filter(|field| field.is("reply-to")) {
        let addresses = field.addresses(None);
        email.reply_to.extend(addresses.iter().filter_map(|a| Some(a.address()?.to_lowercase())));
    }
    for field in fields.iter().filter(|field| ALSO_TO.iter().any(|name| field.is(name))) {
        email.also_to.extend(field.addresses(None).iter().map(super::address::written));
    }
    email.message_id = message.field("message-id").map(|id| id.text(None)).unwrap_or_default();
    // What stands below every `Received` is the sender's own word.
    let is_hop = |field: &Field| field.is("received");
    let by_servers = &fields[..fields.iter().rposition(is_hop).unwrap_or(fields.len())];
    let noted = by_servers.iter().filter(|field| DELIVERY.iter().any(|name| field.is(name)));
    let last_hop = fields.iter().find(|field| is_hop(field)).and_then(|hop| {
        let (_, rest) = hop.value.split_at(memchr::memmem::rfind(hop.value, b"for <")? + 5);
        rest.split(|&byte| byte == b'>').next()
    });
    let address = |value: &[u8]| {
        let address = String::from_utf8_lossy(value.trim_ascii());
        address.contains('@').then(|| address.trim_matches(['<', '>']).to_lowercase())
    };
    email.delivered_to =
        noted.map(|field| field.value).chain(last_hop).filter_map(address).collect();
}

/// Where programs may differ on the header or on who wrote it, nobody is vouched for.
pub fn vouched(message: &Entity, email: &Email) -> Option<Vouched> {
    let topmost = message.field("authentication-results")?;
    let (server, domain) = dmarc_pass(&String::from_utf8_lossy(topmost.value))?;
    let [sender] = &email.senders[..] else { return None };
    let is_plain = !message.has_odd_structure
        && message.fields.iter().filter(|field| field.is("from")).count() == 1;
    (is_plain && sender.split_once('@')?.1 == domain)
        .then(|| Vouched { server, sender: sender.clone() })
}
