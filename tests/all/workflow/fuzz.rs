//! Damaged input for each parser. `ORCHESTRATOR_FUZZ=100` tries a hundred times as much.

use chrono::Utc;
use codex_orchestrator::model::chat::parse_chat;
use codex_orchestrator::prompt::status;
use codex_orchestrator::ui::screens::canvas::picture::{Picture, placed};
use codex_orchestrator::workflow::bound::max_turns;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::schedule::Schedule;
use codex_orchestrator::workflow::{Workflow, file, merge};
use fastrand::Rng;
use serde_json::{Value, json};

use super::{NOW, english, problems_of, random, seeds};

const PIECES: [&str; 32] = [
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ":",
    ",",
    "\n",
    "\r\n",
    " ",
    "`",
    "```",
    "**",
    "> ",
    "İ",
    "ß",
    "u\u{308}",
    "完",
    "🤖",
    "\0",
    "\u{feff}",
    "-1",
    "0",
    "1e39",
    "99999999999999999999",
    "+262142-12-31",
    "null",
    "\"kind\":\"",
    "/",
    "w",
    "[Workflow-Status:",
];

/// Cuts, repeats and inserts a few pieces.
fn damage(rng: &mut Rng, text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..12));
        let piece = match rng.usize(..4) {
            0 => String::new(),
            1 => text[start..end].repeat(2),
            _ => PIECES[rng.usize(..PIECES.len())].to_owned(),
        };
        text.replace_range(start..if rng.bool() { start } else { end }, &piece);
    }
    text
}

/// Puts a few values in the places of others, which keeps many files readable.
fn confuse(rng: &mut Rng, value: &mut Value, seen: &mut Vec<Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| confuse(rng, item, seen)),
        Value::Object(fields) => {
            fields.iter_mut().filter(|(name, _)| *name != "kind").for_each(|(_, field)| confuse(rng, field, seen))
        }
        _ if rng.usize(..20) > 0 => seen.push(value.clone()),
        Value::String(_) => *value = rng.choice(&*seen).filter(|other| other.is_string()).cloned().unwrap_or("".into()),
        _ => *value = [json!(0), json!(u32::MAX), json!(1e39)][rng.usize(..3)].clone(),
    }
}

#[test]
fn a_damaged_file_is_explained_or_survives_all_that_follows() {
    let mut read = 0;
    for seed in seeds(400) {
        let mut rng = Rng::with_seed(seed);
        let mut text = file::export(&placed(random::workflow(&mut rng), egui::vec2(690.0, 590.0)));
        if seed % 2 == 0 {
            text = damage(&mut rng, &text);
        } else {
            let mut value: Value = serde_json::from_str(&text).unwrap();
            confuse(&mut rng, &mut value, &mut Vec::new());
            text = value.to_string();
        }
        match file::parse(&text) {
            Err(error) => assert!(english(&error).contains(' '), "seed {seed}: {error:?}"),
            Ok(workflow) => {
                read += 1;
                assert_eq!(file::parse(&file::export(&workflow)).as_ref(), Ok(&workflow), "seed {seed}");
                assert!(
                    problems_of(&workflow).iter().all(|problem| english(&problem.msg).contains(' ')),
                    "seed {seed}"
                );
                max_turns(&Graph::new(workflow.clone()));
                let mut project = Workflow::default();
                merge::import(&mut project, workflow, || rng.u64(..).to_string().into());
                assert!(Picture::whole(placed(project, egui::vec2(690.0, 590.0))).bounds.is_finite(), "seed {seed}");
            }
        }
    }
    assert!(read > 50, "only {read} files were readable");
}

#[test]
fn a_damaged_deeplink_gives_a_whole_id_or_none() {
    for seed in seeds(5000) {
        let link = damage(&mut Rng::with_seed(seed), "codex://threads/0199A213-81c0-7800-8aa1-bbab2a035a53?x=1");
        if let Some(id) = parse_chat(&link) {
            assert!(id.len() == 36 && link.to_ascii_lowercase().contains(&*id), "{link:?} gave {id}");
            assert_eq!(parse_chat(&id), Some(id));
        }
    }
}

#[test]
fn a_damaged_time_is_refused_or_fires_in_the_future() {
    for seed in seeds(5000) {
        let mut rng = Rng::with_seed(seed);
        let (field, text) =
            [("every", "15m"), ("every", "1000000w"), ("daily", "07:30"), ("at", "2027-03-01 07:30")][rng.usize(..4)];
        let schedule: Schedule = serde_json::from_value(json!({field: damage(&mut rng, text)})).unwrap();
        let Ok(when) = schedule.when() else { continue };
        let first = when.first(NOW, &Utc);
        assert!(first.map_or(!when.repeats(), |first| first >= NOW), "{schedule:?}");
        assert!(
            first.and_then(|first| when.after(first, first, &Utc)).is_none_or(|next| Some(next) > first),
            "{schedule:?}"
        );
    }
}

#[test]
fn no_text_before_it_changes_a_closing_status() {
    let answer = "Not `[Workflow-Status: Done]` yet.\n\n> [Workflow-Status: Done]\n\n{\"workflow_status\": \"Done\"} was asked.\n";
    for seed in seeds(3000) {
        let body = damage(&mut Rng::with_seed(seed), answer);
        assert!(status::read(&body).is_none_or(|given| given.len() < body.len()), "{body:?}");
        // An unclosed fence would make the rest code.
        if !body.contains("``") {
            let closed = format!("{body}\n\nThat is all.\n\n{}", status::line("Überarbeiten"));
            assert_eq!(status::read(&closed).as_deref(), Some("Überarbeiten"), "{closed:?}");
        }
    }
}
