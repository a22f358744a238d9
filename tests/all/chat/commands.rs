//! The commands on `/`, plan mode and the skills on `$`.

use std::fs;

use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::model::inbox::Cause;
use codex_orchestrator::workflow::IfHeld;
use egui::{Key, Modifiers};
use serde_json::json;

use super::{ChatWindow, draft};
use crate::lab::processes::{Signal, signal};
use crate::lab::{Gate, Reply, Stage, flow, wait_for};
use crate::sandbox::git::git;

#[test]
fn an_unknown_command_is_sent_only_when_asked_and_a_path_is_a_message() {
    let stage = Stage::quiet();
    let mut tab = ChatWindow::open(&stage);
    tab.window.write("/deploy now");
    tab.window.key(Modifiers::NONE, Key::Enter);
    tab.window.key(Modifiers::NONE, Key::Enter);
    tab.window.wait_for("/deploy is not a command");
    assert_eq!((draft(&tab.window), stage.model.count()), ("/deploy now".into(), 0));
    tab.window.click("Send as a message");
    tab.ended(1);
    tab.say("/usr/bin is full");
    tab.ended(2);
    let sent: Vec<String> = stage.turns().iter().map(|request| request.last_user()).collect();
    assert_eq!(sent, ["/deploy now", "/usr/bin is full"]);
}

#[test]
fn the_menu_works_by_keyboard_and_by_mouse() {
    let stage = Stage::quiet();
    git(&stage.project, "init");
    let mut tab = ChatWindow::open(&stage);
    tab.say("Hello");
    tab.ended(1);
    tab.say("/com");
    tab.window.wait_for("History compacted");
    tab.ended(2);

    fs::write(stage.project.join("notes.txt"), "a new line\n").unwrap();
    tab.window.write("/");
    tab.window.key(Modifiers::NONE, Key::ArrowDown);
    tab.window.key(Modifiers::NONE, Key::ArrowDown);
    tab.window.key(Modifiers::NONE, Key::Enter);
    tab.window.wait_for("+a new line");
    tab.window.click("Close");

    tab.window.until(|view| !view.models.is_empty());
    tab.say("/model");
    tab.window.click("High");
    tab.window.wait_for("Default model · High");

    tab.window.click("Message");
    tab.window.write("Still here");
    tab.window.click("Commands and skills");
    tab.window.click("/new");
    tab.window.wait("an empty chat", |window| !window.shows("Answer 0."));
    assert_eq!(draft(&tab.window), "Still here");
    assert!(stage.turns().iter().all(|request| !request.last_user().starts_with('/')));
}

#[test]
fn a_review_waits_for_the_running_turn_and_messages_wait_for_it() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| Reply::from(format!("Answer {}.", request.number)).after(&held));
    let mut tab = ChatWindow::open(&stage);
    tab.say("Build it");
    tab.say("/review the cart");
    tab.say("Fix it");
    tab.window.wait_for("Review · the cart");
    gate.open();
    tab.ended(3);

    let turns = stage.turns();
    assert!(turns[1].last_user().starts_with("the cart") && !turns[1].everything().contains("Build it"));
    assert!(turns[2].last_user() == "Fix it" && turns[2].everything().contains("Answer 1."));
    assert!(!tab.window.shows("<!--"));
}

#[test]
fn a_review_that_codex_dies_under_begins_again_once() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::from("Never.").after(&Gate::default()),
        _ => Reply::from("Nothing found."),
    });
    let mut tab = ChatWindow::open(&stage);
    tab.say("/review the cart");
    stage.await_requests(1);
    stage.our_codex().into_iter().for_each(|codex| signal(codex, Signal::Kill));
    tab.window.wait_for("Nothing found.");
    tab.window.until(|view| !view.projects[&tab.project].state.is_live());
    let asked: Vec<bool> = stage.turns().iter().map(|request| request.last_user().starts_with("the cart")).collect();
    assert_eq!(asked, [true, true]);
    assert!(!tab.window.shows("<!--"));
}

#[test]
fn a_plan_is_not_left_to_another_client_which_would_let_it_write() {
    let stage = Stage::quiet();
    let mut tab = ChatWindow::open(&stage);
    let builder = tab.window.handle.view().projects[&tab.project].project.workflow.agents[0].clone();
    tab.window
        .handle
        .update_agent(tab.project.clone(), builder.id, |agent| agent.if_held = IfHeld::Queue)
        .wait()
        .unwrap();
    let mut other = stage.other_client();
    wait_for("the chat to be free", || other.take(builder.chat.as_ref().unwrap()));
    tab.say("/plan A cart");
    tab.window
        .until(|view| view.projects[&tab.project].state.inbox_items.iter().any(|item| item.cause == Cause::ChatHeld));
    assert_eq!(stage.model.count(), 0);
}

#[test]
fn a_plan_asks_changes_nothing_leaves_handoffs_alone_and_is_carried_out() {
    let stage = Stage::new(|request| match (request.last_user().as_str(), request.tool_result()) {
        ("A cart", None) => {
            let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": "A colour."}));
            let question = json!({"id": "colour", "header": "Colour", "question": "Which colour?", "options": options});
            Reply::tool("message_user.request_user_input", json!({"questions": [question]}))
        }
        (_, Some(result)) if result.contains("Blue") => Reply::shell("touch planned"),
        ("A cart", Some(_)) | ("Shorter", _) => "<proposed_plan>\nPaint it.\n</proposed_plan>".into(),
        (_, None) => Reply::shell("echo done >> built"),
        (_, Some(_)) => "Built.".into(),
    });
    let built = || fs::read_to_string(stage.project.join("workspace/built")).unwrap();
    let mut tab = ChatWindow::open(&stage);
    tab.say("/plan A cart");
    tab.window.click("Blue");
    tab.window.click("Send answer");
    tab.window.wait_for("The plan is ready");
    assert!(!stage.project.join("workspace/planned").exists());

    let handle = tab.window.handle.clone();
    let mut workflow = flow("start Builder stop").workflow();
    workflow.agents[0] = handle.view().projects[&tab.project].project.workflow.agents[0].clone();
    handle.start_run(tab.project.clone(), Some(workflow), Some("Build.".into())).wait().unwrap();
    assert_eq!(tab.ended(2), Outcome::Answer("Built.".into()));
    assert_eq!(built(), "done\n");

    tab.window.click("Message");
    tab.say("Shorter");
    tab.window.click("Carry out");
    tab.ended(4);
    assert_eq!(stage.turns().last().unwrap().last_user(), "Carry out the plan.");
    assert_eq!(built(), "done\ndone\n");
    assert!(tab.window.control("Leave plan mode").is_none());
}

#[test]
fn a_skill_is_picked_by_dollar_and_reaches_the_model() {
    let stage = Stage::quiet();
    let mut tab = ChatWindow::open(&stage);
    let skill = stage.project.join("workspace/.agents/skills/tidy-up");
    fs::create_dir_all(&skill).unwrap();
    fs::write(skill.join("SKILL.md"), "---\nname: tidy-up\ndescription: Tidies\n---\nSort the imports.\n").unwrap();
    tab.window.write("Please $tidy");
    tab.window.wait_for("tidy-up");
    tab.window.key(Modifiers::NONE, Key::Enter);
    assert_eq!(draft(&tab.window), "Please $tidy-up ");
    tab.say("in $HOME");
    tab.ended(1);
    assert!(stage.turns()[0].everything().contains("Sort the imports."));
}

#[test]
fn the_demo_offers_only_the_commands_that_it_has() {
    let stage = Stage::quiet();
    let mut window = crate::lab::window::Window::open(stage.options());
    let demo = window.handle.open_demo().wait().unwrap();
    window.nav().project = Some(demo);
    window.nav().page = codex_orchestrator::ui::Page::Chat;
    window.click("Commands and skills");
    let offered: Vec<String> = window.labels().into_iter().filter(|label| label.starts_with(['/', '$'])).collect();
    assert_eq!(offered, ["/diff", "/compact", "/new"]);
    assert!(!window.shows("Tool servers"));
}
