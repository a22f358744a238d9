//! Editing an earlier message, and bringing one back with Up.

use std::fs;

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::{ChatWindow, draft};
use crate::lab::{Reply, Stage};

/// Each message names a file that its turn writes.
fn writing() -> Stage {
    Stage::new(|request| match request.after_tool() {
        false => Reply::shell(&format!("echo agent > {}", request.last_user())),
        true => format!("Wrote {}.", request.last_user()).into(),
    })
}

fn edit(tab: &mut ChatWindow, message: usize, text: &str) {
    tab.window.wait_for("Edit this message");
    tab.window.harness.get_all_by_label("Edit this message").nth(message).unwrap().click();
    tab.window.fill("New text", text);
}

#[test]
fn an_edit_replaces_the_later_turns_and_takes_back_only_their_files() {
    let stage = writing();
    let exists = |name: &str| stage.project.join("workspace").join(name).exists();
    let mut tab = ChatWindow::open(&stage);
    for (turn, name) in ["one", "two", "three"].into_iter().enumerate() {
        tab.say(name);
        tab.ended(turn + 1);
        fs::write(stage.project.join(format!("workspace/mine-{name}")), "mine").unwrap();
    }
    edit(&mut tab, 1, "second");
    tab.window.click("Also undo what your messages have changed in these 2 files since");
    tab.window.click("Send again");
    tab.window.wait_for("Wrote second.");
    tab.ended(2);
    assert_eq!(stage.turns().last().unwrap().texts("assistant"), ["Wrote one."]);
    assert_eq!(
        ["one", "two", "three", "second", "mine-two", "mine-three"].map(exists),
        [true, false, false, true, true, true]
    );

    // Unless they are asked for, the files stay.
    edit(&mut tab, 0, "first");
    tab.window.click("Send again");
    tab.window.wait_for("Wrote first.");
    assert!(stage.turns().last().unwrap().texts("assistant").is_empty());
    assert!(exists("one") && exists("second"));
}

#[test]
fn an_edit_whose_files_conflict_with_the_users_changes_nothing() {
    let stage = writing();
    let mut tab = ChatWindow::open(&stage);
    tab.say("cart");
    tab.ended(1);
    let file = stage.project.join("workspace/cart");
    fs::write(&file, "mine\n").unwrap();
    let chat =
        |tab: &ChatWindow| tab.window.handle.view().projects[&tab.project].project.workflow.agents[0].chat.clone();
    let before = chat(&tab);

    edit(&mut tab, 0, "other");
    tab.window.click("Also undo what your messages have changed in this file since");
    tab.window.click("Send again");
    tab.window
        .wait("the conflict", |window| window.labels().iter().any(|label| label.to_lowercase().contains("conflict")));
    assert_eq!((chat(&tab), stage.turns().len()), (before, 1));
    assert_eq!(fs::read_to_string(file).unwrap(), "mine\n");
}

#[test]
fn up_brings_back_earlier_messages_and_never_replaces_a_draft() {
    let stage = Stage::new(|_| Reply::from("Fine.").with_reasoning("**Weighing the cart**"));
    stage.configure("model = 'gpt-6.3-astra'");
    let mut tab = ChatWindow::open(&stage);
    tab.say("One");
    tab.say("Two");
    tab.ended(2);
    tab.window.wait_for("Weighing the cart");
    let up = Key::ArrowUp;
    for (key, shown) in
        [(up, "Two"), (up, "One"), (up, "One"), (Key::ArrowDown, "Two"), (Key::ArrowDown, ""), (up, "Two")]
    {
        tab.window.key(Modifiers::NONE, key);
        assert_eq!(draft(&tab.window), shown);
    }
    tab.window.write(" more");
    tab.window.key(Modifiers::NONE, up);
    assert_eq!(draft(&tab.window), "Two more");
}
