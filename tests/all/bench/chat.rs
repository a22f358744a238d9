//! A chat of 10,000 messages: opening it, and frames while it streams and scrolls. And a document of 5 MB.

use std::time::{Duration, Instant};

use codex_orchestrator::runtime::{Origin, Owner};
use codex_orchestrator::ui::Intent;
use egui::pos2;
use serde_json::json;

use super::{millis, row};
use crate::chat::ChatWindow;
use crate::lab::window::Window;
use crate::lab::{Reply, Stage};
use crate::markdown::{document, reading};

const TURNS: usize = 250;
const MESSAGES_PER_TURN: usize = 40;

fn message(number: usize) -> String {
    let code = if number.is_multiple_of(5) {
        "\n\n```rust\nfn total(cart: &Cart) -> u64 {\n    cart.sum()\n}\n```"
    } else {
        ""
    };
    format!(
        "Message {number} has **bold** words and `code`, and goes on for long enough to wrap in the column.\n\n- one\n- two{code}"
    )
}

#[test]
#[ignore = "benchmark"]
fn long_chat() {
    let stage = Stage::new(|request| {
        let first = request.number * MESSAGES_PER_TURN;
        match request.number {
            TURNS => Reply::from((first..first + 400).map(message).collect::<Vec<_>>().join("\n\n")).trickled(5),
            _ => (2..MESSAGES_PER_TURN)
                .fold(Reply::from(message(first + 1)), |reply, next| reply.and(message(first + next))),
        }
    });
    let mut other = stage.other_client();
    let chat = other.chat("Long", &stage.project);
    for _ in 0..TURNS {
        other.turn(&chat, "Go on.");
        stage.model.take_requests();
    }
    drop(other);

    let mut chat_window = ChatWindow::open(&stage);
    let handle = chat_window.window.handle.clone();
    let project = chat_window.window.nav().project.clone().unwrap();
    handle.give_chat(project, Owner::New("Long".into()), Origin::Adopt(chat.clone())).wait().unwrap();
    let mut bare = stage.other_client();
    let start = Instant::now();
    bare.call("thread/turns/list", json!({"threadId": chat, "itemsView": "full", "limit": 20}));
    let reply = start.elapsed();

    let start = Instant::now();
    chat_window.window.nav().intents.push(Intent::ShowChat { chat: chat.clone(), turn: None });
    chat_window.window.harness.run_steps(2);
    handle.block_on(handle.view_when(|view| view.chats.known.get(&chat).is_some_and(|chat| chat.loaded))).unwrap();
    chat_window.window.harness.step();
    let opened = start.elapsed();
    assert!(chat_window.window.shows(&format!("Message {}", TURNS * MESSAGES_PER_TURN - 1)));
    let figure = format!("{} (Codex's reply to a bare client: {})", millis(opened), millis(reply));
    row("Open a chat of 10,000 messages", figure, "within 50 ms of Codex's reply");

    chat_window.window.until(|view| {
        handle.read_older(chat.clone());
        !view.chats.known[&chat].has_older()
    });
    let posts: usize = handle.view().chats.known[&chat].turns.iter().map(|turn| turn.posts.len()).sum();
    assert_eq!(posts, TURNS * MESSAGES_PER_TURN);
    chat_window.say("Write a long answer.");
    chat_window.window.wait_for("Working on it");
    let streaming = chat_window.window.frame_cpu(500, |_, _| std::thread::sleep(Duration::from_millis(8)));
    row("Frame CPU while streaming into 10,000 messages, 99th percentile", millis(streaming), "4 ms");

    chat_window.window.harness.hover_at(pos2(600.0, 400.0));
    let scrolling = chat_window.window.frame_cpu(500, |harness, _| harness.event(Window::wheel(60.0)));
    row("Frame CPU while scrolling up through them, 99th percentile", millis(scrolling), "4 ms");
}

#[test]
#[ignore = "benchmark"]
fn long_document() {
    let (text, start) = (document(15_000), Instant::now());
    let megabytes = text.len() as f64 / 1e6;
    let mut harness = reading(text);
    row(format!("Open a Markdown document of {megabytes:.1} MB"), millis(start.elapsed()), "");
    let mut times: Vec<Duration> = (0..200)
        .map(|jump| {
            harness.state_mut().as_mut().unwrap().jump(jump * 70);
            let start = Instant::now();
            harness.step();
            start.elapsed()
        })
        .collect();
    times.sort();
    row("Jump to one of its sections, 99th percentile", millis(times[197]), "");
}
