//! Approvals and questions: answered on their card, or declined with a line in the log.

use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::model::project::Access;

use egui::{Key, Modifiers};
use serde_json::json;

use super::{ChatWindow, draft};
use crate::lab::processes::signal;
use crate::lab::{Gate, Reply, Stage, flow};

/// A model that makes the call that the message names, and answers with the tool's result.
fn calling() -> Stage {
    let stage = Stage::new(|request| {
        let options = json!([{"label": "Red", "description": "Warm."}, {"label": "Blue", "description": "Cold."}]);
        let question = json!({"id": "colour", "header": "Colour", "question": "Which colour?", "options": options});
        let (text, mode) = (
            request.last_user(),
            json!({"mode": "url", "url": "https://shop.example/pay", "elicitationId": "pay", "message": "Pay."}),
        );
        match (request.tool_result(), text.rsplit(char::is_whitespace).next().unwrap()) {
            (Some(result), _) => Reply::from(result),
            (_, "patch") => Reply::add_file("../patched", "new line"),
            (_, "network") => {
                Reply::tool("request_permissions", json!({"permissions": {"network": {"enabled": true}}}))
            }
            (_, "question") => Reply::tool("message_user.request_user_input", json!({"questions": [question]})),
            (_, "page") => Reply::tool("mcp__shop.ask", mode),
            (_, "form") => {
                let schema = json!({"type": "object", "properties": {"count": {"type": "integer", "title": "Count"}}});
                Reply::tool("mcp__shop.ask", json!({"message": "How many?", "requestedSchema": schema}))
            }
            (_, name) => Reply::escalate(&format!("touch ../{name}"), "It has to go there."),
        }
    });
    stage.configure("features.default_mode_request_user_input = true");
    stage
}

fn told(outcome: Outcome) -> String {
    let Outcome::Answer(text) = outcome else { panic!("{outcome:?}") };
    text
}

#[test]
fn what_is_allowed_in_a_chat_stays_allowed_after_codex_has_let_it_go() {
    let stage = calling();
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("again");
    chat_window.window.click("Allow in this chat");
    chat_window.ended(1);
    let chat = chat_window.window.handle.view().chats.shown.clone().unwrap();
    let mut other = stage.other_client();
    crate::lab::wait_for("the chat to be let go", || other.take(&chat));
    drop(other);
    std::fs::remove_file(stage.project.join("again")).unwrap();
    chat_window.say("again");
    chat_window.ended(2);
    assert!(stage.project.join("again").exists());
    chat_window.say("other");
    chat_window.window.wait_for("touch ../other");
    chat_window.window.wait_for("Allow in this chat");
}

#[test]
fn a_command_runs_only_on_a_deliberate_yes() {
    let stage = calling();
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("declined");
    chat_window.window.wait_for("Builder asks to run a command");
    chat_window.window.expect(|window| {
        ["It has to go there.", "touch ../declined", "Needs you"].iter().all(|text| window.shows(text))
    });
    chat_window.window.write("y ");
    chat_window.window.key(Modifiers::NONE, Key::Space);
    assert_eq!((draft(&chat_window.window), chat_window.window.handle.view().requests.len()), ("y ".into(), 1));
    chat_window.window.click("Decline");
    chat_window.ended(1);

    chat_window.say("cancelled");
    chat_window.window.click("Decline and interrupt");
    assert_eq!(chat_window.ended(2), Outcome::Interrupted);

    chat_window.say("allowed");
    chat_window.window.wait_for("Allow in this chat");
    for _ in 0..4 {
        chat_window.window.key(Modifiers::SHIFT, Key::Tab);
    }
    chat_window.window.key(Modifiers::NONE, Key::Enter);
    chat_window.ended(3);
    let made = ["declined", "cancelled", "allowed"].map(|name| stage.project.join(name).exists());
    assert_eq!((made, stage.turns().len()), ([false, false, true], 3));
    chat_window.window.wait_for("You allowed it");
}

#[test]
fn every_other_kind_of_request_is_answered_on_its_card() {
    let stage = calling();
    let server = json!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/backend/asking_tool.js"));
    stage.configure(&format!(
        "features.default_mode_request_user_input = true
        features.request_permissions_tool = true
        mcp_servers.shop = {{ command = {}, args = [{server}], required = true }}",
        json!(which::which("node").unwrap())
    ));
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("patch");
    chat_window.window.wait_for("Builder asks to change files");
    chat_window.window.wait_for("+new line");
    chat_window.window.click("Allow");
    chat_window.ended(1);
    assert!(stage.project.join("patched").exists());

    chat_window.say("network");
    chat_window.window.wait_for("Use the network");
    chat_window.window.click("Allow in this chat");
    assert!(told(chat_window.ended(2)).contains("session"));

    chat_window.say("question");
    chat_window.window.click("Blue");
    chat_window.window.click("Send answer");
    assert!(told(chat_window.ended(3)).contains("Blue"));

    chat_window.say("form");
    chat_window.window.fill("Count", "many");
    chat_window.window.click("Send answer");
    chat_window.window.wait_for(&codex_orchestrator::t!("codex-answer-unfit", field = "Count"));
    chat_window.window.fill("Count", "3");
    chat_window.window.click("Send answer");
    assert!(told(chat_window.ended(4)).contains("count:number=3"));

    chat_window.say("page");
    chat_window.window.wait_for("https://shop.example/pay");
    chat_window.window.click("I have been there");
    assert!(told(chat_window.ended(5)).contains("accept"));
}

#[test]
fn a_request_does_not_outlive_its_codex_and_is_declined_once_the_project_says_so() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.number {
        0 => Reply::escalate("touch ../first", "Before the crash."),
        1 => Reply::escalate("touch ../second", "After it.").after(&held),
        _ => Reply::from("I give up."),
    });
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("Go");
    chat_window.window.wait_for("Before the crash.");
    signal(stage.our_codex()[0], sysinfo::Signal::Kill);
    stage.await_requests(2);
    chat_window.window.wait_for("Follow-up from the orchestrator");
    assert!(chat_window.window.handle.view().requests.is_empty());

    let access = Access { decline_approvals: true, ..Access::default() };
    chat_window.window.handle.set_up_project(chat_window.project.clone(), "Shop".into(), access).wait().unwrap();
    gate.open();
    chat_window.window.wait_for("I give up.");
    chat_window.window.wait_for("Declined, as the project is set to do");
    assert!(!stage.project.join("first").exists() && !stage.project.join("second").exists());
}

#[test]
fn without_a_window_a_question_is_declined_with_a_line_in_the_log() {
    let stage = calling();
    let finished = stage.begin(&flow("start A"), "question").finish().exits(0);
    let notes = finished.events("note");
    assert!(
        notes
            .iter()
            .any(|note| note["message"] == "Declined, since no window is open. A has a question: Which colour?"),
        "{}",
        finished.out
    );
}

fn asking_without_waiting() -> Stage {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::tool(
            "request_user_input_async",
            json!({"questions": [{"title": "Which size?", "options": ["Small", "Large"]}]}),
        ),
        _ => Reply::from("Noted."),
    });
    stage.configure("model = 'gpt-6.3-astra'");
    stage
}

#[test]
fn a_question_that_blocks_nothing_is_an_event_of_a_run_that_finishes() {
    let ended = asking_without_waiting().run(&flow("start A stop")).exits(0);
    let asked = &ended.events("question")[0];
    assert_eq!(
        json!([asked["agent"], asked["text"], asked["options"]]),
        json!(["A", "Which size?", ["Small", "Large"]])
    );
    assert!(ended.events("needs_you").is_empty());
}

#[test]
fn a_question_that_blocks_nothing_is_answered_from_the_inbox() {
    let stage = asking_without_waiting();
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("Order a shirt");
    chat_window.ended(1);
    chat_window.window.key(Modifiers::NONE, Key::F8);
    chat_window.window.wait_for("Send reply");
    chat_window.window.click("Your reply");
    chat_window.window.write("Medium");
    chat_window.window.click("Send reply");
    chat_window.ended(2);
    assert_eq!(stage.turns().last().unwrap().last_user(), "> Which size?\n\nMedium");
    assert!(chat_window.window.handle.view().projects[&chat_window.project].state.inbox_items.is_empty());
}

#[test]
fn a_question_that_blocks_nothing_is_answered_by_a_message() {
    let stage = asking_without_waiting();
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("Order a shirt");
    chat_window.ended(1);
    chat_window.window.click("Large");
    chat_window.window.click("Large");
    chat_window.ended(2);
    assert_eq!(stage.turns().last().unwrap().last_user(), "> Which size?\n\nLarge");
    assert_eq!(stage.turns().len(), 2);
    assert!(chat_window.window.handle.view().projects[&chat_window.project].state.inbox_items.is_empty());
}
