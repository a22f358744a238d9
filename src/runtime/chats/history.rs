//! One chat in memory: the pages that have been read, merged with what happens in it live.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use super::Draft;
use crate::backend::ChatEvent;
use crate::base::{Msg, Time, TurnId};
use crate::model::chat::{self, Body, Item, Mode, Outcome, Page, Progress, TurnError};
use crate::model::handoff::{HandoffContent, Purpose, handoff_of};

/// Of a longer output of a command, the start and the end are kept.
const OUTPUT_BYTES: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub struct Chat {
    /// Oldest first.
    pub turns: Vec<Arc<Turn>>,
    /// Differs whenever turns or items have come or gone.
    pub shape: u64,
    /// The newest page has been read.
    pub loaded: bool,
    /// Why the last reading failed.
    pub fault: Option<Msg>,
    /// The error after which Codex is trying again by itself.
    pub retrying: Option<TurnError>,
    pub(super) older: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub id: TurnId,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub outcome: Option<Outcome>,
    pub posts: Vec<Arc<ChatEntry>>,
    /// It runs in our own Codex, which tells us all that happens in it.
    pub live: bool,
}

/// An item, with the handoff that it delivered if it is one of our messages.
#[derive(Clone, Debug, PartialEq)]
pub struct ChatEntry {
    /// Unique in its chat.
    pub key: u64,
    pub item: Item,
    pub content: Option<Arc<HandoffContent>>,
    pub done: bool,
}

/// A chat's tokens so far, and how full its context is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub total: u64,
    pub context: u64,
    pub window: Option<u64>,
    pub at: Time,
}

/// Finds the handoff that belongs to a message's ID.
pub(super) type HandoffLookup<'a> = &'a dyn Fn(&str) -> Option<Arc<HandoffContent>>;

impl ChatEntry {
    fn new(turn: &TurnId, mut item: Item, done: bool, contents: HandoffLookup) -> Arc<Self> {
        let mut hasher = DefaultHasher::new();
        (turn, &item.id).hash(&mut hasher);
        let content = match &mut item.body {
            Body::User { message: Some(message), .. } => contents(message),
            Body::Command { output, .. } => {
                shorten(output);
                None
            }
            _ => None,
        };
        Arc::new(Self { key: hasher.finish(), item, content, done })
    }

    /// The message as the user wrote it, here or in another client. `None` for any other item.
    pub fn typed(&self) -> Option<Draft> {
        let Body::User { text, message, attachments } = &self.item.body else { return None };
        if message.as_ref().is_some_and(|message| handoff_of(message).1) {
            return None;
        }
        match &self.content {
            Some(content) => (content.purpose == Purpose::Direct).then(|| Draft::of(content)),
            None => Some(Draft { text: text.clone(), attachments: attachments.clone(), mode: Mode::Work }),
        }
    }
}

fn shorten(output: &mut String) {
    if output.len() > OUTPUT_BYTES {
        let head = OUTPUT_BYTES / 4;
        let tail = output.len() - OUTPUT_BYTES / 2;
        output.replace_range(output.floor_char_boundary(head)..output.ceil_char_boundary(tail), "\n…\n");
        output.shrink_to(OUTPUT_BYTES);
    }
}

impl Turn {
    fn read(turn: chat::Turn, contents: HandoffLookup) -> Arc<Self> {
        let posts = turn.items.into_iter().map(|item| ChatEntry::new(&turn.id, item, true, contents)).collect();
        Arc::new(Self {
            id: turn.id,
            started: turn.started,
            ended: turn.ended,
            outcome: turn.outcome,
            posts,
            live: false,
        })
    }

    /// That of the message which began it.
    pub fn mode(&self) -> Mode {
        self.posts.first().and_then(|entry| entry.content.as_ref()).map(|content| content.mode).unwrap_or_default()
    }

    /// No more events will come, so nothing in it may go on looking busy.
    fn close(&mut self) {
        self.live = false;
        for entry in self.posts.iter_mut().filter(|entry| !entry.done).map(Arc::make_mut) {
            entry.done = true;
            if let Body::Command { progress, .. } | Body::Files { progress, .. } | Body::Tool { progress, .. } =
                &mut entry.item.body
            {
                *progress =
                    if matches!(self.outcome, Some(Outcome::Answer(_))) { Progress::Done } else { Progress::Failed };
            }
        }
    }
}

impl Chat {
    /// The turn that runs in our own Codex.
    pub fn running(&self) -> Option<&Turn> {
        self.turns.last().map(|turn| &**turn).filter(|turn| turn.live)
    }

    pub fn has_older(&self) -> bool {
        self.older.is_some()
    }

    fn reshape(&mut self) {
        static SHAPES: AtomicU64 = AtomicU64::new(1);
        self.shape = SHAPES.fetch_add(1, Ordering::Relaxed);
    }

    fn turn_mut(&mut self, id: &TurnId) -> Option<&mut Turn> {
        self.turns.iter_mut().rev().find(|turn| turn.id == *id).map(Arc::make_mut)
    }

    pub(super) fn take_in(&mut self, event: &ChatEvent, now: Time, contents: HandoffLookup) {
        match event {
            ChatEvent::TurnStarted { turn } => {
                self.lose_process();
                match self.turn_mut(turn) {
                    Some(known) => {
                        known.live = true;
                        known.outcome = None;
                    }
                    None => {
                        let id = turn.clone();
                        let started = Some(now);
                        self.turns.push(Arc::new(Turn {
                            id,
                            started,
                            ended: None,
                            outcome: None,
                            posts: Vec::new(),
                            live: true,
                        }));
                    }
                }
                self.reshape();
            }
            ChatEvent::Item { turn, item, done } => {
                self.retrying = None;
                let Some(turn) = self.turn_mut(turn) else { return };
                let entry = ChatEntry::new(&turn.id, item.clone(), *done, contents);
                match turn.posts.iter_mut().rev().find(|known| known.key == entry.key) {
                    Some(known) => *known = entry,
                    None => {
                        turn.posts.push(entry);
                        self.reshape();
                    }
                }
            }
            ChatEvent::Delta { turn, item, text: more } => {
                self.retrying = None;
                let entry = self
                    .turn_mut(turn)
                    .and_then(|turn| turn.posts.iter_mut().rev().find(|entry| entry.item.id == *item));
                match entry.map(|entry| &mut Arc::make_mut(entry).item.body) {
                    Some(Body::Command { output, .. }) => {
                        output.push_str(more);
                        shorten(output);
                    }
                    Some(
                        Body::Answer { text }
                        | Body::Commentary { text }
                        | Body::Aside { text, .. }
                        | Body::Reasoning { text }
                        | Body::Plan { text }
                        | Body::Proposal { text },
                    ) => text.push_str(more),
                    _ => {}
                }
            }
            ChatEvent::Retrying { error, .. } => self.retrying = Some(error.clone()),
            ChatEvent::TurnEnded(report) => {
                self.retrying = None;
                if let Some(turn) = self.turn_mut(&report.turn) {
                    turn.outcome = Some(report.outcome.clone());
                    turn.ended = Some(now);
                    turn.close();
                }
            }
            ChatEvent::Tokens { .. }
            | ChatEvent::Spent { .. }
            | ChatEvent::Warning(_)
            | ChatEvent::ToolFailed(_)
            | ChatEvent::Request(_)
            | ChatEvent::RequestClosed(_)
            | ChatEvent::Unsaved { .. }
            | ChatEvent::Renamed(_) => {}
        }
    }

    pub(super) fn lose_process(&mut self) {
        self.retrying = None;
        if let Some(turn) = self.turns.last_mut().filter(|turn| turn.live) {
            Arc::make_mut(turn).close();
        }
    }

    /// Takes in the newest page, which was asked for at `asked`. Turns of which we have heard since are kept as we
    /// know them, and so are the older pages if `keep_older` and they join up. Returns whether anything changed.
    pub(super) fn set_newest(&mut self, page: Page, asked: Time, keep_older: bool, contents: HandoffLookup) -> bool {
        let oldest = page.turns.last().map(|turn| &turn.id).filter(|_| keep_older && self.loaded);
        let joint = oldest.and_then(|oldest| self.turns.iter().rposition(|turn| turn.id == *oldest));
        let known = self.turns.split_off(joint.unwrap_or(0));
        let mut newest: Vec<_> = page.turns.into_iter().rev().map(|turn| Turn::read(turn, contents)).collect();
        for ours in known.iter().filter(|turn| turn.live || turn.ended.is_some_and(|ended| ended >= asked)) {
            match newest.iter_mut().find(|read| read.id == ours.id) {
                Some(read) => *read = ours.clone(),
                None => newest.push(ours.clone()),
            }
        }
        let changed = newest != known || !self.loaded || self.fault.is_some();
        self.turns.extend(newest);
        if joint.is_none() {
            self.older = page.next;
        }
        self.loaded = true;
        self.fault = None;
        if changed {
            self.reshape();
        }
        changed
    }

    pub(super) fn add_older(&mut self, page: Page, contents: HandoffLookup) {
        self.turns.splice(0..0, page.turns.into_iter().rev().map(|turn| Turn::read(turn, contents)));
        self.older = page.next;
        self.fault = None;
        self.reshape();
    }

    /// Lets go of all that can be read again.
    pub(super) fn unload(&mut self) {
        self.turns.retain(|turn| turn.live);
        self.loaded = false;
        self.older = None;
        self.fault = None;
        self.reshape();
    }
}
