//! Files in the user's folders.

pub mod files;
pub mod folder;
pub mod prompts;
pub mod repository;
pub mod test_command;
