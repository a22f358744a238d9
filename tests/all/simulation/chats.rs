//! Which chat each message goes to.

use codex_orchestrator::engine::{Effect, Input};
use codex_orchestrator::model::handoff::Purpose;
use codex_orchestrator::model::order::{Begin, Launch, Order};
use codex_orchestrator::model::project::Place;
use serde_json::json;

use super::rig::Rig;
use crate::lab::flow;

fn archived(rig: &Rig) -> Vec<&str> {
    let chats = rig.effects.iter().filter_map(|effect| match effect {
        Effect::Archive { chat } => Some(&**chat),
        _ => None,
    });
    chats.collect()
}

#[test]
fn the_users_message_follows_the_agent_into_the_runs_chat_and_back() {
    let mut rig = Rig::started(&flow("start A stop").agent("A", json!({"new_chat": "run"})));
    rig.make_chat("of run");
    rig.tell("A", Purpose::Direct, "One more thing.");
    rig.answer("of run", "Built.");
    assert_eq!(rig.last("of run").text, "One more thing.");
    assert!(rig.end_of_run().is_some() && archived(&rig).is_empty(), "the chat is still in use");

    rig.answer("of run", "Noted.");
    assert_eq!(archived(&rig), ["of run"]);
    rig.give(Input::Recovered);
    assert_eq!(archived(&rig), ["of run", "of run"]);
    rig.give(Input::Archived { chat: "of run".into() });
    assert!(rig.state.is_idle());

    rig.tell("A", Purpose::Direct, "Later.");
    assert_eq!(rig.last("A").text, "Later.");
}

#[test]
fn a_start_without_text_uses_the_agents_own_chat() {
    let fresh = json!({"new_chat": "turn"});
    let mut rig = Rig::new(&flow("start A B").agent("A", fresh.clone()).agent("B", fresh));
    let workflow = rig.project.workflow.clone();
    rig.order(Order::Start(Box::new(Launch {
        id: "run".into(),
        workflow,
        drawn: true,
        begin: Begin::Signal("".into()),
        files: None,
    })));
    rig.answer("A", "Build a shop.");
    assert!(rig.sent("B").is_empty());
    assert_eq!(rig.chats_asked().len(), 1);
}

#[test]
fn a_run_apart_works_in_a_copy_that_is_looked_for_after_a_crash() {
    let mut rig = Rig::new(&flow("start A B").agent("B", json!({"new_chat": "run"})));
    rig.project.place = Place::Beside { run_folder: "/run".into() };
    rig.start();
    rig.give(Input::Recovered);
    rig.order(Order::Resume);
    let [Effect::CopyChat { copy: first, .. }, Effect::CopyChat { copy: second, ticket, .. }] =
        &rig.effects.clone()[..]
    else {
        panic!("{:?}", rig.effects)
    };
    assert_eq!(&*first.source.chat, "A");
    assert_eq!(first.key, second.key);
    assert!(!first.is_repeated && second.is_repeated);

    rig.give(Input::ChatMade { ticket: *ticket, reply: Ok("copy".into()) });
    rig.answer("copy", "Built.");
    rig.make_chat("empty");
    rig.answer("empty", "Fine.");
    assert_eq!(archived(&rig), ["copy", "empty"]);
    assert!(rig.sent("A").is_empty() && rig.sent("B").is_empty());
    assert_eq!(rig.project.workflow.agents[0].chat.as_deref(), Some("A"));
}
