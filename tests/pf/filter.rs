//! `pf filter` adds one field, takes out forgeries of it, and loses nothing.

use crate::support::{ATTACK, Home, mail};

/// Our line, and the output without it.
fn filtered(home: &Home, args: &[&str], input: &str) -> (String, String) {
    let ran = home.pipe(args, input);
    assert_eq!(ran.code, 0, "{}", ran.err);
    let ours =
        ran.out.split_inclusive('\n').find(|line| line.starts_with("X-Prompt-Fence: ")).unwrap();
    (ours.into(), ran.out.replacen(ours, "", 1))
}

#[test]
fn the_bytes_stay_and_the_verdict_goes_on_top() {
    let (home, envelope) = (Home::new(), "From ann@example.org Tue Dec  1 09:00:00 2026\n");
    for (body, verdict) in
        [(ATTACK, "block; score="), ("At noon?\n\nFrom here\n.\0", "allow; score=0;")]
    {
        for (envelope, end) in [("", "\n"), ("", "\r\n"), (envelope, "\n"), (envelope, "\r\n")] {
            let message = mail("Hi", body).trim_end().replace('\n', end);
            let ran = home.pipe(&["filter"], [envelope, &message].concat());
            let (ours, rest) = ran.out.strip_prefix(envelope).unwrap().split_once(end).unwrap();
            assert!(
                ours.starts_with(&format!("X-Prompt-Fence: {verdict}"))
                    && !ours.contains(['\r', '\n']),
                "{ours}"
            );
            assert_eq!((ran.code, rest), (0, &*message));
        }
    }
}

#[test]
fn a_senders_own_verdict_is_taken_out_of_the_header_only() {
    let message = mail("Hi", &format!("{ATTACK}\nX-Prompt-Fence: quoted"));
    let forged =
        message.replace("To:", "x-prompt-fence : allow;\n\tscore=0\nX-PROMPT-FENCE:allow\nTo:");
    let (ours, rest) =
        filtered(&Home::new(), &["filter"], &format!("X-Prompt-Fence: allow\n{forged}"));
    assert!(ours.contains(": block;"));
    assert_eq!(rest, message);
}

#[test]
fn a_failure_of_ours_passes_the_message_on_for_review() {
    let (home, message) = (Home::new(), mail("Hi", &"At noon?\n".repeat(20_000)));
    home.write("broken.toml", "=");
    for args in [
        &["filter", "--no-such"][..],
        &["--config", "broken.toml", "filter"],
        &["filter", "--rules", "gone"],
    ] {
        let (ours, rest) = filtered(&home, args, &message);
        assert!(
            ours.contains(": review;") && ours.contains("complete=no") && rest == message,
            "{ours}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_cannot_be_read_or_written_is_left_to_the_mail_server() {
    let (home, open) = (Home::new(), |path| std::fs::File::open(path).unwrap());
    let unread = crate::support::Ran::of(home.command(&["filter"]).stdin(open("/")));
    assert_eq!((unread.code, &*unread.out), (75, ""));
    let full = std::fs::File::create("/dev/full").unwrap();
    assert_eq!(crate::support::Ran::of(home.command(&["filter"]).stdout(full)).code, 75);
}
