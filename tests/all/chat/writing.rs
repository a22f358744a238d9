//! The composer: sending, queueing, steering, drafts, attachments, input methods and its menus.

use std::fs;

use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::ui::widgets::FilePicker;
use egui::{Event, ImeEvent, Key, Modifiers};

use super::{Desk, draft};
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
    let mut desk = Desk::open(&stage);
    desk.window.write("One");
    desk.window.key(Modifiers::SHIFT, Key::Enter);
    desk.say("line two");
    desk.window.wait_for("The first answer, which comes piece by piece.");
    desk.window.expect(|window| window.shows("Working on it"));

    for text in ["Two", "Three", "Four", "Five"] {
        desk.say(text);
    }
    // The newest of the rows that fit.
    desk.window.click("Withdraw");
    desk.window.wait("one to go", |window| !window.shows("Five"));
    desk.window.click("Take back to edit");
    desk.window.wait("it to come back", |window| draft(window) == "Four");
    desk.say(", reworded");
    gate.open();
    desk.ended(4);
    assert_eq!(sent(&stage), ["One\nline two", "Two", "Three", "Four, reworded"]);
}

#[test]
fn steering_enters_the_running_turn_and_an_interrupt_gives_back_what_was_not_heard() {
    let stage = Stage::new(|request| match (&*request.last_user(), request.after_tool()) {
        ("Think", _) => Reply::from("Never.").with_note("Thinking.").after(&Gate::default()),
        ("Build", false) => Reply::shell("echo started; sleep 80"),
        (text, _) => format!("Heard: {text}").into(),
    });
    let mut desk = Desk::open(&stage);
    desk.say("Think");
    desk.window.wait_for("Thinking.");
    desk.window.write("Use blue");
    desk.window.key(Modifiers::COMMAND, Key::Enter);
    assert_eq!(desk.ended(1), Outcome::Answer("Heard: Use blue".into()));

    desk.say("Build");
    desk.window.wait_for("sleep 80");
    desk.window.write("Use red");
    desk.window.click("Steer");
    desk.window.wait("the draft to leave", |window| draft(window).is_empty());
    desk.window.key(Modifiers::COMMAND, Key::Period);
    assert_eq!(desk.ended(2), Outcome::Interrupted);
    desk.window.click("Take back to edit");
    desk.window.wait("it to come back", |window| draft(window) == "Use red");
    assert!(!sent(&stage).contains(&"Use red".into()));
}

#[test]
fn enter_that_confirms_a_word_of_an_input_method_sends_nothing() {
    let stage = Stage::new(|request| format!("收到 {}", request.last_user()));
    let mut desk = Desk::open(&stage);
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
        desk.window.harness.input_mut().events.extend(frame);
        desk.window.settle();
    }
    assert_eq!(draft(&desk.window), "你好😀");
    desk.say("!");
    desk.window.wait_for("收到 你好😀!");
    assert_eq!(sent(&stage), ["你好😀!"]);
}

#[test]
fn drafts_outlast_a_switch_a_restart_and_a_refusal() {
    let stage = Stage::quiet();
    let notes = stage.dir.join("notes.txt");
    fs::write(&notes, "Notes.").unwrap();
    let mut desk = Desk::open(&stage);
    desk.add("Reviewer");
    FilePicker::prepare(&desk.window.harness.ctx, vec![notes.clone()]);
    desk.window.click("Attach files");
    desk.window.wait_for("Remove notes.txt");
    desk.window.write("For the builder");
    desk.window.key(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(draft(&desk.window), "");
    desk.window.write("For the reviewer");
    desk.window.key(Modifiers::ALT, Key::ArrowUp);
    assert_eq!(draft(&desk.window), "For the builder");
    drop(desk);

    fs::remove_file(&notes).unwrap();
    let mut desk = Desk::open(&stage);
    desk.window.key(Modifiers::NONE, Key::Enter);
    desk.window.wait_for("notes.txt cannot be read");
    assert_eq!((draft(&desk.window), stage.model.count()), ("For the builder".into(), 0));
    desk.window.click("Remove notes.txt");
    desk.window.click("Send");
    desk.ended(1);
    drop(desk);

    let mut desk = Desk::open(&stage);
    desk.window.wait_for("Answer 0.");
    assert_eq!(draft(&desk.window), "");
    assert!(desk.window.handle.view().chats.usage.values().any(|usage| usage.total == 1000));
    desk.window.key(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(draft(&desk.window), "For the reviewer");
}

#[test]
fn files_are_attached_within_the_limit_and_named_by_at() {
    let stage = Stage::quiet();
    let mut desk = Desk::open(&stage);
    let [picture, large] = ["Bild ä", "large.bin"].map(|name| stage.dir.join(name));
    image::RgbaImage::new(8, 8).save_with_format(&picture, image::ImageFormat::Png).unwrap();
    fs::File::create(&large).unwrap().set_len(20_000_001).unwrap();
    for (name, text) in [("workspace/src/cart.rs", ""), ("README.md", ""), ("cart.log", ""), (".gitignore", "*.log")] {
        let path = stage.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    FilePicker::prepare(&desk.window.harness.ctx, vec![large, picture]);
    desk.window.click("Attach files");
    desk.window.wait_for("large.bin is larger than 20 MB");
    desk.window.expect(|window| window.shows("Remove Bild ä") && !window.shows("Remove large.bin"));

    desk.window.write("Größe in @cart");
    desk.window.wait_for("src/cart.rs");
    assert!(!desk.window.shows("cart.log"));
    desk.window.key(Modifiers::NONE, Key::Enter);
    desk.window.write("and @read");
    desk.window.wait_for("../README.md");
    desk.window.key(Modifiers::NONE, Key::Tab);
    desk.say("for a@b.example");
    desk.ended(1);
    let request = &stage.turns()[0];
    assert!(request.last_user().starts_with("Größe in `src/cart.rs` and `../README.md` for a@b.example"));
    assert!(request.body.to_string().contains("data:image/png"));
    desk.window.expect(|window| window.shows("Bild ä") && !window.shows("Remove Bild ä"));
}

#[test]
fn the_composer_chooses_the_model_shows_the_meters_and_compacts() {
    let resets = codex_orchestrator::runtime::now() / 1000 + 3600;
    let stage = Stage::new(move |_| Reply::from("Fine.").with_quota(36, resets));
    let mut desk = Desk::open(&stage);
    desk.window.until(|view| !view.models.is_empty());
    let model = desk.window.handle.view().models[1].clone();
    desk.window.click("Default model");
    desk.window.click(&model.name);
    desk.window.click(&model.name);
    desk.window.click("High");
    desk.window.wait_for(&format!("{} · High", model.name));
    desk.say("Hello");
    desk.ended(1);
    let body = &stage.turns()[0].body;
    assert_eq!((body["model"].as_str(), body["reasoning"]["effort"].as_str()), (Some(&*model.id), Some("high")));

    desk.window.click("Context, tokens and quota");
    for text in ["Context: 0% used", "5-hour quota: 36% used", "1,000 tokens in this chat so far"] {
        desk.window.wait_for(text);
    }
    desk.window.click("Compact this chat");
    desk.window.wait_for("History compacted");
}

#[test]
fn a_failed_turn_is_tried_again_without_a_second_copy_of_its_message() {
    let stage = Stage::new(|request| match request.last_user().starts_with("That turn failed") {
        true => Reply::from("Now it works."),
        false => Reply::fail(400, "The model is out of order."),
    });
    let mut desk = Desk::open(&stage);
    desk.say("Write the report");
    desk.window.wait_for("The model is out of order.");
    desk.window.click("Try again");
    desk.window.wait_for("Now it works.");
    assert_eq!(stage.turns().last().unwrap().everything().matches("Write the report").count(), 1);
}
