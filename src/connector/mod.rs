//! The connection to Codex.
