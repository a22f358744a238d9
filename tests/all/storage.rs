//! What the data file holds of a run, and that it holds each text once.

use std::path::Path;

use codex_orchestrator::journal::Event;
use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::store::{FILE, Store};

use crate::lab::{Stage, flow};

fn count(needle: &str, path: &Path) -> usize {
    let bytes = std::fs::read(path).unwrap();
    bytes.windows(needle.len()).filter(|window| *window == needle.as_bytes()).count()
}

#[test]
fn an_answer_is_stored_once_however_many_agents_get_it_and_reads_back_whole() {
    // It begins like a reference to a stored text, and spans several pieces.
    let answer = format!("\0{}The needle.", "Größe. ".repeat(2000));
    let given = answer.clone();
    let stage = Stage::new(move |request| if request.agent() == "A" { given.clone() } else { "\0".to_owned() });
    stage.run(&flow("start A B join stop; A C join; A join")).exits(0);

    let path = stage.dir.join("data").join(FILE);
    assert_eq!(count("The needle.", &path), 1);
    let store = Store::open(&path).unwrap();
    let entries = store.read(|reader| reader.entries(&reader.all_runs()?[0].project, 0..=u64::MAX)).unwrap();
    let answers = entries.iter().filter_map(|entry| match &entry.event {
        Event::TurnEnded { report, .. } => Some(report.outcome.clone()),
        _ => None,
    });
    assert_eq!(answers.collect::<Vec<Outcome>>(), [answer, "\0".into(), "\0".into()].map(Outcome::Answer));
}

#[test]
fn a_run_keeps_its_whole_task_and_the_start_of_its_result() {
    let stage = Stage::new(|_| "Rounded down.");
    let task = "Round prices down.\n".repeat(50);
    stage.begin(&flow("start A stop"), task.trim()).finish().exits(0);
    let store = Store::open(&stage.dir.join("data").join(FILE)).unwrap();
    let run = store.read(|reader| reader.all_runs()).unwrap().remove(0);
    assert_eq!(store.read(|reader| reader.run_task(&run.id)).unwrap(), task.trim());
    assert_eq!((&*run.result, run.apart, run.parent), ("Rounded down.", None, None));
}
