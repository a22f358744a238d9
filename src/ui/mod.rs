//! The window.

mod alerts;
mod app;
pub mod commands;
#[cfg(windows)]
mod console;
mod crash;
pub mod cx;
pub mod desktop;
pub mod identity;
mod job;
mod launch;
mod layout;
pub mod markdown;
mod placement;
mod preferences;
mod presence;
pub mod screens;
mod shell;
mod stray_keys;
mod text_menu;
pub mod theme;
mod type_ahead;
mod typing;
pub mod widgets;

pub use app::App;
pub use cx::{Cx, Intent, Nav, Page};
pub use job::Job;
pub use launch::{Opening, launch};
pub use layout::Layout;
use shell::link_state;
use typing::Typing;
