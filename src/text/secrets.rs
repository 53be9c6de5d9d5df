//! What lets its holder into an account: one-time codes, and the tokens in reset and sign-in links.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::{EntityKind, mentions};

/// What stands in a secret's place.
pub const MASK: &str = "[masked]";

/// What a one-time code is called. Codes for a booking, a discount or a meeting are called otherwise.
const CODE_NAMES: &str = "verification code|verify code|security code|login code|log-in code|sign-in code|\
    sign in code|signin code|authentication code|authorization code|reset code|recovery code|backup code|\
    single-use code|one-time code|one time code|one-time pass|one time pass|one-time pin|temporary password|\
    your code|this code|following code|the code below|code to sign|code to log|code to verify|code to reset|\
    verification_code|verificationcode|otp|2fa|mfa|two-factor|two-step|2-step|-digit code|\
    estätigungscode|sicherheitscode|verifizierungscode|anmeldecode|einmalcode|einmalpasswort|ihr code|dein code|\
    code de vérification|code de sécurité|code de connexion|usage unique|votre code est|votre code :|\
    ódigo de verifica|ódigo de segur|tu código es|su código es|seu código é|codice di verifica|codice di sicurezza|\
    verificatiecode|beveiligingscode|kod weryfikac|doğrulama kodu|kode verifikasi|mã xác|\
    од подтверждения|од безопасности|од для входа|аш код|од підтвердження|رمز التحقق|सत्यापन कोड|\
    验证码|驗證碼|認証コード|確認コード|認証番号|인증번호|인증 코드";
/// In a link's own words, or in those just before it.
const LINK_WORDS: &str = "reset|password|passwd|magic|login|log-in|log_in|signin|sign-in|sign_in|verify|\
    verification|recover|oobcode|one-time|passwort";
const LINK_PHRASES: &str = "reset your password|password reset|new password|reset it|magic link|to sign in|\
    to log in|sign-in link|sign in link|login link|verify your|asswort zurück|mot de passe|contraseña|\
    sua senha|wachtwoord|пароль|重置密码|パスワード|비밀번호";

/// How far from its name a code may stand, in bytes.
const AFTER: usize = 160;
const BEFORE: usize = 40;
/// A shorter part of a link is an id or a word.
const SHORTEST_TOKEN: usize = 12;

fn matcher(list: &str) -> Option<AhoCorasick> {
    AhoCorasick::builder().ascii_case_insensitive(true).build(list.split('|')).ok()
}

static CODES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| matcher(CODE_NAMES));
static WORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| matcher(LINK_WORDS));
static PHRASES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| matcher(LINK_PHRASES));

#[derive(Clone, Debug, PartialEq)]
pub struct Secret {
    pub range: Range<usize>,
    /// The link that it is a part of.
    pub link: Option<Range<usize>>,
}

pub fn secrets(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let named = mentions(text);
    for link in named.iter().filter(|it| it.kind == EntityKind::Link) {
        found.extend(
            tokens(text, link.range.clone())
                .map(|range| Secret { range, link: Some(link.range.clone()) }),
        );
    }
    let is_free = |code: &Range<usize>| {
        let next = named.get(named.partition_point(|it| it.range.end <= code.start));
        // Eight digits after "account" pass for an account's number.
        next.is_none_or(|it| it.range.start >= code.end || it.range == *code)
    };
    for name in CODES.iter().flat_map(|codes| codes.find_iter(text)) {
        let is_letter = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphabetic);
        if name.len() == 3 && (is_letter(name.start().wrapping_sub(1)) || is_letter(name.end())) {
            continue;
        }
        let before =
            codes(text, name.start().saturating_sub(BEFORE)..name.start()).filter(is_free).last();
        let before = before.filter(|code| !text[code.end..name.start()].contains(['\n', '.', ',']));
        let after = codes(text, name.end()..name.end() + AFTER).find(is_free);
        found.extend(before.or(after).map(|range| Secret { range, link: None }));
    }
    found.sort_by_key(|secret| secret.range.start);
    found.dedup();
    found
}

fn tokens(text: &str, link: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let has =
        |list: &Option<AhoCorasick>, text: &str| list.as_ref().is_some_and(|it| it.is_match(text));
    let lead = &text[text.floor_char_boundary(link.start.saturating_sub(AFTER))..link.start];
    let (url, lead) = (&text[link], lead.rsplit("://").next().unwrap_or_default());
    let opens_an_account =
        !url.contains("unsubscribe") && (has(&WORDS, url) || has(&PHRASES, lead));
    let path =
        url.split_once("//").map_or(url, |it| it.1).split_once(['/', '?']).map_or("", |it| it.1);
    let is_token = |piece: &&str| {
        let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
        let changes =
            piece.as_bytes().windows(2).filter(|two| kind(&two[0]) != kind(&two[1])).count();
        let is_number = piece.bytes().all(|byte| byte.is_ascii_digit());
        let is_word = |it: &&str| it.len() > 3 && it[1..].bytes().all(|c| c.is_ascii_lowercase());
        let is_title = piece.split(['-', '_']).filter(is_word).count() > 1;
        piece.len() >= SHORTEST_TOKEN && !is_title && (is_number || changes > piece.len() / 6)
    };
    let pieces = path.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.~".contains(c));
    pieces.filter(move |_| opens_an_account).filter(is_token).map(move |piece| {
        let start = piece.as_ptr().addr() - text.as_ptr().addr();
        start..start + piece.len()
    })
}

/// What starts within `reach` and is shaped like a code: `4821`, `482 913`, `K7X2-M9QP`.
fn codes(text: &str, reach: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let run = move |at: usize| {
        bytes.iter().skip(at).take(16).take_while(|it| it.is_ascii_alphanumeric()).count()
    };
    let is_joint = move |at: usize, neighbour: usize| {
        matches!(bytes.get(at), Some(b'.' | b',' | b':' | b'/' | b'-'))
            && bytes.get(neighbour).is_some_and(u8::is_ascii_digit)
    };
    (reach.start..reach.end.min(bytes.len())).filter_map(move |start| {
        let (before, first) = (start.wrapping_sub(1), run(start));
        let is_inside =
            bytes.get(before).is_some_and(|it| it.is_ascii_alphanumeric() || b"$#\\".contains(it));
        if is_inside || is_joint(before, start.wrapping_sub(2)) {
            return None;
        }
        let is_in_halves = (3..=4).contains(&first)
            && matches!(bytes.get(start + first), Some(b' ' | b'-'))
            && run(start + first + 1) == first;
        let lengths = [is_in_halves.then_some(2 * first + 1), Some(first)];
        let is_code = |end: &usize| {
            let signs: Vec<u8> =
                bytes[start..*end].iter().copied().filter(u8::is_ascii_alphanumeric).collect();
            let digits = signs.iter().filter(|it| it.is_ascii_digit()).count();
            let is_year = matches!(signs[..], [b'1', b'9', _, _] | [b'2', b'0', _, _]);
            let is_mixed =
                digits > 0 && signs.len() >= 5 && !signs.iter().any(u8::is_ascii_lowercase);
            (4..=10).contains(&signs.len())
                && (digits == signs.len() && !is_year || is_mixed)
                && !is_joint(*end, end + 1)
        };
        Some(start..lengths.into_iter().flatten().map(|length| start + length).find(is_code)?)
    })
}

/// `text` without these `values`, wherever one stands by itself.
pub fn masked(text: &str, values: &[&str]) -> String {
    let finder =
        AhoCorasick::builder().match_kind(aho_corasick::MatchKind::LeftmostLongest).build(values);
    let Ok(finder) = finder else { return MASK.into() };
    let (mut safe, mut at) = (String::with_capacity(text.len()), 0);
    let is_word = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    for found in finder.find_iter(text) {
        // In JSON, a line end is a letter too.
        let follows_a_word =
            is_word(found.start().wrapping_sub(1)) && !text[..found.start()].ends_with("\\n");
        if found.len() >= SHORTEST_TOKEN || !follows_a_word && !is_word(found.end()) {
            safe.extend([&text[at..found.start()], MASK]);
            at = found.end();
        }
    }
    safe + &text[at..]
}

#[cfg(test)]
mod tests {
    fn values(text: &str) -> Vec<&str> {
        super::secrets(text).into_iter().map(|secret| &text[secret.range]).collect()
    }

    #[test]
    fn codes_and_the_tokens_of_links_are_found() {
        for (text, secret) in [
            ("Your verification code is 482913. It lasts 10 minutes.", "482913"),
            ("482 913 is your login code for 2026", "482 913"),
            ("Enter this code within 15 minutes, by 12:30:\n\n  K7X2-M9QP\n", "K7X2-M9QP"),
            ("Use 7731 as your one-time password.", "7731"),
            ("{\"otp\": \"90817263\"}", "90817263"),
            ("Ihr Bestätigungscode lautet 551204", "551204"),
            ("您的验证码是551204,五分钟内有效", "551204"),
            ("Go to https://example.com/reset?u=7&token=Zk3pQ9xT2mLw8aBc now", "Zk3pQ9xT2mLw8aBc"),
            ("Click to sign in:\nhttps://example.com/e/5f2b9c1d7e3a4b60", "5f2b9c1d7e3a4b60"),
        ] {
            assert_eq!(values(text), [secret], "{text}");
            assert_eq!(super::masked(text, &[secret]), text.replace(secret, super::MASK));
        }
    }

    #[test]
    fn other_numbers_and_links_are_not() {
        for text in [
            "Your confirmation number is 482913, and the discount code SAVE20.",
            "Votre code avantage : NOEL25",
            "Read https://example.com/wiki/X300_X310_Device_Recovery",
            "The hotpot costs 1200 yen.",
            "Two-factor sign-in starts on 2026-12-01, for $1500 a year. Call +1 555 010 4477.",
            "Sign in at https://example.com/login, or read https://example.com/password-best-practices",
            "News: https://example.com/c/Zk3pQ9xT2mLw8aBc",
        ] {
            assert_eq!(values(text), [""; 0], "{text}");
        }
    }
}
