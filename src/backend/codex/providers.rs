//! The providers of models that Codex can use, and the rule that a chat stays with its own.

use serde_json::json;

use super::Codex;
use super::protocol::{ListedProvider, Paged};
use super::server::Server;
use crate::backend::{Call, Error};
use crate::model::backend::{NeededChat, Provider};
use crate::msg;

/// Codex has these built in, and leaves them out of its list.
const LOCAL: [(&str, &str); 2] = [("ollama", "Ollama"), ("lmstudio", "LM Studio")];

impl Codex {
    pub fn providers(&self) -> Call<Vec<Provider>> {
        self.call(|server| async move { server.providers().await })
    }
}

impl Server {
    async fn providers(&self) -> Result<Vec<Provider>, Error> {
        let listed: Paged<ListedProvider> = self.query("modelProvider/list", json!({})).await?;
        let mut providers: Vec<Provider> =
            listed.data.into_iter().map(|listed| Provider { id: listed.id, name: listed.name }).collect();
        for (id, name) in LOCAL {
            if providers.iter().all(|provider| provider.id != id) {
                providers.push(Provider { id: id.into(), name: name.into() });
            }
        }
        Ok(providers)
    }

    /// Fails if an agent names a provider that is not configured, or that is not its chat's.
    pub async fn need_providers(&self, chats: &[NeededChat]) -> Result<(), Error> {
        for needed in chats {
            let Some(wanted) = &needed.destination.provider else { continue };
            let known: Vec<String> = self.providers().await?.into_iter().map(|provider| provider.id).collect();
            if !known.contains(wanted) {
                return Err(Error::refused(
                    msg!("provider-unknown", name = wanted, known = known.join(", ")).bad_input(),
                ));
            }
            // A chat that is gone is reported when its turn comes, with the choice of a new one.
            if let Some(chat) = &needed.chat
                && let Ok(thread) = self.thread(chat).await
            {
                need_same_provider(wanted, &thread.model_provider)?;
            }
        }
        Ok(())
    }
}

pub fn need_same_provider(wanted: &str, actual: &str) -> Result<(), Error> {
    if wanted == actual {
        return Ok(());
    }
    Err(Error::refused(msg!("provider-other-chat", wanted = wanted, actual = actual).bad_input()))
}
