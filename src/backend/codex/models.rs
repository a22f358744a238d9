//! Chooses the model, the reasoning effort and the reasoning summaries of a turn.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::protocol::Choice;
use super::server::Server;
use crate::backend::{ChatEvent, Error, TurnSetup};
use crate::base::ChatId;
use crate::model::backend::OPENAI;
use crate::model::chat::ModelInfo;
use crate::msg;

/// From the least to the most.
const EFFORTS: [&str; 9] = ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"];

/// An entry of Codex's catalogue of models.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedModel {
    model: String,
    display_name: String,
    hidden: bool,
    is_default: bool,
    default_reasoning_effort: String,
    supported_reasoning_efforts: Vec<ListedEffort>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedEffort {
    reasoning_effort: String,
}

impl ListedModel {
    fn efforts(&self) -> Vec<String> {
        self.supported_reasoning_efforts.iter().map(|listed| listed.reasoning_effort.clone()).collect()
    }

    /// `wanted` if the model has it, else the next lower one that it has, else its default.
    fn nearest_effort(&self, wanted: &str) -> String {
        let efforts = self.efforts();
        let up_to_wanted = EFFORTS.into_iter().rev().skip_while(|effort| *effort != wanted);
        let mut candidates = std::iter::once(wanted).chain(up_to_wanted);
        let found = candidates.find(|effort| efforts.iter().any(|own| own == effort));
        found.unwrap_or(&self.default_reasoning_effort).to_owned()
    }
}

impl Server {
    /// The models that Codex offers to the user.
    pub async fn models(&self) -> Result<Vec<ModelInfo>, Error> {
        let offered = self.catalogue().await?.into_iter().filter(|listed| !listed.hidden);
        let info = |listed: ListedModel| ModelInfo {
            efforts: listed.efforts(),
            id: listed.model,
            name: listed.display_name,
            is_default: listed.is_default,
        };
        Ok(offered.map(info).collect())
    }

    async fn catalogue(&self) -> Result<Vec<ListedModel>, Error> {
        if let Some(models) = &self.state().account.models {
            return Ok(models.clone());
        }
        let entries: Vec<Value> = self.query_all("model/list", json!({"includeHidden": true})).await?;
        let models = entries.iter().filter_map(|entry| ListedModel::deserialize(entry).ok()).collect();
        Ok(self.state().account.models.insert(models).clone())
    }

    /// A chat keeps the last model and effort that a turn named, so "the default" has to be named too.
    pub async fn choose_model(&self, chat: &ChatId, setup: &TurnSetup) -> Result<Choice, Error> {
        let default = self.default_choice(chat, &setup.sandbox.folder).await?;
        let mut choice =
            Choice { model: setup.model.clone().or(default.model), effort: setup.effort.clone().or(default.effort) };
        let chat_has_effort = self.held(chat, |held| held.sticky.effort.is_some()) == Some(true);
        if choice.effort.is_none() && !chat_has_effort {
            return Ok(choice);
        }
        let catalogue = self.catalogue().await?;
        let Some(listed) = catalogue.iter().find(|listed| Some(&listed.model) == choice.model.as_ref()) else {
            return Ok(choice);
        };
        // Codex passes on any effort, and the provider refuses one that the model lacks.
        let wanted = choice.effort.as_ref().unwrap_or(&listed.default_reasoning_effort);
        let effort = listed.nearest_effort(wanted);
        if effort != *wanted {
            let warning = msg!("codex-effort-lacking", model = &listed.model, wanted = wanted, effort = &effort);
            self.tell(chat, ChatEvent::Warning(warning));
        }
        choice.effort = Some(effort);
        Ok(choice)
    }

    /// Codex's own models give no reasoning summaries unless they are asked to. A choice of the user's is kept.
    pub async fn choose_summary(&self, chat: &ChatId, folder: &Path) -> Result<Option<&'static str>, Error> {
        let provider = self.held(chat, |held| (!held.has_settled_summaries).then(|| held.provider.clone()));
        let Some(provider) = provider.flatten() else { return Ok(None) };
        // With an API key, OpenAI refuses the whole request unless the key's organisation is verified.
        if provider == OPENAI && !self.state().account.by_chatgpt {
            return Ok(None);
        }
        Ok(self.settings(Some(folder)).await?.model_reasoning_summary.is_none().then_some("auto"))
    }

    /// What a turn gets whose agent names no model or effort.
    async fn default_choice(&self, chat: &ChatId, folder: &Path) -> Result<Choice, Error> {
        let known = self.held(chat, |held| (held.default.clone(), held.provider.clone(), held.sticky.clone()));
        let (default, provider, sticky) = known.unwrap_or_default();
        if let Some(default) = default {
            return Ok(default);
        }
        let settings = self.settings(Some(folder)).await?;
        let mut default = Choice { model: settings.model.clone(), effort: settings.model_reasoning_effort.clone() };
        if settings.default_provider() != provider {
            // The configured model means nothing to this chat's provider.
            default = sticky;
        } else if default.model.is_none() {
            let catalogue = self.catalogue().await?;
            default.model = catalogue.into_iter().find(|listed| listed.is_default).map(|listed| listed.model);
        }
        self.held(chat, |held| held.default = Some(default.clone()));
        Ok(default)
    }
}
