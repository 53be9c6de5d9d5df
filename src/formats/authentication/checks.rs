//! SPF, DKIM and DMARC as a message's header records them, and who can have written that.
//!
//! A sender can write any field, under any server's name. Each server puts its own on top. So the
//! topmost field in our server's name is its own, and so is any other above the topmost `Received`.

use serde::{Deserialize, Serialize};

use super::{bare, result_in};

/// The checks, by their names in `Authentication-Results`.
pub const METHODS: [&str; 3] = ["spf", "dkim", "dmarc"];
/// Stands for a server that puts no name in its field, as Microsoft 365 does.
const UNNAMED: &str = "unnamed";

/// The results of RFC 8601, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Fail,
    Softfail,
    Permerror,
    Policy,
    Temperror,
    /// A word that the standard does not have.
    Unknown,
    Neutral,
    None,
    Pass,
}

impl Outcome {
    pub const NAMED: [(&str, Self); 9] = [
        ("fail", Self::Fail),
        ("softfail", Self::Softfail),
        ("permerror", Self::Permerror),
        ("policy", Self::Policy),
        ("temperror", Self::Temperror),
        ("unknown", Self::Unknown),
        ("neutral", Self::Neutral),
        ("none", Self::None),
        ("pass", Self::Pass),
    ];

    fn of(word: &str) -> Self {
        Self::NAMED.iter().find(|(name, _)| *name == word).map_or(Self::Unknown, |it| it.1)
    }

    pub fn as_str(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The worst that is recorded, since a sender can smuggle a better one into the server's field.
    pub result: Option<Outcome>,
    /// It is the word of a server that the user named as their own.
    pub verified: bool,
    /// No server is named, and it stands above every `Received`, where the last server writes.
    pub on_top: bool,
}

impl Check {
    pub fn has_failed(self) -> bool {
        self.result.is_some_and(|result| result <= Outcome::Permerror)
    }
}

impl std::fmt::Display for Check {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.result, self.verified) {
            (None, _) => f.write_str("not recorded"),
            (Some(result), true) => f.write_str(result.as_str()),
            (Some(result), false) if self.on_top => write!(f, "{} (unverified)", result.as_str()),
            (Some(result), false) => write!(f, "unverified (claims {})", result.as_str()),
        }
    }
}

/// The name in an `Authentication-Results`, in lower case.
pub fn server_in(value: &str) -> String {
    let (text, _) = bare(value);
    let name = text.split(';').next().and_then(|first| first.split_whitespace().next());
    name.filter(|name| !name.contains('=')).unwrap_or(UNNAMED).into()
}

/// The checks in `fields`, which are a header's names and values from the top. `servers` are our own.
pub fn checks(fields: &[(&str, &str)], servers: &[String]) -> [Check; 3] {
    let hop = fields.iter().position(|(name, _)| name.eq_ignore_ascii_case("received"));
    let is_in_our_name = |(name, value): &(&str, &str)| {
        name.eq_ignore_ascii_case("authentication-results") && servers.contains(&server_in(value))
    };
    let named = fields.iter().enumerate().filter(|(_, field)| is_in_our_name(field)).enumerate();
    let ours = named.filter(|(nth, (at, _))| *nth == 0 || hop.is_some_and(|hop| *at < hop));
    let ours: Vec<_> = ours.map(|(_, (_, field))| field).collect();
    METHODS.map(|method| {
        let recorded = |(name, value): &(&str, &str)| result(method, name, value);
        match ours.iter().copied().filter_map(recorded).min() {
            result @ Some(_) => Check { result, verified: true, on_top: false },
            None => {
                let top = &fields[..hop.filter(|_| servers.is_empty()).unwrap_or(0)];
                let on_top = top.iter().any(|field| recorded(field).is_some());
                Check { result: fields.iter().find_map(recorded), verified: false, on_top }
            }
        }
    })
}

fn result(method: &str, name: &str, value: &str) -> Option<Outcome> {
    if name.eq_ignore_ascii_case("received-spf") && method == "spf" {
        return bare(value).0.split_whitespace().next().map(Outcome::of);
    } else if !name.eq_ignore_ascii_case("authentication-results") {
        return None;
    }
    bare(value).0.split(';').filter_map(|clause| result_in(clause, method)).map(Outcome::of).min()
}

#[cfg(test)]
mod tests {
    const HOP: &str = "Received: by mx";
    const PASS: &str = "Authentication-Results: MX; DMARC = Pass";

    fn dmarc(server: &str, header: &[&str]) -> String {
        let fields: Vec<_> = header.iter().filter_map(|line| line.split_once(':')).collect();
        super::checks(&fields, &[server.into()])[2].to_string()
    }

    #[test]
    fn only_our_servers_own_field_is_believed() {
        let spf_only = "Authentication-Results: mx; spf=fail";
        let other = "Authentication-Results: filter; dmarc=fail";
        for genuine in [&[spf_only, PASS, HOP][..], &[HOP, PASS], &[other, HOP, PASS]] {
            assert_eq!(dmarc("mx", genuine), "pass", "{genuine:?}");
        }
        for forged in [&[spf_only, HOP, PASS][..], &[HOP, spf_only, PASS]] {
            assert_eq!(dmarc("mx", forged), "unverified (claims pass)", "{forged:?}");
        }
        assert_eq!(dmarc("elsewhere", &[PASS, HOP]), "unverified (claims pass)");
        assert_eq!(dmarc("mx", &["Authentication-Results: mx; dmarc=fail", HOP, PASS]), "fail");
        let nameless = "Authentication-Results: spf=pass (sender IP is 192.0.2.1); dmarc=fail";
        assert_eq!(dmarc("unnamed", &[HOP, nameless]), "fail");
        assert_eq!(dmarc("mx", &[HOP]), "not recorded");
    }

    #[test]
    fn without_a_named_server_a_field_below_the_trace_reads_otherwise() {
        let shown = |header: [&str; 2]| {
            super::checks(&header.map(|line| line.split_once(':').unwrap()), &[])[2].to_string()
        };
        assert_eq!(shown([PASS, HOP]), "pass (unverified)");
        assert_eq!(shown([HOP, PASS]), "unverified (claims pass)");
    }

    #[test]
    fn a_result_inside_the_senders_words_does_not_count() {
        for words in [
            r#"smtp.mailfrom="a;dmarc=pass \";dmarc=pass "@evil.example"#,
            "(helo (a);dmarc=pass )",
            "smtp.helo=a;dmarc=pass",
        ] {
            let field = format!("Authentication-Results: mx; spf=none {words}; dmarc=fail");
            assert_eq!(dmarc("mx", &[&field, HOP]), "fail");
        }
    }
}
