//! Codex homes as people have them: with a second provider, tool servers, hooks and mistakes.

use codex_orchestrator::backend::{Backend, TurnSetup};
use codex_orchestrator::base::ChatId;
use serde_json::{Value, json};

use super::Rig;
use crate::lab::{Finished, Gate, Model, Reply, Stage, flow};

fn add_local_provider(stage: &Stage, more: &str) -> Model {
    let local = Model::start(|_| "From the local model.".into());
    let address = local.address;
    stage.configure(&format!("model_providers.local = {{ name = 'local', base_url = 'http://{address}/v1' }}\n{more}"));
    local
}

/// A chat that another client has begun, and has let go.
fn foreign_chat(stage: &Stage, provider: &str, model: &str) -> ChatId {
    let mut client = stage.other_client();
    let config = json!({"model_reasoning_effort": "high"});
    let params = json!({"cwd": stage.project, "modelProvider": provider, "model": model, "config": config});
    let chat = client.call("thread/start", params)["thread"]["id"].as_str().unwrap().into();
    client.turn(&chat, "Private.");
    chat
}

/// The model and the effort of each request.
fn choices(model: &Model) -> Vec<Value> {
    model.requests().iter().map(|request| json!([request.body["model"], request.body["reasoning"]["effort"]])).collect()
}

fn notes_with(ended: &Finished, words: &str) -> usize {
    ended.events("note").iter().filter(|note| note["message"].as_str().unwrap().contains(words)).count()
}

#[test]
fn an_adopted_chat_and_its_copies_stay_with_their_provider_model_and_effort() {
    let stage = Stage::quiet();
    let local = add_local_provider(&stage, "");
    let chats = [foreign_chat(&stage, "local", "small"), foreign_chat(&stage, "scripted", "gpt-5.5")];
    let rig = Rig::on(&stage);
    for chat in chats {
        let turn = rig.turn(&chat, "adopted").turn;
        let rewound = rig.ok(rig.it.fork(&chat, Some(turn)));
        let copy = rig.ok(rig.it.fork(&rewound, None));
        rig.turn(&rewound, "rewound");
        rig.ok(rig.it.release(&copy));
        rig.turn(&copy, "copied");
    }
    assert_eq!(choices(&local), vec![json!(["small", "high"]); 4]);
    assert_eq!(choices(&stage.model), vec![json!(["gpt-5.5", "high"]); 4]);
}

#[test]
fn an_effort_that_the_model_lacks_gives_way_to_the_next_lower_one() {
    let stage = Stage::quiet();
    stage.configure("model = 'gpt-5.5'\nmodel_reasoning_effort = 'ultra'");
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    rig.turn(&chat, "configured");
    for effort in ["low", "minimal"] {
        rig.turn_with(&chat, effort, TurnSetup { effort: Some(effort.into()), ..rig.setup() });
    }
    assert_eq!(choices(&stage.model), ["xhigh", "low", "medium"].map(|effort| json!(["gpt-5.5", effort])));
}

#[test]
fn a_broken_configuration_is_named_with_its_line() {
    let stage = Stage::quiet();
    for mistake in ["model_providers.old = { name = 'old', wire_api = 'chat' }", "x = = 3"] {
        stage.configure(mistake);
        let line = std::fs::read_to_string(stage.dir.join("codex/config.toml")).unwrap().lines().count();
        let refusal = stage.run(&flow("start A stop")).exits(1).err;
        assert!(refusal.contains(&format!("config.toml:{line}:")), "{refusal}");
    }
    assert_eq!(stage.model.count(), 0);
}

#[test]
fn a_slow_tool_server_is_waited_for_and_each_failure_and_warning_is_told_once() {
    let stage = Stage::new(|request| match request.after_tool() {
        false => Reply::tool("mcp__shop.order", json!({})),
        true => "Done.".into(),
    });
    let server = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/backend/asking_tool.js");
    let arguments = json!(["-c", r#"sleep 2; exec "$0" "$1""#, which::which("node").unwrap(), server]);
    stage.configure(&format!(
        "mcp_servers.shop = {{ command = 'sh', args = {arguments} }}
        mcp_servers.almanac.command = 'no-such-program'
        colour_of_the_sky = 'blue'"
    ));
    let ended = stage.run(&flow("start A B stop")).exits(0);
    assert!(stage.turns().iter().all(|turn| turn.body.to_string().contains("mcp__shop")));
    for words in ["“almanac” did not start", "“order” on the tool server “shop”", "colour_of_the_sky"] {
        assert_eq!(notes_with(&ended, words), 1, "{words} in {}", ended.out);
    }
}

#[test]
fn a_server_in_the_background_does_not_hide_a_stall() {
    let stage = Stage::new(|request| match request.number {
        0 => {
            let server = "while true; do echo tick; sleep 0.2; done";
            Reply::tool("exec_command", json!({"cmd": server, "login": false, "yield_time_ms": 250}))
        }
        _ => Reply::from("Too late.").after(&Gate::default()),
    });
    let ended = stage.run(&flow("start A stop").limits(json!({"stall_seconds": 3}))).exits(3);
    assert!(notes_with(&ended, "no progress") > 0, "{}", ended.out);
}

#[test]
fn an_account_without_credit_pauses_the_run_instead_of_taking_the_failure_route() {
    let stage = Stage::new(|request| if request.number == 0 { Reply::no_credit() } else { "Done.".into() });
    let paused = stage.run(&flow("start A stop; A [Fehler] B stop")).exits(3);
    assert_eq!(paused.events("needs_you")[0]["cause"], "no_credit");
    stage.resume(&[]).exits(0);
    assert_eq!(stage.order(), "A A");
}

#[test]
fn a_provider_that_no_agent_uses_needs_no_login() {
    let stage = Stage::quiet();
    let local = add_local_provider(&stage, "model_providers.scripted.requires_openai_auth = true");
    let chat = json!({"chat": foreign_chat(&stage, "local", "small")});
    let refusal = stage.run(&flow("start A B stop").agent("A", chat.clone())).exits(1).err;
    assert!(refusal.contains("not signed in"), "{refusal}");
    stage.run(&flow("start A stop").agent("A", chat)).exits(0);
    assert_eq!((local.count(), stage.model.count()), (2, 0));
}
