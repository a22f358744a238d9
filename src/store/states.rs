//! The engine's state, kept as one row for each of its parts, so that a step writes only what it changed.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::mem::take;
use std::sync::Arc;

use redb::{ReadableTable, TableDefinition, WriteTransaction};
use serde::{Deserialize, Serialize};

use super::erase::rewrite;
use super::texts::{self, Texts};
use super::{Change, Json, Reader, Result, Writer};
use crate::base::{AgentId, ChatId, NodeId, ProjectId, RunId};
use crate::engine::state::{CheckJob, Handoff, HeldResult, Record, Run, WorkState};
use crate::model::background::Background;
use crate::model::handoff::Payload;
use crate::model::inbox::InboxItem;
use crate::model::run_chat::{Retirement, RunChat};
use crate::workflow::graph::Graph;

/// By project, or by run for a run apart, and the part's name.
const STATES: TableDefinition<(&str, &str), Json> = TableDefinition::new("states");
/// The projects and runs that have work under way or waiting for the user.
pub(super) const ACTIVE: TableDefinition<&str, ()> = TableDefinition::new("unsettled");

/// The names sort so that the frame is read first, and the items of each list in their order.
type Parts = BTreeMap<String, Part>;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    /// All that no other part holds.
    Frame(Box<WorkState>),
    Handoff(Handoff),
    InboxItem(Box<InboxItem>),
    Briefed(ChatId, RunId, Option<NodeId>),
    Chat(AgentId, ChatId),
    RunChats(AgentId, Vec<RunChat>),
    RetiredChat(ChatId, Retirement),
    Record(AgentId, Record),
    InJoin(NodeId, Payload),
    Check(CheckJob),
    Held(HeldResult),
    Background(Background),
    Travelled(VecDeque<u64>),
}

fn split(state: &WorkState) -> Parts {
    let mut frame = state.clone();
    let mut parts = Parts::new();
    for handoff in take(&mut frame.handoffs) {
        parts.insert(format!("handoff {:012}", handoff.position), Part::Handoff(handoff));
    }
    for item in take(&mut frame.inbox_items) {
        parts.insert(format!("inbox {:012}", item.id), Part::InboxItem(Box::new(item)));
    }
    for (chat, (run, origin)) in take(&mut frame.briefed) {
        parts.insert(format!("briefed {chat}"), Part::Briefed(chat, run, origin));
    }
    for (chat, retirement) in take(&mut frame.retired_chats) {
        parts.insert(format!("retired {chat}"), Part::RetiredChat(chat, retirement));
    }
    if let Some(run) = &mut frame.run {
        split_run(run, &mut parts);
    }
    parts.insert(String::new(), Part::Frame(Box::new(frame)));
    parts
}

/// The agents' errors go too, since they may quote the run's answers.
fn without_run(state: &WorkState) -> WorkState {
    WorkState { run: None, errors: BTreeMap::new(), ..state.clone() }
}

fn split_run(run: &mut Run, parts: &mut Parts) {
    for (agent, chat) in take(&mut run.chats) {
        parts.insert(format!("chat {agent}"), Part::Chat(agent, chat));
    }
    for (agent, run_chats) in take(&mut run.run_chats) {
        parts.insert(format!("run chats {agent}"), Part::RunChats(agent, run_chats));
    }
    for (agent, record) in take(&mut run.records) {
        parts.insert(format!("record {agent}"), Part::Record(agent, record));
    }
    for (join, waiting) in take(&mut run.joins) {
        for (index, payload) in waiting.into_iter().enumerate() {
            parts.insert(format!("join {index:06} {join}"), Part::InJoin(join.clone(), payload));
        }
    }
    for (index, check) in take(&mut run.checks).into_iter().enumerate() {
        parts.insert(format!("check {index:06}"), Part::Check(check));
    }
    for (index, held) in take(&mut run.held).into_iter().enumerate() {
        parts.insert(format!("held {index:06}"), Part::Held(held));
    }
    parts.insert("background".to_owned(), Part::Background(take(&mut run.background)));
    parts.insert("travelled".to_owned(), Part::Travelled(take(&mut run.travelled)));
}

impl Part {
    fn put_into(self, state: &mut WorkState) {
        match (self, &mut state.run) {
            (Part::Frame(frame), _) => *state = *frame,
            (Part::Handoff(handoff), _) => state.handoffs.push(handoff),
            (Part::InboxItem(item), _) => state.inbox_items.push(*item),
            (Part::Briefed(chat, run, origin), _) => {
                state.briefed.insert(chat, (run, origin));
            }
            (Part::Chat(agent, chat), Some(run)) => {
                run.chats.insert(agent, chat);
            }
            (Part::RunChats(agent, run_chats), Some(run)) => {
                run.run_chats.insert(agent, run_chats);
            }
            (Part::RetiredChat(chat, retirement), _) => {
                state.retired_chats.insert(chat, retirement);
            }
            (Part::Record(agent, record), Some(run)) => {
                run.records.insert(agent, record);
            }
            (Part::InJoin(join, payload), Some(run)) => run.joins.entry(join).or_default().push(payload),
            (Part::Check(check), Some(run)) => run.checks.push(check),
            (Part::Held(held), Some(run)) => run.held.push(held),
            (Part::Background(background), Some(run)) => run.background = background,
            (Part::Travelled(travelled), Some(run)) => run.travelled = travelled,
            (_, None) => {}
        }
    }

    /// Who owns the texts that it quotes. `None` for a part whose texts stay in its row: they change with every step
    /// and stand in no journal entry, so they would only pile up.
    fn owner<'a>(&'a self, project: &'a ProjectId, run: Option<&'a RunId>) -> Option<&'a str> {
        let run = match self {
            Part::Frame(_) | Part::Record(..) => return None,
            Part::Handoff(handoff) => handoff.content.run.as_ref(),
            Part::InboxItem(item) if !item.in_run => None,
            _ => run,
        };
        Some(run.map_or(project, |run| run))
    }
}

pub(super) fn create_tables(txn: &WriteTransaction) -> Result<()> {
    txn.open_table(STATES)?;
    txn.open_table(ACTIVE)?;
    Ok(())
}

pub(super) fn rewrite_texts(txn: &WriteTransaction) -> Result<()> {
    rewrite(txn, STATES)
}

/// Sorts after the name of every part.
const LAST_PART: &str = "z";

fn read_state(
    rows: &impl ReadableTable<(&'static str, &'static str), Json>,
    texts: &Texts<impl ReadableTable<texts::Key, Json>>,
    id: &ProjectId,
) -> Result<WorkState> {
    let mut state = WorkState::default();
    for row in rows.range((&**id, "")..(&**id, LAST_PART))? {
        let (key, row) = row?;
        let name = key.value().1;
        let is_plain = name.is_empty() || name.starts_with("record ");
        let part: Part = if is_plain { serde_json::from_slice(row.value())? } else { texts.decode(row.value())? };
        part.put_into(&mut state);
    }
    Ok(state)
}

impl Reader {
    /// The state of a project or of a run apart. `known` is an earlier reading of it, whose copy of the workflow need
    /// not be read again.
    pub fn state(&self, id: &ProjectId, known: Option<&WorkState>) -> Result<WorkState> {
        let mut state = read_state(&self.0.open_table(STATES)?, &texts::to_read(&self.0)?, id)?;
        if let Some(run) = &mut state.run {
            run.graph = match known.and_then(|known| known.run.as_ref()).filter(|known| known.id == run.id) {
                Some(known) => known.graph.clone(),
                None => Arc::new(Graph::new(self.run_workflow(&run.id)?.unwrap_or_default())),
            };
        }
        Ok(state)
    }
}

impl Writer {
    /// Writes the parts in which `after` differs from `before`, which is the stored state.
    pub(super) fn update_state(&mut self, id: &ProjectId, before: &WorkState, after: &WorkState) -> Result<()> {
        self.note(Change::Project(id.clone()));
        // A state quotes its latest run. Once that is deleted it is left out, though a driver may still have it in memory.
        let is_deleted = match &after.run {
            Some(run) if run.end.is_some() => !self.has_run(&run.id)?,
            _ => false,
        };
        let new = if is_deleted { split(&without_run(after)) } else { split(after) };
        let old = split(before);

        let mut rows = self.txn.open_table(STATES)?;
        let mut texts = texts::to_write(&self.txn)?;
        for name in old.keys().filter(|name| !new.contains_key(*name)) {
            rows.remove((&**id, name.as_str()))?;
        }
        let run = after.run.as_ref().map(|run| &run.id);
        // Each run's texts are its own, so a part that the next run happens to share must not lean on them.
        let is_new_run = before.run.as_ref().map(|run| &run.id) != run;
        for (name, part) in new.iter().filter(|(name, part)| is_new_run || old.get(*name) != Some(part)) {
            let row = match part.owner(id, run) {
                Some(owner) => texts.encode(owner, part)?,
                None => serde_json::to_vec(part)?,
            };
            rows.insert((&**id, name.as_str()), row.as_slice())?;
        }

        let mut active = self.txn.open_table(ACTIVE)?;
        if before.is_idle() && !after.is_idle() {
            active.insert(&**id, ())?;
        } else if !before.is_idle() && after.is_idle() {
            active.remove(&**id)?;
        }
        Ok(())
    }

    /// Takes a run that is being deleted out of its project's state, with the `questions` that its agents asked.
    pub(super) fn forget_run_in_state(&mut self, id: &ProjectId, run: &RunId, questions: &HashSet<u64>) -> Result<()> {
        let before = read_state(&self.txn.open_table(STATES)?, &texts::to_write(&self.txn)?, id)?;
        let is_latest = before.run.as_ref().is_some_and(|latest| latest.id == *run);
        let mut after = if is_latest { without_run(&before) } else { before.clone() };
        after.inbox_items.retain(|item| !questions.contains(&item.id));
        self.update_state(id, &before, &after)
    }

    /// The references to long texts in a project's state.
    pub(super) fn references_in_state(&self, id: &ProjectId) -> Result<HashSet<String>> {
        let mut references = HashSet::new();
        for row in self.txn.open_table(STATES)?.range((&**id, "")..(&**id, LAST_PART))? {
            references.extend(texts::references(row?.1.value())?);
        }
        Ok(references)
    }

    pub(super) fn delete_state(&mut self, id: &ProjectId) -> Result<()> {
        self.txn.open_table(STATES)?.retain_in((&**id, "")..(&**id, LAST_PART), |_, _| false)?;
        self.txn.open_table(ACTIVE)?.remove(&**id)?;
        Ok(())
    }
}
