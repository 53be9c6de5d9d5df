//! Links that a mail filter has wrapped in its own: Microsoft's Safe Links and Proofpoint's URL Defense.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;
use url::Url;

use super::is_within;

/// Forwarded mail can have passed several filters.
const MAX_LAYERS: usize = 8;
const SAFE_LINKS: [&str; 3] = [
    "safelinks.protection.outlook.com",
    "safelinks.protection.office365.us",
    "safelinks.protection.apps.mil",
];
const URL_DEFENSE: [&str; 3] = ["urldefense.com", "urldefense.proofpoint.com", "urldefense.us"];

/// Where `link` leads in the end. A wrapper that can be read in two ways stays as it is.
pub fn unwrap_link(link: &str) -> Cow<'_, str> {
    let mut link = Cow::Borrowed(link);
    for _ in 0..MAX_LAYERS {
        let Some(inner) = inside(link.trim()).filter(|inner| inner.contains("://")) else { break };
        link = inner.into();
    }
    link
}

fn inside(link: &str) -> Option<String> {
    let head = &link.as_bytes()[..link.len().min(64)];
    let names = |name: &[u8]| head.windows(name.len()).any(|it| it.eq_ignore_ascii_case(name));
    if !names(b"safelinks.") && !names(b"urldefense.") {
        return None;
    }
    let url = Url::parse(link).ok()?;
    let is_at = |hosts: [&str; 3]| hosts.iter().any(|it| is_within(super::host_in(&url), it));
    let only = |name: &str| {
        let mut values = url.query_pairs().filter(|(key, _)| key.eq_ignore_ascii_case(name));
        values.next().filter(|_| values.next().is_none()).map(|(_, value)| value.into_owned())
    };
    match url.path().get(..4) {
        _ if is_at(SAFE_LINKS) => only("url"),
        _ if !is_at(URL_DEFENSE) => None,
        Some("/v1/") => only("u"),
        Some("/v2/") => {
            let escaped = only("u")?.replace('-', "%").replace('_', "/");
            Some(percent_decode_str(&escaped).decode_utf8_lossy().into())
        }
        Some("/v3/") => starred(link.split_once("/v3/__")?.1),
        _ => None,
    }
}

/// Reads `link__;bytes!…`. Each `*` in the link stands for the next of the bytes, which are in base 64,
/// and `**` with a digit of base 64 for two more than that digit says.
fn starred(text: &str) -> Option<String> {
    let (link, rest) = text.split_once("__;")?;
    let taken = URL_SAFE_NO_PAD.decode(rest.split('!').next()?.trim_end_matches('=')).ok()?;
    let (mut link, mut taken, mut whole) = (link.as_bytes(), &taken[..], Vec::new());
    while let Some((&first, after)) = link.split_first() {
        let count;
        (count, link) = match (first, after) {
            (b'*', [b'*', digit, after @ ..]) => {
                (base64::alphabet::URL_SAFE.as_str().find(char::from(*digit))? + 2, after)
            }
            (b'*', _) => (1, after),
            _ => (0, after),
        };
        match count {
            0 => whole.push(first),
            _ => whole.extend(taken.split_off(..count)?),
        }
    }
    let whole = String::from_utf8(whole).ok()?;
    // One of the two slashes is sometimes lost.
    let (scheme, rest) = whole.split_once(":/")?;
    Some(format!("{scheme}://{}", rest.strip_prefix('/').unwrap_or(rest)))
}

#[cfg(test)]
mod tests {
    use super::unwrap_link;

    #[test]
    fn a_wrapped_link_is_its_target() {
        let safe = "https://eur02.safelinks.protection.outlook.com/?url=";
        let twice = format!(
            "{safe}https%3A%2F%2Furldefense.com%2Fv3%2F__https%3A%2F%2Fa.example%2Fb%3Fq%3D1__%3B!!x"
        );
        for wrapped in [
            &format!("{safe}https%3A%2F%2Fa.example%2Fb%3Fq%3D1&data=05%7C01&reserved=0"),
            "https://urldefense.proofpoint.com/v1/url?u=https://a.example/b?q%3D1&k=x",
            "https://urldefense.proofpoint.com/v2/url?u=https-3A__a.example_b-3Fq-3D1&d=D&c=c",
            "https://urldefense.com/v3/__https://a.example/b?q=1__;!!Ab!cD$",
            "https://URLDEFENSE.com/v3/__https:/a.example/b*q=1__;Pw!!Ab!cD$",
            &twice,
        ] {
            assert_eq!(unwrap_link(wrapped), "https://a.example/b?q=1", "{wrapped}");
        }
        let run = "https://urldefense.com/v3/__https://a.example/**Ax*y__;w6Qj!!Ab$";
        assert_eq!(unwrap_link(run), "https://a.example/äx#y");
    }

    #[test]
    fn a_look_alike_or_a_doubtful_wrapper_stays() {
        for link in [
            "https://safelinks.protection.outlook.com.evil.example/?url=https://a.example",
            "https://safelinks.protection.outlook.com@evil.example/?url=https://a.example",
            "https://evil.example/urldefense.com/v3/__https://a.example__;!!",
            "https://a.safelinks.protection.outlook.com/?url=https://a.example&URL=https://b.example",
            "https://urldefense.com/v3/__https://a.example/**z__;Pw!!",
        ] {
            assert_eq!(unwrap_link(link), link);
        }
    }
}
