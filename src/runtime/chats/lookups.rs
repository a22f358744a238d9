//! What the chat asks the backends for when the user wants to see it: skills, tool servers and search hits.

use std::cmp::Reverse;
use std::path::PathBuf;

use crate::base::ChatId;
use crate::model::backend::BackendId;
use crate::model::chat::{ChatHit, Skill, ToolServer};
use crate::model::project::folder_key;
use crate::runtime::sandbox::DIAGNOSIS_FOLDER;
use crate::runtime::{Handle, Pending};

impl Handle {
    pub fn skills(&self, folder: PathBuf) -> Pending<Vec<Skill>> {
        self.ask_codex(move |codex| codex.skills(folder))
    }

    pub fn tool_servers(&self, chat: Option<ChatId>) -> Pending<Vec<ToolServer>> {
        self.ask_codex(move |codex| codex.tool_servers(chat))
    }

    /// The chats whose text holds the words, the newest first.
    pub fn search_chats(&self, backend: BackendId, words: String) -> Pending<Vec<ChatHit>> {
        self.task(|handle| async move {
            let asked = handle.with(move |runtime| {
                Ok((runtime.backend(backend).search(&words), runtime.options.home.join(DIAGNOSIS_FOLDER)))
            });
            let (search, internal) = asked.await?;
            let mut hits = search.await?;
            hits.retain(|hit| folder_key(&hit.chat.folder) != folder_key(&internal));
            hits.sort_by_key(|hit| Reverse(hit.chat.updated));
            Ok(hits)
        })
    }
}
