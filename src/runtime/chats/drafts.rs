//! What outlasts a restart: unsent drafts, and each chat's use of tokens. Both are written a moment after they change.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Usage;
use crate::base::{AgentId, ChatId, Msg, ProjectId, Time};
use crate::model::chat::{Attachment, Mode};
use crate::model::handoff::HandoffContent;
use crate::runtime::{Handle, Runtime, now};

const DRAFTS: &str = "drafts";
const USAGE: &str = "chat usage";
const KEPT_USAGES: usize = 200;
const DRAFT_DELAY: Time = 500;
const USAGE_DELAY: Time = 30_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub text: String,
    pub attachments: Vec<Attachment>,
    pub mode: Mode,
}

impl Draft {
    pub fn of(content: &HandoffContent) -> Self {
        Self { text: content.payload.text().to_owned(), attachments: content.attachments.clone(), mode: content.mode }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty() && self.attachments.is_empty()
    }
}

pub type Drafts = BTreeMap<ProjectId, BTreeMap<AgentId, Draft>>;

#[derive(Default)]
pub(super) struct Unsaved {
    drafts: Drafts,
    usage: BTreeMap<ChatId, Usage>,
    due: Option<Time>,
}

impl Unsaved {
    fn save_within(&mut self, delay: Time) {
        self.due = Some(self.due.unwrap_or(Time::MAX).min(now() + delay));
    }
}

impl Handle {
    pub fn keep_draft(&self, project: ProjectId, agent: AgentId, draft: Draft) {
        self.post(move |runtime| {
            // A draft that has been sent must not come back after a crash, to be sent again.
            runtime.chats.unsaved.save_within(if draft.is_blank() { 0 } else { DRAFT_DELAY });
            runtime.chats.unsaved.drafts.entry(project).or_default().insert(agent, draft);
        });
    }
}

fn keep_newest(usage: &mut BTreeMap<ChatId, Usage>) {
    let mut times: Vec<Time> = usage.values().map(|usage| usage.at).collect();
    if let Some(excess) = times.len().checked_sub(KEPT_USAGES + 1) {
        let last_to_go = *times.select_nth_unstable(excess).1;
        usage.retain(|_, usage| usage.at > last_to_go);
    }
}

impl Runtime {
    pub(in crate::runtime) fn load_drafts(&mut self) -> Result<(), Msg> {
        if self.options.window.is_some() {
            self.view.chats.drafts = Arc::new(self.store.document(DRAFTS)?);
            self.view.chats.usage = Arc::new(self.store.document(USAGE)?);
        }
        Ok(())
    }

    pub(super) fn keep_usage(&mut self, chat: &ChatId, usage: Usage) {
        self.view_changed |= self.view.chats.shown.as_ref() == Some(chat);
        let all = Arc::make_mut(&mut self.view.chats.usage);
        all.insert(chat.clone(), usage);
        keep_newest(all);
        self.chats.unsaved.usage.insert(chat.clone(), usage);
        self.chats.unsaved.save_within(USAGE_DELAY);
    }

    /// Writes what is due, or with `all` whatever is unsaved.
    pub(in crate::runtime) fn save_drafts(&mut self, all: bool) {
        if !self.chats.unsaved.due.is_some_and(|due| all || due <= now()) {
            return;
        }
        let Unsaved { drafts, usage, .. } = std::mem::take(&mut self.chats.unsaved);
        let written = self.store.write(|writer| {
            writer.update_document(DRAFTS, |stored: &mut Drafts| {
                drafts.into_iter().for_each(|(project, drafts)| stored.entry(project).or_default().extend(drafts));
                stored.retain(|project, drafts| {
                    let team = self.view.projects.get(project).map(|known| &known.project.workflow);
                    drafts.retain(|agent, draft| {
                        (!draft.is_blank() || draft.mode != Mode::Work)
                            && team.is_some_and(|team| team.agent(agent).is_some())
                    });
                    !drafts.is_empty()
                });
            })?;
            writer.update_document(USAGE, |stored: &mut BTreeMap<ChatId, Usage>| {
                stored.extend(usage);
                keep_newest(stored);
            })
        });
        if let Err(error) = written {
            self.notice(error);
        }
    }
}
