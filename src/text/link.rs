//! Links, read by the URL Standard as the program that follows them will read them.

use url::{ParseError, Url};

/// `None` unless it is a link to a host. One without a scheme is taken for a web link, and one
/// that a mail filter has wrapped for its target.
pub fn parse_link(link: &str) -> Option<Url> {
    let link = &*super::unwrap_link(link.trim());
    let is_host_and_port = |url: &Url| {
        url.scheme().contains('.') || url.path().starts_with(|c: char| c.is_ascii_digit())
    };
    match Url::parse(link) {
        Ok(url) if url.has_host() => Some(url),
        Ok(url) if !is_host_and_port(&url) => None,
        Ok(_) | Err(ParseError::RelativeUrlWithoutBase) => {
            Url::parse(&format!("https://{link}")).ok()
        }
        Err(_) => None,
    }
}

pub fn host_in(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

/// Whether `host`, as a URL spells it, is this machine whatever any name server says.
#[cfg(feature = "cli")]
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

/// The host in lower-case ASCII, or nothing.
pub fn host_of(link: &str) -> String {
    parse_link(link).as_ref().map(host_in).unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_host_is_the_one_that_a_browser_would_visit() {
        for (link, expected) in [
            ("https://example.com。evil．example/?c=1", "example.com.evil.example"),
            ("https://example.com'@203.0.113.9/", "203.0.113.9"),
            ("https://example.com\t.evil.example", "example.com.evil.example"),
            ("https://evil.example\\@example.com", "evil.example"),
            ("http:0xcb007109", "203.0.113.9"),
            ("Example.com:8443/x", "example.com"),
            ("https://ex%61mple.com./", "example.com"),
            ("evil.example/?next=https://example.com", "evil.example"),
            ("http://example.com:port/", ""),
            ("data:text/html,example.com", ""),
        ] {
            assert_eq!(super::host_of(link), expected, "{link}");
        }
    }
}
