//! Choosing a provider or Claude Code in the window, and talking to that agent.

use codex_orchestrator::ui::Page;
use egui_kittest::kittest::Queryable;
use serde_json::json;

use crate::chat::ChatWindow;
use crate::lab::Stage;
use crate::lab::claude::{ClaudeModel, Said};

const TEMPLATE: &str = "Codex builds, Claude reviews";

fn go(chat: &mut ChatWindow, page: Page) {
    chat.window.nav().page = page;
    chat.window.settle();
}

/// An answer shows while it streams, before Claude Code has stored it.
fn await_rest(chat: &mut ChatWindow) {
    chat.window.until(|view| view.projects.values().all(|known| !known.state.is_live()));
}

#[test]
fn an_agent_that_moves_to_claude_gets_a_new_chat_which_reads_like_any_other() {
    let mut stage = Stage::quiet();
    let claude = ClaudeModel::attach(&mut stage, |asked| match asked.number {
        0 => Said::Call("Looking around.", "Glob", json!({"pattern": "*.rs"})),
        _ => "Nothing to object to.".into(),
    });
    let mut chat = ChatWindow::open(&stage);
    go(&mut chat, Page::Workflow);
    chat.window.wait_for(TEMPLATE);

    go(&mut chat, Page::Setup);
    chat.window.click("Provider");
    chat.window.click("Claude Code");
    chat.window.wait_for("Claude Code only reads");
    chat.window.click("Model");
    chat.window.click("haiku");
    go(&mut chat, Page::Chat);
    chat.window.click("Message");
    chat.say("Look at this.");
    chat.window.wait_for("Nothing to object to.");
    await_rest(&mut chat);

    assert!(claude.last().body["model"].as_str().unwrap().contains("haiku"));
    assert_eq!(stage.model.count(), 0);

    let hits = chat.window.handle.search_chats(Default::default(), "OBJECT".into()).wait().unwrap();
    assert_eq!(hits[0].snippet, "Nothing to object to.");

    chat.say("And this.");
    chat.window.wait("both pencils", |window| window.harness.query_all_by_label("Edit this message").count() == 2);
    await_rest(&mut chat);
    chat.window.click("Edit this message");
    chat.window.fill("New text", "Rather that.");
    chat.window.click("Send again");
    chat.window.wait("the new message", |window| {
        !window.shows("Send again") && claude.last().texts("user").contains("Rather that.")
    });
    let history = claude.last().texts("user");
    assert!(history.contains("Look at this.") && !history.contains("And this."));

    chat.window.write("/review");
    chat.window.key(egui::Modifiers::NONE, egui::Key::Enter);
    chat.window.wait_for("/review is not available for Builder");
}

#[test]
fn without_claude_code_only_the_providers_of_codex_are_offered() {
    let stage = Stage::quiet();
    let mut chat = ChatWindow::open(&stage);
    chat.window.until(|view| !view.providers.is_empty());
    go(&mut chat, Page::Workflow);
    chat.window.expect(|window| window.shows("Build and review") && !window.shows(TEMPLATE));

    go(&mut chat, Page::Setup);
    chat.window.click("Provider");
    chat.window.expect(|window| window.shows("Ollama") && !window.shows("Claude Code"));
    chat.window.click("Ollama");
    chat.window.wait_for("The provider’s name for the model.");
    chat.window.fill("Model", "small");

    chat.window.until(|view| {
        let agent = &view.projects.values().next().unwrap().project.workflow.agents[0];
        (agent.provider.as_deref(), agent.model.as_deref(), &agent.chat) == (Some("ollama"), Some("small"), &None)
    });
}
