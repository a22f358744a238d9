//! Lists what a chat's model can call on: skills and tool servers.

use std::path::PathBuf;

use serde_json::json;

use super::Codex;
use super::protocol::{Connection, FolderSkills, ListedToolServer, Paged};
use crate::backend::Call;
use crate::base::ChatId;
use crate::base::paths::plain;
use crate::base::text::excerpt;
use crate::model::chat::{Skill, ToolServer, ToolServerState};

impl Codex {
    /// Those that are on for a chat in this folder, by name. Codex finds `$name` in a message by itself.
    pub fn skills(&self, folder: PathBuf) -> Call<Vec<Skill>> {
        self.call(move |server| async move {
            // Agents keep writing skills, and Codex would answer from its cache.
            let params = json!({"cwds": [plain(&folder)], "forceReload": true});
            let reply: Paged<FolderSkills> = server.query("skills/list", params).await?;
            let listed = reply.data.into_iter().flat_map(|folder| folder.skills).filter(|skill| skill.enabled);
            let mut skills: Vec<Skill> =
                listed.map(|skill| Skill { name: skill.name, description: skill.description }).collect();
            skills.sort_by(|first, second| first.name.cmp(&second.name));
            skills.dedup_by(|second, first| first.name == second.name);
            Ok(skills)
        })
    }

    /// As the chat has them, if we hold it. Otherwise Codex starts the configured servers to find out.
    pub fn tool_servers(&self, chat: Option<ChatId>) -> Call<Vec<ToolServer>> {
        self.call(move |server| async move {
            let held = chat.filter(|chat| server.holds(chat));
            let filter = json!({"threadId": held, "detail": "toolsAndAuthOnly"});
            let listed: Vec<ListedToolServer> = server.query_all("mcpServerStatus/list", filter).await?;
            Ok(listed.into_iter().map(tool_server).collect())
        })
    }
}

fn tool_server(listed: ListedToolServer) -> ToolServer {
    let has_started = listed.server_info.is_some() || !listed.tools.is_empty();
    let state = match (listed.runtime_status, listed.tools_error) {
        (Some(Connection::Disabled), _) => ToolServerState::Off,
        (Some(Connection::AuthenticationRequired), _) => ToolServerState::NeedsLogin,
        _ if listed.auth_status == "notLoggedIn" && !has_started => ToolServerState::NeedsLogin,
        (_, Some(cause)) => ToolServerState::Failed { cause: excerpt(&cause, 400) },
        (Some(Connection::Failed | Connection::Cancelled), None) => ToolServerState::Failed { cause: String::new() },
        // Codex can report a server as starting in the very reply for which it has waited for that server's tools.
        (Some(Connection::NotStarted | Connection::Starting), None) if !has_started => ToolServerState::Starting,
        (None, None) if !has_started => ToolServerState::Off,
        (_, None) => ToolServerState::Ready { tools: listed.tools.into_keys().collect() },
    };
    ToolServer { name: listed.name, state }
}
