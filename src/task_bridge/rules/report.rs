//! What a round did, in the shape that `dispatch-once` and `daemon` print.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Stamp;
use crate::base::Msg;

/// The maps go by agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Dispatches {
    pub dispatched: Vec<String>,
    pub skipped_busy: BTreeMap<String, String>,
    pub skipped_pending_claim: BTreeMap<String, String>,
    pub skipped_cooldown: BTreeMap<String, String>,
    pub skipped_blocked: BTreeMap<String, String>,
    pub dispatch_deferred: BTreeMap<String, Value>,
    pub dispatch_failed: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Notifications {
    pub notified: Vec<String>,
    pub notify_failed: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhaseError {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    pub at: Stamp,
    /// The message, to be worded in any language. task-bridge's own errors have none.
    pub cause: Option<Msg>,
}

impl PhaseError {
    pub fn new(cause: Msg, at: Stamp) -> Self {
        PhaseError { kind: cause.key.to_string(), message: cause.to_string(), at, cause: Some(cause) }
    }

    pub fn msg(&self) -> Msg {
        self.cause.clone().unwrap_or_else(|| crate::msg!("ledger-old-error", words = &self.message))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub dispatches: Dispatches,
    pub worker_reminded: Vec<String>,
    pub leader_pinged: bool,
    #[serde(flatten)]
    pub notifications: Notifications,
    pub leader_followed_up: Vec<String>,
    pub phase_errors: BTreeMap<String, PhaseError>,
    /// Every message that failed, with its receiver.
    #[serde(skip)]
    pub faults: Vec<(String, super::Fault)>,
}

impl Report {
    /// Whether a message arrived, failed or was put off.
    pub fn has_news(&self) -> bool {
        let lists = [
            &self.dispatches.dispatched,
            &self.worker_reminded,
            &self.notifications.notified,
            &self.leader_followed_up,
        ];
        self.leader_pinged
            || !self.faults.is_empty()
            || !self.dispatches.dispatch_deferred.is_empty()
            || lists.iter().any(|list| !list.is_empty())
    }
}
