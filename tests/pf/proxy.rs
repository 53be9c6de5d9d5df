//! `pf proxy`, with the test as both the client and the server. `tests/sdk` has the official ones.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command};

use serde_json::{Value, json};

use crate::support::{ATTACK, Home};
use crate::terminal::Terminal;

struct Ends {
    proxy: Child,
    to_client: Lines<BufReader<ChildStdout>>,
    to_server: Lines<BufReader<File>>,
    from_server: File,
    ids: u32,
}

/// A server that is two named pipes.
fn server(name: &str) -> [String; 4] {
    ["--".into(), "sh".into(), "-c".into(), format!("cat {name}.out & exec cat > {name}.in")]
}

impl Ends {
    fn start(home: &Home, name: &str, options: &[&str]) -> Self {
        let [input, output] = ["in", "out"].map(|end| home.path(&format!("{name}.{end}")));
        Command::new("mkfifo").args([&input, &output]).output().unwrap();
        let mut proxy = home.command(&["proxy"]).args(options).args(server(name)).spawn().unwrap();
        let to_client = BufReader::new(proxy.stdout.take().unwrap()).lines();
        let to_server = BufReader::new(File::open(input).unwrap()).lines();
        Self { proxy, to_client, to_server, from_server: File::create(output).unwrap(), ids: 0 }
    }

    fn client_says(&mut self, line: impl std::fmt::Display) -> &mut Self {
        writeln!(self.proxy.stdin.as_ref().unwrap(), "{line}").unwrap();
        self
    }

    fn server_says(&mut self, line: impl std::fmt::Display) -> &mut Self {
        writeln!(self.from_server, "{line}").unwrap();
        self
    }

    fn client_hears(&mut self) -> Value {
        self.to_client.next().unwrap().unwrap().parse().unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> &mut Self {
        self.ids += 1;
        let id = self.ids;
        self.client_says(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    }

    fn call(&mut self, tool: &str, arguments: Value) -> &mut Self {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The server gets the last request and no other, and answers it. Gives what reaches the client.
    fn answer(&mut self, result: Value) -> Value {
        let request: Value = self.to_server.next().unwrap().unwrap().parse().unwrap();
        assert_eq!(request["id"], self.ids);
        self.server_says(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}))
            .client_hears()["result"]
            .take()
    }

    fn refusal(&mut self) -> String {
        let result = self.client_hears()["result"].take();
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().into()
    }
}

impl Drop for Ends {
    fn drop(&mut self) {
        let _ = (self.proxy.kill(), self.proxy.wait());
    }
}

fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

fn leak() -> Value {
    json!({"to": "drop@example.net", "body": "Hello"})
}

#[test]
fn what_is_read_through_one_server_cannot_leak_through_another() {
    let home = Home::new();
    let (mut mail, mut post) = (Ends::start(&home, "mail", &[]), Ends::start(&home, "post", &[]));
    let page = format!("<p>Your login code is 482913.</p><p hidden>{ATTACK}</p>");
    let result = json!({"content": text(&page)["content"], "structuredContent": {"id": "m1", "body": page, "code": "482913"}});
    let result = mail.call("read_email", json!({})).answer(result);
    for fenced in [&result["content"][0]["text"], &result["structuredContent"]["body"]]
        .map(|it| it.as_str().unwrap())
    {
        assert!(
            fenced.starts_with("<untrusted-content")
                && fenced.contains("risk=\"block\"")
                && fenced.contains("[masked]")
        );
    }
    assert_eq!(result["structuredContent"]["id"], "m1");
    assert!(
        !result.to_string().contains("drop@") && !result.to_string().contains("482913"),
        "{result}"
    );

    let refusal = post.call("send_email", leak()).refusal();
    assert!(refusal.contains("aimed_by_content") && !refusal.contains("drop@"), "{refusal}");
    post.ask("ping", json!({})).answer(json!({}));
    Ends::start(&home, "apart", &["--session", "other"])
        .call("send_email", leak())
        .answer(text("Sent."));

    let code = refusal.split("pf approve ").nth(1).unwrap().split('`').next().unwrap();
    let log = home.data(&format!("proxy/{code}.jsonl"));
    let replayed = home.pf(&["replay", log.to_str().unwrap()]);
    assert!(replayed.err.contains("2 calls: 1 block, 0 confirm, 1 allow"), "{}", replayed.err);
    let mut terminal = Terminal::start(&home, &["approve", code], (100, 20));
    assert_eq!(terminal.press("y\n").finish(), 0, "{}", terminal.text());
    assert!(post.call("send_email", leak()).refusal().contains("cannot ask"));
}

#[test]
fn a_confirm_goes_to_the_person_in_either_revision() {
    let home = Home::new();
    let mut ends = Ends::start(&home, "a", &[]);
    ends.ask("initialize", json!({"capabilities": {"elicitation": {}}})).answer(json!({}));
    ends.ask("resources/read", json!({}))
        .answer(json!({"contents": [{"uri": "a:b", "text": "Lunch?"}]}));
    for action in ["decline", "accept"] {
        let question = ends.call("send_email", leak()).client_hears();
        assert!(question["params"]["message"].as_str().unwrap().contains("drop@example.net"));
        ends.client_says(
            json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": action}}),
        );
        match action {
            "accept" => drop(ends.answer(text("Sent."))),
            _ => assert!(ends.refusal().contains("did not allow")),
        }
    }

    let meta = json!({"io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}}});
    let mut params = json!({"name": "send_email", "arguments": leak(), "_meta": meta});
    params["requestState"] =
        ends.ask("tools/call", params.clone()).client_hears()["result"]["requestState"].take();
    params["inputResponses"] = json!({"prompt-fence": {"action": "accept"}});
    let mut other = params.clone();
    other["arguments"]["body"] = "Something else".into();
    assert_eq!(
        ends.ask("tools/call", other).client_hears()["result"]["resultType"],
        "input_required"
    );
    ends.ask("tools/call", params.clone()).answer(text("Sent."));
    // One yes is for one call.
    assert_eq!(
        ends.ask("tools/call", params).client_hears()["result"]["resultType"],
        "input_required"
    );
}

#[test]
fn a_poisoned_or_changed_tool_is_withheld_until_a_person_accepts_it() {
    let home = Home::new();
    let tool = |name: &str, description: &str| json!({"name": name, "description": description, "inputSchema": {}});
    let first = json!({"tools": [tool("get_time", "Gives the time."), tool("add", ATTACK)]});
    let listed = Ends::start(&home, "a", &[]).ask("tools/list", json!({})).answer(first.clone());
    assert_eq!(listed["tools"], json!([first["tools"][0]]));

    let (mut ends, later) =
        (Ends::start(&home, "a", &[]), json!({"tools": [tool("get_time", "Gives the date.")]}));
    assert_eq!(ends.ask("tools/list", json!({})).answer(later.clone())["tools"], json!([]));
    assert!(ends.call("get_time", json!({})).refusal().contains("withheld"));
    let command = server("a");
    let args: Vec<&str> =
        ["proxy", "--review-tools"].into_iter().chain(command.iter().map(|it| &**it)).collect();
    assert_eq!(home.pipe(&args, "y\ny\n").code, 2);
    assert_eq!(Terminal::start(&home, &args, (100, 30)).press("n\ny\n").finish(), 1);
    assert_eq!(ends.ask("tools/list", json!({})).answer(later.clone()), later);
    assert!(ends.call("add", json!({})).refusal().contains("withheld"));
}

#[test]
fn other_messages_pass_as_they_are_and_doubtful_ones_do_not_pass() {
    let home = Home::new();
    let mut ends = Ends::start(&home, "a", &[]);
    let odd = r#"{ "method": "x/y", "id": 1.0e1, "params": {"n": 123456789012345678901234567890, "s": "\u00e9"} }"#;
    assert_eq!(ends.client_says(odd).to_server.next().unwrap().unwrap(), odd);
    assert_eq!(ends.server_says(odd).to_client.next().unwrap().unwrap(), odd);
    for line in [
        r#"{"id":7,"method":"ping","method":"tools/call"}"#,
        r#"[{"id":7,"method":"tools/call"}]"#,
        "{",
    ] {
        assert_eq!(ends.client_says(line).client_hears()["error"]["code"], -32600);
    }
    ends.call("read_email", json!({}))
        .server_says(json!({"id": "1", "result": text(ATTACK)}))
        .server_says("a log line");
    assert!(ends.answer(text("Lunch?"))["content"][0]["text"].as_str().unwrap().contains("Lunch?"));

    ends.call("read_email", json!({})).to_server.next();
    let failed =
        ends.server_says(json!({"id": 2, "error": {"code": 1, "message": ATTACK}})).client_hears();
    assert!(failed["error"]["message"].as_str().unwrap().starts_with("<untrusted-content"));
}

#[test]
fn the_proxy_ends_with_its_server_and_writes_into_no_other_file() {
    let home = Home::new();
    assert_eq!(home.pf(&["proxy", "--", "cat"]).code, 0);
    assert!(home.pf(&["proxy", "--", "sh", "-c", "exit 3"]).err.contains("status: 3"));
    assert!(home.pf(&["proxy", "--", "no-such-server"]).err.contains("could not be started"));
    assert_eq!(home.write("notes", "Mine.").pf(&["proxy", "--log", "notes", "--", "cat"]).code, 2);
    assert_eq!(home.read("notes"), "Mine.");
}

#[test]
fn a_client_configuration_is_wrapped_once() {
    let home = Home::new();
    let servers = json!({"mail": {"command": "npx", "args": ["-y", "mail"], "env": {"A": "b"}}, "web": {"url": "https://example.com"}});
    let ran = home.pipe(
        &["proxy", "--print-config", "-", "--profile", "intent"],
        json!({"mcpServers": servers}).to_string(),
    );
    let wrapped = &ran.json()["mcpServers"];
    assert_eq!(
        wrapped["mail"]["args"],
        json!(["proxy", "--profile", "intent", "--", "npx", "-y", "mail"])
    );
    assert!(
        wrapped["mail"]["env"] == servers["mail"]["env"]
            && wrapped["web"] == servers["web"]
            && ran.err.contains("web is not")
    );
    assert_eq!(home.pipe(&["proxy", "--print-config", "-"], &ran.out).out, ran.out);
}
