//! The chats of the Claude Code backend: their history, forks, interruptions and lock.

use std::fs;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use codex_orchestrator::backend::claude::{Claude, Config};
use codex_orchestrator::backend::{Call, ChatEvent, Error, Event, Message, Trouble, TurnSetup};
use codex_orchestrator::base::ChatId;
use codex_orchestrator::model::chat::{Attachment, Body, Found, Item, Outcome, Progress, Sandbox, TurnReport};
use serde_json::json;

use crate::backend::message;
use crate::lab::claude::{ClaudeModel, Said};
use crate::lab::{Gate, PATIENCE, Stage};

pub(super) struct Client {
    claude: Claude,
    pub setup: TurnSetup,
    pub events: Receiver<Event>,
    tokio: tokio::runtime::Runtime,
}

impl Client {
    pub fn on(stage: &Stage) -> Self {
        let tokio = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let (sender, events) = channel();
        let config = Config { env: stage.env.clone(), folder: stage.dir.join("data/claude"), patience: PATIENCE };
        let claude = tokio.block_on(async { Claude::new(config, Arc::new(move |event| drop(sender.send(event)))) });
        let sandbox = Sandbox { folder: stage.project.clone(), read_only: true, ..Sandbox::default() };
        Self { claude, setup: TurnSetup { sandbox, ..TurnSetup::default() }, events, tokio }
    }

    fn wait<T>(&self, call: Call<T>) -> Result<T, Error> {
        self.tokio.block_on(call)
    }

    pub fn chat(&self) -> ChatId {
        self.wait(self.claude.create("--Reviewer", self.setup.sandbox.folder.clone())).unwrap()
    }

    pub fn send(&self, chat: &ChatId, message: Message) -> Result<(), Error> {
        self.wait(self.claude.send(chat, message, self.setup.clone()))
    }

    /// With the last form of each item that was told.
    pub fn await_end(&self) -> (TurnReport, Vec<Item>) {
        let mut items: Vec<Item> = Vec::new();
        loop {
            match self.events.recv_timeout(PATIENCE).unwrap() {
                Event::Chat(_, ChatEvent::TurnEnded(report)) => return (report, items),
                Event::Chat(_, ChatEvent::Item { item, .. }) => {
                    match items.iter_mut().find(|told| told.id == item.id) {
                        Some(told) => *told = item,
                        None => items.push(item),
                    }
                }
                _ => {}
            }
        }
    }

    pub fn turn(&self, chat: &ChatId, id: &str) -> TurnReport {
        self.send(chat, message(id)).unwrap();
        self.await_end().0
    }

    pub fn look(&self, chat: &ChatId, id: &str) -> Result<Found, Trouble> {
        self.wait(self.claude.look(chat, id)).map_err(|error| error.kind)
    }
}

#[test]
fn a_stored_turn_reads_as_it_did_live_and_its_attachment_can_be_read() {
    let mut stage = Stage::quiet();
    let attached = stage.dir.join("notes.txt");
    fs::write(&attached, "attached-4711").unwrap();
    let model = ClaudeModel::attach(&mut stage, |asked| match asked.number {
        0 => {
            let heard = asked.texts("user");
            let path = heard.lines().find_map(|line| line.strip_prefix("Attached file: ")).unwrap();
            Said::Call("Looking.", "Read", json!({"file_path": path}))
        }
        _ => "Fine.".into(),
    });
    let client = Client::on(&stage);
    let chat = client.chat();
    assert_eq!(client.look(&chat, "m"), Ok(Found::Absent));

    client.send(&chat, Message { attachments: vec![Attachment::File(attached)], ..message("m") }).unwrap();
    let (report, live) = client.await_end();

    assert_eq!((&report.outcome, report.tokens, report.cached), (&Outcome::Answer("Fine.".into()), 220, 14));
    assert!(model.last().tool_results()[0].0.contains("attached-4711"));
    let bodies: Vec<&Body> = live.iter().map(|item| &item.body).collect();
    assert!(matches!(
        bodies[..],
        [Body::User { .. }, Body::Commentary { .. }, Body::Tool { progress: Progress::Done, .. }, Body::Answer { .. }]
    ));
    let other = Client::on(&stage);
    assert_eq!(other.wait(other.claude.history(&chat, None, 5)).unwrap().turns[0].items, live);
    assert_eq!(other.look(&chat, "m"), Ok(Found::Ended(TurnReport::bare(report.turn, report.outcome))));
}

#[test]
fn a_fork_ends_at_its_turn_and_each_turn_has_its_own_role_model_and_schema() {
    let mut stage = Stage::quiet();
    let model = ClaudeModel::attach(&mut stage, |asked| match asked.number {
        2 => Said::Call("Here it is.", "StructuredOutput", json!({"verdict": "good"})),
        number => format!("Answer {number}.").into(),
    });
    let mut client = Client::on(&stage);
    client.setup.context = vec![("role".into(), "First role.".into())];
    let chat = client.chat();
    let first = client.turn(&chat, "one").turn;
    client.turn(&chat, "two");
    client.wait(client.claude.archive(&chat)).unwrap();
    assert_eq!(client.send(&chat, message("late")).unwrap_err().kind, Trouble::Gone);

    let fork = client.wait(client.claude.fork(&chat, Some(first))).unwrap();
    let fork = client.wait(client.claude.fork(&fork, None)).unwrap();
    assert_eq!(client.wait(client.claude.history(&fork, None, 5)).unwrap().turns.len(), 1);
    client.setup.context = vec![("role".into(), "Second role.".into())];
    client.setup.model = Some("haiku".into());
    client.setup.schema = Some(json!({"type": "object", "properties": {"verdict": {"type": "string"}}}));
    let outcome = client.turn(&fork, "three").outcome;

    assert_eq!(outcome, Outcome::Answer(r#"{"verdict":"good"}"#.into()));
    assert!(matches!(client.look(&fork, "three"), Ok(Found::Ended(stored)) if stored.outcome == outcome));
    let asked = model.last();
    assert!(asked.texts("user").contains("Text of one.") && !asked.texts("user").contains("Text of two."));
    assert!(asked.system().contains("Second role.") && !asked.system().contains("First role."));
    assert!(asked.body["model"].as_str().unwrap().contains("haiku"));
    assert_eq!(client.wait(client.claude.history(&chat, None, 5)).unwrap().turns.len(), 2);
}

#[test]
fn a_running_turn_keeps_all_others_out_until_it_is_interrupted() {
    let mut stage = Stage::quiet();
    let model = ClaudeModel::attach(&mut stage, |asked| match asked.number {
        0 => Said::After(Gate::default(), "Too late.".into()),
        _ => "Fine.".into(),
    });
    let client = Client::on(&stage);
    let other = Client::on(&stage);
    let chat = client.chat();
    client.send(&chat, message("slow")).unwrap();
    model.await_requests(1);

    assert!(matches!(client.look(&chat, "slow"), Ok(Found::Running(_))));
    assert_eq!(client.send(&chat, message("second")).unwrap_err().kind, Trouble::Busy);
    assert_eq!(other.send(&chat, message("second")).unwrap_err().kind, Trouble::Held);
    assert_eq!(other.look(&chat, "slow"), Ok(Found::NotYet));

    client.wait(client.claude.interrupt(&chat)).unwrap();
    assert_eq!(client.await_end().0.outcome, Outcome::Interrupted);
    assert!(matches!(other.look(&chat, "slow"), Ok(Found::Ended(stored)) if stored.outcome == Outcome::Interrupted));
    assert_eq!(other.turn(&chat, "second").outcome, Outcome::Answer("Fine.".into()));
}

#[test]
fn a_lost_transcript_or_a_session_that_is_not_ours_is_gone_and_not_begun_anew() {
    let mut stage = Stage::quiet();
    let model = ClaudeModel::attach(&mut stage, |_| "Fine.");
    let client = Client::on(&stage);
    let chat = client.chat();
    client.turn(&chat, "one");
    fs::remove_dir_all(stage.dir.join("claude-home/.claude/projects")).unwrap();

    for chat in [chat, "claude-6f1c0a52-0d1e-4c56-9a55-0d5c1c3a7e11".into(), "claude-../x".into()] {
        assert_eq!(client.send(&chat, message("two")).unwrap_err().kind, Trouble::Gone);
        assert_eq!(client.look(&chat, "one"), Err(Trouble::Gone));
    }
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn a_turn_is_stored_although_the_user_has_turned_transcripts_off() {
    let mut stage = Stage::quiet();
    let _model = ClaudeModel::attach(&mut stage, |_| "Fine.");
    stage.set("CLAUDE_CODE_SKIP_PROMPT_HISTORY", "1");
    let client = Client::on(&stage);
    let chat = client.chat();

    client.turn(&chat, "one");

    assert!(matches!(client.look(&chat, "one"), Ok(Found::Ended(_))));
}
