//! The real `codex app-server`.
