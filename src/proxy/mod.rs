//! `pf proxy`: between an MCP client and a stdio server.
//!
//! [`calls`] puts each tool call to the gate, [`results`] fences what comes back, and [`tools`] checks and
//! pins what the server says of its tools. The [`Conversation`] is a log that several proxies share.
//! Any other message goes through as the very line that came.

mod calls;
mod conversation;
mod results;
mod tools;

use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use foldhash::HashMap;
use serde_json::{Value, json};

use self::calls::Questions;
pub use self::conversation::Conversation;
pub use self::tools::Pins;
use crate::formats::json::{self, to_json};
use crate::gate::{Call, repeats_a_key};
use crate::mcp::{Line, TOO_LONG, read_line};

/// How long a server gets to end once its input is closed.
const GRACE: Duration = Duration::from_secs(5);

enum Event {
    Client(Option<Line>),
    Server(Option<Line>),
    Signal,
}

/// A line on its way.
enum Out {
    Client(String),
    Server(String),
    /// For the person, on standard error.
    Note(String),
}

/// A request of the client's that the server has not answered.
struct Pending {
    method: String,
    call: Option<Call>,
}

pub struct Proxy {
    conversation: Conversation,
    pins: Pins,
    /// By id, as JSON.
    pending: HashMap<String, Pending>,
    questions: Questions,
    out: Vec<Out>,
}

fn error(id: &Value, code: i32, message: &str) -> String {
    let error = json!({"code": code, "message": format!("prompt-fence: {message}")});
    to_json(&json!({"jsonrpc": "2.0", "id": id, "error": error}))
}

/// The message in `line`, or why two programs might read it differently.
fn parse(line: &Line) -> Result<Value, &'static str> {
    let text = line.as_ref().map_err(|_| TOO_LONG)?;
    match json::parse(text).map_err(|_| "a message is not JSON")? {
        message if repeats_a_key(&json::mend(text), &message) => Err("a message repeats a key"),
        // Some readers end a line there, and would find a second message inside this one.
        _ if text.contains('\r') => Err("a message holds a carriage return"),
        message @ Value::Object(_) => Ok(message),
        _ => Err("a message is no object; batches are not supported"),
    }
}

impl Proxy {
    pub fn new(conversation: Conversation, pins: Pins) -> Self {
        let (pending, questions, out) = Default::default();
        Self { conversation, pins, pending, questions, out }
    }

    fn on_client(&mut self, line: Line) {
        let (parsed, Ok(text) | Err(text)) = (parse(&line), line);
        let message = match parsed {
            Ok(message) => message,
            Err(why) => {
                let id = json::salvage(&text, "id").unwrap_or_default();
                return self.out.push(Out::Client(error(&id, -32600, why)));
            }
        };
        let id = message["id"].clone();
        let handled = match message["method"].as_str() {
            Some(_) if self.pending.contains_key(&id.to_string()) => {
                Err(anyhow::anyhow!("that id is in use"))
            }
            Some("tools/call") => self.on_call(message, text),
            None if self.questions.is_open(&id) => self.on_answer(&message),
            method => {
                self.questions.overhear(&message, &mut self.out);
                let pending = method
                    .filter(|_| !id.is_null())
                    .map(|it| Pending { method: it.into(), call: None });
                self.pending.extend(pending.map(|pending| (id.to_string(), pending)));
                self.out.push(Out::Server(text));
                Ok(())
            }
        };
        if let Err(cause) = handled {
            self.out.push(Out::Client(error(&id, -32603, &format!("{cause:#}"))));
        }
    }

    fn on_server(&mut self, line: Line) {
        let (parsed, Ok(text) | Err(text)) = (parse(&line), line);
        let id =
            parsed.as_ref().map_or_else(|_| json::salvage(&text, "id"), |it| it.get("id").cloned());
        let id = id.unwrap_or_default();
        let is_request = |message: &Value| {
            message["method"].is_string()
                && message.get("result").or(message.get("error")).is_none()
        };
        if parsed.as_ref().is_ok_and(is_request) {
            return self.out.push(Out::Client(text));
        }
        // A client may take "1" for 1, so an answer that fits no request exactly must not reach it.
        let Some(pending) = self.pending.remove(&id.to_string()) else {
            let is_complaint = id.is_null()
                && parsed
                    .as_ref()
                    .is_ok_and(|it| it.get("result").is_none() && it["error"].is_object());
            let why = parsed.err().unwrap_or("an answer fits no request");
            return self.out.push(match is_complaint {
                true => Out::Client(text),
                false => Out::Note(format!("a line from the server was dropped: {why}")),
            });
        };
        let answer = parsed.map_err(anyhow::Error::msg).and_then(|mut message| {
            let is_changed = self.on_result(&pending, &mut message)?;
            Ok(if is_changed { to_json(&message) } else { text })
        });
        let withheld =
            |cause| error(&id, -32603, &format!("the server's answer is withheld: {cause:#}"));
        self.out.push(Out::Client(answer.unwrap_or_else(withheld)));
    }

    /// Carries messages until one side ends, and gives the server's status. `warn` tells the person.
    pub fn serve(mut self, mut server: Child, warn: impl Fn(String)) -> Result<ExitStatus> {
        let (events, arriving) = channel();
        listen(io::stdin(), Event::Client, events.clone());
        listen(
            server.stdout.take().context("the server has no output")?,
            Event::Server,
            events.clone(),
        );
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
            let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP])?;
            std::thread::spawn(move || {
                signals.forever().try_for_each(|_| events.send(Event::Signal))
            });
        }
        // A server that is busy and does not read must not hold up what it has already answered.
        let (mut input, (requests, queue)) =
            (server.stdin.take().context("the server has no input")?, channel::<String>());
        std::thread::spawn(move || {
            queue.iter().try_for_each(|line| input.write_all((line + "\n").as_bytes()))
        });
        let (mut requests, mut patience) = (Some(requests), GRACE);
        loop {
            let is_waiting = requests.is_some() || !self.pending.is_empty();
            match if is_waiting { arriving.recv().ok() } else { arriving.recv_timeout(GRACE).ok() }
            {
                Some(Event::Client(Some(Ok(line))) | Event::Server(Some(Ok(line))))
                    if line.is_empty() => {}
                Some(Event::Client(Some(line))) => self.on_client(line),
                Some(Event::Server(Some(line))) => self.on_server(line),
                Some(Event::Client(None)) => requests = None,
                Some(Event::Server(None)) => break,
                Some(Event::Signal) | None => {
                    patience = GRACE / 10;
                    break;
                }
            }
            for out in self.out.drain(..) {
                match out {
                    Out::Note(note) => warn(note),
                    Out::Server(line) => requests.iter().for_each(|it| _ = it.send(line.clone())),
                    Out::Client(line) if writeln!(io::stdout(), "{line}").is_err() => {
                        requests = None
                    }
                    Out::Client(_) => {}
                }
            }
        }
        drop(requests);
        let end = Instant::now() + patience;
        while server.try_wait()?.is_none() && Instant::now() < end {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = server.kill();
        Ok(server.wait()?)
    }
}

fn listen(
    input: impl Read + Send + 'static,
    event: fn(Option<Line>) -> Event,
    events: Sender<Event>,
) {
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        while let Ok(line @ Some(_)) = read_line(&mut input)
            && events.send(event(line)).is_ok()
        {}
        events.send(event(None))
    });
}
