//! Pictures of the main screens. They use the bundled fonts, and times that read the same in every time zone.

use chrono::{Local, TimeZone};
use codex_orchestrator::base::{Lang, Time};
use codex_orchestrator::engine::state::WorkState;
use codex_orchestrator::model::appearance::Mode;
use codex_orchestrator::model::chat::Link;
use codex_orchestrator::model::handoff::{Payload, Source};
use codex_orchestrator::model::inbox::{Cause, InboxItem};
use codex_orchestrator::runtime::Options;
use codex_orchestrator::store::StepRecord;
use codex_orchestrator::ui::Page;
use codex_orchestrator::workflow::OutputPort;
use egui::{Key, Modifiers};

use super::{draw, store};
use crate::lab::window::Window;
use crate::lab::{Stage, flow};

fn at(minute: u32) -> Time {
    Local.with_ymd_and_hms(2027, 1, 15, 14, minute, 0).unwrap().timestamp_millis()
}

fn small_window(stage: &Stage, language: Lang, mode: Mode) -> Window {
    let mut window = Window::open(Options { codex_program: Some("/nowhere/codex".into()), ..stage.options() });
    window.harness.state_mut().now = Some(at(30));
    window.configure(move |settings| (settings.language, settings.appearance.mode) = (Some(language), mode));
    window.until(|view| matches!(view.link, Link::Missing(_)));
    window.resize(960.0, 600.0);
    window
}

#[test]
fn snapshot_first_start_and_theme_editor() {
    let stage = Stage::quiet();
    let mut window = small_window(&stage, Lang::De, Mode::Dark);
    window.snapshot("first-start-dark-de");
    window.click("Einstellungen");
    window.click("Darstellung");
    window.click("Papier");
    window.snapshot("theme-editor-light-de");
}

#[test]
fn snapshot_workflow_and_inbox() {
    let stage = Stage::quiet();
    let workflow = flow("start Builder Reviewer [Done] stop; Reviewer [Rework] rounds=3 Builder").workflow();
    let project = draw(&stage, "Webshop", workflow, true);
    let mut window = small_window(&stage, Lang::En, Mode::Dark);
    window.nav().page = Page::Workflow;
    window.snapshot("workflow-dark-en");

    let inbox_item = |id: u32, name: &str, cause, statuses: &[&str]| InboxItem {
        id: id.into(),
        since: at(id),
        cause,
        in_run: false,
        agent: Some(format!("webshop-{}", name.to_lowercase()).into()),
        name: name.into(),
        node: None,
        handoff: None,
        port: OutputPort::First,
        of_item: None,
        payload: Some(Payload::of(Source::User, "The cart takes discount codes.")),
        statuses: statuses.iter().map(|status| status.to_string()).collect(),
    };
    let inbox_items = vec![
        inbox_item(2, "Reviewer", Cause::UnclearStatus, &["Done", "Rework"]),
        inbox_item(9, "Builder", Cause::Ask { question: "Darf das so in den Shop?".into() }, &[]),
    ];
    let state = WorkState { inbox_items, ..WorkState::default() };
    let step = StepRecord { before: &WorkState::default(), after: &state, events: Vec::new(), now: at(9) };
    store(&stage).write(|writer| writer.record(&writer.project(&project)?, step)).unwrap();
    window.wait_for("2 need you");
    window.configure(|settings| (settings.language, settings.appearance.mode) = (Some(Lang::De), Mode::Light));
    window.nav().page = Page::Setup;
    window.key(Modifiers::NONE, Key::F8);
    window.snapshot("inbox-light-de");
}
