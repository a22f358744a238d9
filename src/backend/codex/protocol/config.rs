//! The user's configuration. Its keys are those of `config.toml`, and all that is not set is `null`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{non_empty, null_as_empty};
use crate::model::backend::OPENAI;

#[derive(Deserialize)]
pub struct ConfigReply<T = Settings> {
    pub config: T,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    #[serde(deserialize_with = "non_empty")]
    pub model: Option<String>,
    #[serde(deserialize_with = "non_empty")]
    pub model_reasoning_effort: Option<String>,
    #[serde(deserialize_with = "non_empty")]
    pub model_reasoning_summary: Option<String>,
    model_provider: Option<String>,
    #[serde(deserialize_with = "null_as_empty")]
    pub model_providers: BTreeMap<String, ProviderSettings>,
    #[serde(deserialize_with = "null_as_empty")]
    pub mcp_servers: BTreeMap<String, IgnoredAny>,
    pub sandbox_mode: Option<String>,
    #[serde(deserialize_with = "null_as_empty")]
    pub windows: WindowsSettings,
}

impl Settings {
    pub fn default_provider(&self) -> &str {
        self.model_provider.as_deref().unwrap_or(OPENAI)
    }

    pub fn needs_openai_login(&self, provider: &str) -> bool {
        let configured = self.model_providers.get(provider);
        provider == OPENAI || configured.is_some_and(|provider| provider.requires_openai_auth == Some(true))
    }
}

#[derive(Deserialize)]
pub struct ProviderSettings {
    requires_openai_auth: Option<bool>,
}

#[derive(Default, Deserialize)]
pub struct WindowsSettings {
    pub sandbox: Option<String>,
}

#[derive(Deserialize)]
pub struct Feature {
    pub name: String,
    pub enabled: bool,
}

#[derive(Deserialize)]
pub struct ListedProvider {
    pub id: String,
    pub name: String,
}
