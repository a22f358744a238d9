//! Runs Codex's own set-up of its Windows sandbox.

use std::time::Duration;

use serde_json::json;

use super::server::Server;
use crate::backend::{Error, Trouble};
use crate::msg;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WindowsSandbox {
    /// Commands run as a user of the sandbox's own. Setting that up takes an administrator.
    Elevated,
    /// Commands run with fewer of the user's rights. Node cannot start child processes there.
    Unelevated,
}

impl Server {
    pub async fn set_up_sandbox(&self, mode: WindowsSandbox) -> Result<(), Error> {
        self.state().account.set_up = None;
        self.ask("windowsSandbox/setupStart", json!({"mode": mode})).await?;
        self.until(Duration::from_mins(10), |state| state.account.set_up.is_some()).await?;
        match self.state().account.set_up.take() {
            Some(Ok(())) => Ok(()),
            Some(Err(cause)) => Err(Error::refused(msg!("codex-set-up-failed", cause = cause))),
            None => Err(Error { kind: Trouble::Unknown, msg: msg!("codex-silent", method = "windowsSandbox") }),
        }
    }
}
