//! The event log and the handoff log: two readings of a project's journal, a page at a time.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Handle, Pending};
use crate::base::text::fold;
use crate::base::{ChatId, HandoffId, Lang, Msg, ProjectId, RunId, Time, TurnId};
use crate::journal::{Digest, Entry, Event};
use crate::model::chat::Outcome;
use crate::project::files;
use crate::store::Store;
use crate::workflow::status_title;
use crate::{i18n, msg};

/// How many of the latest attempts and confirmations the handoff log holds.
pub const HANDOFF_LOG: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Log {
    #[default]
    Events,
    Handoffs,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub project: ProjectId,
    pub log: Log,
    /// Words that a line must hold, as it reads in `language`.
    pub words: String,
    pub language: Lang,
    pub problems_only: bool,
}

/// A line of either log. It holds none of a handoff's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub seq: u64,
    pub at: Time,
    pub run: Option<RunId>,
    pub msg: Msg,
    pub kind: Kind,
    /// The chat that it tells of, and the turn there.
    pub place: Option<(ChatId, Option<TurnId>)>,
    pub record: Option<Box<Record>>,
    /// The handoff whose progress it tells of.
    pub handoff: Option<HandoffId>,
    /// The name of the agent whose turn it belongs to.
    pub agent: Option<String>,
    /// The status by which an answer was routed.
    pub status: Option<Msg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Started,
    Ended,
    Sent,
    Confirmed,
    Answered,
    Interrupted,
    Routed,
    Waiting,
    InboxItem(u64),
    Problem,
    Other,
}

/// An entry of the handoff log, as it is exported. An attempt has the digests, and its confirmation the turn.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    pub at: DateTime<Utc>,
    pub event: &'static str,
    pub id: HandoffId,
    /// 0 for the handoff itself, and higher for a follow-up to it.
    pub message: u32,
    pub run: Option<RunId>,
    pub agent: String,
    pub chat: ChatId,
    pub turn: Option<TurnId>,
    pub answer: Option<Digest>,
    pub sent: Option<Digest>,
}

/// For each log of a project, the last entry that clearing has hidden.
type Cleared = BTreeMap<Log, u64>;

fn cleared_document(project: &ProjectId) -> String {
    format!("cleared logs {project}")
}

impl Handle {
    /// The newest `limit` lines among the entries `seqs`, oldest first.
    pub fn log_lines(&self, query: Query, seqs: RangeInclusive<u64>, limit: usize) -> Pending<Vec<Line>> {
        self.read_store(move |store| read(store, &query, seqs, limit))
    }

    /// Hides what a log holds now. The journal, and with it every run, stays whole.
    pub fn clear_log(&self, project: ProjectId, log: Log) -> Pending<()> {
        self.with(move |runtime| {
            let last = runtime.project(&project)?.last_seq;
            let mark = |cleared: &mut Cleared| cleared.extend([(log, last)]);
            runtime.store.update_document(&cleared_document(&project), mark).map(drop)
        })
    }

    /// Writes the handoff log as JSON, and says how many entries it has.
    pub fn export_handoff_log(&self, project: ProjectId, path: PathBuf) -> Pending<usize> {
        self.read_store(move |store| {
            let query = Query { project, log: Log::Handoffs, ..Query::default() };
            let lines = read(store, &query, 0..=u64::MAX, HANDOFF_LOG)?;
            let records: Vec<_> = lines.into_iter().filter_map(|line| line.record).collect();
            files::write(&path, serde_json::to_string_pretty(&records).expect("plain data") + "\n")?;
            Ok(records.len())
        })
    }

    fn read_store<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Store) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        self.task(|handle| async move {
            let store: Arc<Store> = handle.with(|runtime| Ok(runtime.store.clone())).await?;
            handle.blocking(move || read(&store)).await
        })
    }
}

fn read(store: &Store, query: &Query, seqs: RangeInclusive<u64>, limit: usize) -> Result<Vec<Line>, Msg> {
    let cleared: Cleared = store.document(&cleared_document(&query.project))?;
    let first = cleared.get(&query.log).map_or(0, |last| last + 1).max(*seqs.start());
    if first > *seqs.end() {
        return Ok(Vec::new());
    }
    i18n::set_language(query.language);
    let words = fold(&query.words);
    let mut lines = Vec::new();
    let mut seen = 0;
    let mut visit = |entry: Entry| {
        let line = if query.log == Log::Events { event_line(&entry) } else { handoff_line(entry) };
        seen += usize::from(line.is_some());
        let wanted = |line: &Line| !query.problems_only || matches!(line.kind, Kind::Problem | Kind::InboxItem(_));
        lines.extend(line.filter(|line| wanted(line) && holds(line, &words)));
        lines.len() < limit && (query.log == Log::Events || seen < HANDOFF_LOG)
    };
    store.read(|reader| reader.visit_back(&query.project, first..=*seqs.end(), &mut visit))?;
    lines.reverse();
    Ok(lines)
}

fn holds(line: &Line, words: &str) -> bool {
    words.is_empty() || {
        let id = line.record.as_ref().map_or("", |record| &record.id);
        let text = fold(&format!("{} {id}", line.msg));
        words.split(' ').all(|word| text.contains(word))
    }
}

fn event_line(entry: &Entry) -> Option<Line> {
    let kind = match &entry.event {
        event if event.is_problem() => Kind::Problem,
        Event::RunStarted { .. } => Kind::Started,
        Event::RunFinished { .. } => Kind::Ended,
        Event::NeedsYou { inbox_item } => Kind::InboxItem(inbox_item.id),
        Event::Queued { .. } | Event::Attempt { .. } => Kind::Sent,
        Event::Confirmed { .. } => Kind::Confirmed,
        Event::TurnEnded { report, .. } if report.outcome == Outcome::Interrupted => Kind::Interrupted,
        Event::TurnEnded { .. } | Event::Checked { .. } => Kind::Answered,
        Event::Routed { .. } | Event::Counted { .. } | Event::Joined { .. } => Kind::Routed,
        Event::Waiting { .. } => Kind::Waiting,
        _ => Kind::Other,
    };
    let place = match &entry.event {
        Event::Queued { content } => content.chat.clone().map(|chat| (chat, None)),
        Event::Attempt { chat, .. } | Event::ChatMade { chat, .. } => Some((chat.clone(), None)),
        event => event.turn().map(|(chat, turn)| (chat.clone(), Some(turn.clone()))),
    };
    let (handoff, agent) = match &entry.event {
        Event::Queued { content } => (Some(&content.id), Some(&content.to)),
        Event::Attempt { handoff, name, .. }
        | Event::Confirmed { handoff, name, .. }
        | Event::TurnEnded { handoff, name, .. }
        | Event::Closed { handoff, name, .. } => (Some(handoff), Some(name)),
        Event::Routed { name, .. } | Event::ChatMade { name, replaces: None, .. } => (None, Some(name)),
        _ => (None, None),
    };
    let status = match &entry.event {
        Event::Routed { status, .. } => status.as_deref().map(status_title),
        _ => None,
    };
    Some(Line {
        handoff: handoff.cloned(),
        agent: agent.cloned(),
        status,
        seq: entry.seq,
        at: entry.at,
        run: entry.run.clone(),
        msg: entry.event.msg()?,
        kind,
        place,
        record: None,
    })
}

fn handoff_line(Entry { seq, at, run, event }: Entry) -> Option<Line> {
    let (id, agent, chat, message, turn, digests) = match event {
        Event::Attempt { handoff, name, chat, number, content, sent } => {
            (handoff, name, chat, number, None, Some((content, sent)))
        }
        Event::Confirmed { handoff, name, chat, number, turn, .. } => (handoff, name, chat, number, Some(turn), None),
        _ => return None,
    };
    let (event, kind, msg) = match &digests {
        Some((_, sent)) => ("attempt", Kind::Sent, msg!("log-attempt", name = &agent, bytes = sent.bytes)),
        None => ("confirmation", Kind::Confirmed, msg!("log-confirmation", name = &agent)),
    };
    let place = Some((chat.clone(), turn.clone()));
    let (answer, sent) = digests.unzip();
    let time = DateTime::from_timestamp_millis(at).unwrap_or_default();
    let record = Record { at: time, event, id, message, run: run.clone(), agent, chat, turn, answer, sent };
    Some(Line {
        seq,
        at,
        run,
        msg,
        kind,
        place,
        record: Some(Box::new(record)),
        handoff: None,
        agent: None,
        status: None,
    })
}
