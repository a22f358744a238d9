//! All of task-bridge: the job ledger with its daemon, OpenClaw, and the harness with its commands and files.
//!
//! The runtime knows it only as an [`Extension`](crate::runtime::Extension). Its commands are methods of [`Bridge`].

pub mod cli;
mod extension;
pub mod harness;
pub mod ledger;
pub mod openclaw;
pub mod rules;
pub mod store;

pub use extension::{Bridge, BridgeExtension, options};
