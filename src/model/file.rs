//! Reading and writing the workflow file.

use super::Msg;
use super::workflow::Workflow;
use crate::msg;

pub const MAX_MEGABYTES: u64 = 10;

/// The workflow in a file's text, with chats as IDs and names in one spelling. It has yet to be validated.
pub fn parse(text: &str) -> Result<Workflow, Msg> {
    serde_json::from_str(text).map_err(|error| msg!("file-not-text", path = error.to_string()))
}
