//! The commands that a chat's turns have left running, such as servers.

use serde::Deserialize;
use serde_json::json;

use super::Codex;
use super::server::Server;
use crate::backend::{Call, Error};
use crate::base::ChatId;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Terminal {
    item_id: String,
    process_id: String,
}

impl Codex {
    /// The items of the chat whose commands still run.
    pub fn background_commands(&self, chat: &ChatId) -> Call<Vec<String>> {
        let chat = chat.clone();
        self.call(|server| async move {
            Ok(server.terminals(&chat).await?.into_iter().map(|terminal| terminal.item_id).collect())
        })
    }

    /// Ends the command of that item, if it still runs.
    pub fn end_background_command(&self, chat: &ChatId, item: String) -> Call<()> {
        let chat = chat.clone();
        self.call(|server| async move {
            let terminals = server.terminals(&chat).await?;
            if let Some(terminal) = terminals.iter().find(|terminal| terminal.item_id == item) {
                let params = json!({"threadId": chat, "processId": terminal.process_id});
                server.ask("thread/backgroundTerminals/terminate", params).await?;
            }
            Ok(())
        })
    }
}

impl Server {
    /// A chat's commands end when we let go of it.
    async fn terminals(&self, chat: &ChatId) -> Result<Vec<Terminal>, Error> {
        if !self.holds(chat) {
            return Ok(Vec::new());
        }
        self.query_all("thread/backgroundTerminals/list", json!({"threadId": chat})).await
    }
}
