//! Keeps a run's task and the user's additions in force in each of its chats, and revokes them afterwards.

use super::long_texts::Shortener;
use super::{Engine, Outgoing};
use crate::base::text::sha256;
use crate::base::{ChatId, NodeId};
use crate::engine::state::Run;
use crate::journal::Event;
use crate::model::background::{Addition, Occasion};
use crate::model::handoff::HandoffContent;
use crate::msg;
use crate::workflow::Kind;

/// How much of the task and the additions is in every request to the model. The rest is in files.
const BACKGROUND_BYTES: usize = 8000;

/// The name of our own note about the background, among the texts that are in force on a turn.
const NOTE: &str = "background";

impl Engine<'_> {
    /// Makes this the run's task, unless it has one.
    pub(super) fn take_as_task(&mut self, text: &str) {
        if self.run().background.task.is_empty() && !text.trim().is_empty() {
            self.run().background.task = text.to_owned();
            self.record(Event::TaskGiven { text: text.to_owned() });
        }
    }

    pub(super) fn add_to_background(&mut self, origin: Option<NodeId>, occasion: Occasion, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        let addition = Addition { id: self.serial(), origin, occasion, text: text.to_owned() };
        self.run().background.additions.push(addition.clone());
        self.record(Event::Added { addition });
    }

    /// Notes which background the chat is about to get with this handoff.
    pub(super) fn note_briefing(&mut self, content: &HandoffContent, chat: &ChatId) {
        if content.purpose.is_routed() && self.in_open_run(content) {
            let briefing = (self.run().id.clone(), content.payload.origin.clone());
            self.state.briefed.insert(chat.clone(), briefing);
        }
    }

    /// A chat that has been told of its run's end need not be told again.
    pub(super) fn note_revocation(&mut self, chat: &ChatId, confirmed: &HandoffContent) {
        // A run's own handoff that is confirmed after the run's end has still carried the background.
        if confirmed.run.is_none() && self.run_that_briefed(chat).is_none() {
            self.state.briefed.remove(chat);
        }
    }

    /// Nothing more will be sent to the chats that a run from a file has made for itself.
    pub(super) fn forget_briefed_chats_of_no_agent(&mut self) {
        let agents = &self.env.project.workflow.agents;
        self.state.briefed.retain(|chat, _| agents.iter().any(|agent| agent.chat.as_ref() == Some(chat)));
    }

    /// The open run if this chat has its background, and the Schedule whose task that is.
    fn run_that_briefed(&self, chat: &ChatId) -> Option<(&Run, Option<&NodeId>)> {
        let (id, origin) = self.state.briefed.get(chat)?;
        let run = self.state.open_run().filter(|run| run.id == *id)?;
        Some((run, origin.as_ref()))
    }

    /// Adds the background to a message. Codex enters each named text into the history only when it changes, and puts
    /// it back after a compaction, but only if every turn names it. So the user's own messages carry it too.
    pub(super) fn brief_on_background(&self, outgoing: &mut Outgoing) {
        let word = self.env.word;
        let Some((run, origin)) = self.run_that_briefed(&outgoing.chat) else {
            if self.state.briefed.contains_key(&outgoing.chat) {
                outgoing.context.push((NOTE.to_owned(), word(&msg!("model-background-revoked"))));
            }
            return;
        };
        outgoing.run = Some(run.id.clone());
        let tag = sha256(&format!("{} {origin:?} {}", run.id, run.background.edition));
        let name = format!("task_{}", &tag[..6]);

        let schedule = origin.and_then(|origin| run.graph.node(origin));
        let task = match schedule.map(|node| &node.kind) {
            Some(Kind::Schedule(schedule)) => &schedule.task,
            _ => &run.background.task,
        };
        let mut texts = Vec::new();
        if !task.is_empty() {
            texts.push((name.clone(), String::new(), task));
        }
        for addition in run.background.additions.iter().filter(|addition| addition.origin.as_ref() == origin) {
            texts.push((format!("{name}_{}", addition.id), word(&addition.heading()) + "\n", &addition.text));
        }
        outgoing.context.push((NOTE.to_owned(), word(&msg!("model-background", name = &name))));

        let mut shortener = Shortener::new(self.env, Some(&run.id), &mut outgoing.files);
        let mut room = BACKGROUND_BYTES;
        for (name, heading, text) in texts {
            outgoing.quoted.push((name, heading + &shortener.shorten(text, room)));
            room = room.saturating_sub(text.len());
        }
    }
}
