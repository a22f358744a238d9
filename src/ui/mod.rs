//! The window.

pub mod cx;
pub mod markdown;
pub mod screens;
pub mod theme;
pub mod widgets;

pub use cx::{Cx, Intent, Nav, Page};
