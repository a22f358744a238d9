//! All of task-bridge: the task ledger with its daemon, OpenClaw, and the harness with its commands and files.

pub mod cli;
pub mod harness;
pub mod ledger;
pub mod openclaw;
pub mod rules;
pub mod store;
