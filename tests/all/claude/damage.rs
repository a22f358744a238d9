//! What the real Claude Code has printed and stored in one turn, damaged by a seed.

use std::fs;

use codex_orchestrator::model::chat::{Found, Outcome};
use fastrand::Rng;
use serde_json::{Value, json};

use super::chats::Client;
use crate::backend::message;
use crate::lab::Stage;
use crate::lab::claude::{ClaudeModel, Said};
use crate::lab::processes::write_script;
use crate::workflow::fuzz::{confuse, damage, damage_bytes};
use crate::workflow::seeds;

fn damage_lines(seed: u64, text: &str) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let place = rng.usize(..lines.len());
    let other = rng.usize(..lines.len());
    match seed % 6 {
        0 => return damage_bytes(&mut rng, text.as_bytes()),
        1 => lines[place] = damage(&mut rng, &lines[place]),
        2 => lines[place].clear(),
        3 => lines.insert(place, lines[other].clone()),
        4 => lines.swap(place, other),
        _ => {
            for line in &mut lines {
                let mut value: Value = serde_json::from_str(line).unwrap();
                confuse(&mut rng, &mut value, &mut Vec::new());
                *line = value.to_string();
            }
        }
    }
    (lines.join("\n") + "\n").into_bytes()
}

#[test]
fn damaged_output_and_transcripts_neither_hang_nor_repeat_a_message() {
    let mut stage = Stage::quiet();
    let _model = ClaudeModel::attach(&mut stage, |asked| match asked.number {
        0 => Said::Call("Looking.", "Glob", json!({"pattern": "*"})),
        _ => "Fine.".into(),
    });
    let program = stage.dir.join("claude");
    let real = stage.dir.join("real-claude");
    let output = stage.dir.join("output.jsonl");
    fs::rename(&program, &real).unwrap();
    write_script(&program, &format!("#!/bin/sh\n'{}' \"$@\" | tee '{}'\n", real.display(), output.display()));
    let client = Client::on(&stage);
    let chat = client.chat();
    let answer = Outcome::Answer("Fine.".into());
    assert_eq!(client.turn(&chat, "m").outcome, answer);

    let transcript = stage.claude_transcript(&chat);
    let stored = fs::read_to_string(&transcript).unwrap();
    for seed in seeds(300) {
        fs::write(&transcript, damage_lines(seed, &stored)).unwrap();
        assert_ne!(client.look(&chat, "m"), Ok(Found::Absent), "seed {seed}");
    }
    // A kill cuts it anywhere.
    for length in (0..stored.len()).step_by(stored.len() / 200) {
        fs::write(&transcript, &stored.as_bytes()[..length]).unwrap();
        match client.look(&chat, "m") {
            Ok(Found::Ended(report)) => assert_eq!(report.outcome, answer, "{length} bytes"),
            Ok(Found::Cut { answer, .. }) => assert!(answer.is_none_or(|text| text == "Fine."), "{length} bytes"),
            found => assert!(found.is_err(), "{length} bytes: {found:?}"),
        }
    }

    let printed = fs::read_to_string(&output).unwrap();
    write_script(&program, &format!("#!/bin/sh\nread -r message\nexec cat '{}'\n", output.display()));
    let mut answered = 0;
    for seed in seeds(120) {
        let damaged = damage_lines(seed, &printed);
        fs::write(&output, &damaged).unwrap();
        match client.send(&client.chat(), message("m")) {
            Err(error) => assert_eq!(error.msg.key, "claude-ended-early", "seed {seed}"),
            Ok(()) => {
                assert!(matches!(client.await_end().0.outcome, Outcome::Answer(_)), "seed {seed}");
                assert!(String::from_utf8_lossy(&damaged).contains(r#""type":"result""#), "seed {seed}");
                answered += 1;
            }
        }
    }
    assert!(answered > 50, "only {answered} turns had an answer");
}
