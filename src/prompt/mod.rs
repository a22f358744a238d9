//! What models read, and how their answers are read.

pub mod action;
pub mod items;
pub mod status;
pub mod wording;
