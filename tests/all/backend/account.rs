//! A Codex that is signed in with ChatGPT, and so asks its servers about the account. The scripted model plays them.

use std::fs;

use codex_orchestrator::backend::codex::{Config, quota_interval};
use codex_orchestrator::backend::{Backend, ChatEvent, Event};
use codex_orchestrator::model::chat::{Credits, ErrorKind, Link, Outcome};
use serde_json::json;

use super::Rig;
use super::link::last_link;
use crate::lab::{Reply, Stage, flow, wait_for};

/// In seconds since 1970.
const RESET: i64 = 2_000_000_000;
const ADDRESS: &str = "user@example.com";
/// An unsigned token whose claims are that address, and the made-up account `a` of the user `u`.
const TOKEN: &str = "e30.eyJlbWFpbCI6InVzZXJAZXhhbXBsZS5jb20iLCJodHRwczovL2FwaS5vcGVuYWkuY29tL2F1dGgiOnsiY2hhdGdw\
                     dF9wbGFuX3R5cGUiOiJwbHVzIiwiY2hhdGdwdF9hY2NvdW50X2lkIjoiYSIsImNoYXRncHRfdXNlcl9pZCI6InUifX0.c2ln";
/// The same account on an enterprise plan, whose administrator can set requirements.
const ENTERPRISE_TOKEN: &str = "e30.eyJodHRwczovL2FwaS5vcGVuYWkuY29tL2F1dGgiOnsiY2hhdGdwdF9wbGFuX3R5cGUiOiJlbnRlcn\
                                ByaXNlIiwiY2hhdGdwdF9hY2NvdW50X2lkIjoiYSIsImNoYXRncHRfdXNlcl9pZCI6InUifX0.c2ln";

fn set_account(stage: &Stage, status: u16) {
    let origin = format!("https://{}", stage.model.address);
    let account = json!({"id": "a", "workspace_backend_origin": origin, "account_routing_override": "NO_CONSTRAINT"});
    stage.model.set_page("/accounts/check", status, json!({"accounts": [account]}));
}

fn set_usage(stage: &Stage, percent: u8) {
    let window =
        json!({"used_percent": percent, "limit_window_seconds": 18_000, "reset_after_seconds": 1, "reset_at": RESET});
    let limit = json!({"allowed": true, "limit_reached": false, "primary_window": window});
    stage.model.set_page("/usage", 200, json!({"plan_type": "plus", "rate_limit": limit}));
}

fn used(rig: &Rig) -> Vec<f64> {
    let quota = |event| if let Event::Quota(quota) = event { Some(quota.windows) } else { None };
    rig.events().into_iter().filter_map(quota).flatten().map(|window| window.used_percent).collect()
}

fn signed_in(mut stage: Stage, account_status: u16) -> Stage {
    let port = stage.model.address.port();
    set_account(&stage, account_status);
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
    log_in(&stage, TOKEN);
    stage
}

fn log_in(stage: &Stage, token: &str) {
    let tokens = json!({"id_token": token, "access_token": token, "refresh_token": "none", "account_id": "a"});
    let login = json!({"tokens": tokens, "last_refresh": chrono::Utc::now()});
    fs::write(stage.dir.join("codex/auth.json"), login.to_string()).unwrap();
}

#[test]
fn a_run_leaves_the_address_and_the_token_nowhere() {
    let stage = signed_in(Stage::quiet(), 200);
    let ended = stage.run(&flow("start A B stop")).exits(0);
    assert_eq!(stage.order(), "A B");
    let files = ignore::Walk::new(stage.dir.join("data")).flatten().filter_map(|entry| fs::read(entry.path()).ok());
    let mut texts: Vec<String> = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
    assert!(texts.iter().any(|text| text.contains("Answer 0.")), "the data file is among them");

    let rig = Rig::on(&stage);
    let info = rig.ok(rig.it.ready());
    assert_eq!(info.account_name.as_deref(), Some("User"));
    texts.extend([ended.out, ended.err, format!("{info:?}")]);
    assert!(texts.iter().all(|text| !text.contains(ADDRESS) && !text.contains(TOKEN)));
}

#[test]
fn the_reserve_holds_from_the_first_turn_and_a_quota_that_comes_back_shortens_the_wait() {
    let stage = signed_in(Stage::quiet(), 200);
    set_usage(&stage, 95);
    let workflow = flow("start A stop").limits(json!({"reserve_percent": 10})).workflow();
    let project = crate::window::draw(&stage, "Shop", workflow, false);
    let service = stage.service();
    let wait = || service.handle.view().projects[&project].state.run.as_ref()?.quota_wait;
    service.handle.start_run(project.clone(), None, Some("Go.".into())).wait().unwrap();
    wait_for("the wait", || wait() == Some(RESET * 1000));
    set_usage(&stage, 5);
    wait_for("a shorter wait", || {
        service.handle.codex_ready().wait().unwrap();
        wait().is_some_and(|until| until < RESET * 1000)
    });
    assert_eq!(stage.model.count(), 0);
}

#[test]
fn a_start_reads_the_quota_once_and_reports_no_codex_that_is_half_known() {
    let stage = signed_in(Stage::quiet(), 200);
    set_usage(&stage, 30);
    let rig = Rig::on(&stage);
    let info = rig.ok(rig.it.ready());
    rig.ok(rig.it.ready());
    wait_for("the figure", || used(&rig).contains(&30.0));
    assert_eq!(stage.model.visits("/usage"), 1);
    for event in rig.events() {
        if let Event::Link(Link::Up(reported)) = event {
            assert_eq!(reported, info);
        }
    }
}

#[test]
fn the_quota_is_read_again_unasked_every_three_minutes() {
    assert_eq!(quota_interval(codex_orchestrator::backend::PATIENCE), std::time::Duration::from_mins(3));
    let stage = signed_in(Stage::quiet(), 200);
    set_usage(&stage, 30);
    let rig = Rig::with(&stage, Config { patience: std::time::Duration::from_secs(6), ..super::config(&stage) });
    rig.ok(rig.it.ready());
    wait_for("the first figure", || used(&rig).contains(&30.0));
    set_usage(&stage, 40);
    wait_for("the next figure", || used(&rig).contains(&40.0));
}

#[test]
fn one_models_limit_neither_counts_nor_hides_the_main_one() {
    let script = |_: &_| Reply::from("Done.").with_quota(40, RESET).with_limit("codex-other", 100, RESET);
    let stage = signed_in(Stage::new(script), 200);
    set_usage(&stage, 30);
    let rig = Rig::on(&stage);
    rig.ok(rig.it.ready());
    set_usage(&stage, 40);
    rig.turn(&rig.chat(), "m");
    wait_for("the main limit", || used(&rig).contains(&40.0));
    assert!(!used(&rig).contains(&100.0), "{:?}", used(&rig));
}

#[test]
fn a_window_that_the_account_no_longer_has_is_forgotten() {
    let stage = signed_in(Stage::quiet(), 200);
    let window =
        json!({"used_percent": 100, "limit_window_seconds": 604_800, "reset_after_seconds": 1, "reset_at": RESET});
    let limit = json!({"allowed": false, "limit_reached": true, "secondary_window": window});
    stage.model.set_page("/usage", 200, json!({"plan_type": "plus", "rate_limit": limit}));
    let rig = Rig::on(&stage);
    rig.ok(rig.it.ready());
    wait_for("the weekly limit", || used(&rig).contains(&100.0));

    set_usage(&stage, 5);
    wait_for("the new plan's limit", || {
        rig.ok(rig.it.ready());
        used(&rig).contains(&5.0)
    });
    assert_eq!(used(&rig).last(), Some(&5.0));
}

#[test]
fn every_limit_and_the_credits_are_read() {
    let stage = signed_in(Stage::quiet(), 200);
    let limit = |percent: u8| {
        let window = json!({"used_percent": percent, "limit_window_seconds": 18_000, "reset_after_seconds": 1, "reset_at": RESET});
        json!({"allowed": true, "limit_reached": false, "primary_window": window})
    };
    let usage = json!({
        "plan_type": "plus",
        "rate_limit": limit(30),
        "additional_rate_limits": [{"limit_name": "Fast model", "metered_feature": "codex_fast", "rate_limit": limit(80)}],
        "credits": {"has_credits": true, "unlimited": false, "balance": "1249.75"},
    });
    stage.model.set_page("/usage", 200, usage);
    let rig = Rig::on(&stage);
    rig.ok(rig.it.ready());

    let others = rig.next(|event| if let Event::OtherLimits(others) = event { Some(others.clone()) } else { None });
    let (name, windows) = &others.of_models[0];
    assert_eq!((used(&rig), name.as_str(), windows[0].used_percent), (vec![30.0], "Fast model", 80.0));
    assert_eq!(others.credits, Some(Credits::Balance(1250)));
}

#[test]
fn servers_that_are_out_of_reach_are_waited_for() {
    let stage = signed_in(Stage::quiet(), 503);
    let rig = Rig::on(&stage);
    assert!(rig.ok(rig.it.ready()).signed_in);
    let chat = rig.chat();
    let outcome = rig.turn(&chat, "m").outcome;
    assert!(matches!(&outcome, Outcome::Failed(error) if error.kind == ErrorKind::Passing), "{outcome:?}");
    assert_eq!(rig.ok(rig.it.history(&chat, None, 9)).turns.len(), 1);
}

#[test]
fn a_login_that_is_refused_counts_as_signed_out() {
    let stage = signed_in(Stage::quiet(), 503);
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    set_account(&stage, 401);
    let outcome = rig.turn(&chat, "m").outcome;
    assert!(matches!(&outcome, Outcome::Failed(error) if error.kind == ErrorKind::Login), "{outcome:?}");

    let rig = Rig::on(&stage);
    assert_eq!(rig.error(rig.it.ready()).msg.key, "codex-signed-out");
    assert!(matches!(last_link(&rig), Link::Up(info) if !info.signed_in));
}

#[test]
fn a_token_server_that_is_out_of_reach_is_named_and_waited_for() {
    let stage = signed_in(Stage::quiet(), 503);
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    stage.model.set_page("/token", 503, json!({}));
    set_account(&stage, 401);
    let outcome = rig.turn(&chat, "m").outcome;
    assert!(matches!(&outcome, Outcome::Failed(error) if error.kind == ErrorKind::Passing), "{outcome:?}");

    let refusal = stage.run(&flow("start A stop")).exits(1).err;
    assert!(refusal.contains("token server") && refusal.contains("503"), "{refusal}");
}

#[test]
fn where_the_administrator_forbids_never_a_turn_runs_and_its_approvals_are_declined() {
    let stage = Stage::new(|request| match request.after_tool() {
        false => Reply::escalate("touch ../outside", "It has to go there."),
        true => "Done.".into(),
    });
    let stage = signed_in(stage, 200);
    log_in(&stage, ENTERPRISE_TOKEN);
    let contents = "allowed_approval_policies = ['untrusted', 'on-request']";
    let requirements = json!({"enterprise_managed": [{"id": "rules", "name": "Rules", "contents": contents}]});
    stage.model.set_page("/config/bundle", 200, json!({"requirements_toml": requirements}));
    let rig = Rig::on(&stage);
    rig.send(&rig.chat(), "m");
    rig.next_in_chat(|event| {
        matches!(event, ChatEvent::ToolFailed(why) if why.key == "codex-approval-declined").then_some(())
    });
    assert_eq!(rig.report().outcome, Outcome::Answer("Done.".into()));
    assert!(!stage.dir.join("outside").exists());
}
