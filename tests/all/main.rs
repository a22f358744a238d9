//! Every test, in one binary, so that the library is linked once.

#[cfg(unix)]
pub mod connector;
pub mod lab;

mod status;
mod tidy;
mod running;
mod store;
