//! The ways in which a real model's turn ends, other than with one plain answer.

use std::fs;

use codex_orchestrator::backend::{ChatEvent, Event};
use codex_orchestrator::base::ChatId;
use codex_orchestrator::model::chat::{ErrorKind, Found, Outcome};
use serde_json::json;

use super::chats::Client;
use crate::backend::message;
use crate::lab::claude::{Block, ClaudeModel, Said};
use crate::lab::processes::write_script;
use crate::lab::{PATIENCE, Stage};

fn text(text: &str) -> Block {
    Block::Text(text.into())
}

/// The turn has this answer both live and in the transcript.
#[track_caller]
fn assert_answer(client: &Client, chat: &ChatId, id: &str, answer: &str) {
    let wanted = Outcome::Answer(answer.into());
    assert_eq!(client.turn(chat, id).outcome, wanted);
    let stored = client.look(chat, id);
    assert!(matches!(&stored, Ok(Found::Ended(report)) if report.outcome == wanted), "{stored:?}");
}

fn error_kind(client: &Client) -> Option<ErrorKind> {
    match client.turn(&client.chat(), "m").outcome {
        Outcome::Failed(error) => Some(error.kind),
        _ => None,
    }
}

/// Passes what Claude Code prints through this script for `sed`.
fn edit_output(stage: &Stage, script: &str) {
    let program = stage.dir.join("claude");
    let real = stage.dir.join("real-claude");
    if !real.exists() {
        fs::rename(&program, &real).unwrap();
    }
    write_script(&program, &format!("#!/bin/sh\n'{}' \"$@\" | sed -u '{script}'\n", real.display()));
}

#[test]
fn a_reply_that_claude_code_withdraws_is_no_part_of_the_answer() {
    let mut stage = Stage::quiet();
    let _model = ClaudeModel::attach(&mut stage, |asked| match asked.number {
        // It announces a tool call that is not there.
        0 => Said::Blocks(vec![text("[Workflow-Status: Done]")], Some("tool_use")),
        _ => "It needs work.".into(),
    });
    let client = Client::on(&stage);
    assert_answer(&client, &client.chat(), "m", "It needs work.");
}

#[test]
fn under_a_schema_the_answer_is_what_claude_code_has_accepted_and_nothing_else() {
    let mut stage = Stage::quiet();
    let _model = ClaudeModel::attach(&mut stage, |asked| {
        let fitting = Block::Call("StructuredOutput", json!({"verdict": "good"}));
        match asked.number {
            0 => Said::Blocks(vec![fitting, Block::Call("Glob", json!({"pattern": "*"}))], Some("tool_use")),
            1 => Said::Blocks(vec![fitting, text("That is all.")], Some("tool_use")),
            2 => Said::Call("Here it is.", "StructuredOutput", json!({"other": "good"})),
            3 => "I cannot".into(),
            _ => "do that.".into(),
        }
    });
    let mut client = Client::on(&stage);
    let properties = json!({"verdict": {"type": "string"}});
    client.setup.schema = Some(json!({"type": "object", "properties": properties, "required": ["verdict"]}));
    let chat = client.chat();

    assert_answer(&client, &chat, "with-a-call", r#"{"verdict":"good"}"#);
    assert_answer(&client, &chat, "with-a-text", r#"{"verdict":"good"}"#);
    assert_answer(&client, &chat, "refused", "I cannot\n\ndo that.");
}

#[test]
fn the_first_half_of_a_broken_stream_is_no_answer_after_a_kill() {
    let mut stage = Stage::quiet();
    let _model = ClaudeModel::attach(&mut stage, |asked| match asked.number {
        0 => Said::Blocks(vec![text("It looks fine,")], None),
        _ => "but it loses data.".into(),
    });
    let client = Client::on(&stage);
    let chat = client.chat();
    assert_answer(&client, &chat, "m", "It looks fine,\n\nbut it loses data.");
    client.turn(&chat, "next");
    assert!(matches!(client.look(&chat, "m"), Ok(Found::Ended(_))));

    let transcript = stage.claude_transcript(&chat);
    let stored = fs::read_to_string(&transcript).unwrap();
    fs::write(&transcript, &stored[..stored.find("but it loses data.").unwrap()]).unwrap();

    assert!(matches!(client.look(&chat, "m"), Ok(Found::Cut { answer: None, .. })));
}

#[test]
fn what_the_user_can_mend_in_the_account_is_no_final_error() {
    let cases = [
        (403, "OAuth authentication is currently not allowed for this organization", ErrorKind::Login),
        (400, "You have reached your specified API usage limits.", ErrorKind::NoCredit),
        (400, "Your credit balance is too low to access the Anthropic API", ErrorKind::NoCredit),
    ];
    for (status, words, kind) in cases {
        let mut stage = Stage::quiet();
        let _model = ClaudeModel::attach(&mut stage, move |_| Said::Refuse(status, words));
        assert_eq!(error_kind(&Client::on(&stage)), Some(kind), "{words}");
    }
}

#[test]
fn a_subscriptions_limit_explains_only_a_rate_limit() {
    for (status, kind) in [(429, ErrorKind::UsageLimit), (401, ErrorKind::Login)] {
        let mut stage = Stage::quiet();
        let _model = ClaudeModel::attach(&mut stage, move |_| Said::Fail(status));
        let limit = json!({"type": "rate_limit_event", "rate_limit_info": {"status": "rejected"}});
        edit_output(&stage, &format!(r#"/"subtype":"init"/a {limit}"#));
        assert_eq!(error_kind(&Client::on(&stage)), Some(kind));
    }
}

#[test]
fn a_turn_that_claude_code_has_cut_short_has_no_answer() {
    let mut stage = Stage::quiet();
    let _model = ClaudeModel::attach(&mut stage, |_| "I shall look.");
    for (reason, kind) in [("hook_stopped", ErrorKind::Other), ("five_hour_line_reached", ErrorKind::UsageLimit)] {
        edit_output(&stage, &format!(r#"s/"terminal_reason":"completed"/"terminal_reason":"{reason}"/"#));
        assert_eq!(error_kind(&Client::on(&stage)), Some(kind));
    }
}

#[test]
fn a_change_of_model_is_told() {
    let mut stage = Stage::quiet();
    let _model = ClaudeModel::attach(&mut stage, |asked| match asked.body["model"].as_str() {
        Some("claude-opus-5-6") => {
            Said::Refuse(403, "OAuth authentication is currently not allowed for this organization")
        }
        _ => "Fine.".into(),
    });
    let client = Client::on(&stage);
    client.send(&client.chat(), message("m")).unwrap();

    let mut warnings = Vec::new();
    loop {
        match client.events.recv_timeout(PATIENCE).unwrap() {
            Event::Chat(_, ChatEvent::Warning(warning)) => warnings.push(warning.key),
            Event::Chat(_, ChatEvent::TurnEnded(_)) => break,
            _ => {}
        }
    }
    assert_eq!(warnings, ["claude-other-model"]);
}
