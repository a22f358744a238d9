//! The chat.

pub mod work;
