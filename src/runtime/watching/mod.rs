//! Watches chats by reading them, which never takes one from the client that holds it, and counts their completions.

mod passing;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

pub(super) use passing::send_in_own_folder;
pub use passing::{Copied, PasteAccess};
use serde::{Deserialize, Serialize};

use super::{Handle, Pending, Runtime, now};
use crate::backend::{self, Backend, ChatEvent, Event};
use crate::base::list::move_to_gap;
use crate::base::text::excerpt;
use crate::base::{ChatId, Msg, Time, TurnId};
use crate::model::backend::BackendId;
use crate::model::chat::{Outcome, Turn};

const DOCUMENT: &str = "watching";
const KEPT_COMPLETIONS: usize = 200;
/// How long a watched chat rests between two readings.
const PAUSE: Time = 3000;
/// How many turns are read for a chat's details, and to catch up on it.
const TURNS: u32 = 20;

/// A turn that shows no sign of life for this long is unclear.
pub const SILENCE: Time = 2 * 60_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watches {
    pub chats: Vec<Watch>,
    /// Newest first.
    pub activity: VecDeque<Completion>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    pub chat: ChatId,
    pub backend: BackendId,
    pub title: String,
    pub paused: bool,
    /// The last turn that has been counted or had ended before the watch began.
    counted: Option<TurnId>,
    /// When that turn ended. It stands in for the turn if that is taken out of the chat.
    since: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub chat: ChatId,
    pub title: String,
    pub turn: TurnId,
    pub at: Time,
    /// Whether the turn ran to its end, and was neither interrupted nor failed.
    pub finished: bool,
}

/// What a chat's newest turn says about it.
#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Empty,
    Working {
        since: Time,
    },
    Finished {
        at: Time,
    },
    Aborted {
        at: Time,
    },
    /// Its turn has not ended, and has shown no sign of life since then.
    Unclear {
        since: Time,
    },
    Unreadable(Msg),
}

impl Seen {
    /// `sign` is when the chat was last seen to change.
    pub fn of(turn: Option<&Turn>, sign: Time, now: Time) -> Self {
        let Some(turn) = turn else { return Seen::Empty };
        let at = turn.ended.unwrap_or(sign);
        let sign = sign.max(turn.started.unwrap_or(0));
        match turn.outcome {
            Some(Outcome::Answer(_)) => Seen::Finished { at },
            Some(_) => Seen::Aborted { at },
            None if now - sign >= SILENCE => Seen::Unclear { since: sign },
            None => Seen::Working { since: turn.started.unwrap_or(sign) },
        }
    }
}

#[derive(Clone, Default)]
pub struct WatchView {
    pub watches: Arc<Watches>,
    /// Of each watched chat that has been read.
    pub seen: Arc<BTreeMap<ChatId, Seen>>,
    pub copied: Option<Arc<Copied>>,
}

impl WatchView {
    pub fn watch(&self, chat: &ChatId) -> Option<&Watch> {
        self.watches.chats.iter().find(|watch| watch.chat == *chat)
    }
}

#[derive(Default)]
pub(super) struct Watching {
    reading: HashSet<ChatId>,
    traces: BTreeMap<ChatId, Trace>,
}

/// What the last reading of a chat left to compare the next with.
#[derive(Clone, Copy, Default)]
struct Trace {
    read: Time,
    hash: u64,
    sign: Time,
}

impl Watch {
    /// Counts the turns that have ended since the last one counted. `turns` are newest first; so is the result.
    fn count(&mut self, turns: &[Turn]) -> Vec<Completion> {
        let known = turns.iter().position(|turn| self.counted.as_ref() == Some(&turn.id));
        let new = completions(&self.chat, &self.title, &turns[..known.unwrap_or(turns.len())]);
        let new: Vec<_> = new.into_iter().filter(|new| known.is_some() || new.at > self.since).collect();
        if let Some(last) = new.first() {
            self.counted = Some(last.turn.clone());
            self.since = last.at;
        }
        new
    }
}

fn completions(chat: &ChatId, title: &str, turns: &[Turn]) -> Vec<Completion> {
    let completion = |turn: &Turn| {
        let finished = matches!(turn.outcome.as_ref()?, Outcome::Answer(_));
        let at = turn.ended.or(turn.started).unwrap_or_else(now);
        Some(Completion { chat: chat.clone(), title: title.to_owned(), turn: turn.id.clone(), at, finished })
    };
    turns.iter().filter_map(completion).collect()
}

impl Handle {
    /// Starts to watch the chat, or goes on after a pause. What has ended by now is not counted.
    pub fn watch_chat(&self, backend: BackendId, chat: ChatId) -> Pending<()> {
        self.task(|handle| async move {
            let source = handle.backend(backend).await?;
            let (info, page) = tokio::try_join!(source.chat(&chat), source.history(&chat, None, 2))?;
            let mut new = Watch { chat, backend, title: excerpt(&info.title, 200), ..Watch::default() };
            new.count(&page.turns);
            let stored = handle.change_watches(move |watches| {
                match watches.chats.iter_mut().find(|watch| watch.chat == new.chat) {
                    Some(watch) if watch.paused => *watch = new,
                    Some(_) => {}
                    None => watches.chats.push(new),
                }
            });
            stored.await
        })
    }

    pub fn pause_watch(&self, chat: ChatId) -> Pending<()> {
        self.change_watches(move |watches| {
            watches.chats.iter_mut().filter(|watch| watch.chat == chat).for_each(|watch| watch.paused = true);
        })
    }

    pub fn end_watch(&self, chat: ChatId) -> Pending<()> {
        self.change_watches(move |watches| watches.chats.retain(|watch| watch.chat != chat))
    }

    /// Puts a watched chat just above another, or just below it.
    pub fn move_watch(&self, chat: ChatId, beside: ChatId, below: bool) -> Pending<()> {
        self.change_watches(move |watches| {
            let place = |chat: &ChatId| watches.chats.iter().position(|watch| watch.chat == *chat);
            let (Some(from), Some(neighbour)) = (place(&chat), place(&beside)) else { return };
            move_to_gap(&mut watches.chats, from, neighbour + usize::from(below));
        })
    }

    pub fn clear_activity(&self) -> Pending<()> {
        self.change_watches(|watches| watches.activity.clear())
    }

    /// The chat's latest completions, newest first, whether or not it is watched.
    pub fn chat_completions(&self, backend: BackendId, chat: ChatId) -> Pending<Vec<Completion>> {
        self.task(|handle| async move {
            let source = handle.backend(backend).await?;
            Ok(completions(&chat, "", &source.history(&chat, None, TURNS).await?.turns))
        })
    }

    fn change_watches(&self, change: impl FnOnce(&mut Watches) + Send + 'static) -> Pending<()> {
        self.with(move |runtime| runtime.change_watches(change))
    }
}

impl Runtime {
    pub(super) fn load_watches(&mut self) -> Result<(), Msg> {
        self.watching_on_document(DOCUMENT)
    }

    pub(super) fn watching_on_document(&mut self, name: &str) -> Result<(), Msg> {
        if name != DOCUMENT || self.options.window.is_none() {
            return Ok(());
        }
        let watches: Watches = self.store.document(DOCUMENT)?;
        if watches != *self.view.watching.watches {
            let is_on = |chat: &ChatId| watches.chats.iter().any(|watch| watch.chat == *chat && !watch.paused);
            self.watching.traces.retain(|chat, _| is_on(chat));
            let view = &mut self.view_mut().watching;
            Arc::make_mut(&mut view.seen).retain(|chat, _| is_on(chat));
            view.watches = Arc::new(watches);
        }
        Ok(())
    }

    fn change_watches(&mut self, change: impl FnOnce(&mut Watches)) -> Result<(), Msg> {
        self.store.update_document(DOCUMENT, change)?;
        self.load_watches()
    }

    /// A turn of our own Codex need not wait for the next reading to be seen.
    pub(super) fn watching_on_backend(&mut self, event: &Event) {
        if let Event::Chat(chat, ChatEvent::TurnStarted { .. } | ChatEvent::TurnEnded(_)) = event
            && let Some(trace) = self.watching.traces.get_mut(chat)
        {
            trace.read = 0;
        }
    }

    pub(super) fn watching_on_poll(&mut self) {
        let now = now();
        if self.view.watching.copied.as_ref().is_some_and(|copied| copied.has_expired(now)) {
            self.view_mut().watching.copied = None;
        }
        for watch in &self.view.watching.watches.clone().chats {
            let trace = self.watching.traces.get(&watch.chat).copied();
            let due = !watch.paused && trace.is_none_or(|trace| (now - trace.read).abs() >= PAUSE);
            if due && self.view.can_reach(watch.backend) && self.watching.reading.insert(watch.chat.clone()) {
                let chat = watch.chat.clone();
                let reading = read(self.backend(watch.backend), watch.clone(), trace);
                self.handle.then(reading, move |runtime, read| runtime.take_reading(chat, read));
            }
        }
    }

    fn take_reading(&mut self, chat: ChatId, read: Result<(Trace, Vec<Turn>), backend::Error>) {
        self.watching.reading.remove(&chat);
        let Some(mut watch) = self.view.watching.watch(&chat).filter(|watch| !watch.paused).cloned() else { return };
        let trace = self.watching.traces.entry(chat.clone()).or_default();
        let (seen, turns) = match read {
            Ok((new, turns)) => {
                *trace = new;
                (Seen::of(turns.first(), new.sign, now()), turns)
            }
            Err(error) => (Seen::Unreadable(error.msg), Vec::new()),
        };
        trace.read = now();
        if self.view.watching.seen.get(&chat) != Some(&seen) {
            Arc::make_mut(&mut self.view_mut().watching.seen).insert(chat.clone(), seen);
        }
        if watch.count(&turns).is_empty() {
            return;
        }
        // The stored watch does the counting, so that a second window counts nothing again.
        let title = self.view.listing(watch.backend).chat(&chat).map_or(watch.title, |listed| listed.title.clone());
        let counted = self.change_watches(|watches| {
            let Some(watch) = watches.chats.iter_mut().find(|watch| watch.chat == chat) else { return };
            watch.title = title;
            for new in watch.count(&turns).into_iter().rev() {
                watches.activity.push_front(new);
            }
            watches.activity.truncate(KEPT_COMPLETIONS);
        });
        if let Err(error) = counted {
            self.notice(error);
        }
    }
}

/// Reads the newest turn, and those before it only if some may have been missed.
async fn read(
    backend: Arc<dyn Backend>,
    watch: Watch,
    last: Option<Trace>,
) -> Result<(Trace, Vec<Turn>), backend::Error> {
    let mut page = backend.history(&watch.chat, None, 1).await?;
    let mut hasher = DefaultHasher::new();
    page.turns
        .first()
        .map(|turn| (&turn.id, turn.ended, turn.items.len(), format!("{:?}", turn.items.last())))
        .hash(&mut hasher);
    let hash = hasher.finish();
    let sign = match last.filter(|last| last.sign > 0) {
        Some(last) if last.hash == hash => return Ok((last, page.turns)),
        Some(_) => now(),
        None => backend.chat(&watch.chat).await?.updated.max(1),
    };
    for turns in [2, TURNS] {
        if page.next.is_some() && page.turns.iter().all(|turn| watch.counted.as_ref() != Some(&turn.id)) {
            page = backend.history(&watch.chat, None, turns).await?;
        }
    }
    Ok((Trace { read: 0, hash, sign }, page.turns))
}
