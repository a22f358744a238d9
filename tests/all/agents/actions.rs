//! Editing an agent's structured actions in Setup.

use codex_orchestrator::ui::Page;
use codex_orchestrator::workflow::Action;
use codex_orchestrator::workflow::patch::Patch;

use crate::chat::ChatWindow;
use crate::lab::Stage;
use crate::lab::window::Window;

fn actions(window: &Window) -> Vec<Action> {
    window.handle.view().projects.values().next().unwrap().project.workflow.agents[0].actions.clone()
}

fn add(window: &mut Window, action: &str, file: &str) {
    window.click("Add an action");
    window.fill("Action", action);
    window.fill("Target", "reviewer");
    window.fill("Required file", file);
    window.click("Save the action");
}

#[test]
fn actions_are_added_checked_edited_and_removed() {
    let stage = Stage::quiet();
    let mut tab = ChatWindow::open(&stage);
    let window = &mut tab.window;
    let project = window.handle.view().projects.values().next().unwrap().project.clone();
    let mut with_status = project.workflow.clone();
    with_status.add_status("Ready", "").unwrap();
    window.handle.edit_workflow(project.id.clone(), Patch::between(&project.workflow, &with_status)).wait().unwrap();
    window.nav().page = Page::Setup;
    add(window, " review ", "notes/{attempt}.md");
    window.wait_for("review → reviewer");
    let added = &actions(window)[0];
    assert_eq!((added.action.as_str(), added.file.as_deref()), ("review", Some("notes/{attempt}.md")));

    for (action, file, refusal) in
        [("Review", "", "already has the action"), ("", "", "needs a name"), ("ask", "../a", "../a")]
    {
        add(window, action, file);
        window.wait_for(refusal);
        window.click("Cancel");
    }
    window.click("Edit review → reviewer");
    window.fill("Target", "judge");
    window.click("Save the action");
    window.wait_for("review → judge");
    assert_eq!(actions(window).len(), 1);
    window.click("Remove review → judge");
    window.wait("it to go", |window| actions(window).is_empty());
}
