//! What users stored with a release opens in every later one. The files in `fixtures/stored` were
//! written by that release and are never edited.

use prompt_fence::{Call, Decision, Guard};
use serde_json::json;

use crate::hook;
use crate::support::{ATTACK, Home, project};

fn v1(name: &str) -> String {
    project(&format!("tests/fixtures/stored/v1/{name}"))
}

#[test]
fn settings_that_name_a_retired_rule_still_load() {
    let home = Home::new();
    let allow = "version = 1\nauthserv = 'mx.example.com'\n[[allow]]\nsender = 'a@example.org'\n\
        rules = ['action_request.dictated_mail']\nreason = 'A list.'";
    let config = "ignore = ['action_request.dictated_mail']\nrules = ['own.toml']";
    home.write("config/prompt-fence/config.toml", config)
        .write("config/prompt-fence/own.toml", allow);
    let ran = home.pipe(&["scan", "-"], "Lunch at noon?");
    assert_eq!(ran.code, 0, "{}", ran.err);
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
fn a_first_baseline_covers_no_attack_outside_the_id_and_updates_whole() {
    let home = Home::new();
    let known = std::fs::read_to_string(v1("message.eml")).unwrap();
    home.write("changed.eml", format!("X-Note: {ATTACK}\n{known}"))
        .write("known.json", std::fs::read(v1("baseline.json")).unwrap());
    assert_eq!(home.pf(&["changed.eml", "--baseline", "known.json"]).code, 1);
    let ran = home.pf(&[&v1("message.eml"), "--baseline", "known.json", "--update-baseline"]);
    assert!(ran.code == 0 && ran.err.contains("0 added, 0 removed"), "{}", ran.err);
    let updated = home.read("known.json");
    assert!(updated.contains("\"findings\"") && !updated.contains("Urgent"), "{updated}");
}

#[test]
fn marks_and_baselines_with_findings_still_cover_their_message() {
    let v2 = |name| project(&format!("tests/fixtures/stored/v2/{name}"));
    let (home, message) = (Home::new(), v2("message.eml"));
    // The learned detector is left out: what new weights find is rightly not covered.
    let scan =
        |more: &[&str]| home.pf(&[&[&*message, "--ignore", "injection_like"], more].concat());
    assert_eq!([scan(&[]).code, scan(&["--baseline", &v2("baseline.json")]).code], [1, 0]);
    home.write(home.data("triage.sqlite"), std::fs::read(v2("triage.sqlite")).unwrap());
    let mark = scan(&["--format", "jsonl"]).json()["triage"].take();
    assert_eq!(mark, json!({"judgement": "false_alarm", "note": "a drill"}));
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

    let second = std::fs::read_to_string(project("tests/fixtures/stored/v2/hook.state")).unwrap();
    for state in [state, second] {
        let home = Home::new();
        hook::send(&home, "SessionStart", json!({"source": "startup"}));
        home.write(hook::state_file(&home), state);
        assert_eq!(hook::decision(&hook::shell(&home)), "deny");
    }
}

#[test]
fn a_rule_file_with_every_key_still_applies_alone_and_in_a_saved_guard() {
    let ran = Home::new().pf(&["rules", "test", &v1("rules.toml")]);
    assert_eq!((ran.code, ran.out.trim()), (0, "2 rules, 4 examples, 0 wrong"));
    let saved = std::fs::read_to_string(v1("guard-with-rules.json")).unwrap();
    let mut guard = Guard::restore(&saved).unwrap();
    guard.ingest("More on Project Bluebird", "second");
    assert_eq!(guard.flagged().map(|(_, name)| name).collect::<Vec<_>>(), ["first", "second"]);
}
