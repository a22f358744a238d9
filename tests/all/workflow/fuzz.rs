//! Damaged input for each parser. `ORCHESTRATOR_FUZZ=100` tries a hundred times as much.

use chrono::Utc;
use codex_orchestrator::model::chat::parse_chat;
use codex_orchestrator::prompt::items::{pick_line, read_list, read_pick};
use codex_orchestrator::prompt::status;
use codex_orchestrator::runtime::queue::TaskList;
use codex_orchestrator::ui::screens::canvas::picture::{Picture, placed};
use codex_orchestrator::workflow::bound::max_turns;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::schedule::Schedule;
use codex_orchestrator::workflow::{Workflow, file, merge};
use fastrand::Rng;
use serde_json::{Value, json};

use super::{NOW, english, problems_of, random, seeds};

const PIECES: [&str; 38] = [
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
    "[Pick:",
    "[]",
    "\n- ",
    "\u{a0}",
    "~~~",
    "<!--",
];

/// Cuts, repeats and inserts a few pieces.
pub fn damage(rng: &mut Rng, text: &str) -> String {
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

/// What a power cut or a failing drive leaves of a file: it is cut short, or has zeros or a wrong bit in it.
pub fn damage_bytes(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let place = rng.usize(..bytes.len());
    match rng.usize(..4) {
        0 => bytes.truncate(place),
        1 => bytes[place..].iter_mut().take(16).for_each(|byte| *byte = 0),
        _ => bytes[place] ^= 1 << rng.usize(..8),
    }
    bytes
}

/// Puts a few values in the places of others, which keeps many files readable.
pub fn confuse(rng: &mut Rng, value: &mut Value, seen: &mut Vec<Value>) {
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
        if !body.contains("``") && !body.contains("~~") {
            let closed = format!("{body}\n\nThat is all.\n\n{}", status::line("Überarbeiten"));
            assert_eq!(status::read(&closed).as_deref(), Some("Überarbeiten"), "{closed:?}");
        }
    }
}

#[test]
fn code_and_comments_neither_swallow_tasks_nor_become_any() {
    let cases: [(&str, &[&str]); 7] = [
        ("- one\n````\n```\n- code\n````\n- two", &["one\n````\n```\n- code\n````", "two"]),
        ("- one\n```\n~~~\n```\n- two", &["one\n```\n~~~\n```", "two"]),
        ("- ```sh\n  - code\n  ```\n- two", &["```sh\n- code\n```", "two"]),
        ("- one\n<!--\n- not now\n-->\n<!-- a note -->\n- two", &["one", "two"]),
        ("- [x] done\n[ ] one\n[x] done too", &["one"]),
        ("- one\n\u{a0}\u{a0}- detail\n\u{feff}- two", &["one\n- detail", "two"]),
        ("– one\n  more\n▪ two", &["one\nmore", "two"]),
    ];
    for (text, wanted) in cases {
        assert_eq!(TaskList::read(text).unwrap().tasks, wanted, "{text:?}");
    }
    for text in ["- one\n- [x] done\n```\n- two", "- one\n<!--\n- two"] {
        assert_eq!(TaskList::read(text).unwrap_err().key, "queue-list-unclosed", "{text:?}");
    }
}

#[test]
fn a_damaged_task_list_is_explained_or_keeps_its_last_task() {
    let lists = [
        "# To do\r\n\r\n- [ ] one\r\n  with care\r\n- [x] done\n  ```sh\n  - code\n  ```\n 9. Größe\n\t完\n",
        "one\n  - detail\n[bug] two\n\n---\nthree\n",
        r#"[{"title": "A", "body": "b\r\nc"}, "two", {"title": "D", "body": null}]"#,
    ];
    for seed in seeds(3000) {
        let mut rng = Rng::with_seed(seed);
        let whole = lists[rng.usize(..lists.len())];
        let mut text = damage(&mut rng, whole);
        let is_json = whole.starts_with('[');
        if !is_json {
            text.push_str("\n\n- the last\n");
        }
        match TaskList::read(&text) {
            Err(error) => assert!(english(&error).contains(' '), "{text:?}"),
            Ok(list) => {
                assert!(list.tasks.iter().all(|task| !task.is_empty() && task.trim() == task), "{text:?}");
                assert!(is_json || list.tasks.last().is_some_and(|task| task == "the last"), "{text:?}");
            }
        }
    }
}

#[test]
fn only_a_list_that_is_meant_as_one_is_split_into_items() {
    let cases: [(&str, Option<&[&str]>); 14] = [
        (r#"First ["a"], or better: ["b", " ", "c"]. See [1]."#, Some(&["b", "c"])),
        ("Nothing is left: `[]`.\n\n[Workflow-Status: Done]", Some(&[])),
        ("All is done.\r\n```json\r\n[\r\n]\r\n```", Some(&[])),
        (r#"{"items": []}"#, Some(&[])),
        ("I did [\"a\"].\n\n[]", Some(&[])),
        ("[\"a\"]\nThe function must not return `[]`.", Some(&["a"])),
        ("[\"a\"]\nOpen questions: []", Some(&["a"])),
        ("It returns [] now. I would first fix a, and then b.", None),
        ("let items = [];", None),
        (r#"["Return [] if empty", "b",]"#, None),
        (r#"The files ["a.py"] need: ["one" "two"]"#, None),
        (r#"[{"task": "one" "files": ["a.py"]}]"#, None),
        ("It was [\"a\"]. Now:\n[\n  \"one\",\n  \"tw", None),
        ("Not [\"a\", ...\n\nbut [\"b\"]", Some(&["b"])),
    ];
    for (answer, wanted) in cases {
        let list = read_list([answer], 5).ok();
        let items: Option<Vec<&str>> = list.as_ref().map(|list| list.items.iter().map(String::as_str).collect());
        assert_eq!(items.as_deref(), wanted, "{answer:?}");
    }
}

#[test]
fn a_damaged_array_never_passes_for_an_empty_one() {
    let answer =
        "The plan:\n```json\n[\"Make it return [  ] and not null\", \"Größe 完\", \"Read row[0] with care\"]\n```\n";
    for seed in seeds(5000) {
        let text = damage(&mut Rng::with_seed(seed), answer);
        if let Ok(list) = read_list([text.as_str()], 5) {
            // The damage itself may have added an empty array.
            assert!(!list.items.is_empty() || text.matches('[').count() != 3 || text.contains("[]"), "{text:?}");
        }
        let mended = format!("{text}\n\nOnce more:\n\n[\"a\", \"b\"]");
        assert_eq!(read_list([mended.as_str()], 5).unwrap().items, ["a", "b"], "{mended:?}");
    }
}

#[test]
fn only_the_pick_with_which_an_answer_closes_counts() {
    let cases = [
        ("Both work.\r\n\r\n**[PICK: 2]**\r\n", Some(2)),
        ("I take the second: [Pick: Attempt 2].", Some(2)),
        ("- `[ pick : Versuch #2 ]`", Some(2)),
        ("```\n[Pick: 2]\n```", Some(2)),
        ("[Pick: 2]\n\n[Workflow-Status: Done]", Some(2)),
        ("[Pick: 1]\nNo, that one deletes the tests. The second is right.", None),
        ("Its answer ends with:\n> [Pick: 1]", None),
        ("I cannot say [Pick: 1] or [Pick: 2].", None),
        ("Choose one:\n- [Pick: 1]\n- [Pick: 2]", None),
        ("~~[Pick: 1]~~", None),
        ("[Pick: 1 or 2]", None),
        ("[Pick: -1]", None),
    ];
    for (answer, wanted) in cases {
        assert_eq!(read_pick(answer), wanted, "{answer:?}");
    }
    for seed in seeds(3000) {
        let body =
            damage(&mut Rng::with_seed(seed), "İ like [Pick: 1] less.\n\n> [Pick: 3]\n\n**[Pick: Attempt 1]**\n");
        read_pick(&body);
        // An unclosed fence would make the rest code.
        if !body.contains("``") && !body.contains("~~") {
            assert_eq!(read_pick(&format!("{body}\n\nThat is all.")), None, "{body:?}");
            assert_eq!(read_pick(&format!("{body}\n\nThat is all.\n{}", pick_line(2))), Some(2), "{body:?}");
        }
    }
}
