//! How the names of agents and statuses are stored and compared.

use unicode_normalization::UnicodeNormalization;

use crate::base::Msg;
use crate::base::text::{fold, same_name};
use crate::msg;

/// The status of a technical failure. It needs no declaration, and `Error` means the same.
pub const FAILURE: &str = "Fehler";

pub fn is_failure(status: &str) -> bool {
    same_name(status, FAILURE) || same_name(status, "Error")
}

/// A status as the user reads it. The built-in one is in their language.
pub fn status_title(status: &str) -> Msg {
    if is_failure(status) { msg!("kind-failure") } else { msg!("kind-named", name = status) }
}

pub fn same_status(a: &str, b: &str) -> bool {
    same_name(a, b) || (is_failure(a) && is_failure(b))
}

/// The same text for all spellings of a status.
pub fn status_key(status: &str) -> String {
    fold(if is_failure(status) { FAILURE } else { status })
}

/// A name as it is stored: composed, trimmed, and with single spaces.
pub fn tidy_name(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}
