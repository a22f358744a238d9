//! Codex's messages, with the fields that we use. `codex app-server generate-ts --experimental` prints them in full.
//!
//! Codex adds fields and kinds with nearly every release, so an unknown one is no error.

mod account;
mod config;
mod items;
mod notifications;
mod params;
mod requests;
mod threads;
mod tools;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub use self::account::*;
pub use self::config::*;
pub use self::items::*;
pub use self::notifications::*;
pub use self::params::*;
pub use self::requests::*;
pub use self::threads::*;
pub use self::tools::*;
use crate::backend::{Error, Trouble};
use crate::msg;

/// One line from Codex. A request has an ID and a method, a notification only a method, and a reply only an ID.
#[derive(Deserialize)]
pub struct Line {
    pub id: Option<Value>,
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
    #[serde(default)]
    pub result: Value,
    pub error: Option<Refusal>,
}

#[derive(Deserialize)]
pub struct Refusal {
    #[serde(default)]
    pub message: String,
    #[serde(default, deserialize_with = "if_readable")]
    pub data: Option<RefusalData>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RefusalData {
    pub error_code: String,
}

/// One page of a list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paged<T> {
    pub data: Vec<T>,
    pub next_cursor: Option<String>,
}

/// The reply to a request that has only an outcome to report.
#[derive(Deserialize)]
pub struct StatusReply {
    pub status: String,
}

/// The reply to `command/exec`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecReply {
    pub exit_code: i32,
    pub stderr: String,
}

pub fn parse<T: DeserializeOwned>(reply: Value) -> Result<T, Error> {
    serde_json::from_value(reply).map_err(|cause| Error {
        kind: Trouble::Refused,
        msg: msg!("codex-reply-unreadable", cause = cause.to_string()),
    })
}

/// For a field whose shape differs from one kind of message to the next.
fn if_readable<'de, D: Deserializer<'de>, T: DeserializeOwned>(field: D) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(field)?).ok())
}

/// For a list or a text that Codex gives as `null` when it is empty.
fn null_as_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(field: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(field)?.unwrap_or_default())
}

/// For a text that Codex gives as `null` or as `""` when there is none.
fn non_empty<'de, D: Deserializer<'de>>(field: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(field)?.filter(|text| !text.is_empty()))
}
