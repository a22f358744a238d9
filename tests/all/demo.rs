//! The demo project, and the simulated backend on which it runs.

use codex_orchestrator::backend::simulated::Simulated;
use codex_orchestrator::backend::{Backend, ChatEvent, Message, Trouble, TurnSetup};
use codex_orchestrator::base::Lang;
use codex_orchestrator::journal::Event;
use codex_orchestrator::model::chat::{Body, Found, Outcome};
use codex_orchestrator::prompt::{action, wording};
use codex_orchestrator::workflow::Action;

use crate::backend::{Rig, message};
use crate::lab::Stage;

fn simulated(stage: &Stage) -> Rig<Simulated> {
    Rig::new(stage.project.clone(), |sink| Simulated::new(stage.dir.join("chats"), sink))
}

#[test]
fn the_demo_runs_to_its_stop_without_codex_in_both_languages_and_again() {
    let mut stage = Stage::quiet();
    stage.set("CODEX_BIN", stage.dir.join("absent"));
    let service = stage.service();
    let handle = &service.handle;
    handle.hurry_demo();
    let mut entries = handle.entries();
    let english = (Lang::En, "Rework Rework Done");
    for (lang, wanted) in [english, (Lang::De, "Überarbeiten Überarbeiten Fertig"), english] {
        handle.update_settings(move |settings| settings.language = Some(lang)).wait().unwrap();
        let demo = handle.open_demo().wait().unwrap();
        assert!(!handle.view().projects[&demo].state.is_live());
        handle.start_run(demo.clone(), None, None).wait().unwrap();
        let mut statuses = Vec::new();
        loop {
            match &entries.blocking_recv().unwrap().1.event {
                Event::Routed { status, .. } => statuses.extend(status.clone()),
                Event::NeedsYou { inbox_item, .. } => panic!("{inbox_item:?}"),
                Event::RunFinished { .. } => break,
                _ => {}
            }
        }
        assert_eq!(statuses.join(" "), wanted);
        let cart =
            std::fs::read_to_string(handle.view().projects[&demo].project.work_folder().join("cart.py")).unwrap();
        assert!(cart.contains("raise UnknownCode(code)") && cart.contains("quantize"), "{cart}");
    }
    assert_eq!(handle.view().projects.len(), 2);
}

#[test]
fn a_simulated_chat_streams_is_interrupted_and_outlasts_a_restart() {
    let stage = Stage::quiet();
    let rig = simulated(&stage);
    let chat = rig.chat();
    rig.send(&chat, "stopped");
    assert_eq!(rig.error(rig.it.send(&chat, message("second"), rig.setup())).kind, Trouble::Busy);
    assert!(matches!(rig.look(&chat, "stopped"), Found::Running(_)));
    rig.ok(rig.it.interrupt(&chat));
    assert_eq!(rig.report().outcome, Outcome::Interrupted);
    rig.send(&chat, "cut");
    drop(rig);

    let rig = simulated(&stage);
    rig.it.hurry();
    assert!(matches!(rig.look(&chat, "cut"), Found::Cut { answer: None, .. }));
    assert_eq!(rig.look(&chat, "second"), Found::Absent);
    let context = vec![("role".into(), "Du bist der Entwickler und baust das ein.".into())];
    rig.ok(rig.it.send(&chat, message("whole"), TurnSetup { context, ..rig.setup() }));
    let item = rig.next_in_chat(|event| match event {
        ChatEvent::Item { item, done: false, .. } if matches!(item.body, Body::Answer { .. }) => Some(item.id.clone()),
        _ => None,
    });
    let report = rig.report();
    let streamed: String = rig
        .events()
        .into_iter()
        .filter_map(|event| match event {
            codex_orchestrator::backend::Event::Chat(_, ChatEvent::Delta { item: id, text, .. }) if id == item => {
                Some(text)
            }
            _ => None,
        })
        .collect();
    assert!(streamed.contains("Warenkorb") && report.changes.len() == 1 && report.commands.len() == 1, "{report:?}");
    assert_eq!(report.outcome, Outcome::Answer(streamed));
    assert_eq!(rig.ok(rig.it.history(&chat, None, 9)).turns.len(), 3);
}

#[test]
fn simulated_answers_by_schema_take_legal_actions_and_come_to_an_end() {
    let stage = Stage::quiet();
    let rig = simulated(&stage);
    rig.it.hurry();
    let pairs = [("stop", "system"), ("continue", "planner"), ("needs_fix", "generator"), ("pass", "system")];
    let actions =
        pairs.map(|(action, target)| Action { action: action.into(), target: target.into(), ..Action::default() });
    let actions: Vec<&Action> = actions.iter().collect();
    let listed = wording::actions(pairs.into_iter().map(|(action, target)| (action, target, "", None)), Lang::En);
    let setup = TurnSetup { schema: Some(action::schema(&actions)), ..rig.setup() };
    let chat = rig.chat();
    for wanted in ["needs_fix", "needs_fix", "pass"] {
        rig.ok(rig.it.send(&chat, Message { text: listed.clone(), ..message("m") }, setup.clone()));
        let outcome = rig.report().outcome;
        let Outcome::Answer(answer) = outcome else { panic!("{outcome:?}") };
        assert_eq!(action::Envelope::parse(&answer).unwrap().action(&actions).unwrap().action, wanted);
    }
}

#[test]
fn the_simulated_model_refuses_a_schema_that_strict_mode_would() {
    let stage = Stage::quiet();
    let rig = simulated(&stage);
    let schema = serde_json::json!({"type": "object", "properties": {"optional": {"type": "string"}}});
    let outcome = rig.turn_with(&rig.chat(), "m", TurnSetup { schema: Some(schema), ..rig.setup() }).outcome;
    assert!(matches!(&outcome, Outcome::Failed(error) if error.message.contains("schema")), "{outcome:?}");
}
