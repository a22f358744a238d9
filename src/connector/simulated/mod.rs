//! A stand-in for Codex that costs nothing.
