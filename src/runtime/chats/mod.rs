//! The chats that the window shows: reads their pages, follows them live, and keeps only a few in memory.

mod attach;
mod changes;
mod drafts;
mod editing;
mod history;
mod links;
mod lookups;
mod of_agent;
mod requests;
mod sending;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

pub use attach::{ATTACHMENT_MEGABYTES, Attached, MOST_ATTACHMENTS};
pub use changes::{ChatDiff, DiffKind};
pub use drafts::{Draft, Drafts};
pub use editing::Edit;
pub use history::{Chat, ChatEntry, Turn, Usage};
pub use links::{FileLink, LinkedContent};
pub use of_agent::UsedChat;
pub use requests::Asked;

use super::{Handle, Runtime, now};
use crate::backend::{ChatEvent, Event};
use crate::journal::Entry;
use crate::model::backend::BackendId;
use crate::model::chat::{Link, Page, Request};
use crate::model::handoff::{self, HandoffContent};

use crate::base::{ChatId, Time};

use crate::store::Store;

const NEWEST_TURNS: u32 = 20;
const OLDER_TURNS: u32 = 100;
/// How many chats stay in memory, and the most turns that one of them keeps while another is shown.
const KEPT_CHATS: usize = 6;
const KEPT_TURNS: usize = 200;
/// A turn that runs in another process is read again this often, until it has been silent for so long.
const LOOK_EVERY: Time = 2000;
const SILENCE: Time = 120_000;

/// The chats' part of the view.
#[derive(Clone, Default)]
pub struct Chats {
    /// The one chat whose changes repaint the window.
    pub shown: Option<ChatId>,
    /// Those that were shown lately, and those in which a turn runs.
    pub known: BTreeMap<ChatId, Arc<Chat>>,
    pub usage: Arc<BTreeMap<ChatId, Usage>>,
    /// As they were when the program started.
    pub drafts: Arc<Drafts>,
}

#[derive(Default)]
pub(super) struct ChatService {
    /// The shown chat is the last.
    recent: VecDeque<ChatId>,
    /// The chats that are being read, each with whether its newest page is wanted again afterwards.
    reading: BTreeMap<ChatId, bool>,
    /// How many turns the shown chat has gained since it was opened.
    grown: usize,
    /// When the shown chat was last read, and when that last brought something new.
    looked: Time,
    changed: Time,
    unsaved: drafts::Unsaved,
    /// What the user has allowed for a whole chat. Codex forgets it whenever we let the chat go.
    allowed: Vec<Request>,
}

fn contents(store: &Store) -> impl Fn(&str) -> Option<Arc<HandoffContent>> {
    |message| store.read(|reader| reader.content(&handoff::handoff_of(message).0)).ok().flatten()
}

impl Handle {
    /// Makes this the chat that the view follows, and reads its newest page. It stays free for other clients.
    pub fn show_chat(&self, chat: ChatId) {
        self.post(move |runtime| runtime.show_chat(chat));
    }

    /// Reads the next page of older turns, unless the chat is being read.
    pub fn read_older(&self, chat: ChatId) {
        self.post(move |runtime| runtime.read_older(chat));
    }
}

impl Runtime {
    /// A change to a chat that is not shown reaches the window with the next view, and does not cause one.
    fn chat_mut(&mut self, chat: &ChatId) -> &mut Chat {
        self.view_changed |= self.view.chats.shown.as_ref() == Some(chat);
        Arc::make_mut(self.view.chats.known.entry(chat.clone()).or_default())
    }

    fn show_chat(&mut self, chat: ChatId) {
        if self.view.chats.shown.as_ref() != Some(&chat) {
            let service = &mut self.chats;
            let known = &self.view.chats.known;
            service.recent.retain(|id| *id != chat && known.get(id).is_some_and(|kept| kept.turns.len() <= KEPT_TURNS));
            service.recent.push_back(chat.clone());
            service.recent.drain(..service.recent.len().saturating_sub(KEPT_CHATS));
            service.grown = 0;
            self.view.chats.shown = Some(chat.clone());
            self.chat_mut(&chat);
            self.let_chats_go();
        }
        self.chats.changed = now();
        self.read_newest(chat);
    }

    fn let_chats_go(&mut self) {
        let recent = &self.chats.recent;
        self.view.chats.known.retain(|id, chat| {
            if !recent.contains(id) {
                Arc::make_mut(chat).unload();
            }
            recent.contains(id) || !chat.turns.is_empty()
        });
    }

    fn read_newest(&mut self, chat: ChatId) {
        if let Some(again) = self.chats.reading.get_mut(&chat) {
            *again = true;
            return;
        }
        let asked = now();
        let keep_older = self.chats.grown < KEPT_TURNS;
        self.chats.looked = asked;
        self.chats.grown %= KEPT_TURNS;
        self.read_page(chat, None, move |chat, page, contents| chat.set_newest(page, asked, keep_older, contents));
    }

    fn read_older(&mut self, chat: ChatId) {
        let cursor = self.view.chats.known.get(&chat).and_then(|known| known.older.clone());
        if cursor.is_some() && !self.chats.reading.contains_key(&chat) {
            self.read_page(chat, cursor.clone(), move |chat, page, contents| {
                if chat.older == cursor {
                    chat.add_older(page, contents);
                }
                true
            });
        }
    }

    /// `take` puts the page into the chat, and says whether that changed it.
    fn read_page(
        &mut self,
        id: ChatId,
        cursor: Option<String>,
        take: impl FnOnce(&mut Chat, Page, history::HandoffLookup) -> bool + Send + 'static,
    ) {
        self.chats.reading.insert(id.clone(), false);
        let turns = if cursor.is_some() { OLDER_TURNS } else { NEWEST_TURNS };
        let backend = self.backend_of(&id);
        let call = self.backend(backend).history(&id, cursor, turns);
        self.handle.then(call, move |runtime, page| {
            let again = runtime.chats.reading.remove(&id) == Some(true);
            if !runtime.chats.recent.contains(&id) {
                return;
            }
            let Some(chat) = runtime.view.chats.known.get_mut(&id) else { return };
            let chat = Arc::make_mut(chat);
            let changed = match page {
                Ok(page) => take(chat, page, &contents(&runtime.store)),
                Err(error) => chat.fault.replace(error.msg.clone()) != Some(error.msg),
            };
            // A request for older turns that came meanwhile was dropped, and the next frame repeats it.
            runtime.view_changed |= changed || chat.has_older();
            if changed {
                runtime.chats.changed = now();
            }
            if again {
                runtime.read_newest(id);
            }
        });
    }

    pub(super) fn chats_on_backend(&mut self, backend: BackendId, event: &Event) {
        self.requests_on_backend(backend, event);
        if self.options.window.is_none() {
            return;
        }
        let shown = self.view.chats.shown.clone();
        match event {
            Event::Chat(chat, ChatEvent::Tokens { total, context, window }) => {
                self.keep_usage(chat, Usage { total: *total, context: *context, window: *window, at: now() });
            }
            Event::Chat(chat, event) => {
                let store = self.store.clone();
                self.chat_mut(chat).take_in(event, now(), &contents(&store));
                let ChatEvent::TurnEnded(report) = event else { return };
                self.let_chats_go();
                if shown.as_ref() == Some(chat) {
                    self.chats.grown += 1;
                    let last = self.chat_mut(chat).turns.last().map(|turn| turn.id.clone());
                    if self.chats.grown >= KEPT_TURNS || last.as_ref() != Some(&report.turn) {
                        self.read_newest(chat.clone());
                    }
                }
            }
            Event::Lost => {
                let ids: Vec<ChatId> = self.view.chats.known.keys().cloned().collect();
                for id in ids {
                    if self.backend_of(&id) == backend {
                        self.chat_mut(&id).lose_process();
                    }
                }
                self.let_chats_go();
            }
            Event::Link(Link::Up(_)) => shown.into_iter().for_each(|chat| self.read_newest(chat)),
            _ => {}
        }
    }

    /// A turn that another process runs, or that waited in Codex's queue, shows only in the journal.
    pub(super) fn chats_on_entry(&mut self, entry: &Entry) {
        let Some((chat, turn)) = entry.event.turn().filter(|(chat, _)| self.view.chats.shown.as_ref() == Some(chat))
        else {
            return;
        };
        let known =
            self.view.chats.known.get(chat).and_then(|known| known.turns.iter().rfind(|known| known.id == *turn));
        if known.is_none_or(|turn| !turn.live && turn.outcome.is_none()) {
            self.chats.grown += usize::from(known.is_none());
            self.read_newest(chat.clone());
        }
    }

    pub(super) fn chats_on_poll(&mut self) {
        self.save_drafts(false);
        let Some((id, chat)) = self.view.chats.shown.as_ref().and_then(|id| self.view.chats.known.get_key_value(id))
        else {
            return;
        };
        let elsewhere =
            chat.fault.is_none() && chat.turns.last().is_some_and(|turn| !turn.live && turn.outcome.is_none());
        let mut handoffs = self.view.projects.values().flat_map(|known| &known.state.handoffs);
        let queued = handoffs.any(|open| open.via_queue && open.is_under_way() && open.chat.as_ref() == Some(id));
        let may_change = queued || (elsewhere && now() - self.chats.changed < SILENCE);
        if may_change && now() - self.chats.looked >= LOOK_EVERY {
            self.read_newest(id.clone());
        }
    }
}
