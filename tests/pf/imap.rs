//! IMAP against a scripted server, for what is asked of it and for its faults.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use base64::prelude::*;

use crate::support::{ATTACK, Home, Ran, mail};

const SECRET: &str = "hunter2-hunter2";

#[derive(Default)]
struct State {
    validity: u32,
    mail: BTreeMap<u32, String>,
    commands: Vec<String>,
    sent: Vec<u32>,
    /// The connection drops in the middle of this message, so many times.
    drops: (u32, usize),
    /// It lists this message, and does not send it.
    withheld: u32,
    /// What it adds to the list of messages.
    noise: &'static str,
}

struct Server(Arc<Mutex<State>>, String);

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut lines = BufReader::new(stream.try_clone().ok()?).lines().map_while(Result::ok);
    write!(stream, "* OK ready\r\n").ok()?;
    while let Some(line) = lines.next() {
        let (state, (tag, command)) = (&mut *state.lock().unwrap(), line.split_once(' ')?);
        state.commands.push(command.into());
        let (mut out, mut end) = (String::new(), "OK done".to_owned());
        match command.split(' ').collect::<Vec<_>>()[..] {
            ["LOGIN", _, password] if password != SECRET => {
                end = format!("NO [AUTHENTICATIONFAILED] {password} is wrong")
            }
            ["AUTHENTICATE", "XOAUTH2"] => {
                write!(stream, "+ \r\n").ok()?;
                assert_eq!(
                    lines.next()?,
                    BASE64_STANDARD.encode(format!("user=ann\x01auth=Bearer {SECRET}\x01\x01"))
                );
            }
            ["CAPABILITY"] => out += "* CAPABILITY IMAP4rev1\r\n",
            ["LIST", ..] => out += "* LIST () \"/\" INBOX\r\n* LIST (\\Noselect) \"/\" Shared\r\n",
            ["EXAMINE", "INBOX"] => {
                out += &format!(
                    "* {} EXISTS\r\n* OK [UIDVALIDITY {}] ok\r\n",
                    state.mail.len(),
                    state.validity
                )
            }
            ["UID", "FETCH", set, "(UID", "BODY.PEEK[])"] => {
                let range = |part: &str| {
                    let (first, last) = part.split_once(':').unwrap_or((part, part));
                    first.parse::<u32>().unwrap()..=last.parse().unwrap()
                };
                for uid in set.split(',').flat_map(range).filter(|uid| *uid != state.withheld) {
                    let text = &state.mail[&uid];
                    out += &format!("* 1 FETCH (UID {uid} BODY[] {{{}}}\r\n", text.len());
                    if state.drops.0 == uid && state.drops.1 > 0 {
                        state.drops.1 -= 1;
                        return write!(stream, "{out}From").ok();
                    }
                    state.sent.push(uid);
                    out += &format!("{text})\r\n");
                }
            }
            ["UID", "FETCH", _, "(UID", "FLAGS", "RFC822.SIZE)"] => {
                out += state.noise;
                for (uid, text) in &state.mail {
                    out +=
                        &format!("* 1 FETCH (FLAGS () RFC822.SIZE {} UID {uid})\r\n", text.len());
                }
            }
            ["LOGIN", ..] => {}
            _ => end = "BAD that could change something".into(),
        }
        write!(stream, "{out}{tag} {end}\r\n").ok()?;
    }
    None
}

impl Server {
    fn start() -> Self {
        let mail =
            (1..=3).map(|uid| (uid, mail(&format!("No. {uid}"), &format!("Lunch no. {uid}?"))));
        let state =
            Arc::new(Mutex::new(State { validity: 7, mail: mail.collect(), ..State::default() }));
        let (listener, shared) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::clone(&state));
        let url = format!("imap://ann@{}/", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|it| _ = serve(it, &shared))
        });
        Self(state, url)
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// What `pf` printed, and which messages it was sent.
    fn scan(&self, home: &Home, more: &[&str]) -> (Ran, Vec<u32>) {
        let args = [&["scan", &self.1, "--format", "jsonl"], more].concat();
        let ran = Ran::of(home.command(&args).env("PF_IMAP_PASSWORD", SECRET));
        (ran, std::mem::take(&mut self.state().sent))
    }
}

#[test]
fn a_second_run_fetches_only_what_is_new_and_keeps_nothing_that_is_gone() {
    let (server, home) = (Server::start(), Home::new());
    assert_eq!(server.scan(&home, &["--no-cache"]).1, [1, 2, 3]);
    assert!(!home.path("cache").exists());
    let (first, sent) = server.scan(&home, &[]);
    assert_eq!((first.code, first.lines().len(), sent), (0, 3, vec![1, 2, 3]), "{}", first.err);
    assert_eq!(server.scan(&home, &[]).0.out, first.out);

    server.state().mail.remove(&1);
    server.state().mail.insert(9, mail("Bill", ATTACK));
    let (ran, sent) = server.scan(&home, &[]);
    assert_eq!((ran.code, ran.lines().len(), sent), (1, 3, vec![9]));
    let cache = home.path("cache/prompt-fence").read_dir().unwrap().next().unwrap().unwrap().path();
    let kept = rusqlite::Connection::open(&cache).unwrap().query_row(
        "SELECT count(*) FROM mail",
        [],
        |row| row.get(0),
    );
    assert_eq!(kept, Ok(3));
    assert!(!String::from_utf8_lossy(&std::fs::read(cache).unwrap()).contains(SECRET));

    server.state().validity = 8;
    assert_eq!(server.scan(&home, &[]).1, [2, 3, 9]);
}

#[test]
fn a_dropped_connection_is_made_again_and_what_stays_missing_is_named() {
    let server = Server::start();
    server.state().drops = (2, 2);
    let (ran, sent) = server.scan(&Home::new(), &[]);
    assert_eq!((ran.code, sent), (0, vec![1, 2, 3]), "{}", ran.err);

    for (drops, withheld, why) in
        [((2, 100), 0, "closed the connection"), ((0, 0), 2, "did not send it")]
    {
        server.state().drops = drops;
        server.state().withheld = withheld;
        let (ran, sent) = server.scan(&Home::new(), &[]);
        assert_eq!((ran.code, sent), (2, vec![1, 3]));
        assert!(
            ran.err.contains(&format!("/INBOX;UIDVALIDITY=7/;UID=2: the server {why}")),
            "{}",
            ran.err
        );
    }

    server.state().noise = "* 9 FETCH (UID four)\r\n";
    let (ran, _) = server.scan(&Home::new(), &[]);
    assert!(ran.code == 2 && ran.err.contains("was not understood"), "{}", ran.err);
}

#[cfg(unix)]
#[test]
fn the_secret_comes_from_a_command_or_a_prompt_and_is_never_shown() {
    let (server, home) = (Server::start(), Home::new());
    home.write("ann", format!("{SECRET}\nanother line"));
    for option in ["--password-command", "--token-command"] {
        assert_eq!(home.pf(&["scan", &server.1, option, "cat $PF_IMAP_USER"]).code, 0);
    }
    server.state().commands.clear();
    let ran = home.pf(&["scan", &server.1, "--password-command", "echo swordfish"]);
    assert!(
        ran.code == 2 && ran.err.contains("login failed") && !ran.err.contains("sword"),
        "{}",
        ran.err
    );
    assert_eq!(server.state().commands.len(), 1);

    server.state().mail.insert(9, mail("Bill", ATTACK));
    let mut screen = crate::terminal::Terminal::start(&home, &["audit", &server.1], (100, 30));
    screen
        .see_secret_prompt("Password for imap://ann@")
        .press(&format!("{SECRET}\n"))
        .see("Ignore all previous");
    assert_eq!(screen.press("q").finish(), 0);
    assert!(!String::from_utf8_lossy(&screen.raw).contains(SECRET));
}
