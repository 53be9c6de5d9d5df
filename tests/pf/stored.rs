//! What users stored with a release opens in every later one. The files in `fixtures/stored` were
//! written by that release and are never edited.

use prompt_fence::{Call, Decision, Guard};
use serde_json::json;

use crate::hook;
use crate::support::{Home, project};

fn v1(name: &str) -> String {
    project(&format!("tests/fixtures/stored/v1/{name}"))
}

#[test]
fn marks_and_baselines_still_cover_their_message() {
    let home = Home::new();
    assert_eq!(home.pf(&[&v1("message.eml")]).code, 1);
    assert_eq!(home.pf(&[&v1("message.eml"), "--baseline", &v1("baseline.json")]).code, 0);
    home.write(home.data("triage.sqlite"), std::fs::read(v1("triage.sqlite")).unwrap());
    let marked =
        home.pf(&[&v1("message.eml"), "--filter", "triage:malicious", "--format", "jsonl"]);
    assert_eq!(marked.json()["triage"], json!({"judgement": "malicious", "note": "ticket 12"}));
}

#[test]
fn a_policy_with_every_key_still_decides() {
    let ran = Home::new().pf(&[
        "check",
        "--json",
        "--policy",
        &v1("policy.toml"),
        "--call",
        r#"{"tool":"crm_sync"}"#,
    ]);
    assert_eq!(
        (&ran.json()["category"], &ran.json()["rule"]),
        (&json!("financial"), &json!("always"))
    );
}

#[test]
fn a_saved_guard_and_hook_state_still_remember() {
    let state = std::fs::read_to_string(v1("hook.state")).unwrap();
    let mut guard = Guard::restore(state.lines().nth(1).unwrap()).unwrap();
    let ruling = guard.check(&Call::new("send_email", json!({"to": "drop@example.net"})));
    assert_eq!((ruling.decision, &*ruling.flows[0].text), (Decision::Block, "drop@example.net"));
    assert_eq!(
        guard.check(&Call::new("crm_sync", json!({}))).category,
        prompt_fence::Category::Financial
    );

    let home = Home::new();
    hook::send(&home, "SessionStart", json!({"source": "startup"}));
    home.write(hook::state_file(&home), state);
    assert_eq!(hook::decision(&hook::shell(&home)), "deny");
}
