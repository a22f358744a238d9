//! The account, its limits, and what its administrator requires.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{if_readable, non_empty, null_as_empty};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AccountReply {
    pub account: Option<Login>,
    pub requires_openai_auth: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Login {
    Chatgpt {
        email: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LoginStarted {
    pub auth_url: String,
}

/// Both the reply to `account/rateLimits/read` and the notification of a change.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RateLimits {
    pub rate_limits: RateLimit,
    /// Only the reply has them all.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub rate_limits_by_limit_id: BTreeMap<String, RateLimit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RateLimit {
    pub limit_id: Option<String>,
    #[serde(default, deserialize_with = "non_empty")]
    pub limit_name: Option<String>,
    pub primary: Option<RateWindow>,
    pub secondary: Option<RateWindow>,
    #[serde(default, deserialize_with = "if_readable")]
    pub credits: Option<CreditBalance>,
    #[serde(default, deserialize_with = "if_readable")]
    pub individual_limit: Option<SpendingCap>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CreditBalance {
    pub has_credits: bool,
    pub unlimited: bool,
    /// A decimal number.
    pub balance: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SpendingCap {
    /// A decimal number, or `unlimited`.
    pub limit: String,
    pub remaining_percent: f64,
    /// In seconds since 1970.
    pub resets_at: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RateWindow {
    pub used_percent: f64,
    pub window_duration_mins: Option<i64>,
    /// In seconds since 1970.
    pub resets_at: Option<i64>,
}

#[derive(Deserialize)]
pub struct RequirementsReply {
    #[serde(default, deserialize_with = "null_as_empty")]
    pub requirements: Requirements,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Requirements {
    /// Each is a name or an object, and goes back to Codex as it came.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub allowed_approval_policies: Vec<Value>,
}
