//! The window's Auto Start, which asks before it gives a team the last run's work again.

use super::starting::last_answer;
use super::{Handle, Pending, ProjectView};
use crate::base::{Msg, MsgKind, ProjectId, TurnId};
use crate::journal::{Entry, Event};
use crate::model::backend::BackendId;
use crate::model::chat::{Body, Turn};
use crate::model::handoff::{Part, Source, handoff_of};
use crate::workflow::graph::Graph;
use crate::workflow::{Agent, Kind, StartSource};

pub enum AutoStart {
    Started,
    /// Nothing was started.
    Asks(Question),
}

/// Why the user has to say what the team is to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// Start has no text, and the first agent's chat is empty.
    NoTask,
    /// The last run had Start's text too.
    SameTask { task: String },
    /// Start takes its work from this agent's chat, which has nothing new for it.
    SameChat { agent: String },
}

impl Handle {
    /// Starts the selected workflow, unless that would repeat the last run.
    pub fn auto_start(&self, project: ProjectId) -> Pending<AutoStart> {
        self.task(|handle| async move {
            let known = handle.load_project(project.clone()).await?;
            match repetition(&handle, &known).await? {
                Some(question) => Ok(AutoStart::Asks(question)),
                None => handle.start_as_answered(project, None).await,
            }
        })
    }

    /// Starts the selected workflow with `task`, or else with what Start has, even if the last run had the same.
    pub fn start_as_answered(&self, project: ProjectId, task: Option<String>) -> Pending<AutoStart> {
        self.task(|handle| async move {
            match handle.start_run(project, None, task).await {
                Ok(_) => Ok(AutoStart::Started),
                Err(error) if error.kind == MsgKind::NoTask => Ok(AutoStart::Asks(Question::NoTask)),
                Err(error) => Err(error),
            }
        })
    }
}

/// The question to ask if a run would begin as the last one did. A simulated run costs nothing, and may be repeated.
async fn repetition(handle: &Handle, known: &ProjectView) -> Result<Option<Question>, Msg> {
    if known.project.is_simulated() {
        return Ok(None);
    }
    let Some(last) = &known.state.run else { return Ok(None) };
    let graph = Graph::new(known.project.workflow.clone());
    if let Some(task) = graph.task() {
        let is_same = last.graph.id == graph.id && last.graph.task() == Some(task);
        return Ok(is_same.then(|| Question::SameTask { task: task.to_owned() }));
    }
    let Some(Kind::Start { source, .. }) = graph.start().map(|start| graph.kind(start)) else { return Ok(None) };
    for agent in graph.first_agents() {
        if has_nothing_new(handle, known, agent, *source).await? {
            return Ok(Some(Question::SameChat { agent: agent.name.clone() }));
        }
    }
    Ok(None)
}

/// Whether a run has already had what Start would take from the agent's chat.
async fn has_nothing_new(
    handle: &Handle,
    known: &ProjectView,
    agent: &Agent,
    source: StartSource,
) -> Result<bool, Msg> {
    let is_told = known.state.handoffs.iter().any(|open| open.content.run.is_none() && open.content.agent == agent.id);
    if is_told {
        return Ok(false);
    }
    let Some(chat) = &agent.chat else { return Ok(false) };
    let backend = handle.backend(BackendId::default()).await?;
    let is_same = match source {
        StartSource::Text => match backend.history(chat, None, 1).await?.turns.first() {
            Some(newest) => was_sent_by_a_run(handle, newest).await?,
            None => false,
        },
        StartSource::LastAnswer => match last_answer(&*backend, chat).await? {
            Some((turn, _)) => was_handed_on(handle, known, turn).await?,
            None => false,
        },
    };
    Ok(is_same)
}

async fn was_sent_by_a_run(handle: &Handle, turn: &Turn) -> Result<bool, Msg> {
    let message = turn.items.iter().find_map(|item| match &item.body {
        Body::User { message, .. } => message.as_ref(),
        _ => None,
    });
    let Some(message) = message else { return Ok(false) };
    let (handoff, _) = handoff_of(message);
    let content = handle.with(move |runtime| runtime.store.read(|reader| reader.content(&handoff))).await?;
    Ok(content.is_some_and(|content| content.run.is_some()))
}

/// Whether the project's last run has passed the answer of this turn on.
async fn was_handed_on(handle: &Handle, known: &ProjectView, answer: TurnId) -> Result<bool, Msg> {
    let project = known.project.id.clone();
    let last_seq = known.last_seq;
    let search = handle.beside_the_loop(move |store, _| {
        let is_answer = |part: &Part| matches!(&part.from, Source::Agent { turn: Some(turn), .. } if *turn == answer);
        let mut found = false;
        let mut visit = |entry: Entry| {
            found = match &entry.event {
                Event::RunStarted { .. } => return false,
                Event::Queued { content } => content.run.is_some() && content.payload.parts.iter().any(is_answer),
                _ => false,
            };
            !found
        };
        store.read(|reader| reader.visit_back(&project, 0..=last_seq, &mut visit))?;
        Ok(found)
    });
    search.await
}
