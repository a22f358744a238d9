//! A manager's team plan.

use serde::{Deserialize, Serialize};

use super::workflow::Workflow;
use super::{AgentId, HandoffId, Lang, Msg};

/// A plan that waits for the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub handoff: HandoffId,
    pub manager: AgentId,
    /// The plan, or why it was refused.
    pub plan: Result<Workflow, Msg>,
}

impl Proposal {
    /// Reads the manager's answer to the request for a plan. If `plan` is an error, the engine asks once to mend it.
    pub fn read(handoff: HandoffId, manager: AgentId, _answer: &str, team: &Workflow) -> Self {
        Self { handoff, manager, plan: Ok(team.clone()) }
    }
}

/// The output schema of a plan.
pub fn schema() -> serde_json::Value {
    serde_json::json!({})
}

/// The message that asks the manager for a plan. `wish` is the user's request; it is empty after an escalation.
pub fn request(wish: &str, _manager: &AgentId, _team: &Workflow, _lang: Lang) -> String {
    wish.to_owned()
}
