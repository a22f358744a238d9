//! How the connection to Codex stands, and the ways in which a request to a backend fails.

use crate::base::Msg;
use crate::model::access::Gap;

/// The state of the connection to Codex.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    Starting,
    Up(CodexInfo),
    /// It crashed or hung, and will be started again.
    Restarting(Msg),
    Missing(Msg),
    TooOld(Msg),
}

impl Link {
    /// What the sandbox cannot enforce, as far as that is known.
    pub fn gaps(&self) -> &[Gap] {
        match self {
            Link::Up(codex) if codex.sandbox_ready => &codex.gaps,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CodexInfo {
    pub version: String,
    pub signed_in: bool,
    /// False on a Windows where Codex's sandbox has not been set up.
    pub sandbox_ready: bool,
    /// Why no command can start in the sandbox.
    pub sandbox_fault: Option<Msg>,
    pub gaps: Vec<Gap>,
    /// A display name that the account suggests. Never an e-mail address.
    pub account_name: Option<String>,
}

/// Why a request to a backend failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// Another client holds the chat, and still did after two seconds.
    Held,
    /// A turn runs in the chat.
    Busy,
    /// The chat does not exist, or is archived.
    Gone,
    /// It had no effect, because Codex cannot reach its servers just now.
    Passing,
    /// It certainly had no effect, and would fail again: Codex is missing, or turned it down.
    Refused,
    /// It may have had its effect: the process died or did not answer in time.
    Unknown,
}
