//! The window's screens.
//!
//! Each is a `Default` struct that holds its own passing state. The shell calls its `show(ui, cx)` where it belongs,
//! its `dialogs(ctx, cx)` on every frame, and its `on_intent(intent, cx)` for every intent, where it has those.

pub mod chat;
