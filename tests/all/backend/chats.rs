//! Making, listing, reading, copying and letting go of chats.

use codex_orchestrator::backend::{Backend, Trouble};
use codex_orchestrator::base::ChatId;
use codex_orchestrator::model::chat::{Body, Page};
use serde_json::json;

use super::{Rig, message};
use crate::lab::{Gate, Reply, Stage};

fn messages(page: &Page) -> Vec<String> {
    let items = page.turns.iter().flat_map(|turn| &turn.items);
    items.filter_map(|item| if let Body::User { message, .. } = &item.body { message.clone() } else { None }).collect()
}

#[test]
fn a_new_chat_outlasts_a_restart_with_no_turn_and_one_without_tools_stays_so() {
    let stage = Stage::quiet();
    let rig = Rig::on(&stage);
    let (plain, sealed) = (rig.chat(), rig.ok(rig.it.create("Sealed", stage.project.clone(), false)));
    let [named, unnamed] = [(); 2].map(|()| rig.ok(rig.it.draft(stage.project.clone())));
    rig.ok(rig.it.rename(&named, "Kept"));
    drop(rig);
    let rig = Rig::on(&stage);
    assert_eq!(rig.ok(rig.it.chat(&named)).title, "Kept");
    assert_eq!(rig.error(rig.it.rename(&unnamed, "Late")).kind, Trouble::Gone);
    assert_eq!(rig.error(rig.it.archive(&unnamed)).kind, Trouble::Gone);
    let info = rig.ok(rig.it.chat(&plain));
    assert_eq!((&*info.title, &info.folder), ("Test", &stage.project));
    assert!(rig.ok(rig.it.history(&plain, None, 5)).turns.is_empty());
    assert_eq!(stage.model.count(), 0);

    rig.turn(&plain, "m");
    rig.turn(&sealed, "m");
    for (request, wanted) in stage.turns().iter().zip([true, false]) {
        let offered = |tool: &str| request.body["tools"].to_string().contains(&format!("\"{tool}\""));
        assert_eq!(["exec_command", "view_image", "web_search"].map(offered), [wanted; 3]);
    }
}

#[test]
fn history_comes_in_pages_and_a_fork_ends_where_it_is_told() {
    let stage = Stage::quiet();
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    let turns = ["m1", "m2", "m3"].map(|id| rig.turn(&chat, id).turn);
    let newest = rig.ok(rig.it.history(&chat, None, 2));
    let older = rig.ok(rig.it.history(&chat, newest.next.clone(), 2));
    assert_eq!(
        (messages(&newest), messages(&older), older.next),
        (vec!["m3".into(), "m2".into()], vec!["m1".into()], None)
    );

    let copy = rig.ok(rig.it.fork(&chat, Some(turns[1].clone())));
    rig.turn(&copy, "m4");
    assert_eq!(messages(&rig.ok(rig.it.history(&copy, None, 9))), ["m4", "m2", "m1"]);
    assert_eq!(messages(&rig.ok(rig.it.history(&chat, None, 9))), ["m3", "m2", "m1"]);
}

#[test]
fn the_list_has_every_provider_and_no_archived_chat_and_a_chat_that_is_gone_says_so() {
    let stage = Stage::quiet();
    let rig = Rig::on(&stage);
    let (kept, archived) = (rig.chat(), rig.chat());
    rig.turn(&kept, "m");
    rig.turn(&archived, "m");
    rig.ok(rig.it.rename(&kept, "Größe"));
    rig.ok(rig.it.archive(&archived));
    for gone in [archived, ChatId::from("01900000-0000-7000-8000-000000000000"), ChatId::from("nonsense")] {
        assert_eq!(rig.error(rig.it.chat(&gone)).kind, Trouble::Gone);
        assert_eq!(rig.error(rig.it.send(&gone, message("m"), rig.setup())).kind, Trouble::Gone);
        assert_eq!(rig.error(rig.it.look(&gone, "m")).kind, Trouble::Gone);
    }
    drop(rig);

    let project = json!({"idempotencyKey": "shop", "name": "Shop", "roots": [{"path": stage.project}]});
    stage.other_client().call("project/create", project);
    let elsewhere = format!("{{ name = 'other', base_url = 'http://{}/v1' }}", stage.model.address);
    stage.configure(&format!("model_provider = 'other'\nmodel_providers.other = {elsewhere}"));
    let rig = Rig::on(&stage);
    let listed: Vec<_> = rig.ok(rig.it.chats()).into_iter().map(|chat| (chat.id, chat.title)).collect();
    assert_eq!(listed, [(kept, "Größe".into())]);
    assert_eq!(rig.ok(rig.it.projects()), [("Shop".into(), stage.project.clone())]);
}

#[test]
fn only_an_idle_chat_is_released_and_reading_does_not_take_it_back() {
    let gate = Gate::default();
    let waiting = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&waiting));
    let (rig, mut other) = (Rig::on(&stage), stage.other_client());
    let chat = rig.chat();
    rig.send(&chat, "m1");
    rig.ok(rig.it.release(&chat));
    assert!(!other.take(&chat));
    gate.open();
    rig.report();

    // Taking it back at once must not run into its closing.
    drop(rig.it.release(&chat));
    rig.turn(&chat, "m2");
    rig.ok(rig.it.release(&chat));
    rig.ok(rig.it.chat(&chat));
    assert_eq!(messages(&rig.ok(rig.it.history(&chat, None, 5))), ["m2", "m1"]);
    assert!(other.take(&chat));
}

#[test]
fn a_copy_whose_reply_was_lost_is_found_again() {
    use codex_orchestrator::model::run_chat::{ChatCopy, ChatSource};
    let stage = Stage::quiet();
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    rig.turn_with(&chat, "m", rig.setup());
    let source = ChatSource { chat, last_turn: None };
    let copy = |key: &str, is_repeated| {
        rig.ok(rig.it.copy(ChatCopy { source: source.clone(), key: key.into(), is_repeated }, "Copy"))
    };
    let first = copy("p-11", false);
    assert_eq!(copy("p-11", true), first);
    assert_ne!(copy("p-1", true), first);
    assert_eq!(rig.ok(rig.it.chats()).len(), 3);
}
