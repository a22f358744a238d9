//! The demo project, and the simulated backend on which it runs.

use codex_orchestrator::backend::simulated::Simulated;
use codex_orchestrator::backend::{Backend, ChatEvent, Message, Trouble, TurnSetup};
use codex_orchestrator::base::Lang;
use codex_orchestrator::journal::Event;
use codex_orchestrator::model::chat::{Body, Found, Outcome};
use codex_orchestrator::model::run::End;
use codex_orchestrator::prompt::{action, wording};
use codex_orchestrator::workflow::{Action, templates};

use crate::backend::{Rig, message};
use crate::lab::{Stage, wait_for};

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
fn the_demo_plays_the_templates_with_items_and_attempts() {
    let mut stage = Stage::quiet();
    stage.set("CODEX_BIN", stage.dir.join("absent"));
    let service = stage.service();
    let handle = &service.handle;
    handle.hurry_demo();
    for lang in [Lang::En, Lang::De] {
        handle.update_settings(move |settings| settings.language = Some(lang)).wait().unwrap();
        let demo = handle.open_demo().wait().unwrap();
        let folder = handle.view().projects[&demo].project.work_folder();
        let workflows = templates::ALL.iter().map(|template| template.workflow(lang));
        let mut turns = Vec::new();
        for workflow in workflows.filter(|workflow| workflow.nodes.iter().any(|node| node.kind.opens_section())) {
            let run = handle.start_run(demo.clone(), Some(workflow), Some("Checkout".into())).wait().unwrap();
            wait_for("the run's rest", || !handle.view().projects[&demo].state.is_live());
            let record = handle.whole_run(run).wait().unwrap().run.record;
            assert_eq!(record.end, Some(End::StopNode), "{:?}", record.inbox_item);
            turns.push(record.spent.turns);
        }
        assert_eq!(turns, [5, 4]);
        assert!(["shipping.py", "tax.py", "receipt.py"].iter().all(|file| folder.join(file).exists()));
        assert!(std::fs::read_to_string(folder.join("cart.py")).unwrap().contains("CODES"));
    }
}

#[test]
fn attempts_that_run_at_once_differ_and_the_judge_picks_the_one_that_does_most() {
    let stage = Stage::quiet();
    let rig = simulated(&stage);
    for _ in 0..3 {
        rig.send(&rig.chat(), "Add discount codes.");
    }
    rig.it.hurry();
    let mut reports = [rig.report(), rig.report(), rig.report()];
    reports.sort_by_key(|report| report.changes.len());
    assert_eq!(reports.each_ref().map(|report| report.changes.len()), [1, 2, 3]);

    let section = |(number, index): (u32, usize)| match &reports[index].outcome {
        Outcome::Answer(answer) => format!("## Attempt {number}\n{answer}\n"),
        other => panic!("{other:?}"),
    };
    let text = [(1, 0), (2, 2), (3, 1)].map(section).concat() + &wording::pick(&[1, 2, 3], Lang::En);
    rig.ok(rig.it.send(&rig.chat(), Message { text, ..message("m") }, rig.setup()));
    assert!(matches!(rig.report().outcome, Outcome::Answer(answer) if answer.ends_with("[Pick: 2]")));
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
