//! Running a failed Check again, after the user has mended its cause.

use std::fs;

use egui::{Key, Modifiers};
use serde_json::json;

use super::checking;
use crate::lab::Stage;
use crate::lab::window::Window;
use crate::window::draw;

const TESTS: &str = "echo $((6 * 7)) tests ran; test -e mended";
const LOOP: &str = "start A check stop; check:fail rounds=1 A";

#[test]
fn resume_runs_a_check_again_and_spends_no_turn() {
    let asking = checking("start A check stop; check:fail ask stop", TESTS).node("ask", json!({"question": "Ship?"}));
    for (flow, option) in [
        (checking("start A check stop", TESTS), &[][..]),
        (checking("start A check stop", TESTS), &["--check-again"]),
        (checking(LOOP, TESTS), &["--check-again"]),
        (asking, &["--check-again"]),
    ] {
        let stage = Stage::quiet();
        stage.run(&flow).exits(3);
        let turns = stage.model.count();
        assert_eq!(stage.resume(option).exits(3).events("checked")[0]["exit_code"], 1);
        fs::write(stage.project.join("workspace/mended"), "").unwrap();
        assert_eq!(stage.resume(option).exits(0).events("checked")[0]["exit_code"], 0);
        assert_eq!(stage.model.count(), turns);
    }
}

#[test]
fn the_inbox_shows_a_failed_check_s_output_and_runs_it_again() {
    let stage = Stage::quiet();
    let project = draw(&stage, "Shop", checking(LOOP, TESTS).workflow(), false);
    let mut window = Window::open(stage.options());
    window.handle.start_run(project.clone(), None, Some("Go.".into())).wait().unwrap();
    window.wait_for("1 needs you");
    window.key(Modifiers::NONE, Key::F8);
    window.click("Output of the Check");
    window.wait_for("42 tests ran");

    fs::write(stage.project.join("Shop/workspace/mended"), "").unwrap();
    window.click("Run the Check again");
    window.until(|view| {
        view.projects[&project].state.run.as_ref().and_then(|run| run.end).is_some_and(|end| end.is_finished())
    });
    assert_eq!(stage.order(), "A A");
}
