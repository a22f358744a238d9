//! One type for each kind of ID, so that they cannot be mixed up.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(Arc<str>);

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text.into())
            }
        }

        impl Deref for $name {
            type Target = str;
            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }

        impl From<&$name> for super::Arg {
            fn from(id: &$name) -> Self {
                super::Arg::Text(id.to_string())
            }
        }
    )+};
}

ids!(
    ProjectId,
    /// Stays the same when the agent is renamed, and names its folder of prompts.
    AgentId,
    /// Stays the same when the workflow is renamed. That of a project's first workflow is empty.
    WorkflowId,
    RunId,
    /// Also the ID of the handoff's first message in the chat.
    HandoffId,
    /// Codex's thread ID.
    ChatId,
    TurnId,
    NodeId
);

impl RunId {
    /// The ID under which a run apart has its state and its journal, and takes its orders.
    pub fn workplace(&self) -> ProjectId {
        ProjectId(self.0.clone())
    }
}

impl ProjectId {
    /// The run whose [workplace](RunId::workplace) this is. No run has the ID of a listed project.
    pub fn as_run(&self) -> RunId {
        RunId(self.0.clone())
    }
}
