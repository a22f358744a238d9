//! Every test, in one binary, so that the library is linked once.

mod agents;
mod backend;
pub mod bench;
mod canvas;
mod chat;
mod checks;
mod demo;
mod files;
mod kills;
pub mod lab;
mod ledger;
mod manager;
mod markdown;
mod named_workflows;
mod privacy;
mod running;
mod runs;
mod samples;
mod sandbox;
mod simulation;
mod status;
mod storage;
mod store;
mod tidy;
pub mod window;
mod wine;
mod workflow;
