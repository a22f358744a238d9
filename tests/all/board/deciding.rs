//! Queueing tasks on the board, and deciding on their changes.

use std::fs;

use codex_orchestrator::base::{Msg, ProjectId};
use codex_orchestrator::runtime::backlog::{BacklogCache, Column};
use codex_orchestrator::runtime::queue::NewTasks;
use codex_orchestrator::runtime::{RunRequest, Setup};
use egui::{Key, Modifiers};
use serde_json::json;

use crate::lab::window::Window;
use crate::lab::{Flow, Reply, Stage, flow};
use crate::window::draw;

/// Its agents run the command that their task has between `RUN<` and `>END`.
fn obedient() -> Stage {
    Stage::new(|request| {
        let message = request.last_user();
        match message.split("RUN<").nth(1).and_then(|rest| rest.split(">END").next()) {
            Some(command) if !request.after_tool() => Reply::shell(command),
            _ => Reply::from(format!("Result {}.", request.number)),
        }
    })
}

fn board(stage: &Stage, workflow: &Flow, tasks: Vec<String>) -> (Window, ProjectId) {
    let project = draw(stage, "Shop", workflow.workflow(), false);
    fs::create_dir(stage.project.join("Shop/workspace")).unwrap();
    let mut window = Window::open(stage.options());
    window.key(Modifiers::COMMAND, Key::B);
    window.wait_for("Tasks in the evening");
    let tasks = NewTasks { request: RunRequest::default(), tasks, after: None, setup: Setup::NoScript };
    window.handle.queue_tasks(project.clone(), tasks).wait().unwrap();
    (window, project)
}

/// The first word of each card in a column.
fn column(window: &Window, column: Column) -> String {
    let backlog = window.handle.backlog(None, BacklogCache::default()).wait().unwrap();
    let words = backlog.column(column).iter().map(|card| card.title.split(' ').next().unwrap().to_owned());
    words.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn await_column(window: &mut Window, which: Column, words: &str) {
    window.wait(words, |window| column(window, which) == words);
}

#[test]
fn accepting_all_sets_aside_what_conflicts_or_fails_together_and_keys_decide_the_rest() {
    let stage = obedient();
    let check = "test $(find . -name salt -o -name sugar | wc -l) -lt 2";
    let workflow = flow("start A check stop").node("check", json!({"command": check}));
    let tasks = [
        ("Red", "echo red > colour"),
        ("Blue", "echo blue > colour"),
        ("Salt", "echo 1 > salt"),
        ("Sugar", "echo 1 > sugar"),
    ];
    let tasks = tasks.map(|(name, command)| format!("{name} RUN<{command}>END"));
    let (mut window, _) = board(&stage, &workflow, tasks.to_vec());
    window.wait_for("at most 4 turns");
    window.configure(|settings| settings.notify_command = "cat >> events.jsonl".to_owned());
    window.click("Start queue");
    window.wait_for("Accept all that pass (4)");
    window.expect(|window| window.shows("Collides with: Red") && window.shows("Collides with: Blue"));
    assert!(window.shows("1 file · +1 −0") && window.shows("2,000 tokens"));
    let told = || fs::read_to_string(stage.options().home.join("events.jsonl")).unwrap_or_default();
    window.wait("the queue's end to be told", |_| told().contains("Finished: 4 of 4."));
    let ready = column(&window, Column::Ready);
    let first_of = |one: &'static str, other: &'static str| {
        if ready.find(one) < ready.find(other) { (one, other) } else { (other, one) }
    };
    let (colour, other_colour) = first_of("Red", "Blue");
    let (spice, other_spice) = first_of("Salt", "Sugar");

    window.click("Accept all that pass (4)");
    window.wait("two to be set aside", |window| column(window, Column::NeedsYou).split(' ').count() == 2);
    window.until(|view| view.accepting.line.is_empty());
    let later = stage.service().handle.backlog(None, BacklogCache::default()).wait().unwrap();
    let reasons: Vec<String> =
        later.column(Column::NeedsYou).iter().flat_map(|card| &card.status).map(Msg::to_string).collect();
    assert!(reasons.concat().contains("colour") && reasons.concat().contains("The Check"), "{reasons:?}");
    let workspace = stage.project.join("Shop/workspace");
    assert_eq!(fs::read_to_string(workspace.join("colour")).unwrap().trim(), colour.to_lowercase());
    assert!(workspace.join(spice.to_lowercase()).exists() && !workspace.join(other_spice.to_lowercase()).exists());
    assert!(column(&window, Column::NeedsYou).contains(other_colour));

    window.wait("both accepted", |window| window.labels().iter().filter(|label| *label == "Accepted").count() == 2);
    window.wait("none in line", |window| !window.shows("Being accepted"));
    window.key(Modifiers::NONE, Key::ArrowDown);
    window.key(Modifiers::NONE, Key::X);
    window.key(Modifiers::NONE, Key::S);
    window.fill("What should be different?", "Leave it as it is.");
    window.click("Send back");
    await_column(&mut window, Column::NeedsYou, "");
    window.wait("the comments to arrive", |_| {
        stage.turns().iter().any(|turn| turn.everything().contains("Leave it as it is."))
    });
    assert_eq!(fs::read_to_string(workspace.join("colour")).unwrap().trim(), colour.to_lowercase());
}

/// The board is read beside the window, so a click before it shows the new order could land on another card.
#[track_caller]
fn await_queued(window: &mut Window, titles: &str) {
    await_column(window, Column::Queued, titles);
    window.wait(titles, |window| {
        // The column has its heading, its count and its cards, and then the next one begins.
        let from_heading = window.labels().into_iter().skip_while(|label| label != "Queued");
        let shown: Vec<String> = from_heading.skip(2).take_while(|label| label != "Working").collect();
        shown.join(" ") == titles
    });
    window.wait_for_no_dialog();
}

/// Clicks until the bar below the board names the card too: the lines above the cards load late, and move them.
#[track_caller]
pub(super) fn choose_card(window: &mut Window, title: &str) {
    window.wait(title, |window| {
        window.click(title);
        window.labels().iter().filter(|label| *label == title).count() == 2
    });
}

#[test]
fn queued_tasks_are_moved_edited_chained_and_removed_and_the_inbox_names_them() {
    let stage = obedient();
    let workflow = flow("start A ask stop").node("ask", json!({"question": "Go on?"}));
    let (mut window, project) = board(&stage, &workflow, ["One", "Two", "Three"].map(String::from).to_vec());
    window.wait_for("at most 3 turns");
    await_queued(&mut window, "One Two Three");
    choose_card(&mut window, "One");
    window.key(Modifiers::SHIFT, Key::ArrowDown);
    await_queued(&mut window, "Two One Three");

    window.key(Modifiers::NONE, Key::Enter);
    window.fill("Task", "First");
    window.click("Save");
    await_queued(&mut window, "Two First Three");

    choose_card(&mut window, "Three");
    window.key(Modifiers::NONE, Key::Delete);
    window.click("Remove");
    await_queued(&mut window, "Two First");

    choose_card(&mut window, "First");
    window.click("Start from…");
    window.click("Starts from");
    window.click("Two");
    window.click("Save");
    window.wait_for("After: Two");
    window.wait_for_no_dialog();

    window.click("Queue settings");
    window.click("Keep a reserve of the quota");
    window.click("Save");
    window.until(|view| view.queues[&project].settings.reserve_percent == Some(20));
    window.wait_for_no_dialog();

    window.click("Start queue");
    window.wait_for("Go on?");
    await_column(&mut window, Column::NeedsYou, "Two");
    window.key(Modifiers::NONE, Key::F8);
    window.wait_for("Task: Two");

    window.click("Close the inbox");
    choose_card(&mut window, "Two");
    window.key(Modifiers::SHIFT, Key::X);
    await_column(&mut window, Column::Done, "Two");
}

#[test]
fn of_a_thousand_cards_only_those_in_view_are_drawn() {
    let stage = Stage::quiet();
    let tasks = (1..=1000).map(|number| format!("Chore {number}.")).collect();
    let (mut window, _) = board(&stage, &flow("start A stop"), tasks);
    window.wait_for("Chore 1.");
    assert!(window.labels().iter().filter(|label| label.starts_with("Chore")).count() < 30);
    println!("A frame with 1,000 cards: {:?}", window.frame_cpu(50, |_, _| ()));
}
