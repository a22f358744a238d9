//! Plain data, and the rules that need nothing but data.

pub mod access;
pub mod action;
pub mod appearance;
pub mod arrange;
pub mod background;
pub mod bound;
pub mod chat;
pub mod cost;
pub mod desk;
pub mod edit;
pub mod file;
pub mod graph;
mod ids;
pub mod journal;
pub mod letter;
pub mod merge;
mod msg;
pub mod need;
pub mod order;
pub mod patch;
pub mod plan;
pub mod project;
pub mod round;
pub mod schedule;
pub mod schema;
pub mod settings;
pub mod status;
pub mod templates;
pub mod text;
pub mod validate;
pub mod versions;
mod walk;
pub mod wording;
pub mod workflow;

pub use ids::{AgentId, ChatId, HandoffId, NodeId, ProjectId, RunId, TurnId};
pub use msg::{Arg, Lang, Msg, Time};
