//! The backlog's board, the cost beforehand, and leaving the program alone.
#![cfg(target_os = "linux")]

mod alone;
mod attempts;
mod comments;
mod copies;
mod deciding;
mod estimate;
