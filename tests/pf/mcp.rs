//! `pf mcp`, in both protocol revisions.

use serde_json::{Value, json};

use crate::support::{ATTACK, Home};

fn request(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
}

fn tool(name: &str, arguments: Value) -> String {
    request("tools/call", json!({"name": name, "arguments": arguments}))
}

fn check() -> String {
    tool("check_action", json!({"tool": "delete_file", "args": {}}))
}

/// The answers to `lines` after the handshake.
fn talk(policy: &str, lines: &[String]) -> Vec<Value> {
    let opening =
        request("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}}));
    let input = format!(
        "{opening}\n{{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}}\n{}\n",
        lines.join("\n")
    );
    let mut answers =
        Home::new().write("p.toml", policy).pipe(&["mcp", "--policy", "p.toml"], input).lines();
    assert_eq!(answers.remove(0)["result"]["protocolVersion"], "2025-11-25");
    assert_eq!(answers.len(), lines.len());
    answers
}

fn decision(answer: &Value) -> &str {
    answer["result"]["structuredContent"]["decision"].as_str().unwrap()
}

#[test]
fn only_the_policy_lets_a_model_clear_what_it_read() {
    let lines = [
        check(),
        tool("fence_content", json!({"content": ATTACK})),
        tool("reset_session", json!({})),
        check(),
    ];
    let (kept, cleared) = (talk("", &lines), talk("allow_reset = true", &lines));
    assert_eq!(
        [decision(&kept[0]), decision(&kept[3]), decision(&cleared[3])],
        ["allow", "block", "allow"]
    );
    assert_eq!(kept[2]["result"]["isError"], true);
}

#[test]
fn a_model_can_neither_trust_text_nor_shed_it_with_a_handle() {
    let trusted =
        talk("", &[tool("fence_content", json!({"content": "Hi", "trusted": true})), check()]);
    let stale =
        talk("", &[tool("scan_content", json!({"content": ATTACK, "session": "old"})), check()]);
    assert_eq!([&trusted[0]["result"]["isError"], &stale[0]["result"]["isError"]], [true; 2]);
    assert_eq!([decision(&trusted[1]), decision(&stale[1])], ["confirm", "block"]);
}

#[test]
fn bad_messages_get_their_error_and_the_server_goes_on() {
    let lines = [
        "{".into(),
        "[]".into(),
        "x".repeat(33 << 20),
        request("nothing", json!({})),
        tool("nothing", json!({})),
        check(),
    ];
    let answers = talk("", &lines);
    let codes: Vec<_> =
        answers[..5].iter().map(|answer| answer["error"]["code"].as_i64().unwrap()).collect();
    assert_eq!(
        (codes, decision(&answers[5])),
        (vec![-32700, -32600, -32600, -32601, -32602], "confirm")
    );
}

#[test]
fn the_stateless_revision_needs_no_handshake_and_no_handle_is_not_nothing_read() {
    let meta = |version| json!({"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}});
    let lines = [
        request("server/discover", json!({"_meta": meta("2026-07-28")})),
        request("tools/list", json!({"_meta": meta("2026-07-28")})),
        request(
            "tools/call",
            json!({"_meta": meta("2026-07-28"), "name": "check_action", "arguments": {"tool": "delete_file", "args": {}}}),
        ),
        request("tools/list", json!({"_meta": meta("2099-01-01")})),
        request("tools/list", json!({})),
    ];
    let answers = Home::new().pipe(&["mcp"], lines.join("\n")).lines();
    assert_eq!(answers[0]["result"]["supportedVersions"][0], "2026-07-28");
    assert_eq!(
        (&answers[1]["result"]["resultType"], &answers[1]["result"]["cacheScope"]),
        (&json!("complete"), &json!("public"))
    );
    assert_eq!(decision(&answers[2]), "confirm");
    assert_eq!([&answers[3]["error"]["code"], &answers[4]["error"]["code"]], [-32022, -32602]);
}
