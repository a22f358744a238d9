//! What Codex says about itself and its account: sign-in, configuration, sandbox and requirements.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::models::ListedModel;
use super::protocol::{AccountReply, Login, RequirementsReply, StatusReply, Warning};
use super::quota::Limits;
use super::server::Server;
use super::warnings::Warnings;
use crate::backend::{Error, Event, Trouble, TurnSetup};
use crate::base::ChatId;
use crate::base::text::excerpt;
use crate::model::backend::NeededChat;
use crate::model::chat::{CodexInfo, Link};
use crate::msg;

/// How Codex begins its log line when it could not renew a ChatGPT login.
pub const RENEWAL_FAILED: &str = "Failed to refresh token";
/// For this long, such a failure explains why the old token is refused.
const RENEWAL_MEMORY: Duration = Duration::from_secs(30);
/// The log and the replies come through different pipes, so a log line can be this late.
const LOG_LAG: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Account {
    info: CodexInfo,
    /// Whether `info` holds what the start has found out about the system.
    is_examined: bool,
    greeted: bool,
    pub by_chatgpt: bool,
    pub limits: Limits,
    pub models: Option<Vec<ListedModel>>,
    /// The approval policies that the administrator allows, once they are known. Empty allows all.
    approval_policies: Option<Vec<Value>>,
    /// The file, line and cause of an error in the configuration.
    config_error: Option<String>,
    /// When the token server was last out of reach, and why.
    renewal_failure: Option<(Instant, String)>,
    /// Why turns that need a ChatGPT login cannot run.
    login_fault: Option<Error>,
    pub warnings: Warnings,
    /// How the set-up of the Windows sandbox has ended.
    pub set_up: Option<Result<(), String>>,
}

impl Account {
    /// Why the token server is out of reach, if it was just now.
    pub fn renewal_failure(&self) -> Option<String> {
        let (at, cause) = self.renewal_failure.as_ref()?;
        (at.elapsed() < RENEWAL_MEMORY).then(|| cause.clone())
    }
}

impl Server {
    pub async fn initialize(&self) -> Result<(), Error> {
        let client = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
        // The whole diff of a turn would come again after each of its changes.
        let capabilities = json!({"experimentalApi": true, "optOutNotificationMethods": ["turn/diff/updated"]});
        self.ask("initialize", json!({"clientInfo": client, "capabilities": capabilities})).await?;
        self.write(&json!({"method": "initialized"}));
        self.need_sound_config().await
    }

    pub async fn greet(self: &Arc<Self>, version: String) -> Result<(), Error> {
        self.initialize().await?;
        let sandbox_ready = !cfg!(windows)
            || self.query::<StatusReply>("windowsSandbox/readiness", Value::Null).await?.status == "ready";
        let (system, sandbox_fault) = tokio::join!(self.examine_system(), self.sandbox_fault());
        let sandbox_fault = system.fault().or(sandbox_fault?);
        self.state().account.info =
            CodexInfo { version, sandbox_ready, sandbox_fault, gaps: system.gaps(), ..CodexInfo::default() };
        self.state().account.is_examined = true;
        self.read_account().await
    }

    /// Codex announces a ChatGPT account as it starts. Reading it then would report a Codex without a version or a
    /// sandbox, and [`Server::greet`] is about to read it anyway.
    pub fn read_account_again(self: &Arc<Self>) {
        if self.state().account.is_examined {
            let server = self.clone();
            tokio::spawn(async move { server.read_account().await });
        }
    }

    /// With a broken file Codex goes on by its defaults, which name another provider and lack the user's limits.
    async fn need_sound_config(&self) -> Result<(), Error> {
        let Err(refusal) = self.ask("config/read", json!({})).await else { return Ok(()) };
        // The refusal does not always name the place. The warning does.
        self.until(LOG_LAG, |state| state.account.config_error.is_some()).await?;
        match self.state().account.config_error.clone() {
            Some(cause) => Err(Error::refused(msg!("codex-config-broken", cause = cause))),
            None if refusal.kind == Trouble::Passing => Ok(()),
            None => Err(refusal),
        }
    }

    pub fn note_broken_config(&self, warning: &Warning) {
        if let Warning::Setting { summary, details } = warning
            && summary.starts_with("Invalid configuration")
        {
            self.state().account.config_error = details.as_ref().map(|cause| excerpt(cause, 600));
        }
    }

    /// Codex replies the same to a login that is refused and to one that it could not renew. Only its log differs.
    pub fn note_failed_renewal(&self, log_line: &str) {
        let Some((_, cause)) = log_line.split_once(RENEWAL_FAILED) else { return };
        let cause = without_colours(cause);
        let cause = cause.trim_start_matches([':', ' ']);
        if ["error sending request", "status=5", "status=429"].into_iter().any(|start| cause.starts_with(start)) {
            self.state().account.renewal_failure = Some((Instant::now(), excerpt(cause, 200)));
            self.changed.notify_waiters();
        }
    }

    pub async fn read_account(self: &Arc<Self>) -> Result<(), Error> {
        let mut login_fault = None;
        let mut by_chatgpt = false;
        let mut account_name = None;
        match self.query("account/read", json!({})).await {
            Ok(AccountReply { account: Some(Login::Chatgpt { email }), .. }) => {
                by_chatgpt = true;
                account_name = email.as_deref().and_then(first_name);
            }
            Ok(AccountReply { account: None, requires_openai_auth: true }) => login_fault = Some(Error::signed_out()),
            Ok(_) => {}
            Err(lost) if lost.kind == Trouble::Unknown => return Err(lost),
            // Codex asks its servers about a ChatGPT account. Unless they refuse the login, it only lacks a network.
            Err(refusal) => {
                by_chatgpt = true;
                if refusal == Error::signed_out() {
                    login_fault = Some(self.explain_refused_login().await?);
                }
            }
        }
        let mut state = self.state();
        let account = &mut state.account;
        account.greeted = true;
        account.info.signed_in = login_fault != Some(Error::signed_out());
        account.info.account_name = account_name;
        account.by_chatgpt = account.info.signed_in && by_chatgpt;
        account.login_fault = login_fault;
        account.models = None;
        account.approval_policies = None;
        if !self.is_ending() {
            (self.sink)(Event::Link(Link::Up(account.info.clone())));
        }
        drop(state);
        self.refresh_stale_quota();
        Ok(())
    }

    async fn explain_refused_login(&self) -> Result<Error, Error> {
        self.until(LOG_LAG, |state| state.account.renewal_failure().is_some()).await?;
        Ok(match self.state().account.renewal_failure() {
            Some(cause) => Error { kind: Trouble::Passing, msg: msg!("codex-token-server", cause = cause) },
            None => Error::signed_out(),
        })
    }

    /// Fails if one of the chats needs a login that is not there.
    pub async fn need_login(&self, chats: &[NeededChat]) -> Result<(), Error> {
        let Some(fault) = self.state().account.login_fault.clone() else { return Ok(()) };
        let Ok(settings) = self.settings(None).await else { return Err(fault) };
        for needed in chats {
            let provider = match (&needed.chat, &needed.destination.provider) {
                (Some(chat), _) => self.thread(chat).await.map_err(|_| fault.clone())?.model_provider,
                (None, Some(provider)) => provider.clone(),
                (None, None) => return Err(fault),
            };
            if settings.needs_openai_login(&provider) {
                return Err(fault);
            }
        }
        Ok(())
    }

    /// The approval policy for a turn. Where an administrator forbids `never`, Codex asks and we decline.
    pub async fn approval_policy(&self, chat: &ChatId, setup: &TurnSetup) -> Result<Value, Error> {
        let known = self.state().account.approval_policies.clone();
        let allowed = match known {
            Some(allowed) => allowed,
            None => {
                let reply: RequirementsReply = self.query("configRequirements/read", Value::Null).await?;
                let allowed = reply.requirements.allowed_approval_policies;
                self.state().account.approval_policies.insert(allowed).clone()
            }
        };
        let wanted = json!(if setup.approvals { "on-request" } else { "never" });
        let is_allowed = allowed.is_empty() || allowed.contains(&wanted);
        self.held(chat, |held| held.declines_approvals = !is_allowed && !setup.approvals);
        if is_allowed {
            return Ok(wanted);
        }
        // `untrusted` asks about nearly every command, so it is the last choice.
        let asks_least = allowed.iter().min_by_key(|policy| (*policy == "untrusted", *policy != "on-request"));
        Ok(asks_least.cloned().unwrap_or(wanted))
    }

    /// Fails unless commands would run in a sandbox.
    pub fn need_sandbox(&self) -> Result<(), Error> {
        let info = &self.state().account.info;
        match &info.sandbox_fault {
            Some(fault) => Err(Error::refused(fault.clone())),
            None if info.sandbox_ready => Ok(()),
            None => Err(Error::refused(msg!("codex-no-sandbox"))),
        }
    }

    /// Whether it has been greeted, and was not ready then.
    pub fn lacks_something(&self) -> bool {
        let greeted = self.state().account.greeted;
        let lacks_login = self.state().account.login_fault.is_some();
        greeted && (lacks_login || self.readiness().is_err())
    }

    pub fn readiness(&self) -> Result<CodexInfo, Error> {
        self.need_sandbox()?;
        Ok(self.state().account.info.clone())
    }
}

/// Takes the terminal's colour codes out of a log line.
fn without_colours(line: &str) -> String {
    let mut pieces = line.split('\x1b');
    let start = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, words)| words));
    std::iter::once(start).chain(rest).collect()
}

/// Codex knows no name of its user, so the first word of the e-mail address stands in. The rest is never kept.
fn first_name(address: &str) -> Option<String> {
    let mut characters = address.chars().take_while(|character| character.is_alphabetic());
    let name: String = characters.next()?.to_uppercase().chain(characters).collect();
    Some(name).filter(|name| name.chars().count() > 1)
}
