//! Workflows run by the command line on the real Codex.

mod bad_input;
mod chats;
mod content;
mod items;
mod limits;
mod orders;
mod other_clients;
mod output;
mod recovery;
mod rewound_items;
mod routing;
mod tools;

use crate::lab::Finished;

/// Why the run waits for the user.
#[track_caller]
fn cause(paused: Finished) -> String {
    let inbox_items = paused.exits(3).events("needs_you");
    inbox_items.last().expect("an inbox item")["cause"].as_str().unwrap().to_owned()
}
