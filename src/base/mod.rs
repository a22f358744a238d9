//! What every other module is built on: IDs, messages for the user, and small operations on text and lists.

mod ids;
pub mod list;
mod msg;
pub mod paths;
pub mod text;

pub use ids::{AgentId, ChatId, HandoffId, NodeId, ProjectId, RunId, TurnId, WorkflowId};
pub use msg::{Arg, Lang, Msg, MsgKind, Time};
