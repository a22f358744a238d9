//! What Codex says about itself and its account: sign-in, sandbox, models and quota.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio::time::sleep;

use super::read::{self, text};
use super::server::Server;
use crate::connector::{Error, Event, Trouble};
use crate::model::chat::{CodexInfo, Link, Quota, QuotaWindow};
use crate::msg;

#[derive(Default)]
pub struct Account {
    info: CodexInfo,
    greeted: bool,
    by_chatgpt: bool,
    /// Those of the account's main limit, by their places in it.
    windows: BTreeMap<&'static str, QuotaWindow>,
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
        let (signed_in, by_chatgpt, account_name) = match self.ask("account/read", json!({})).await {
            Ok(reply) => {
                let account = &reply["account"];
                let signed_in = !account.is_null() || reply["requiresOpenaiAuth"] == false;
                (signed_in, account["type"] == "chatgpt", first_name(text(&account["email"])))
            }
            Err(lost) if lost.kind == Trouble::Unknown => return Err(lost),
            // Codex asks its servers about a ChatGPT account. Unless they refuse the login, it only lacks a network.
            Err(refusal) => (refusal.msg != Error::signed_out().msg, true, None),
        };
        let mut state = self.state();
        let account = &mut state.account;
        (account.greeted, account.by_chatgpt, account.models) = (true, signed_in && by_chatgpt, None);
        (account.info.signed_in, account.info.account_name) = (signed_in, account_name);
        self.refresh_quota();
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
            return Err(Error::signed_out());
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

    /// The reply counts whether or not the task is waited for. Only a ChatGPT account can be asked.
    pub fn refresh_quota(self: &Arc<Self>) -> JoinHandle<()> {
        let server = self.clone();
        tokio::spawn(async move {
            let by_chatgpt = server.state().account.by_chatgpt;
            if by_chatgpt && let Ok(reply) = server.ask("account/rateLimits/read", Value::Null).await {
                server.take_limit(&reply["rateLimits"]);
            }
        })
    }

    /// Other clients use the quota too, and it can come back before its reset.
    pub async fn follow_quota(self: Arc<Self>) {
        loop {
            sleep(self.patience * 2).await;
            self.refresh_quota();
        }
    }

    /// Some models have a limit of their own, which says nothing about the others. Codex passes on only one limit
    /// of a reply, so the main one may have been left out.
    pub fn on_limit(self: &Arc<Self>, limit: &Value) {
        match limit["limitId"].as_str() {
            None | Some("codex") => self.take_limit(limit),
            Some(_) => drop(self.refresh_quota()),
        }
    }

    /// A window that is null is unknown, not empty: it keeps its last value.
    fn take_limit(&self, limit: &Value) {
        let windows = &mut self.state().account.windows;
        let mut changed = false;
        for place in ["primary", "secondary"] {
            if let Some(window) = read::quota_window(&limit[place]) {
                changed |= windows.insert(place, window) != Some(window);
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

/// Codex knows no name of its user, so the first word of the e-mail address stands in. The rest is never kept.
fn first_name(address: &str) -> Option<String> {
    let mut letters = address.chars().take_while(|letter| letter.is_alphabetic());
    let name: String = letters.next()?.to_uppercase().chain(letters).collect();
    Some(name).filter(|name| name.chars().count() > 1)
}
