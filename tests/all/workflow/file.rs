//! The workflow file.

use codex_orchestrator::base::Lang;
use codex_orchestrator::workflow::{IfHeld, Output, Workflow, arrange, file, merge, templates};
use fastrand::Rng;
use serde_json::json;

use super::{english, problems_of, random, seeds};
use crate::lab::flow;

const CHAT: &str = "0199a213-81c0-7800-8aa1-bbab2a035a53";

#[test]
fn errors_name_the_line_the_path_and_the_cause() {
    let text = serde_json::to_string_pretty(&flow("start A [Done] rounds=2 stop").0).unwrap();
    let line_of = |part: &str| format!("line {}", text.lines().position(|line| line.contains(part)).unwrap() + 1);
    let cases = [
        (text.replace("\"prompt\"", "\"promt\""), vec![line_of("\"prompt\""), "agents[0]".into(), "“promt”".into()]),
        (text.replace("\"limit\"", "\"limt\""), vec!["nodes[3]".into(), "“limt”".into(), "limit".into()]),
        (text.replace("\"kind\": \"stop\"", "\"kind\": \"stop\", \"x\": 1"), vec!["nodes[4]".into(), "“x”".into()]),
        (text.replace("\"counter\"", "\"loop\""), vec!["nodes[3]".into(), "“loop”".into(), "counter".into()]),
        (text.replace("\"limit\": 2", "\"limit\": -2"), vec!["nodes[3]".into(), "-2".into()]),
        (text.replace("\"from\": \"start\",", ""), vec!["wires[0]".into(), "“from” is missing".into()]),
        (text.replace("\"Test\",", "\"Test\""), vec![line_of("\"statuses\""), "not valid JSON".into()]),
        (text[..200].into(), vec!["breaks off in line".into()]),
        (format!("{text} x"), vec!["not valid JSON".into()]),
        (text.replace("\"version\": 1,", ""), vec!["no “version”".into()]),
        (r#"{"version": "1"}"#.into(), vec!["at version".into()]),
        (r#"{"future": 1, "nodes": {}, "version": 2}"#.into(), vec!["version 2".into()]),
        ("[1]".into(), vec!["not a workflow file".into()]),
        (
            flow("start A").agent("A", json!({"chat": "nonsense"})).0.to_string(),
            vec!["chat of A".into(), "nonsense".into()],
        ),
    ];
    for (broken, parts) in cases {
        let error = english(&file::parse(&broken).unwrap_err());
        assert!(parts.iter().all(|part| error.contains(part)), "{error:?} lacks one of {parts:?}");
    }
}

#[test]
fn files_past_the_limits_are_refused() {
    let with_nodes = |count| json!({"version": 1, "agents": [], "wires": [], "nodes": vec![json!({"id": "x", "kind": "stop"}); count]});
    assert_eq!(file::parse(&with_nodes(2000).to_string()).unwrap().nodes.len(), 2000);
    assert!(english(&file::parse(&with_nodes(2001).to_string()).unwrap_err()).contains("2,001 nodes"));
    assert!(english(&file::parse(&" ".repeat(10_000_001)).unwrap_err()).contains("10 MB"));
}

#[test]
fn a_sloppy_file_reads_like_a_clean_one() {
    let write = |[name, status, kind, on, id, failure, chat]: [&str; 7]| {
        let nodes = json!([
            {"id": "a", "kind": "agent", "agent": name}, {"id": "s", "kind": "status", "status": status},
            {"id": "c", "kind": kind, "command": "echo \"kind\": \"KEEP\""}, {"id": "f", "kind": "status", "status": failure},
        ]);
        let wires = json!([{"from": id, "to": "s"}, {"from": "c", "to": id, "on": on}, {"from": "c", "to": "f"}]);
        let agents = json!([{"name": "Mr Ö", "chat": chat, "statuses": [status]}]);
        json!({"version": 1, "statuses": [{"name": "Überarbeiten"}], "agents": agents, "nodes": nodes, "wires": wires})
            .to_string()
    };
    let link = format!(" codex://threads/{} ", CHAT.to_uppercase());
    let sloppy = write([" mr  o\u{308} ", "u\u{308}berarbeiten ", " CHECK ", "Fail ", " A", "error", &link]);
    let clean = file::parse(&write(["Mr Ö", "Überarbeiten", "check", "fail", "a", "Fehler", CHAT])).unwrap();
    assert_eq!(file::parse(&format!("\u{feff}{sloppy}\r\n")).unwrap(), clean);
    assert_eq!(clean.agents[0].chat.as_deref(), Some(CHAT));
    assert_eq!(clean.wires[2].on, Some(Output::Pass));
    assert!(file::export(&clean).contains("KEEP"));
}

#[test]
fn what_belongs_to_one_project_neither_leaves_nor_comes_in() {
    let own = json!({"id": "../x", "hidden": true, "chat": CHAT, "if_held": "fork"});
    let read = flow("start A").agent("A", own).workflow();
    assert_eq!((&*read.agents[0].id, read.agents[0].hidden), ("", false));
    let text = file::export(&read);
    assert!(!text.contains(CHAT) && !text.contains("if_held"), "{text}");
    let mut project = Workflow::default();
    merge::import(&mut project, read, || "new".into());
    assert_eq!((&*project.agents[0].id, project.agents[0].if_held), ("new", IfHeld::Ask));
}

#[test]
fn export_then_import_gives_the_same_workflow() {
    for seed in seeds(100) {
        let mut workflow = random::workflow(&mut Rng::with_seed(seed));
        arrange::arrange(&mut workflow);
        workflow.limits.turns = Some(seed + 1);
        let (mut project, mut ids) = (Workflow::default(), workflow.agents.iter().map(|agent| agent.id.clone()));
        merge::import(&mut project, file::parse(&file::export(&workflow)).unwrap(), || ids.next().unwrap());
        assert_eq!(project, workflow, "seed {seed}");
    }
}

#[test]
fn every_template_is_sound_and_alike_in_both_languages() {
    for template in templates::ALL {
        let [en, de] = [Lang::En, Lang::De].map(|lang| template.workflow(lang));
        for workflow in [&en, &de] {
            assert_eq!(problems_of(workflow), [], "{}", workflow.name);
        }
        assert_eq!(en.wires, de.wires, "{}", en.name);
    }
}

#[test]
fn the_published_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/workflow.schema.json");
    let schema = serde_json::to_string_pretty(&file::schema()).unwrap() + "\n";
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(path, &schema).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == schema, "run this test with UPDATE_SNAPSHOTS=1");
}

#[test]
fn the_manuals_example_is_valid() {
    let manual = include_str!("../../../docs/workflow-file.md");
    let example = manual.split("```json").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert_eq!(problems_of(&file::parse(example).unwrap()), []);
}
