//! Creating, adopting, renaming, ordering and removing agents.

use codex_orchestrator::model::backend::BackendId;
use codex_orchestrator::runtime::{Origin, Owner};
use codex_orchestrator::workflow::Kind;
use serde_json::json;

use super::*;
use crate::lab::{Gate, Reply, flow};

fn add(handle: &Handle, name: &str, origin: Origin) -> Pending<AgentId> {
    handle.give_chat(project(), Owner::New(name.into()), origin)
}

fn title(handle: &Handle, chat: &ChatId) -> String {
    handle.find_chat(BackendId::default(), chat.clone()).wait().unwrap().title
}

#[test]
fn an_agent_is_created_once_without_a_turn_and_its_chat_is_free() {
    let stage = Stage::quiet();
    seed(&stage, Workflow::default());
    let service = stage.service();
    let handle = &service.handle;
    let twice = [add(handle, "Builder", Origin::Fresh), add(handle, " builder ", Origin::Fresh)].map(Pending::wait);
    assert_eq!(twice.iter().filter(|result| result.is_ok()).count(), 1, "{twice:?}");
    assert_eq!(refusal(add(handle, "BUILDER", Origin::Fresh)), "name-agent-taken");
    assert_eq!(refusal(add(handle, "  ", Origin::Fresh)), "name-empty");
    assert_eq!((workflow(handle).agents.len(), stage.model.count()), (1, 0));
    assert!(stage.other_client().take(&chat_of(handle, "Builder")), "another client can open it");
}

#[test]
fn without_codex_no_agent_is_made() {
    let mut stage = Stage::quiet();
    stage.set("CODEX_BIN", stage.dir.join("no-codex"));
    seed(&stage, Workflow::default());
    let service = stage.service();
    let [first, second] = [(); 2].map(|()| refusal(add(&service.handle, "Builder", Origin::Fresh)));
    assert!(first.starts_with("codex-") && first == second, "{first}, {second}");
    assert_eq!(workflow(&service.handle).agents, []);
}

#[test]
fn names_stay_names() {
    let stage = Stage::quiet();
    seed(&stage, Workflow::default());
    let service = stage.service();
    let (handle, root) = (&service.handle, stage.project.join(".codex-orchestrator/prompts"));
    for name in ["../x", "CON", "a/b", "评审 😀"] {
        let id = add(handle, name, Origin::Fresh).wait().unwrap();
        handle.create_prompt(project(), id.clone(), "Rules".into()).wait().unwrap();
        assert!(root.join(&*id).join("Rules.md").is_file());
        assert_eq!(title(handle, &chat_of(handle, name)), name);
    }
    assert_eq!(fs::read_dir(root).unwrap().count(), 4);
}

#[test]
fn the_default_role_follows_a_rename_until_it_is_edited() {
    let stage = Stage::quiet();
    seed(&stage, flow("start A").workflow());
    let service = stage.service();
    let (handle, id) = (&service.handle, AgentId::from("A"));
    let role_after_rename = |name: &str| {
        handle.rename_agent(project(), id.clone(), name.into()).wait().unwrap();
        tell(handle, &id, "Hello.");
        rest(handle);
        let instructions = stage.turns().pop().unwrap().texts("developer").join("\n");
        instructions.lines().rfind(|line| line.starts_with("Role:")).unwrap().to_owned()
    };
    assert_eq!(role_after_rename("Writer"), "Role: you are Writer");
    assert_eq!(role_after_rename("Editor"), "Role: you are Editor");
    handle.update_agent(project(), id.clone(), |agent| agent.role = Some("you cut words".into())).wait().unwrap();
    assert_eq!(role_after_rename("Chief"), "Role: you cut words");
    assert!(workflow(handle).nodes.iter().any(|node| node.kind == Kind::Agent { agent: "Chief".into(), file: None }));
    wait_for("the chat's new name", || title(handle, &chat_of(handle, "Chief")) == "Chief");
}

#[test]
fn a_chat_is_adopted_once_and_forked_at_will() {
    let stage = Stage::quiet();
    seed(&stage, flow("start A").workflow());
    let mut other = stage.other_client();
    let chat = other.chat("Old chat", &stage.dir);
    other.turn(&chat, "Remember the blue door.");
    let service = stage.service();
    let (handle, wires) = (&service.handle, workflow(&service.handle).wires);

    let unknown = ChatId::from("01234567-89ab-7def-8123-456789abcdef");
    assert!(refusal(add(handle, "Nobody", Origin::Adopt(unknown))).starts_with("codex-"));
    add(handle, "Heir", Origin::Adopt(chat.clone())).wait().unwrap();
    assert_eq!(chat_of(handle, "Heir"), chat);
    assert_eq!(refusal(add(handle, "Twin", Origin::Adopt(chat.clone()))), "agents-chat-taken");

    handle.give_chat(project(), Owner::Existing("A".into()), Origin::Fork(chat.clone())).wait().unwrap();
    assert_ne!(chat_of(handle, "A"), chat);
    assert_eq!((title(handle, &chat), title(handle, &chat_of(handle, "A"))), ("Old chat".into(), "A".into()));
    assert_eq!((&*workflow(handle).agents[0].id, workflow(handle).wires), ("A", wires));
    tell(handle, &"A".into(), "Which door?");
    rest(handle);
    assert!(stage.turns_of("A")[0].everything().contains("blue door"));
    other.turn(&chat, "Still mine.");
}

#[test]
fn deleting_archives_the_chat_and_removing_leaves_it() {
    let stage = Stage::quiet();
    seed(&stage, flow("start A B C").workflow());
    let service = stage.service();
    let handle = &service.handle;
    handle.start_run(project(), None, Some("Go.".into())).wait().unwrap();
    rest(handle);
    let [a, b, c] = ["A", "B", "C"].map(|name| chat_of(handle, name));
    let mut other = stage.other_client();
    wait_for("the chat to be released", || other.take(&a));
    assert!(handle.remove_agent(project(), "A".into(), true).wait().is_err(), "another client holds it");
    handle.remove_agent(project(), "B".into(), true).wait().unwrap();
    handle.remove_agent(project(), "C".into(), false).wait().unwrap();

    assert_eq!((workflow(handle).agents.len(), workflow(handle).wires.len()), (1, 1));
    let listing = listing(handle);
    assert_eq!([&a, &b, &c].map(|chat| listing.chat(chat).is_some()), [true, false, true]);
    let archived = other.call("thread/list", json!({"archived": true}));
    assert_eq!(archived["data"][0]["id"], *b);
}

#[test]
fn the_team_stays_as_it_is_during_a_run() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    seed(&stage, flow("start A B").workflow());
    let service = stage.service();
    let handle = &service.handle;
    handle.start_run(project(), None, Some("Go.".into())).wait().unwrap();
    stage.await_requests(1);
    assert_eq!(refusal(add(handle, "Late", Origin::Fresh)), "agents-stop-first");
    assert_eq!(refusal(handle.remove_agent(project(), "B".into(), false)), "agents-in-run");
    assert_eq!(refusal(handle.give_chat(project(), Owner::Existing("B".into()), Origin::Fresh)), "agents-in-run");
    handle.order(project(), Order::Stop { interrupt: false }).wait().unwrap();
    assert_eq!(refusal(handle.remove_agent(project(), "A".into(), true)), "agents-busy");
    add(handle, "Late", Origin::Fresh).wait().unwrap();
    gate.open();
}

#[test]
fn an_agent_lands_beside_any_other() {
    let stage = Stage::quiet();
    seed(&stage, flow("A B C D").workflow());
    let service = stage.service();
    let moves =
        [("A", "C", true, "BCAD"), ("D", "B", false, "DBCA"), ("B", "A", false, "DCBA"), ("A", "D", true, "DACB")];
    for (agent, beside, after, order) in moves.into_iter().chain([("C", "C", true, "DACB")]) {
        service.handle.move_agent(project(), agent.into(), beside.into(), after).wait().unwrap();
        assert_eq!(workflow(&service.handle).agents.into_iter().map(|agent| agent.name).collect::<String>(), order);
    }
}
