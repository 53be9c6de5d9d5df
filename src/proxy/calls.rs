//! A tool call goes to the server, to the person first, or nowhere.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Out, Pending, Proxy};
use crate::fence::random_token;
use crate::formats::json::to_json;
use crate::gate::{Call, Decision, Ruling};
use crate::mcp::CAPABILITIES_KEY;
use crate::text::excerpt;

/// Our key among a result's `inputRequests`.
const KEY: &str = "prompt-fence";
/// The oldest question is forgotten when there are more.
const MOST_OPEN: usize = 256;

struct Request {
    message: Value,
    line: String,
    call: Call,
}

#[derive(Default)]
pub struct Questions {
    /// The client has said in its handshake that it can show one.
    can_ask: bool,
    /// Each with its token, which no server can guess.
    open: Vec<(String, Request)>,
    /// Calls that were let through, and that the server has sent back for more input, with its state.
    resumable: Vec<(Call, Value)>,
}

fn shows_forms(capabilities: &Value) -> bool {
    capabilities["elicitation"]
        .as_object()
        .is_some_and(|modes| modes.is_empty() || modes.contains_key("form"))
}

fn keep<T>(list: &mut Vec<T>, item: T) {
    list.drain(..list.len().saturating_sub(MOST_OPEN));
    list.push(item);
}

impl Questions {
    pub fn is_open(&self, token: &Value) -> bool {
        token.as_str().is_some_and(|token| token.starts_with(KEY))
    }

    fn take(&mut self, is_it: impl Fn(&str, &Request) -> bool) -> Option<(String, Request)> {
        let place = self.open.iter().position(|(token, request)| is_it(token, request))?;
        Some(self.open.remove(place))
    }

    /// Takes note of a message that passes through.
    pub(super) fn overhear(&mut self, message: &Value, out: &mut Vec<Out>) {
        let params = &message["params"];
        if message["method"] == "initialize" {
            self.can_ask = shows_forms(&params["capabilities"]);
        } else if message["method"] == "notifications/cancelled"
            && let Some((token, _)) =
                self.take(|_, request| request.message["id"] == params["requestId"])
        {
            let params = json!({"requestId": token});
            out.push(Out::Client(to_json(
                &json!({"jsonrpc": "2.0", "method": message["method"], "params": params}),
            )));
        }
    }

    pub fn may_resume(&mut self, call: Call, state: Value) {
        keep(&mut self.resumable, (call, state));
    }
}

impl Request {
    /// What the client can do, if each request says so, as from revision 2026-07-28 on.
    fn capabilities(&self) -> Option<&Value> {
        self.message["params"]["_meta"].get(CAPABILITIES_KEY)
    }

    fn answer(&self, mut result: Value, kind: &str) -> Value {
        if self.capabilities().is_some() {
            result["resultType"] = kind.into();
        }
        json!({"jsonrpc": "2.0", "id": self.message["id"], "result": result})
    }
}

impl Proxy {
    pub(super) fn on_call(&mut self, mut message: Value, mut line: String) -> Result<()> {
        let params = &message["params"];
        let tool = params["name"].as_str().context("the call names no tool")?;
        ensure!(!message["id"].is_null(), "the call has no id");
        let call = Call::new(tool, params.get("arguments").cloned().unwrap_or(json!({})));
        let state = &params["requestState"];
        let asked = self.questions.take(|token, request| state == token && request.call == call);
        let mut approval = None;
        if let Some((_, asked)) = asked {
            approval = Some(params["inputResponses"][KEY]["action"] == "accept");
            message["params"] = asked.message["params"].clone();
            line = to_json(&message);
        }
        self.decide(Request { message, line, call }, approval)
    }

    /// The client's answer to one of our own questions.
    pub(super) fn on_answer(&mut self, answer: &Value) -> Result<()> {
        let Some((_, request)) = self.questions.take(|token, _| answer["id"] == token) else {
            return Ok(());
        };
        let id = request.message["id"].clone();
        if let Err(cause) = self.decide(request, Some(answer["result"]["action"] == "accept")) {
            self.out.push(Out::Client(super::error(&id, -32603, &format!("{cause:#}"))));
        }
        Ok(())
    }

    /// The gate is asked again after a yes, since more may have been read meanwhile.
    fn decide(&mut self, request: Request, approval: Option<bool>) -> Result<()> {
        if self.pins.withholds(request.call.tool())? {
            let why = "This tool is withheld, because its description was flagged or has changed. The user can review it with `pf proxy --review-tools`.";
            return self.refuse(&request, why);
        }
        let (params, resumable) = (&request.message["params"], &mut self.questions.resumable);
        let is_resumed = |(call, state): &(Call, Value)| {
            *call == request.call && *state == params["requestState"]
        };
        let goes_on = params.get("requestState").or(params.get("inputResponses")).is_some();
        if let Some(place) = resumable.iter().position(is_resumed).filter(|_| goes_on) {
            resumable.remove(place);
            self.conversation.note_resumed(&request.message)?;
            self.forward(request);
            return Ok(());
        }
        let can_ask = request.capabilities().map_or(self.questions.can_ask, shows_forms);
        let runs = |decision| match decision {
            Decision::Confirm => approval == Some(true),
            decision => decision == Decision::Allow && approval != Some(false),
        };
        let ruling = self.conversation.judge(&request.message, &request.call, runs)?;
        match (ruling.decision, approval) {
            (decision, _) if runs(decision) => self.forward(request),
            (Decision::Confirm, None) if can_ask => self.ask(request, &ruling),
            (Decision::Block, _) => {
                let code = self.conversation.code();
                self.out.push(Out::Note(format!("blocked: {}", ruling.reason)));
                let why = format!(
                    "It would {}, and the gate's rule `{}` blocks that. If what was flagged is harmless, the user can run `pf approve {code}` in a terminal.",
                    ruling.category.act(),
                    ruling.rule,
                );
                self.refuse(&request, &why)?;
            }
            (_, Some(_)) => self.refuse(&request, "The user did not allow it.")?,
            (_, None) => {
                self.out.push(Out::Note(format!(
                    "refused, as the client cannot ask: {}",
                    ruling.reason
                )));
                let why = format!(
                    "It would {}, which needs the user's yes (rule `{}`), and this client cannot ask.",
                    ruling.category.act(),
                    ruling.rule,
                );
                self.refuse(&request, &why)?;
            }
        }
        Ok(())
    }

    fn forward(&mut self, Request { message, line, call }: Request) {
        let pending = Pending { method: "tools/call".into(), call: Some(call) };
        self.pending.insert(message["id"].to_string(), pending);
        self.out.push(Out::Server(line));
    }

    /// The model reads `why`, so that holds none of a stranger's words.
    fn refuse(&mut self, request: &Request, why: &str) -> Result<()> {
        let text = format!(
            "prompt-fence did not run this call. {why} Do not work around this. Tell the user."
        );
        let answer = request.answer(
            json!({"content": [{"type": "text", "text": text}], "isError": true}),
            "complete",
        );
        self.conversation.note_refusal(&request.message, &answer)?;
        self.out.push(Out::Client(to_json(&answer)));
        Ok(())
    }

    fn ask(&mut self, request: Request, ruling: &Ruling) {
        let token = format!("{KEY}-{}", random_token());
        let message = format!(
            "{}\n\nIts arguments: {}",
            ruling.reason,
            excerpt(&request.call.args().to_string(), 2000)
        );
        let params =
            json!({"message": message, "requestedSchema": {"type": "object", "properties": {}}});
        let question = match request.capabilities() {
            Some(_) => {
                let requests = json!({KEY: {"method": "elicitation/create", "params": params}});
                request.answer(
                    json!({"inputRequests": requests, "requestState": token}),
                    "input_required",
                )
            }
            None => {
                json!({"jsonrpc": "2.0", "id": token, "method": "elicitation/create", "params": params})
            }
        };
        self.out.push(Out::Client(to_json(&question)));
        keep(&mut self.questions.open, (token, request));
    }
}
