//! The history: pages, folds, handoff cards, search, jumps, and chats that other programs write.

use codex_orchestrator::base::{ChatId, TurnId};
use codex_orchestrator::model::chat::Body;
use codex_orchestrator::ui::{Intent, Page};
use egui::{Key, Modifiers};
use serde_json::json;

use super::{ChatWindow, in_view};
use crate::lab::{Gate, Reply, Stage, flow};

#[test]
fn a_long_chat_of_another_client_opens_at_its_end_and_is_paged_searched_and_never_taken() {
    let stage = Stage::new(|request| match request.number {
        1 => "The Straße needle.".to_owned(),
        number => format!("Answer {number}."),
    });
    let mut other = stage.other_client();
    let chat = other.chat("Long talk", &stage.project);
    (0..24).for_each(|number| other.turn(&chat, &format!("Question {number}")));
    let oldest = other.call("thread/turns/list", json!({"threadId": chat, "limit": 30}))["data"][23]["id"].clone();
    drop(other);
    let mut chat_window = ChatWindow::open(&stage);
    let turns = |chat_window: &ChatWindow| chat_window.window.handle.view().chats.known[&chat].turns.len();

    chat_window.show(&chat, None);
    assert!(in_view(&chat_window.window, "Answer 23.") && !chat_window.window.shows("Answer 10."));
    chat_window.window.expect(|window| window.shows("Read only") && window.control("Message").is_none());
    assert_eq!(turns(&chat_window), 20);
    chat_window.window.wait("the oldest message", |window| {
        window.key(Modifiers::NONE, Key::PageUp);
        in_view(window, "Question 0")
    });
    chat_window.window.click("Jump to latest");
    assert!(in_view(&chat_window.window, "Answer 23."));

    // Only a few chats stay in memory, so each of the next steps has to read the older page again.
    let forget = |chat_window: &mut ChatWindow| {
        for number in 0..7 {
            chat_window.window.handle.show_chat(format!("00000000-0000-0000-0000-00000000000{number}").into());
        }
        chat_window.window.until(|view| !view.chats.known.contains_key(&chat));
        assert!(chat_window.window.handle.view().chats.known.len() <= 6);
        chat_window.window.click("Back");
    };
    forget(&mut chat_window);
    chat_window.show(&chat, None);
    chat_window.window.key(Modifiers::COMMAND, Key::F);
    chat_window.window.write("STRAßE NEEDLE");
    chat_window.window.wait("the hit", |window| window.shows("1 of 1") && in_view(window, "The Straße needle."));
    chat_window.window.fill("Words to find", "question 2");
    chat_window.window.key(Modifiers::NONE, Key::Enter);
    chat_window.window.expect(|window| window.shows("2 of 5") && in_view(window, "Question 22"));

    forget(&mut chat_window);
    chat_window.show(&chat, Some(oldest.as_str().unwrap().into()));
    chat_window.window.wait("the turn", |window| in_view(window, "Question 0"));
    chat_window.show(&chat, Some(TurnId::from("reverted")));
    chat_window.window.wait_for("That turn is no longer in this chat.");
    assert!(stage.other_client().take(&chat));

    let unknown = ChatId::from("00000000-0000-0000-0000-0000000000ff");
    chat_window.window.nav().intents.push(Intent::ShowChat { chat: unknown, turn: None });
    chat_window.window.wait_for("The chat cannot be read");
    chat_window.window.click("Back");
    assert_eq!(chat_window.window.nav().page, Page::Chat);
}

#[test]
fn megabytes_of_output_and_diffs_stay_folded_until_they_are_asked_for() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell("seq 400000; printf '50%%\\r\\033[31mbroken\\033[0m\\n'; exit 3").with_note("I count first."),
        1 => Reply::add_file("cart.rs", "fn total() {}"),
        _ => Reply::marked("Counted.", "Done"),
    });
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("Count");
    chat_window.ended(1);
    chat_window.window.expect(|window| {
        ["I count first.", "exit code 3", "cart.rs, +1", "Counted."].iter().all(|text| window.shows(text))
    });
    assert!(["399999", "fn total", "Workflow-Status"].iter().all(|text| !chat_window.window.shows(text)));
    let view = chat_window.window.handle.view();
    let posts = &view.chats.known.values().next().unwrap().turns[0].posts;
    assert!(posts.iter().any(
        |post| matches!(&post.item.body, Body::Command { output, .. } if (1000..=200_000).contains(&output.len()))
    ));

    chat_window.window.click("cart.rs, +1");
    chat_window.window.expect(|window| window.shows("+fn total() {}"));
    let command = chat_window.window.labels().into_iter().find(|label| label.contains("exit code 3")).unwrap();
    chat_window.window.click(&command);
    chat_window.window.expect(|window| window.shows("399999\n400000\nbroken") && !window.shows("399900"));
}

#[test]
fn a_handoff_that_another_process_sends_shows_as_a_card_that_leads_to_its_source() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match &*request.agent() {
        "A" => Reply::marked("I wrote the **checkout**.", "Ready").after(&held),
        _ => Reply::from("I have reviewed it."),
    });
    let mut chat_window = ChatWindow::open(&stage);
    let chat = chat_window.window.handle.view().chats.shown.clone().unwrap();
    let run = stage.begin(&flow("start A [Ready] B").agent("B", json!({"chat": chat})), "Begin.");
    gate.open();
    run.finish().exits(0);
    chat_window.window.wait_for("I have reviewed it.");
    chat_window
        .window
        .expect(|window| ["A → B", "Ready", "I wrote the checkout."].iter().all(|text| window.shows(text)));

    let sent = stage.turns_of("B")[0].last_user();
    assert!(!chat_window.window.shows(sent.trim()));
    chat_window.window.click("Show the whole handoff");
    chat_window.window.click("The text as it was sent");
    chat_window.window.expect(|window| window.shows(sent.trim()));

    chat_window.window.click("Go to this answer of A");
    chat_window
        .window
        .wait("the source", |window| window.shows("Read only") && in_view(window, "I wrote the checkout."));
}

#[test]
fn the_history_follows_a_stream_only_from_its_end_and_many_steps_fold_into_one_line() {
    let gate = Gate::default();
    let held = gate.clone();
    let lines = |word: &str| (0..60).map(|number| format!("{word} {number}\n\n")).collect::<String>();
    let stage = Stage::new(move |request| match request.number {
        number @ 0..3 => Reply::shell(&format!("echo step{number}")).with_note("Next step."),
        3 => Reply::from(lines("First")),
        _ => Reply::from(lines("Second")).with_note("Wait.").after(&held),
    });
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("One");
    chat_window.ended(1);
    assert!(in_view(&chat_window.window, "First 59"));
    chat_window.window.key(Modifiers::NONE, Key::PageUp);
    chat_window.say("Two");
    chat_window.window.wait("the end", |window| in_view(window, "Wait."));

    chat_window.window.key(Modifiers::NONE, Key::PageUp);
    let place = |chat_window: &ChatWindow| chat_window.window.control("First 30").unwrap().rect();
    let before = place(&chat_window);
    gate.open();
    chat_window.ended(2);
    assert_eq!(place(&chat_window), before);
    drop(chat_window);

    let mut chat_window = ChatWindow::open(&stage);
    chat_window.window.wait("the end", |window| in_view(window, "Second 59"));
    (0..8).for_each(|_| chat_window.window.key(Modifiers::NONE, Key::PageUp));
    assert!(!chat_window.window.shows("echo step1"));
    chat_window.window.click("6 steps · 3 commands");
    assert!(in_view(&chat_window.window, "echo step1"));
}
