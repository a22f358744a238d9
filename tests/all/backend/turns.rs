//! Turns: what goes to the model, what comes back, and what a turn may touch.

use std::fs;
use std::time::Duration;

use codex_orchestrator::backend::{Backend, ChatEvent, CheckControl, Event, Message, Trouble, TurnSetup};
use codex_orchestrator::model::chat::{Attachment, Body, CommandRun, ErrorKind, Outcome, Sandbox};
use serde_json::json;

use super::{Rig, message};
use crate::lab::processes::working_in;
use crate::lab::{Gate, Reply, Stage, wait_for};

#[test]
fn a_turn_gives_its_receipt_its_stream_and_its_report() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell("echo 'a b'; exit 3").with_note("Let me look."),
        1 => Reply::add_file("größe.txt", "one\ntwo"),
        2 => Reply::from("Done.").with_quota(42, 2_000_000_000),
        _ => Reply::default().with_note("Only a note."),
    });
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    let attachments = vec![Attachment::File(stage.project.join("notes.md"))];
    rig.ok(rig.it.send(&chat, Message { attachments: attachments.clone(), ..message("m1") }, rig.setup()));
    let receipt = rig.next_in_chat(|event| match event {
        ChatEvent::Item { item, done: true, .. } => Some(item.body.clone()),
        _ => None,
    });
    assert_eq!(receipt, Body::User { text: "Text of m1.".into(), message: Some("m1".into()), attachments });
    rig.next_in_chat(|event| matches!(event, ChatEvent::Delta { text, .. } if text == "Done.").then_some(()));
    let report = rig.report();
    assert_eq!((&report.outcome, report.tokens, &*report.last_note), (&Outcome::Answer("Done.".into()), 3000, ""));
    assert_eq!(report.commands, [CommandRun { command: "echo 'a b'; exit 3".into(), exit_code: Some(3) }]);
    assert_eq!(report.changes[0].path, stage.project.join("größe.txt"));
    assert_eq!(report.changes[0].diff, "@@ -0,0 +1,2 @@\n+one\n+two\n");

    let report = rig.turn(&chat, "m2");
    assert_eq!((report.outcome, report.tokens, &*report.last_note), (Outcome::Answer("".into()), 1000, "Only a note."));
    // The second turn's reply says nothing about the quota, which must not wipe it.
    let quotas =
        rig.events().into_iter().filter_map(|event| if let Event::Quota(it) = event { Some(it) } else { None });
    let windows: Vec<_> = quotas.flat_map(|quota| quota.windows).map(|it| (it.used_percent, it.resets)).collect();
    assert_eq!(windows, [(42.0, Some(2_000_000_000_000))]);
}

#[test]
fn a_long_context_arrives_whole_and_once_per_change() {
    let stage = Stage::quiet();
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    let rules: String = (0..5000).map(|number| format!("Regel {number} gilt für 完成.\n")).collect();
    for (id, heading) in [("m1", "First"), ("m2", "First"), ("m3", "Other")] {
        rig.turn_with(
            &chat,
            id,
            TurnSetup { context: vec![("role".into(), format!("{heading}\n{rules}"))], ..rig.setup() },
        );
    }
    for (request, copies) in stage.turns().iter().zip([1, 1, 2]) {
        let everything = request.everything();
        let seen: Vec<&str> =
            everything.match_indices("Regel ").map(|(at, _)| everything[at..].lines().next().unwrap()).collect();
        assert!(seen == rules.repeat(copies).lines().collect::<Vec<_>>(), "request {}", request.number);
    }
}

#[test]
fn model_effort_and_schema_hold_for_their_turn_only() {
    let stage = Stage::quiet();
    stage.configure("model = 'gpt-5.5'");
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    let schema = json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false});
    let (model, effort) = (Some("scripted".into()), Some("xhigh".into()));
    rig.turn(&chat, "m1");
    rig.turn_with(&chat, "m2", TurnSetup { model, effort, schema: Some(schema.clone()), ..rig.setup() });
    rig.ok(rig.it.release(&chat));
    rig.turn(&chat, "m3");
    let requests = stage.turns();
    let settings = |at: usize| {
        let request = &requests[at];
        (request.body["model"].clone(), request.body["reasoning"]["effort"].clone(), request.schema().cloned())
    };
    assert_eq!(settings(1), (json!("scripted"), json!("xhigh"), Some(schema)));
    assert_eq!(settings(0).0, "gpt-5.5");
    assert_eq!(settings(requests.len() - 1), settings(0));
}

#[test]
fn failures_are_told_apart_and_only_the_end_of_the_turn_decides() {
    let cases = [
        (Reply::usage_limit(2_000_000_000), ErrorKind::UsageLimit),
        (Reply::no_credit(), ErrorKind::NoCredit),
        (Reply::workspace_limit("workspace_member_credits_depleted"), ErrorKind::NoCredit),
        (Reply::workspace_limit("workspace_owner_usage_limit_reached"), ErrorKind::NoCredit),
        (Reply::fail(402, "Pay first."), ErrorKind::NoCredit),
        (Reply::fail_with_code(400, "billing_hard_limit_reached", "No more."), ErrorKind::NoCredit),
        (Reply::fail_with_code(400, "billing_not_active", "No more."), ErrorKind::NoCredit),
        (Reply::fail(403, "Billing hard limit has been reached"), ErrorKind::NoCredit),
        (Reply::fail(500, "Down."), ErrorKind::Passing),
        (Reply::fail(429, "Slow down."), ErrorKind::Passing),
        (Reply::cut(), ErrorKind::Passing),
        (Reply::fail_in_stream("server_error"), ErrorKind::Passing),
        (Reply::fail(401, "Who?"), ErrorKind::Login),
        (Reply::fail(403, "Not for you."), ErrorKind::Final),
        (Reply::fail(400, "Bad."), ErrorKind::Other),
    ];
    let replies = cases.clone().map(|(reply, _)| reply);
    let stage =
        Stage::new(move |request| replies.get(request.number).cloned().unwrap_or(Reply::fail(400, "No such model.")));
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    for (_, wanted) in cases {
        let outcome = rig.turn(&chat, "m").outcome;
        assert!(matches!(&outcome, Outcome::Failed(error) if error.kind == wanted), "{wanted:?}: {outcome:?}");
    }
    assert!(matches!(rig.turn(&chat, "m").outcome, Outcome::Failed(error) if error.message == "No such model."));

    let stage = Stage::new(|request| if request.number == 0 { Reply::cut() } else { "After all.".into() });
    stage.configure("model_providers.scripted.stream_max_retries = 1");
    let rig = Rig::on(&stage);
    rig.send(&rig.chat(), "m");
    rig.next_in_chat(|event| matches!(event, ChatEvent::Retrying { .. }).then_some(()));
    assert_eq!(rig.report().outcome, Outcome::Answer("After all.".into()));
}

#[test]
fn a_busy_chat_refuses_a_turn_and_can_be_steered() {
    let gate = Gate::default();
    let waiting = gate.clone();
    let stage = Stage::new(move |request| Reply::from(request.last_user()).after(&waiting));
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    let (first, second) =
        (rig.it.send(&chat, message("m1"), rig.setup()), rig.it.send(&chat, message("m2"), rig.setup()));
    assert_eq!(rig.error(second).kind, Trouble::Busy);
    rig.ok(first);
    assert_eq!(rig.error(rig.it.compact(&chat)).kind, Trouble::Busy);
    let turn =
        rig.next_in_chat(|event| if let ChatEvent::TurnStarted { turn } = event { Some(turn.clone()) } else { None });
    stage.await_requests(1);
    rig.ok(rig.it.steer(&chat, &turn, message("aside")));
    gate.open();
    assert_eq!(rig.report().outcome, Outcome::Answer("Text of aside.".into()));
    assert!(stage.model.requests().iter().all(|request| !request.everything().contains("m2.")));
    assert_eq!(rig.error(rig.it.steer(&chat, &turn, message("late"))).kind, Trouble::Refused);

    rig.ok(rig.it.compact(&chat));
    rig.next_in_chat(|event| {
        matches!(event, ChatEvent::Item { item, .. } if item.body == Body::Compaction).then_some(())
    });
}

#[test]
fn an_interrupt_ends_a_turn_that_is_only_starting_and_the_commands_of_one_that_runs() {
    let stage = Stage::new(|request| match request.last_user().contains("sleep") {
        true => Reply::shell("sleep 600"),
        false => Reply::from("Too late.").after(&Gate::default()),
    });
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    drop(rig.it.send(&chat, message("wait"), rig.setup()));
    rig.ok(rig.it.interrupt(&chat));
    assert_eq!(rig.report().outcome, Outcome::Interrupted);

    let sleeps = || !working_in(&stage.project, |arguments| arguments == ["sleep", "600"]).is_empty();
    rig.send(&chat, "sleep");
    wait_for("the command", sleeps);
    rig.ok(rig.it.interrupt(&chat));
    assert_eq!(rig.report().outcome, Outcome::Interrupted);
    wait_for("the command's end", || !sleeps());
    rig.ok(rig.it.interrupt(&chat));
}

#[test]
fn turns_and_checks_write_only_where_their_sandbox_says() {
    let system = tempfile::tempdir_in("/tmp").unwrap();
    let places = format!(". .git ../extra .. {} \"$TMPDIR\"", system.path().display());
    let probe = format!("for place in {places}; do touch $place/probe 2>/dev/null && printf Y || printf N; done");
    let command = probe.clone();
    let stage = Stage::new(move |request| request.tool_result().map_or_else(|| Reply::shell(&command), Reply::from));
    let opened = [stage.dir.join("extra"), stage.project.join(".git")];
    opened.iter().for_each(|folder| fs::create_dir(folder).unwrap());
    let rig = Rig::on(&stage);
    let (chat, plain) = (rig.chat(), rig.setup().sandbox);
    for (sandbox, wanted) in [
        (
            Sandbox { also_writable: [&opened[..], &[stage.dir.join("absent/.git")]].concat(), ..plain.clone() },
            "YYYNNY",
        ),
        (plain.clone(), "YNNNNY"),
        (Sandbox { read_only: true, ..plain }, "NNNNNY"),
    ] {
        let outcome = rig.turn_with(&chat, "m", TurnSetup { sandbox: sandbox.clone(), ..rig.setup() }).outcome;
        assert!(matches!(&outcome, Outcome::Answer(said) if said.trim().ends_with(wanted)), "{wanted}: {outcome:?}");
        assert_eq!(
            rig.ok(rig.it.exec(&probe, sandbox, Duration::from_secs(60), CheckControl::default())).output,
            wanted
        );
    }
}

#[test]
fn a_check_keeps_both_ends_of_its_output_and_tells_a_timeout_from_an_exit_code() {
    let stage = Stage::quiet();
    let rig = Rig::on(&stage);
    let check = |command: &str, millis| {
        rig.ok(rig.it.exec(command, rig.setup().sandbox, Duration::from_millis(millis), CheckControl::default()))
    };
    let long = check("seq 400000; echo Größe >&2; exit 124", 60_000);
    assert_eq!(long.exit_code, Some(124));
    assert!(long.output.starts_with("1\n2\n") && long.output.ends_with("\n400000\nGröße") && long.output.len() < 9000);
    assert_eq!(check("sleep 600", 200).exit_code, None);
}

#[test]
fn a_model_has_no_tool_that_starts_turns_or_other_agents_and_writes_no_memories() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::tool("collaboration.spawn_agent", json!({"task_name": "helper", "message": "Help."})),
        1 => Reply::tool("create_goal", json!({"objective": "Never stop."})),
        _ => "Mine.".into(),
    });
    stage.configure("model = 'gpt-6.3-astra'\nfeatures.multi_agent_v2 = true\nfeatures.memories = true");
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    assert_eq!(rig.turn(&chat, "m").outcome, Outcome::Answer("Mine.".into()));
    let requests = stage.model.requests();
    assert_eq!(requests.iter().map(|request| request.chat()).collect::<Vec<_>>(), [&*chat; 3]);
    for request in &requests[1..] {
        assert!(request.tool_result().unwrap().contains("unsupported"), "{:?}", request.tool_result());
    }
}

/// On Linux, a path with two slashes in front has the shape of a network path and is a local one.
#[test]
fn a_network_folder_gets_a_turn_only_if_commands_can_run_there() {
    let stage = Stage::quiet();
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    let setup_in = |folder: &std::path::Path| {
        let mut setup = rig.setup();
        setup.sandbox.folder = format!("/{}", folder.display()).into();
        setup
    };
    let refusal = rig.error(rig.it.send(&chat, message("first"), setup_in(&stage.dir.join("unreachable"))));
    assert_eq!(refusal.msg.key, "sandbox-network-folder");
    assert_eq!(stage.model.count(), 0);
    rig.turn_with(&chat, "second", setup_in(&stage.project));
    assert_eq!(stage.model.count(), 1);
}
