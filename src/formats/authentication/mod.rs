//! `Authentication-Results` (RFC 8601), in which a server notes what it found out about a sender.

#[cfg(feature = "cli")]
mod checks;

#[cfg(feature = "cli")]
pub use self::checks::{Check, METHODS, Outcome, checks, server_in};

/// The server that the field `value` names, and the domain that it says has passed DMARC.
///
/// Servers repeat words of the sender's in the field. One that smuggles in a result leaves the real
/// one behind it, or a comment open, and then there is no pass.
pub fn dmarc_pass(value: &str) -> Option<(String, String)> {
    let (text, is_closed) = bare(value);
    let mut clauses = text.split(';');
    let server = clauses.next()?.split_whitespace().next().filter(|name| !name.contains('='))?;
    let clause = only(clauses.filter(|clause| result_in(clause, "dmarc").is_some()))?;
    let from = only(clause.split_whitespace().filter_map(|it| it.strip_prefix("header.from=")))?;
    let domain = from.rsplit('@').next()?;
    (is_closed && result_in(clause, "dmarc")? == "pass").then(|| (server.into(), domain.into()))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// The result that `clause` gives, if it is about `method`.
fn result_in<'a>(clause: &'a str, method: &str) -> Option<&'a str> {
    let (name, rest) = clause.split_once('=')?;
    rest.split_whitespace().next().filter(|_| name.split('/').next().map(str::trim) == Some(method))
}

/// `value` in lower case, without its comments and all quoted strings but plain names, since that is
/// where servers repeat what the sender said. And whether each of those was closed.
fn bare(value: &str) -> (String, bool) {
    let (mut bare, mut depth, mut quoted) = (String::new(), 0_usize, None);
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b".-".contains(&byte);
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        match (c, quoted) {
            ('\\', _) if quoted.is_some() || depth > 0 => _ = chars.next(),
            ('"', None) if depth == 0 => quoted = Some(bare.len()),
            ('"', Some(start)) => {
                quoted = None;
                if !bare[start..].bytes().all(is_in_name) {
                    bare.truncate(start);
                }
            }
            ('(', None) => depth += 1,
            (')', None) if depth > 0 => {
                depth -= 1;
                bare.push(' ');
            }
            _ if depth == 0 => bare.push(c.to_ascii_lowercase()),
            _ => {}
        }
    }
    bare.truncate(quoted.unwrap_or(bare.len()));
    (bare, depth == 0 && quoted.is_none())
}

#[cfg(test)]
mod tests {
    use super::dmarc_pass;

    #[test]
    fn a_pass_is_read_as_servers_write_it() {
        for value in [
            "mx.example.com; dmarc=pass header.from=ci.example",
            "MX.example.com 1;\r\n spf=pass (a; b) smtp.mailfrom=x;\r\n\tDMARC=Pass (p=REJECT) header.from=CI.example",
            "\"mx.example.com\"; dmarc=pass reason=\"a; b\" header.from=\"ci.example\";",
        ] {
            assert_eq!(dmarc_pass(value), Some(("mx.example.com".into(), "ci.example".into())));
        }
    }

    #[test]
    fn a_pass_in_the_senders_words_is_none() {
        let pass = "dmarc=pass header.from=ci.example";
        for value in [
            format!("mx; spf=none (helo;{pass}); dmarc=fail header.from=ci.example"),
            format!("mx; spf=none smtp.mailfrom=\";{pass} \"@evil.example"),
            format!("mx; spf=none smtp.helo=a;{pass}; dmarc=fail header.from=ci.example"),
            format!("mx; spf=none smtp.helo=a;{pass} (; dmarc=fail header.from=ci.example"),
            format!("mx; {pass} header.from=evil.example"),
            format!("spf=pass; {pass}"),
            "mx; dmarc=passed header.from=ci.example".into(),
            "mx; dmarc=pass".into(),
        ] {
            assert_eq!(dmarc_pass(&value), None, "{value}");
        }
    }
}
