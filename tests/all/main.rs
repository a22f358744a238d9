//! Every test, in one binary, so that the library is linked once.

mod chat;
mod connector;
mod demo;
mod kills;
pub mod lab;
mod ledger;
mod markdown;
mod running;
mod status;
mod store;
mod tidy;
pub mod window;
mod wine;
