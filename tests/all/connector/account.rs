//! A Codex that is signed in with ChatGPT, and so asks its servers about the account. The scripted model plays them.

use std::fs;

use codex_orchestrator::connector::Connector;
use codex_orchestrator::model::chat::{ErrorKind, Link, Outcome};
use serde_json::json;

use super::Rig;
use super::link::last_link;
use crate::lab::{Stage, flow};

const ADDRESS: &str = "user@example.com";
/// An unsigned token whose claims are that address, and the made-up account `a` of the user `u`.
const TOKEN: &str = "e30.eyJlbWFpbCI6InVzZXJAZXhhbXBsZS5jb20iLCJodHRwczovL2FwaS5vcGVuYWkuY29tL2F1dGgiOnsiY2hhdGdw\
                     dF9wbGFuX3R5cGUiOiJwbHVzIiwiY2hhdGdwdF9hY2NvdW50X2lkIjoiYSIsImNoYXRncHRfdXNlcl9pZCI6InUifX0.c2ln";

fn signed_in(account_status: u16) -> Stage {
    let mut stage = Stage::quiet();
    let port = stage.model.address.port();
    stage.model.set_account_status(account_status);
    // The turns of a provider that passes for ChatGPT's own depend on the account's servers, and go to them by HTTPS.
    let own = format!(
        "model_providers.scripted.name = 'OpenAI'
        model_providers.scripted.base_url = 'http://127.0.0.1:{port}/backend-api/codex'"
    );
    stage.configure(&format!(
        "model_providers.scripted.requires_openai_auth = true
        chatgpt_base_url = 'http://127.0.0.1:{port}/'
        {}",
        if account_status == 200 { "" } else { &own }
    ));
    stage.set("CODEX_REFRESH_TOKEN_URL_OVERRIDE", format!("http://127.0.0.1:{port}/token"));
    let tokens = json!({"id_token": TOKEN, "access_token": TOKEN, "refresh_token": "none", "account_id": "a"});
    let login = json!({"tokens": tokens, "last_refresh": chrono::Utc::now()});
    fs::write(stage.dir.join("codex/auth.json"), login.to_string()).unwrap();
    stage
}

#[test]
fn a_run_leaves_the_address_and_the_token_nowhere() {
    let stage = signed_in(200);
    let ended = stage.run(&flow("start A B stop")).exits(0);
    assert_eq!(stage.order(), "A B");
    let files = ignore::Walk::new(stage.dir.join("data")).flatten().filter_map(|entry| fs::read(entry.path()).ok());
    let mut texts: Vec<String> = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
    assert!(texts.iter().any(|text| text.contains("Answer 0.")), "the data file is among them");

    let rig = Rig::on(&stage);
    texts.extend([ended.out, ended.err, format!("{:?}", rig.ok(rig.it.ready()))]);
    assert!(texts.iter().all(|text| !text.contains(ADDRESS) && !text.contains(TOKEN)));
}

#[test]
fn servers_that_are_out_of_reach_are_waited_for() {
    let stage = signed_in(503);
    let rig = Rig::on(&stage);
    assert!(rig.ok(rig.it.ready()).signed_in);
    let chat = rig.chat();
    let outcome = rig.turn(&chat, "m").outcome;
    assert!(matches!(&outcome, Outcome::Failed(error) if error.kind == ErrorKind::Passing), "{outcome:?}");
    assert_eq!(rig.ok(rig.it.history(&chat, None, 9)).turns.len(), 1);
}

#[test]
fn a_login_that_is_refused_counts_as_signed_out() {
    let stage = signed_in(503);
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    stage.model.set_account_status(401);
    let outcome = rig.turn(&chat, "m").outcome;
    assert!(matches!(&outcome, Outcome::Failed(error) if error.kind == ErrorKind::Login), "{outcome:?}");

    let rig = Rig::on(&stage);
    assert_eq!(rig.error(rig.it.ready()).msg.key, "codex-signed-out");
    assert!(matches!(last_link(&rig), Link::Up(info) if !info.signed_in));
}
