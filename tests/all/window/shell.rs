//! First start, starting and stopping, keys, alerts, closing, and what is remembered.

use codex_orchestrator::model::chat::Link;
use codex_orchestrator::model::run::End;
use codex_orchestrator::t;
use codex_orchestrator::ui::Page;
use codex_orchestrator::ui::commands::table;
use codex_orchestrator::ui::desktop::{Chime, Signal};
use codex_orchestrator::workflow::Workflow;
use codex_orchestrator::workflow::patch::Patch;
use egui::accesskit::{Action, Role};
use egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use egui_kittest::kittest::NodeT;
use serde_json::json;

use super::{draw, have_ended, run_demo, without_codex};
use crate::lab::window::Window;
use crate::lab::{Gate, Reply, Stage, flow};

#[test]
fn without_codex_the_first_start_says_so_and_the_demo_runs() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    window.wait_for("There is no program at");
    window.expect(|window| window.shows("Codex not found") && window.shows("Turn your Codex chats into a team"));
    run_demo(&mut window);
    window.wait_for("Reached Stop");
    window.expect(|window| window.shows("Demo: answers are simulated") && !window.shows("There is no program at"));
    assert!(window.signals.try_iter().all(|signal| signal != Signal::KeepAwake(true)));
}

#[test]
fn a_signed_out_codex_is_offered_the_sign_in() {
    let stage = Stage::quiet();
    stage.configure("model_providers.scripted.requires_openai_auth = true");
    let mut window = Window::open(stage.options());
    window.wait_for("Sign in to Codex");
    window.expect(|window| window.shows("signed out") && window.control("Sign in").is_some());
}

#[test]
fn start_asks_for_the_task_and_alerts_tell_of_the_run() {
    let stage = Stage::quiet();
    draw(&stage, "Shop", flow("start A B stop").workflow(), false);
    let mut window = Window::open(stage.options());
    window.configure(|settings| (settings.answer_sound, settings.handoff_sound) = (true, true));
    window.wait_for("At most 2 turns");
    window.key(Modifiers::NONE, Key::F5);
    window.fill("Task", "Paint the shed.");
    window.harness.input_mut().focused = false;
    window.click("Start the run");
    window.until(have_ended);
    assert_eq!(stage.order(), "A B");
    assert!(stage.turns()[0].last_user().contains("Paint the shed."));

    let signals: Vec<Signal> = window.signals.try_iter().collect();
    let count = |wanted: Signal| signals.iter().filter(|signal| **signal == wanted).count();
    assert_eq!((count(Signal::Chime(Chime::Answer)), count(Signal::Chime(Chime::Handoff))), (2, 1));
    assert_eq!(count(Signal::Notify { title: "Shop: the run has ended".into(), text: "Reached Stop".into() }), 1);
}

#[test]
fn a_refused_start_says_why_and_spends_nothing() {
    let stage = Stage::quiet();
    draw(&stage, "Shop", flow("A B stop").workflow(), false);
    let mut window = Window::open(stage.options());
    window.click("Auto Start");
    window.wait_for("The workflow cannot start");
    assert_eq!(stage.model.count(), 0);
}

#[test]
fn a_refusal_goes_when_its_cause_does() {
    let stage = Stage::quiet();
    let project = draw(&stage, "Shop", flow("A B stop").workflow(), false);
    let mut window = Window::open(stage.options());
    window.click("Auto Start");
    window.wait_for("The workflow cannot start");
    window.configure(|settings| settings.answer_sound = true);
    assert!(window.shows("The workflow cannot start"));

    let faulty = window.handle.view().projects[&project].project.workflow.clone();
    let sound = flow("start A B stop").node("start", json!({"text": "Go."})).workflow();
    let mended = Workflow { nodes: sound.nodes, wires: sound.wires, ..faulty.clone() };
    window.handle.edit_workflow(project.clone(), Patch::between(&faulty, &mended));
    window.expect(|window| !window.shows("The workflow cannot start"));

    window.until(|view| matches!(view.link, Link::Up(_)));
    let folder = stage.project.join("Shop");
    std::fs::remove_dir_all(&folder).unwrap();
    window.handle.check_folder(project.clone());
    window.until(|view| view.gone.contains(&project));
    window.click("Auto Start");
    window.wait_for(&t!("shell-not-started"));
    std::fs::create_dir(&folder).unwrap();
    window.handle.check_folder(project.clone());
    window.expect(|window| !window.shows(&t!("shell-not-started")));
}

/// Whether the window refused to close.
fn try_to_close(window: &mut Window) -> bool {
    window.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    window.harness.step();
    window.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose)
}

#[test]
fn during_work_the_computer_stays_awake_closing_asks_and_the_keys_pause_and_stop() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    let project = draw(&stage, "Shop", flow("start A B stop").node("start", json!({"text": "Go."})).workflow(), false);
    let mut window = Window::open(stage.options());
    assert!(!try_to_close(&mut window));
    window.key(Modifiers::NONE, Key::F5);
    stage.await_requests(1);
    window.wait_for("1 project running");
    assert!(try_to_close(&mut window));
    window.wait_for("Close while work is under way?");
    window.click("Cancel");

    window.key(Modifiers::NONE, Key::F6);
    window.until(|view| view.projects[&project].state.is_paused());
    window.click("Resume");
    window.until(|view| view.projects[&project].state.is_running());
    window.key(Modifiers::SHIFT, Key::F5);
    window.until(|view| view.projects[&project].state.run.as_ref().unwrap().end == Some(End::Stopped));
    gate.open();
    window.until(have_ended);
    assert_eq!(stage.order(), "A");
    assert_eq!(window.signals.try_iter().collect::<Vec<_>>(), [Signal::KeepAwake(true), Signal::KeepAwake(false)]);
}

#[test]
fn keys_and_the_palette_lead_everywhere_and_the_place_is_remembered() {
    let stage = Stage::quiet();
    draw(&stage, "Atlas", flow("start A stop").workflow(), false);
    draw(&stage, "Webshop", flow("start Builder Reviewer stop").workflow(), false);
    let mut window = Window::open(without_codex(&stage));
    window.key(Modifiers::COMMAND, Key::K);
    window.write("wbsh");
    window.key(Modifiers::NONE, Key::Enter);
    window.key(Modifiers::ALT, Key::ArrowDown);
    window.key(Modifiers::COMMAND, Key::Num4);
    window.key(Modifiers::COMMAND, Key::Comma);
    window.click("Back to app");
    window.expect(|window| window.shows("Filter the log"));
    window.key(Modifiers::COMMAND, Key::J);
    drop(window);

    let mut window = Window::open(without_codex(&stage));
    let nav = window.nav();
    assert_eq!((nav.project.as_deref(), nav.agent.as_deref()), (Some("Webshop"), Some("webshop-reviewer")));
    assert_eq!(nav.page, Page::Setup);
    assert!(!window.shows("Filter the log"));
}

#[test]
fn a_narrow_window_folds_the_log_away_until_it_is_asked_for() {
    let stage = Stage::quiet();
    draw(&stage, "Shop", flow("start A stop").workflow(), false);
    let mut window = Window::open(without_codex(&stage));
    window.resize(960.0, 600.0);
    assert!(!window.shows("Filter the log"));
    window.click("Show or hide the log");
    window.expect(|window| window.shows("Filter the log") && !window.shows("All chats"));
    window.click("Close the log");
    window.expect(|window| window.shows("All chats"));
}

#[test]
fn no_two_commands_share_their_keys() {
    let keys: Vec<_> = table().iter().filter_map(|spec| spec.keys).collect();
    assert!(keys.iter().all(|own| keys.iter().filter(|other| *other == own).count() == 1));
}

#[test]
fn every_control_has_a_name_and_every_page_comes_to_rest() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    run_demo(&mut window);
    let check = |window: &mut Window, place: &str| {
        window.wait(&format!("{place} to stop painting"), |window| {
            window.harness.output().viewport_output[&ViewportId::ROOT].repaint_delay == std::time::Duration::MAX
        });
        for node in window.harness.root().children_recursive().map(|node| node.accesskit_node()) {
            let plain = [Role::Label, Role::Unknown, Role::GenericContainer, Role::ScrollBar].contains(&node.role());
            let is_control = !plain && node.data().supports_action(Action::Focus);
            let named = node.label().is_some_and(|name| !name.trim().is_empty());
            assert!(!is_control || named, "{place}: a {:?} at {:?} has no name", node.role(), node.bounding_box());
        }
    };
    for page in
        [Page::Chat, Page::Workflow, Page::Prompts, Page::Setup, Page::Runs, Page::Chats, Page::Tasks, Page::Settings]
    {
        window.nav().page = page;
        check(&mut window, &format!("{page:?}"));
    }
    for section in ["Appearance", "Sounds and alerts", "Codex", "Keyboard"] {
        window.click(section);
        check(&mut window, section);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_desktop_the_program_says_so_and_keeps_a_week_of_logs() {
    let mut stage = Stage::quiet();
    let logs = stage.options().home.join("logs");
    std::fs::create_dir_all(&logs).unwrap();
    (10..20).for_each(|day| std::fs::write(logs.join(format!("2020-01-{day}.log")), "").unwrap());
    ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().for_each(|name| stage.set(name, ""));
    assert!(stage.cli(&[]).exits(1).err.contains("The window could not be opened"));
    let files: Vec<_> = std::fs::read_dir(logs).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 7);
    assert!(std::fs::read_to_string(files.iter().max().unwrap()).unwrap().contains("the window did not open"));
}

#[test]
fn a_first_window_that_would_not_fit_the_screen_is_maximised() {
    for (screen, expected) in [(egui::vec2(1280.0, 800.0), true), (egui::vec2(1920.0, 1080.0), false)] {
        let stage = Stage::quiet();
        let mut window = Window::open(super::without_codex(&stage));
        let root = egui::ViewportId::ROOT;
        window.harness.input_mut().viewports.entry(root).or_default().monitor_size = Some(screen);
        window.harness.step();
        let commands = &window.harness.output().viewport_output[&root].commands;
        assert_eq!(commands.contains(&egui::ViewportCommand::Maximized(true)), expected);
    }
}

#[test]
fn the_tasks_page_does_not_ask_for_codex() {
    let stage = Stage::quiet();
    super::draw(&stage, "Shop", Default::default(), false);
    let mut window = Window::open(super::without_codex(&stage));
    window.wait_for("Look again");
    window.click("Job ledger");
    window.wait_for("Overview");
    assert!(!window.shows("Look again"));
}
