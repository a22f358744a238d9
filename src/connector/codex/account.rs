//! What Codex says about itself and its account: sign-in, sandbox, models and quota.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::read::{self, list, text};
use super::server::Server;
use crate::connector::{Error, Event, Trouble};
use crate::model::chat::{CodexInfo, Link, Quota, QuotaWindow};
use crate::msg;

#[derive(Default)]
pub struct Account {
    info: CodexInfo,
    greeted: bool,
    /// By the limit's ID and the window's place in it.
    windows: BTreeMap<(String, &'static str), QuotaWindow>,
    models: Option<Arc<Vec<Value>>>,
    /// How the set-up of the Windows sandbox has ended.
    pub set_up: Option<Result<(), String>>,
}

impl Server {
    pub async fn greet(self: &Arc<Self>, version: String) -> Result<(), Error> {
        let client = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
        // The whole diff of a turn would come again after each of its changes.
        let capabilities = json!({"experimentalApi": true, "optOutNotificationMethods": ["turn/diff/updated"]});
        self.ask("initialize", json!({"clientInfo": client, "capabilities": capabilities})).await?;
        self.write(&json!({"method": "initialized"}));
        let sandbox_ready =
            !cfg!(windows) || self.ask("windowsSandbox/readiness", Value::Null).await?["status"] == "ready";
        self.state().account.info = CodexInfo { version, sandbox_ready, ..CodexInfo::default() };
        self.read_account().await
    }

    pub async fn read_account(self: &Arc<Self>) -> Result<(), Error> {
        let (signed_in, by_chatgpt) = match self.ask("account/read", json!({})).await {
            Ok(reply) => {
                let account = &reply["account"];
                (!account.is_null() || reply["requiresOpenaiAuth"] == false, account["type"] == "chatgpt")
            }
            // Codex asks its servers about a ChatGPT account. Unless they refuse the login, it only lacks a network.
            Err(Error { kind: Trouble::Refused, msg }) => (msg.key != "codex-signed-out", true),
            Err(lost) => return Err(lost),
        };
        let mut account_name = None;
        if signed_in && by_chatgpt {
            self.refresh_quota();
            let sessions = self.ask("accountSession/list", json!({})).await.unwrap_or_default();
            let active = list(&sessions["sessions"]).iter().find(|session| session["isActive"] == true);
            account_name = active.map(|session| text(&session["displayName"]).trim().to_owned());
        }
        let mut state = self.state();
        let account = &mut state.account;
        (account.greeted, account.models) = (true, None);
        account.info.signed_in = signed_in;
        account.info.account_name = account_name.filter(|name| !name.is_empty() && !name.contains('@'));
        if !self.is_ending() {
            (self.sink)(Event::Link(Link::Up(account.info.clone())));
        }
        Ok(())
    }

    /// Fails unless commands would run in a sandbox.
    pub fn need_sandbox(&self) -> Result<(), Error> {
        let ready = self.state().account.info.sandbox_ready;
        if ready { Ok(()) } else { Err(Error { kind: Trouble::Refused, msg: msg!("codex-no-sandbox") }) }
    }

    /// Whether it has been greeted, and was not ready then.
    pub fn lacks_something(&self) -> bool {
        let greeted = self.state().account.greeted;
        greeted && self.readiness().is_err()
    }

    pub fn readiness(&self) -> Result<CodexInfo, Error> {
        let info = self.state().account.info.clone();
        if !info.signed_in {
            return Err(Error { kind: Trouble::Refused, msg: msg!("codex-signed-out") });
        }
        self.need_sandbox().map(|()| info)
    }

    pub async fn models(&self) -> Result<Arc<Vec<Value>>, Error> {
        if let Some(models) = &self.state().account.models {
            return Ok(models.clone());
        }
        let models = Arc::new(self.ask_all("model/list", json!({})).await?);
        Ok(self.state().account.models.insert(models).clone())
    }

    pub fn refresh_quota(self: &Arc<Self>) {
        let server = self.clone();
        tokio::spawn(async move {
            if let Ok(reply) = server.ask("account/rateLimits/read", Value::Null).await {
                server.on_limits(&reply["rateLimits"]);
            }
        });
    }

    /// A window that is null is unknown, not empty: it keeps its last value.
    pub fn on_limits(&self, limits: &Value) {
        let windows = &mut self.state().account.windows;
        let mut changed = false;
        for place in ["primary", "secondary"] {
            if let Some(window) = read::quota_window(&limits[place]) {
                let limit = limits["limitId"].as_str().unwrap_or("codex").to_owned();
                changed |= windows.insert((limit, place), window) != Some(window);
            }
        }
        if changed && !self.is_ending() {
            (self.sink)(Event::Quota(Quota { windows: windows.values().copied().collect() }));
        }
    }

    pub async fn set_up_sandbox(&self) -> Result<(), Error> {
        self.state().account.set_up = None;
        self.ask("windowsSandbox/setupStart", json!({"mode": "unelevated"})).await?;
        self.until(Duration::from_mins(10), |state| state.account.set_up.is_some()).await?;
        match self.state().account.set_up.take() {
            Some(Ok(())) => Ok(()),
            Some(Err(cause)) => Err(Error { kind: Trouble::Refused, msg: msg!("codex-set-up-failed", cause = cause) }),
            None => Err(Error { kind: Trouble::Unknown, msg: msg!("codex-silent", method = "windowsSandbox") }),
        }
    }
}
