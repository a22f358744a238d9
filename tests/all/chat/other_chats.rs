//! The tab follows the agent into a run's chat, and leads to its other chats.

use codex_orchestrator::workflow::NewChat;

use super::*;
use crate::lab::flow;

#[test]
fn the_tab_follows_the_agent_and_a_new_chat_is_one_click() {
    let stage = Stage::new(|request| format!("Answer {}.", request.number));
    let mut tab = ChatWindow::open(&stage);
    tab.say("Hello.");
    tab.ended(1);

    let handle = tab.window.handle.clone();
    let builder = handle.view().projects[&tab.project].project.workflow.agents[0].clone();
    let mut workflow = flow("start Builder ask stop").node("ask", serde_json::json!({"question": "Good?"})).workflow();
    workflow.agents[0] = builder;
    workflow.agents[0].new_chat = NewChat::Run;
    handle.start_run(tab.project.clone(), Some(workflow), Some("Build.".into())).wait().unwrap();
    tab.window.wait_for("Answer 1.");
    tab.say("Why so?");
    tab.ended(2);
    assert_eq!(stage.turns()[2].texts("assistant"), ["Answer 1."]);

    handle
        .order(tab.project.clone(), codex_orchestrator::model::order::Order::Stop { interrupt: false })
        .wait()
        .unwrap();
    tab.window.wait_for("Answer 0.");
    tab.window.click("Read it");
    tab.window.wait_for("Answer 2.");
    tab.window.click("Back");

    tab.window.wait_for("Answer 0.");
    tab.window.click("New chat");
    tab.window.wait("an empty chat", |window| !window.shows("Answer 0."));
    tab.say("Afresh.");
    tab.ended(1);
    assert!(stage.turns()[3].texts("assistant").is_empty());
    let agent = handle.view().projects[&tab.project].project.workflow.agents[0].id.clone();
    let used = handle.chats_of(tab.project.clone(), agent).wait().unwrap();
    let used: Vec<&str> = used.iter().map(|used| &*used.chat).collect();
    assert_eq!(used, [stage.turns()[3].chat(), stage.turns()[1].chat(), stage.turns()[0].chat()]);
}
