//! The composer: sending, queueing, steering, drafts, attachments, input methods and its menus.

use std::fs;

use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::ui::widgets::FilePicker;
use egui::{Event, ImeEvent, Key, Modifiers};

use super::{ChatWindow, draft};
use crate::lab::{Gate, Reply, Stage};

fn sent(stage: &Stage) -> Vec<String> {
    stage.turns().iter().map(|request| request.last_user()).collect()
}

#[test]
fn an_answer_streams_in_and_messages_to_a_busy_agent_wait_in_order_or_are_withdrawn() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.number {
        0 => Reply::from("The **first** answer, which comes piece by piece.").trickled(5).after(&held),
        number => format!("Answer {number}.").into(),
    });
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.window.write("One");
    chat_window.window.key(Modifiers::SHIFT, Key::Enter);
    chat_window.say("line two");
    chat_window.window.wait_for("The first answer, which comes piece by piece.");
    chat_window.window.expect(|window| window.shows("Working on it"));

    for text in ["Two", "Three", "Four", "Five"] {
        chat_window.say(text);
    }
    chat_window.window.wait_for("Five");
    // The newest of the rows that fit.
    chat_window.window.click("Withdraw");
    chat_window.window.wait("one to go", |window| !window.shows("Five"));
    chat_window.window.click("Take back to edit");
    chat_window.window.wait("it to come back", |window| draft(window) == "Four");
    chat_window.say(", reworded");
    gate.open();
    chat_window.ended(4);
    assert_eq!(sent(&stage), ["One\nline two", "Two", "Three", "Four, reworded"]);
}

#[test]
fn steering_enters_the_running_turn_and_an_interrupt_gives_back_what_was_not_heard() {
    let stage = Stage::new(|request| match (&*request.last_user(), request.after_tool()) {
        ("Think", _) => Reply::from("Never.").with_note("Thinking.").after(&Gate::default()),
        ("Build", false) => Reply::shell("echo started; sleep 80"),
        (text, _) => format!("Heard: {text}").into(),
    });
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("Think");
    chat_window.window.wait_for("Thinking.");
    chat_window.window.write("Use blue");
    chat_window.window.key(Modifiers::COMMAND, Key::Enter);
    assert_eq!(chat_window.ended(1), Outcome::Answer("Heard: Use blue".into()));

    chat_window.say("Build");
    chat_window.window.wait_for("sleep 80");
    chat_window.window.write("Use red");
    chat_window.window.click("Steer");
    chat_window.window.wait("the draft to leave", |window| draft(window).is_empty());
    chat_window.window.key(Modifiers::COMMAND, Key::Period);
    assert_eq!(chat_window.ended(2), Outcome::Interrupted);
    chat_window.window.click("Take back to edit");
    chat_window.window.wait("it to come back", |window| draft(window) == "Use red");
    assert!(!sent(&stage).contains(&"Use red".into()));
}

#[test]
fn enter_that_confirms_a_word_of_an_input_method_sends_nothing() {
    let stage = Stage::new(|request| format!("收到 {}", request.last_user()));
    let mut chat_window = ChatWindow::open(&stage);
    let preedit = |text: &str| Event::Ime(ImeEvent::Preedit { text: text.into(), active_range_chars: None });
    let commit = |text: &str| Event::Ime(ImeEvent::Commit(text.into()));
    let enter = |pressed| Event::Key {
        key: Key::Enter,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    // Systems report the key before the word, after it, or while the word is still open.
    for frame in [
        vec![preedit("ni")],
        vec![enter(true), preedit(""), commit("你"), enter(false)],
        vec![preedit("hao")],
        vec![preedit(""), commit("好"), enter(true), enter(false)],
        vec![preedit("xiao")],
        vec![enter(true), enter(false)],
        vec![commit("😀")],
    ] {
        chat_window.window.harness.input_mut().events.extend(frame);
        chat_window.window.settle();
    }
    assert_eq!(draft(&chat_window.window), "你好😀");
    chat_window.say("!");
    chat_window.window.wait_for("收到 你好😀!");
    assert_eq!(sent(&stage), ["你好😀!"]);
}

#[test]
fn drafts_outlast_a_switch_a_restart_and_a_refusal() {
    let stage = Stage::quiet();
    let notes = stage.dir.join("notes.txt");
    fs::write(&notes, "Notes.").unwrap();
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.add("Reviewer");
    FilePicker::prepare(&chat_window.window.harness.ctx, vec![notes.clone()]);
    chat_window.window.click("Attach files");
    chat_window.window.wait_for("Remove notes.txt");
    chat_window.window.write("For the builder");
    chat_window.window.key(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(draft(&chat_window.window), "");
    chat_window.window.write("For the reviewer");
    chat_window.window.key(Modifiers::ALT, Key::ArrowUp);
    assert_eq!(draft(&chat_window.window), "For the builder");
    drop(chat_window);

    fs::remove_file(&notes).unwrap();
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.window.key(Modifiers::NONE, Key::Enter);
    chat_window.window.wait_for("notes.txt cannot be read");
    assert_eq!((draft(&chat_window.window), stage.model.count()), ("For the builder".into(), 0));
    chat_window.window.click("Remove notes.txt");
    chat_window.window.click("Send");
    chat_window.ended(1);
    drop(chat_window);

    let mut chat_window = ChatWindow::open(&stage);
    chat_window.window.wait_for("Answer 0.");
    assert_eq!(draft(&chat_window.window), "");
    chat_window.window.until(|view| view.chats.usage.values().any(|usage| usage.total == 1000));
    chat_window.window.key(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(draft(&chat_window.window), "For the reviewer");
}

#[test]
fn files_are_attached_within_the_limit_and_named_by_at() {
    let stage = Stage::quiet();
    let mut chat_window = ChatWindow::open(&stage);
    let [picture, large] = ["Bild ä", "large.bin"].map(|name| stage.dir.join(name));
    image::RgbaImage::new(8, 8).save_with_format(&picture, image::ImageFormat::Png).unwrap();
    fs::File::create(&large).unwrap().set_len(20_000_001).unwrap();
    for (name, text) in [("workspace/src/cart.rs", ""), ("README.md", ""), ("cart.log", ""), (".gitignore", "*.log")] {
        let path = stage.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    FilePicker::prepare(&chat_window.window.harness.ctx, vec![large, picture]);
    chat_window.window.click("Attach files");
    chat_window.window.wait_for("large.bin is larger than 20 MB");
    chat_window.window.expect(|window| window.shows("Remove Bild ä") && !window.shows("Remove large.bin"));

    chat_window.window.write("Größe in @cart");
    chat_window.window.wait_for("src/cart.rs");
    assert!(!chat_window.window.shows("cart.log"));
    chat_window.window.key(Modifiers::NONE, Key::Enter);
    chat_window.window.write("and @read");
    chat_window.window.wait_for("../README.md");
    chat_window.window.key(Modifiers::NONE, Key::Tab);
    chat_window.say("for a@b.example");
    chat_window.ended(1);
    let request = &stage.turns()[0];
    assert!(request.last_user().starts_with("Größe in `src/cart.rs` and `../README.md` for a@b.example"));
    assert!(request.body.to_string().contains("data:image/png"));
    chat_window.window.expect(|window| window.shows("Bild ä") && !window.shows("Remove Bild ä"));
}

#[test]
fn the_composer_chooses_the_model_shows_the_meters_and_compacts() {
    let resets = codex_orchestrator::runtime::now() / 1000 + 3600;
    let stage = Stage::new(move |_| Reply::from("Fine.").with_quota(36, resets));
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.window.until(|view| !view.models.is_empty());
    let model = chat_window.window.handle.view().models[1].clone();
    chat_window.window.click("Default model");
    chat_window.window.click(&model.name);
    chat_window.window.click(&model.name);
    chat_window.window.click("High");
    chat_window.window.wait_for(&format!("{} · High", model.name));
    chat_window.say("Hello");
    chat_window.ended(1);
    let body = &stage.turns()[0].body;
    assert_eq!((body["model"].as_str(), body["reasoning"]["effort"].as_str()), (Some(&*model.id), Some("high")));

    chat_window.window.click("Context, tokens and quota");
    for text in ["Context: 0% used", "5-hour quota: 36% used", "1,000 tokens in this chat so far"] {
        chat_window.window.wait_for(text);
    }
    chat_window.window.click("Compact this chat");
    chat_window.window.wait_for("History compacted");
}

#[test]
fn a_failed_turn_is_tried_again_without_a_second_copy_of_its_message() {
    let stage = Stage::new(|request| match request.last_user().starts_with("That turn failed") {
        true => Reply::from("Now it works."),
        false => Reply::fail(400, "The model is out of order."),
    });
    let mut chat_window = ChatWindow::open(&stage);
    chat_window.say("Write the report");
    chat_window.window.wait_for("The model is out of order.");
    chat_window.window.click("Try again");
    chat_window.window.wait_for("Now it works.");
    assert_eq!(stage.turns().last().unwrap().everything().matches("Write the report").count(), 1);
}
