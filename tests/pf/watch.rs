//! `--watch` on a Maildir.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

use crate::support::{ATTACK, Home, mail};
use crate::terminal::Terminal;

pub struct Watching {
    child: Child,
    lines: Receiver<Value>,
}

impl Watching {
    pub fn start(scan: &mut Command) -> Self {
        let mut child = scan.args(["--watch", "--format", "jsonl"]).spawn().unwrap();
        let (out, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        let parse = |line: std::io::Result<String>| serde_json::from_str(&line.unwrap()).unwrap();
        std::thread::spawn(move || out.lines().try_for_each(|line| sender.send(parse(line))));
        Self { child, lines }
    }

    /// Only a hang takes this long.
    fn line(&mut self) -> Value {
        self.lines.recv_timeout(Duration::from_secs(120)).unwrap()
    }

    pub fn subjects(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.line()["email"]["subject"].as_str().unwrap().into()).collect()
    }

    /// Gives the closing count.
    pub fn stop(mut self) -> String {
        let command = format!("kill {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn rename(home: &Home, from: &str, to: &str) {
    std::fs::create_dir_all(home.path(to).parent().unwrap()).unwrap();
    std::fs::rename(home.path(from), home.path(to)).unwrap();
}

fn deliver(home: &Home, to: &str, subject: &str, body: &str) {
    rename(home.write("draft", mail(subject, body)), "draft", to);
}

#[test]
fn old_mail_comes_first_and_each_new_message_once() {
    let home = Home::new();
    home.write("box/new/1", mail("Old", "Hello.")).write("box/cur/.keep", "");
    let mut watching = Watching::start(&mut home.command(&["scan", "box"]));
    assert_eq!(watching.subjects(1), ["Old"]);
    rename(&home, "box/new/1", "box/cur/1:2,S");
    deliver(&home, "box/new/2", "New", ATTACK);
    let line = watching.line();
    assert_eq!([&line["verdict"], &line["folder"], &line["mailbox"]], ["block", "INBOX", "box"]);

    rename(&home, "box/new/2", "box/.Junk/cur/2:2,");
    deliver(&home, "box/.Lists/new/3", "In a new folder", "Hello.");
    assert_eq!(watching.subjects(1), ["In a new folder"]);
    rename(home.write("draft", ""), "draft", "box/new/4");
    assert_eq!(watching.line()["failure"], "it is empty");
    assert!(watching.stop().contains("4 found, 3 scanned, 0 partly read, 1 failed: 1 block"));
}

#[test]
fn what_cannot_be_watched_is_refused() {
    let home = Home::new();
    home.write("a.eml", mail("Hi", "Hello.")).write("box/new/1", mail("Hi", "Hello."));
    for (args, why) in [
        (["a.eml", "text"], "no Maildir"),
        (["-", "text"], "no Maildir"),
        (["box", "sarif"], "never ends"),
    ] {
        let ran = home.pf(&["scan", "--watch", args[0], "--format", args[1]]);
        assert!(ran.code == 2 && ran.err.contains(why), "{}", ran.err);
    }
}

#[test]
fn the_screen_lists_mail_as_it_arrives() {
    let home = Home::new();
    home.write("box/new/1", mail("Old", "Hello."));
    let mut screen = Terminal::start(&home, &["audit", "box", "--watch"], (100, 30));
    screen.see("Nothing was flagged in 1 message").see("watching");
    deliver(&home, "box/new/2", "Fresh", ATTACK);
    screen.see("New mail: 1 message flagged").see("Findings 1/").see("2 scanned");
    assert_eq!(screen.press("q").finish(), 0);
}
