//! What every agent of a run knows: its task, and what the user has added since.

use serde::{Deserialize, Serialize};

use crate::base::text::excerpt;
use crate::base::{Msg, NodeId};
use crate::msg;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Background {
    /// Start's task, or for a Start without text the first answer. Each Schedule has its own in the workflow.
    pub task: String,
    pub additions: Vec<Addition>,
    /// Grows whenever additions stop holding, so that the chats are told afresh.
    pub edition: u64,
}

/// The user's own words during a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Addition {
    pub id: u64,
    /// The Schedule to whose firing it belongs.
    pub origin: Option<NodeId>,
    pub occasion: Occasion,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Occasion {
    Steering {
        name: String,
    },
    Reply {
        question: String,
    },
    Rejection {
        question: String,
    },
    /// Not the user's words, but the answer from whose list an item comes.
    List,
}

impl Background {
    /// Forgets what was added during a Schedule's last firing.
    pub fn begin_firing(&mut self, schedule: &NodeId) {
        let before = self.additions.len();
        self.additions.retain(|addition| addition.origin.as_ref() != Some(schedule));
        if self.additions.len() < before {
            self.edition += 1;
        }
    }
}

impl Addition {
    /// Its line in a log or report, with at most so many `characters` of its text. A reply is told with its question instead.
    pub fn line(&self, characters: usize) -> Option<Msg> {
        match &self.occasion {
            Occasion::Steering { name } => {
                Some(msg!("event-steered", name = name, text = excerpt(&self.text, characters)))
            }
            Occasion::Reply { .. } | Occasion::Rejection { .. } | Occasion::List => None,
        }
    }

    /// What a model reads above its text.
    pub fn heading(&self) -> Msg {
        match &self.occasion {
            Occasion::Steering { name } => msg!("model-added-steering", name = name),
            Occasion::List => msg!("model-added-list"),
            Occasion::Reply { question } => msg!("model-added-reply", question = excerpt(question, 500)),
            Occasion::Rejection { question } => msg!("model-added-rejection", question = excerpt(question, 500)),
        }
    }
}
