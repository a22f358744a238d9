//! The plain data that the engine, the store and the window share: projects, chats, handoffs and the inbox.

pub mod access;
pub mod appearance;
pub mod backend;
pub mod background;
pub mod chat;
pub mod comments;
pub mod files;
pub mod handoff;
pub mod inbox;
pub mod items;
pub mod order;
pub mod project;
pub mod run;
pub mod run_chat;
pub mod schema;
pub mod settings;
pub mod workflows;
