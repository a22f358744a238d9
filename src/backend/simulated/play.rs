//! Plays a script as the events of a turn, at the pace of a quick model.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::script::Script;
use super::{Chat, World, new_id, now};
use crate::backend::ChatEvent;
use crate::base::{ChatId, TurnId};
use crate::model::chat::{Body, Item, Outcome, Progress, TurnReport};

const CONTEXT_WINDOW: u64 = 272_000;
const TOKENS_PER_TURN: u64 = 1_730;

impl World {
    pub(super) async fn pause(&self, millis: u64) {
        if !self.instant.load(Ordering::Relaxed) {
            tokio::time::sleep(Duration::from_millis(millis)).await;
        }
    }

    pub(super) async fn play(self: Arc<Self>, id: ChatId, script: Script) {
        // An interrupt may come between two steps, and a new turn after it.
        let step = |work: &mut dyn FnMut(&mut Chat)| {
            let mut chats = self.chats();
            let is_ours = |chat: &&mut Chat| chat.playing.as_ref().map(|task| task.id()) == Some(tokio::task::id());
            chats.get_mut(&id).filter(is_ours).map(work);
        };
        let tell = |event: &dyn Fn(TurnId) -> ChatEvent| {
            step(&mut |chat| chat.turns.last().into_iter().for_each(|turn| self.tell(chat, event(turn.id.clone()))));
        };
        let mut answer = String::new();
        for body in script.items {
            self.pause(350).await;
            let item = new_id();
            let (opening, stream) = split(&body);
            tell(&|turn| ChatEvent::Item { turn, item: Item { id: item.clone(), body: opening.clone() }, done: false });
            if !matches!(body, Body::Answer { .. } | Body::Commentary { .. } | Body::Reasoning { .. }) {
                self.pause(500).await;
            }
            for words in stream.split_inclusive(' ').collect::<Vec<_>>().chunks(2) {
                self.pause(45).await;
                tell(&|turn| ChatEvent::Delta { turn, item: item.clone(), text: words.concat() });
            }
            if let Body::Files { changes, .. } = &body {
                changes.iter().for_each(super::story::apply);
                changes.iter().for_each(super::items::apply);
            }
            if let Body::Answer { text } = &body {
                answer.clone_from(text);
            }
            step(&mut |chat| self.record(chat, Item { id: item.clone(), body: body.clone() }));
        }
        if !script.hangs {
            step(&mut |chat| self.finish(chat, Outcome::Answer(answer.clone())));
        }
    }

    /// Adds a finished item to the newest turn.
    pub(super) fn record(&self, chat: &mut Chat, item: Item) {
        let Some(turn) = chat.turns.last_mut() else { return };
        turn.items.push(item.clone());
        let turn = turn.id.clone();
        if matches!(item.body, Body::User { .. }) {
            self.save(chat);
        }
        self.tell(chat, ChatEvent::Item { turn, item, done: true });
    }

    /// Ends the turn that runs, if one does.
    pub(super) fn finish(&self, chat: &mut Chat, outcome: Outcome) {
        let context = (9_400 + TOKENS_PER_TURN * chat.turns.len() as u64).min(CONTEXT_WINDOW / 2);
        // All that an earlier turn has sent comes from the cache.
        let tokens = if chat.turns.len() > 1 { TOKENS_PER_TURN } else { context };
        let cached = context - tokens;
        let (Some(playing), Some(turn)) = (chat.playing.take(), chat.turns.last_mut()) else { return };
        playing.abort();
        turn.ended = Some(now());
        turn.outcome = Some(outcome);
        let report = TurnReport::of(turn).map(|report| TurnReport { tokens, cached, ..report });
        chat.tokens += tokens;
        chat.info.updated = now();
        self.save(chat);
        self.tell(chat, ChatEvent::Tokens { total: chat.tokens, context, window: Some(CONTEXT_WINDOW) });
        if let Some(report) = report {
            self.tell(chat, ChatEvent::Spent { turn: report.turn.clone(), tokens, cached });
            self.tell(chat, ChatEvent::TurnEnded(report));
        }
    }
}

/// An item as it is when it begins, and the text that then streams into it.
fn split(body: &Body) -> (Body, String) {
    let mut opening = body.clone();
    let stream = match &mut opening {
        Body::Answer { text } | Body::Commentary { text } | Body::Reasoning { text } => std::mem::take(text),
        Body::Command { output, exit_code, progress, .. } => {
            *exit_code = None;
            *progress = Progress::Running;
            std::mem::take(output)
        }
        Body::Files { progress, .. } => {
            *progress = Progress::Running;
            String::new()
        }
        _ => String::new(),
    };
    (opening, stream)
}
