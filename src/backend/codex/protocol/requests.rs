//! What Codex asks of its client.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::notifications::with_method;
use super::{non_empty, null_as_empty};
use crate::base::{ChatId, TurnId};

pub struct ServerRequest {
    pub origin: Origin,
    pub wish: Wish,
}

impl ServerRequest {
    /// `None` for a request that this version cannot answer.
    pub fn read(method: &str, params: Value) -> Option<Self> {
        let origin = Origin::deserialize(&params).ok()?;
        let wish = serde_json::from_value(with_method(method.to_owned(), params)).ok()?;
        Some(Self { origin, wish })
    }
}

/// The fields that all requests share.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub thread_id: ChatId,
    pub turn_id: Option<TurnId>,
    #[serde(default, deserialize_with = "non_empty")]
    pub reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub enum Wish {
    #[serde(rename = "item/commandExecution/requestApproval")]
    Command {
        #[serde(default, deserialize_with = "non_empty")]
        command: Option<String>,
        cwd: Option<PathBuf>,
        network_approval_context: Option<NetworkTarget>,
    },
    #[serde(rename = "item/fileChange/requestApproval")]
    Patch { item_id: String },
    /// What is granted goes back as it came, so it is kept whole. [`Permissions`] reads it.
    #[serde(rename = "item/permissions/requestApproval")]
    Permissions { permissions: Value },
    #[serde(rename = "item/tool/requestUserInput")]
    Questions { questions: Vec<ModelQuestion> },
    #[serde(rename = "mcpServer/elicitation/request")]
    Elicitation {
        server_name: String,
        message: String,
        #[serde(flatten)]
        mode: Elicitation,
    },
}

#[derive(Deserialize)]
pub struct NetworkTarget {
    pub protocol: String,
    pub host: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Permissions {
    #[serde(deserialize_with = "null_as_empty")]
    pub network: NetworkPermission,
    #[serde(deserialize_with = "null_as_empty")]
    pub file_system: FilePermissions,
}

#[derive(Default, Deserialize)]
pub struct NetworkPermission {
    pub enabled: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FilePermissions {
    #[serde(deserialize_with = "null_as_empty")]
    pub read: Vec<PathBuf>,
    #[serde(deserialize_with = "null_as_empty")]
    pub write: Vec<PathBuf>,
    #[serde(deserialize_with = "null_as_empty")]
    pub entries: Vec<FilePermission>,
}

#[derive(Deserialize)]
pub struct FilePermission {
    pub path: Place,
    pub access: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Place {
    Path { path: PathBuf },
    GlobPattern { pattern: String },
    Special { value: Value },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelQuestion {
    pub id: String,
    pub question: String,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub options: Vec<QuestionOption>,
    #[serde(default)]
    pub is_secret: bool,
}

#[derive(Deserialize)]
pub struct QuestionOption {
    pub label: String,
    #[serde(default, deserialize_with = "non_empty")]
    pub description: Option<String>,
}

/// What a tool server wants of the user.
#[derive(Deserialize)]
#[serde(tag = "mode", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Elicitation {
    Url { url: String },
    Form { requested_schema: Form },
}

#[derive(Deserialize)]
#[serde(try_from = "FormSchema")]
pub struct Form {
    /// By their IDs, in the order in which they are asked.
    pub fields: Vec<(String, FormField)>,
    pub required: Vec<String>,
}

#[derive(Deserialize)]
struct FormSchema {
    #[serde(default)]
    properties: Map<String, Value>,
    #[serde(default, deserialize_with = "null_as_empty")]
    required: Vec<String>,
}

impl TryFrom<FormSchema> for Form {
    type Error = serde_json::Error;

    fn try_from(schema: FormSchema) -> Result<Self, Self::Error> {
        let mut fields = Vec::new();
        for (id, field) in schema.properties {
            fields.push((id, serde_json::from_value(field)?));
        }
        Ok(Self { fields, required: schema.required })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FormField {
    #[serde(rename = "type")]
    pub kind: FieldKind,
    #[serde(deserialize_with = "non_empty")]
    pub title: Option<String>,
    #[serde(deserialize_with = "non_empty")]
    pub description: Option<String>,
    pub default: Option<Value>,
    /// For a list, what it may hold.
    pub items: Option<Box<FormField>>,
    #[serde(alias = "anyOf", deserialize_with = "null_as_empty")]
    pub one_of: Vec<TitledChoice>,
    #[serde(rename = "enum", deserialize_with = "null_as_empty")]
    pub values: Vec<String>,
    #[serde(deserialize_with = "null_as_empty")]
    pub enum_names: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Boolean,
    Integer,
    Number,
    Array,
    #[default]
    #[serde(other)]
    Text,
}

#[derive(Deserialize)]
pub struct TitledChoice {
    pub title: String,
    #[serde(rename = "const")]
    pub value: Value,
}
