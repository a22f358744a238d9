//! Earlier versions of a workflow.

use std::collections::HashSet;

use codex_orchestrator::runtime::KeptBefore;
use codex_orchestrator::runtime::manager::Review;
use codex_orchestrator::ui::Page;
use codex_orchestrator::workflow::patch::Patch;
use codex_orchestrator::workflow::{file, versions};
use serde_json::json;

use super::Board;
use crate::lab::window::Window;
use crate::lab::{Stage, flow};
use crate::manager::plan;

#[test]
fn what_a_team_plan_replaced_comes_back_after_a_restart() {
    let stage = Stage::new(|_| plan("start Boss [Go] Dev [Done] stop").to_string());
    let drawn = flow("start Boss Dev check stop").node("check", json!({"command": "make test"}));
    let drawn = drawn.agent("Boss", json!({"manager": true})).agent("Dev", json!({"prompt": "My own words."}));
    let id = crate::window::draw(&stage, "Shop", drawn.workflow(), false);
    let mut window = Window::open(stage.options());
    let (handle, dev) = (window.handle.clone(), "shop-dev".into());
    window.until(|view| view.prompt_files(&id, &dev).is_some_and(|prompt_files| prompt_files.folder.files.len() == 1));
    let before = window.stored();
    handle.ask_for_plan(id.clone(), "shop-boss".into(), "A team, please.".into()).wait().unwrap();
    window.until(|view| view.projects[&id].project.proposal.is_some() && view.projects[&id].state.is_idle());
    let changes = Review::of(&handle.view().projects[&id].project).unwrap().changes;
    handle.apply_plan(id.clone(), changes, |_| ()).wait().unwrap();
    let planned = window.stored();
    assert_eq!(handle.view().prompt_files(&id, &dev).unwrap().folder.text("Instructions"), Some("My own words."));
    drop(window);

    let mut window = Window::open(stage.options());
    window.nav().page = Page::Workflow;
    for (row, expected) in [("Before a team plan", &before), ("Before a version was restored", &planned)] {
        ["More workflow actions", "Earlier versions…", row].into_iter().for_each(|label| window.click(label));
        window.wait_for("Get their earlier instructions back: Dev");
        window.click("Restore");
        window.wait(row, |window| window.stored().agents[1].prompt_file == expected.agents[1].prompt_file);
        let restored = window.stored();
        assert_eq!((&restored.nodes, &restored.wires), (&expected.nodes, &expected.wires));
        assert_eq!(restored.agents[1].prompt, expected.agents[1].prompt);
        assert_eq!(restored.agents[1].chat, planned.agents[1].chat);
    }
}

#[test]
fn any_number_of_edits_leaves_what_a_template_replaced() {
    let mut board = Board::with(flow("start A B").workflow());
    let (id, first) = (board.nav().project.clone().unwrap(), board.stored());
    let steps = ["More workflow actions", "Templates…", "Counted dialogue", "Replace this one", "Use the template"];
    steps.into_iter().for_each(|label| board.click(label));
    board.wait("the template", |window| window.wires().contains("critic"));
    let (handle, whole) = (board.handle.clone(), board.stored());
    let mut emptied = whole.clone();
    emptied.remove_nodes(&whole.nodes.iter().map(|node| node.id.clone()).collect::<HashSet<_>>());
    for _ in 0..55 {
        handle.edit_workflow(id.clone(), Patch::between(&whole, &emptied)).wait().unwrap();
        handle.edit_workflow(id.clone(), Patch::between(&emptied, &whole)).wait().unwrap();
    }

    let kept = handle.versions(id.clone(), whole.id.clone()).wait().unwrap();
    let read = |place: usize| file::portable(&handle.read_version(id.clone(), kept[place].clone()).wait().unwrap());
    assert_eq!((kept.len(), kept[0].before, kept[50].before), (51, KeptBefore::Removal, KeptBefore::Import));
    assert_eq!([read(0), read(50)], [file::portable(&whole), file::portable(&first)]);
    handle.forget_project(id.clone()).wait().unwrap();
    assert_eq!(handle.versions(id, whole.id).wait().unwrap(), []);
}

#[test]
fn restoring_follows_renames_and_brings_removed_agents_back() {
    let mut earlier = flow("start A B C").workflow();
    earlier.agents.iter_mut().for_each(|agent| agent.id = agent.name.as_str().into());
    earlier.agents[2].chat = Some("archived".into());
    let mut now = earlier.clone();
    now.remove_agent(&"B".into());
    now.remove_agent(&"C".into());
    now.rename_agent(&"A".into(), "B").unwrap();
    versions::restore(&mut now, earlier);
    let agents: Vec<_> = now.agents.iter().map(|agent| (&*agent.id, &*agent.name, agent.chat.is_some())).collect();
    assert_eq!(agents, [("A", "B", false), ("B", "B 2", false), ("C", "C", false)]);
    let nodes = json!(now.nodes);
    assert_eq!([1, 2, 3].map(|node| &nodes[node]["agent"]), ["B", "B 2", "C"]);
}
