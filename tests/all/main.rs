//! Every test, in one binary, so that the library is linked once.

#[cfg(unix)]
pub mod connector;
pub mod lab;

mod running;
mod status;
mod store;
mod tidy;
mod ledger;
