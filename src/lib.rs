//! Codex Orchestrator: turns Codex chats into a team of agents and routes work between them.
//!
//! `ARCHITECTURE.md` says what each module is for and which others it may use.

pub mod backend;
pub mod base;
pub mod cli;
pub mod engine;
pub mod files;
pub mod i18n;
pub mod journal;
pub mod model;
pub mod project;
pub mod prompt;
pub mod runtime;
pub mod store;
pub mod task_bridge;
pub mod ui;
pub mod workflow;
