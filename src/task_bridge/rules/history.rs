//! What happened to a task, in order.

use serde::{Deserialize, Serialize};

use super::{Fault, Stamp, State};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub at: Stamp,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Change {
    Created {
        requirement: String,
    },
    /// Read from an old data folder, which keeps no history.
    Imported {
        state: State,
    },
    Edited {
        requirement: String,
    },
    Assigned {
        agent: String,
    },
    Requeued,
    Dispatched {
        agent: String,
    },
    DispatchFailed(Fault),
    Reminded {
        agent: String,
    },
    StateSet {
        state: State,
        result: String,
    },
    Progress {
        result: String,
    },
    /// Progress that arrived after the end, and left the final result alone.
    LateProgress {
        result: String,
    },
    Notified {
        agent: String,
    },
    NotifyFailed(Fault),
    MarkedNotified,
    FollowedUp,
}
