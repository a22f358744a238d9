//! Watching chats of another client, and passing answers between chats.

use codex_orchestrator::model::backend::BackendId;
use codex_orchestrator::model::chat::{Outcome, Turn};
use codex_orchestrator::runtime::{PasteAccess, SILENCE, Seen, now};

use super::*;
use crate::lab::{Gate, Reply, flow};

/// A stage whose model answers with the message's text, and waits for the gate if that is "Slowly".
fn echo(gate: &Gate) -> Stage {
    let gate = gate.clone();
    Stage::new(move |request| match &*request.last_user() {
        "Slowly" => Reply::from("At last.").after(&gate),
        "Fail" => Reply::fail(400, "No."),
        text => format!("Echo: {text}").into(),
    })
}

#[track_caller]
fn await_seen(handle: &Handle, chat: &ChatId, wanted: fn(&Seen) -> bool, completions: usize) {
    until(handle, "the chat's state", |view| {
        view.watching.seen.get(chat).is_some_and(wanted) && view.watching.watches.activity.len() == completions
    });
}

#[test]
fn a_chat_is_watched_while_another_client_keeps_it() {
    let gate = Gate::default();
    let stage = echo(&gate);
    let mut other = stage.other_client();
    let chat = other.chat("Theirs", &stage.project);
    other.turn(&chat, "Old");
    let service = stage.service();
    service.handle.watch_chat(BackendId::default(), chat.clone()).wait().unwrap();
    await_seen(&service.handle, &chat, |seen| matches!(seen, Seen::Finished { .. }), 0);
    other.begin_turn(&chat, "Slowly");
    await_seen(&service.handle, &chat, |seen| matches!(seen, Seen::Working { .. }), 0);
    gate.open();
    other.await_turn();
    await_seen(&service.handle, &chat, |seen| matches!(seen, Seen::Finished { .. }), 1);
    drop(service);

    ["One", "Two", "Fail"].into_iter().for_each(|text| other.turn(&chat, text));
    let [first, second] = [stage.service(), stage.service()];
    for service in [&first, &second] {
        await_seen(&service.handle, &chat, |seen| matches!(seen, Seen::Aborted { .. }), 4);
    }
    let (handle, view) = (&first.handle, first.handle.view());
    assert_eq!(
        view.watching.watches.activity.iter().map(|done| done.finished).collect::<Vec<_>>(),
        [false, true, true, true]
    );
    assert_eq!(handle.chat_completions(BackendId::default(), chat.clone()).wait().unwrap().len(), 5);
    drop(second);

    handle.clear_activity().wait().unwrap();
    handle.pause_watch(chat.clone()).wait().unwrap();
    other.turn(&chat, "Unseen");
    handle.watch_chat(BackendId::default(), chat.clone()).wait().unwrap();
    await_seen(handle, &chat, |seen| matches!(seen, Seen::Finished { .. }), 0);
}

#[test]
fn a_turn_is_unclear_after_two_silent_minutes() {
    let mut turn = Turn { id: "turn".into(), started: Some(1000), ended: None, outcome: None, items: Vec::new() };
    assert_eq!(Seen::of(Some(&turn), 5000, 4999 + SILENCE), Seen::Working { since: 1000 });
    assert_eq!(Seen::of(Some(&turn), 5000, 5000 + SILENCE), Seen::Unclear { since: 5000 });
    (turn.ended, turn.outcome) = (Some(7000), Some(Outcome::Interrupted));
    assert_eq!(Seen::of(Some(&turn), 5000, 5000 + SILENCE), Seen::Aborted { at: 7000 });
}

#[test]
fn an_answer_is_pasted_once_and_only_where_it_may_go() {
    let gate = Gate::default();
    let stage = echo(&gate);
    seed(&stage, flow("start A ask stop").node("ask", serde_json::json!({"question": "Well?"})).workflow());
    let mut other = stage.other_client();
    let [source, plain] = ["Source", "Plain"].map(|name| other.chat(name, &stage.project));
    other.turn(&source, "The secret word");
    other.turn(&source, "Fail");
    let service = stage.service();
    let handle = &service.handle;
    let paste = |chat: &ChatId| handle.paste_answer(project(), chat.clone(), PasteAccess::Read);
    assert_eq!(refusal(paste(&plain)), "watching-nothing-copied");
    assert_eq!(refusal(handle.copy_answer(BackendId::default(), plain.clone())), "watching-no-answer");
    assert_eq!(handle.copy_answer(BackendId::default(), source.clone()).wait().unwrap(), "Echo: The secret word");
    let stored = fs::read(stage.dir.join("data/store.redb")).unwrap();
    assert!(!stored.windows(11).any(|bytes| bytes == b"secret word"), "the copy is not stored");
    assert_eq!(
        handle.view().pastable(BackendId::default(), &plain, now() + 3_600_000).unwrap_err().key,
        "watching-nothing-copied"
    );
    assert_eq!(refusal(paste(&source)), "watching-paste-source");

    other.begin_turn(&plain, "Slowly");
    stage.await_requests(3);
    assert_eq!(refusal(paste(&plain)), "watching-paste-busy");
    gate.open();
    other.await_turn();
    drop(other);

    handle.start_run(project(), None, Some("Go.".into())).wait().unwrap();
    until(handle, "the question", |view| !view.projects[&project()].state.inbox_items.is_empty());
    assert_eq!(refusal(paste(&chat_of(handle, "A"))), "watching-paste-in-run");
    handle.order(project(), Order::Stop { interrupt: false }).wait().unwrap();

    for (chat, role) in [(chat_of(handle, "A"), "A"), (plain, "")] {
        let before = stage.model.count();
        let twice = [paste(&chat), paste(&chat)].map(Pending::wait);
        assert_eq!(twice.iter().filter(|result| result.is_ok()).count(), 1, "{twice:?}");
        rest(handle);
        let (turn, text) = stage.turns().pop().map(|turn| (turn.clone(), turn.last_user())).unwrap();
        assert_eq!((stage.model.count(), turn.chat(), &*turn.agent()), (before + 1, &*chat, role));
        assert!(text.contains("Handoff from Source") && text.contains("\nEcho: The secret word\n"), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn a_chat_that_is_pasted_into_stays_in_its_folder_and_writes_only_if_allowed() {
    let stage = Stage::new(|request| match request.number {
        2 | 4 => Reply::shell("touch made"),
        _ => "Done.".into(),
    });
    seed(&stage, flow("start A stop").workflow());
    let elsewhere = stage.dir.join("Another project");
    fs::create_dir(&elsewhere).unwrap();
    let mut other = stage.other_client();
    let [source, target] = ["Source", "Target"].map(|name| other.chat(name, &elsewhere));
    other.turn(&source, "Hello");
    other.turn(&target, "Hello");
    drop(other);
    let service = stage.service();
    let handle = &service.handle;
    for (access, requests) in [(PasteAccess::Read, 4), (PasteAccess::Write, 6)] {
        handle.copy_answer(BackendId::default(), source.clone()).wait().unwrap();
        handle.paste_answer(project(), target.clone(), access).wait().unwrap();
        stage.await_requests(requests);
        rest(handle);
        assert_eq!(elsewhere.join("made").exists(), access == PasteAccess::Write);
        assert!(!stage.project.join("workspace/made").exists());
        assert_eq!(listing(handle).chat(&target).unwrap().folder.path, elsewhere);
    }
}
