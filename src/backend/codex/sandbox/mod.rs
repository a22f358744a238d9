//! Puts turns and Checks under a permission profile of ours.
//!
//! Codex takes a profile's definition only when it loads a chat or starts. So a chat is loaded anew when its sandbox
//! changes, and each Check has a process of its own.

mod environment;
mod files;
mod system;
mod user_config;

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::environment::{Environment, exclusion, for_check_wrapper};
use self::files::Rules;
pub use self::system::System;
use self::user_config::UserConfig;
use super::holding::LINGER;
use super::protocol::{ConfigReply, ThreadParams};
use super::server::{Ending, Server};
use crate::backend::{Error, Trouble};
use crate::base::paths::plain;
use crate::base::{Arg, ChatId};
use crate::model::access::Network;
use crate::model::chat::Sandbox;
use crate::msg;

const WRITER: &str = "codex_orchestrator_writer";
const READER: &str = "codex_orchestrator_reader";

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Turns,
    Check,
}

/// The ID of the profile for this sandbox.
pub fn profile(sandbox: &Sandbox) -> &'static str {
    if sandbox.read_only { READER } else { WRITER }
}

/// Whether a chat that was loaded for one sandbox has the other's profile. It always has a writer's and a reader's.
fn serves(loaded: &Sandbox, wanted: &Sandbox) -> bool {
    *loaded == Sandbox { read_only: loaded.read_only, ..wanted.clone() }
}

/// Whether Codex would not load a chat for want of the profile that it has stored, as after a kill at a turn's start.
pub fn lacks_profile(refusal: &Error) -> bool {
    let says_so = |arg: &Arg| matches!(arg, Arg::Text(cause) if cause.contains("saved permission profile"));
    refusal.msg.args.iter().any(|(_, arg)| says_so(arg))
}

impl Server {
    /// The settings that define both profiles and the commands' variables, by their keys in `config.toml`.
    async fn sandbox_settings(&self, sandbox: &Sandbox, purpose: Purpose) -> Result<Map<String, Value>, Error> {
        let reply: ConfigReply<Value> = self.query("config/read", json!({"cwd": plain(&sandbox.folder)})).await?;
        let user = UserConfig::deserialize(reply.config)
            .map_err(|cause| Error::refused(msg!("sandbox-config-unknown", cause = cause.to_string())))?;
        let system = self.state().system;
        let config = self.config.clone();
        let sandbox = sandbox.clone();
        let work = move || {
            let environment = Environment::of(&config);
            let mut caches = environment.caches(&sandbox)?;
            let rules = Rules::new(&sandbox, &user, &environment, system)?;
            let network = network(&sandbox, system);
            let writer = rules.for_writer();
            let reader = rules.for_reader();

            let secrets = environment.secrets(&sandbox, &user);
            if purpose == Purpose::Check && cfg!(unix) {
                let for_wrapper = for_check_wrapper(&secrets, &caches);
                caches.variables.extend(for_wrapper);
            }

            let mut settings = Map::from_iter([exclusion(&secrets, &user)]);
            let mut variables = json!(caches.variables);
            for (name, value) in &sandbox.set_variables {
                variables[name] = json!(value);
            }
            settings.insert("shell_environment_policy.set".into(), variables);
            settings.insert("default_permissions".into(), profile(&sandbox).into());
            settings.insert("features.network_proxy".into(), (sandbox.network != Network::All).into());
            settings.insert(format!("permissions.{WRITER}"), json!({"filesystem": writer, "network": network}));
            settings.insert(format!("permissions.{READER}"), json!({"filesystem": reader, "network": network}));
            Ok(settings)
        };
        tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(msg!("codex-closed"))).map_err(Error::refused)
    }

    /// Adds the sandbox to the parameters with which a chat is started or resumed.
    pub async fn confine(&self, params: &mut ThreadParams, sandbox: &Sandbox) -> Result<(), Error> {
        params.config.extend(self.sandbox_settings(sandbox, Purpose::Turns).await?);
        params.cwd = Some(plain(&sandbox.folder));
        params.permissions = Some(profile(sandbox));
        Ok(())
    }

    /// Takes hold of the chat with this sandbox's profile.
    pub async fn hold_in(&self, chat: &ChatId, sandbox: &Sandbox) -> Result<(), Error> {
        let fits = self.held(chat, |held| held.sandbox.as_ref().is_some_and(|loaded| serves(loaded, sandbox)));
        if fits == Some(false) {
            self.release(chat).await?;
            if self.holds(chat) {
                return Err(Error::busy());
            }
        }
        let loaded = self.load(chat, LINGER, Some(sandbox)).await;
        if loaded.as_ref().is_err_and(|error| error.kind == Trouble::Held) {
            self.state().awaited_sandboxes.insert(chat.clone(), sandbox.clone());
        }
        loaded
    }

    /// Codex stores the ID of a chat's profile, and a client that lacks the profile cannot open the chat. So ours is
    /// taken out of the stored settings whenever it has been selected. A turn that has begun keeps it.
    pub async fn remove_stored_profile(&self, chat: &ChatId, sandbox: &Sandbox) {
        let kind = if sandbox.read_only { "readOnly" } else { "workspaceWrite" };
        let params = json!({"threadId": chat, "sandboxPolicy": {"type": kind, "excludeSlashTmp": true}});
        if let Err(error) = self.ask("thread/settings/update", params).await {
            tracing::warn!(key = %error.msg.key, "a chat keeps the ID of our permission profile");
        }
    }

    /// Does the work in a process that has this sandbox's profile, and that ends with the work or with this one.
    pub async fn in_sandbox<T, F>(&self, sandbox: &Sandbox, work: impl FnOnce(Arc<Server>) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        self.need_sandbox()?;
        let settings = self.sandbox_settings(sandbox, Purpose::Check).await?;
        let mut settings: Vec<String> = settings.iter().map(|(key, value)| format!("{key}={}", toml(value))).collect();
        settings.extend(["features.plugins=false".to_owned(), "features.apps=false".to_owned()]);

        // Its end is no lost connection, and its warnings are those that this process has given.
        let sink = Arc::new(drop);
        let process = Server::spawn(&self.program, &self.config, &settings, sink).map_err(|cause| {
            Error::refused(msg!("codex-unstartable", path = &self.program, cause = cause.to_string()))
        })?;
        let process = EndOnDrop(process);
        let working = async {
            process.0.initialize().await?;
            work(process.0.clone()).await
        };
        tokio::select! {
            result = working => result,
            error = self.lost() => Err(error),
        }
    }
}

struct EndOnDrop(Arc<Server>);

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        self.0.begin_ending(Ending::Wanted);
    }
}

/// With the network simply off, Codex's system call filter also breaks asyncio, Node's child processes and local
/// servers. Behind its proxy these work, and only the listed hosts can be reached.
fn network(sandbox: &Sandbox, system: System) -> Value {
    let hosts = match sandbox.network {
        Network::All => return json!({"enabled": true}),
        // Without the proxy, `enabled` would open everything.
        _ if !system.has_proxy() => return json!({"enabled": false}),
        Network::Packages => sandbox.hosts.as_slice(),
        Network::None => &[],
    };
    let domains: Map<String, Value> = hosts.iter().map(|host| (host.clone(), "allow".into())).collect();
    // Otherwise even a request to the command's own server goes to the proxy, which refuses it.
    json!({"enabled": true, "allow_local_binding": true, "domains": domains})
}

/// The value in TOML, whose strings, numbers and lists are those of JSON.
fn toml(value: &Value) -> String {
    let Value::Object(table) = value else { return value.to_string() };
    let entries: Vec<String> = table.iter().map(|(key, value)| format!("{}={}", json!(key), toml(value))).collect();
    format!("{{{}}}", entries.join(","))
}
