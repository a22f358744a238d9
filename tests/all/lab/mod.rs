//! What the tests run on.

pub mod window;
