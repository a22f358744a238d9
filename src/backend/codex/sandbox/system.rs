//! What Codex's sandbox can enforce on this system, and whether it starts at all.

use std::sync::Arc;

use serde_json::json;

use super::profile;
use crate::backend::codex::protocol::{ExecParams, ExecReply, Feature};
use crate::backend::codex::server::Server;
use crate::backend::{CheckControl, Error, Trouble};
use crate::base::paths::plain;
use crate::base::text::excerpt;
use crate::base::{Arg, Msg};
use crate::model::access::Gap;
use crate::model::chat::Sandbox;
use crate::model::project::is_remote;
use crate::msg;

#[derive(Clone, Copy, Debug, Default)]
pub struct System {
    pub backend: Backend,
    /// An administrator can turn Codex's proxy off.
    proxy_is_on: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Backend {
    #[default]
    Linux,
    /// Codex's older sandbox for Linux, which takes no profile with a read ban.
    Landlock,
    MacOs,
    /// Commands run as another user, whom access lists and the firewall keep out.
    WindowsElevated,
    /// Commands run as the user, with a token that restricts writing. Codex refuses any read ban there.
    WindowsUnelevated,
}

impl System {
    pub fn has_proxy(self) -> bool {
        self.proxy_is_on && self.backend != Backend::WindowsUnelevated
    }

    pub fn fault(self) -> Option<Msg> {
        (self.backend == Backend::Landlock).then(|| msg!("sandbox-landlock"))
    }

    pub fn gaps(self) -> Vec<Gap> {
        let mut gaps = match self.backend {
            Backend::Linux | Backend::Landlock => vec![],
            Backend::MacOs => vec![Gap::SharedLoopback],
            Backend::WindowsElevated => vec![Gap::OtherRuns, Gap::SharedLoopback],
            Backend::WindowsUnelevated => vec![Gap::ReadBans, Gap::SavedRules, Gap::OpenNetwork],
        };
        if !self.has_proxy() {
            gaps.push(Gap::NoProxy);
        }
        gaps
    }
}

impl Server {
    /// Finds out what this system enforces. What Codex does not confirm counts as missing.
    pub async fn examine_system(&self) -> System {
        let features: Vec<Feature> = self.query_all("experimentalFeature/list", json!({})).await.unwrap_or_default();
        let is_on = |name: &str| features.iter().any(|feature| feature.name == name && feature.enabled);
        let backend = if cfg!(windows) {
            let settings = self.settings(None).await.unwrap_or_default();
            let is_elevated = settings.windows.sandbox.as_deref() == Some("elevated");
            if is_elevated { Backend::WindowsElevated } else { Backend::WindowsUnelevated }
        } else if cfg!(target_os = "macos") {
            Backend::MacOs
        } else if is_on("use_legacy_landlock") {
            Backend::Landlock
        } else {
            Backend::Linux
        };
        let system = System { backend, proxy_is_on: is_on("network_proxy") };
        self.state().system = system;
        system
    }

    /// Fails if the agent is to write to a folder in which no command can run. The turn would still end as completed.
    pub async fn need_usable_folder(&self, sandbox: &Sandbox) -> Result<(), Error> {
        if sandbox.read_only {
            Ok(())
        } else if is_remote(&sandbox.folder) {
            self.try_network_folder(sandbox).await
        } else if cfg!(windows) {
            self.try_windows_sandbox(sandbox).await
        } else {
            Ok(())
        }
    }

    /// Codex's `ready` says only that the sandbox was set up. It can still fail to start any command, in one folder or
    /// in all. See <https://github.com/openai/codex/issues/38290>.
    async fn try_windows_sandbox(&self, sandbox: &Sandbox) -> Result<(), Error> {
        if self.state().usable_folders.contains(&sandbox.folder) {
            return Ok(());
        }
        let params = json!(ExecParams {
            command: ["cmd.exe", "/d", "/c", "exit", "0"].map(String::from).into(),
            cwd: plain(&sandbox.folder),
            permission_profile: profile(sandbox),
            timeout_ms: self.patience.as_millis() as u64,
            env: None,
            streaming: None,
        });
        let trial = async |process: Arc<Server>| process.query::<ExecReply>("command/exec", params).await;
        let cause: Arg = match self.in_sandbox(sandbox, trial).await {
            Ok(reply) if reply.exit_code == 0 => {
                self.state().usable_folders.insert(sandbox.folder.clone());
                return Ok(());
            }
            Ok(reply) => format!("cmd.exe: {:#x} {}", reply.exit_code, excerpt(&reply.stderr, 300)).into(),
            Err(error) if error.kind == Trouble::Refused => error.msg.into(),
            Err(error) => return Err(error),
        };
        Err(Error::refused(msg!("sandbox-windows-fails", path = &sandbox.folder, cause = cause)))
    }

    /// Codex's Windows sandbox fails in most of them. See <https://github.com/openai/codex/issues/35476>.
    async fn try_network_folder(&self, sandbox: &Sandbox) -> Result<(), Error> {
        let trial =
            async |process: Arc<Server>| process.exec("exit 0", sandbox, self.patience, CheckControl::default()).await;
        let cause: Arg = match self.in_sandbox(sandbox, trial).await {
            Ok(result) if result.exit_code == Some(0) => return Ok(()),
            Ok(result) => excerpt(&result.output, 300).into(),
            Err(error) if error.kind == Trouble::Refused => error.msg.into(),
            Err(error) => return Err(error),
        };
        Err(Error::refused(msg!("sandbox-network-folder", path = &sandbox.folder, cause = cause)))
    }

    /// Why no command can run, if so. Codex would end a turn as completed in which every command had failed.
    pub async fn sandbox_fault(&self) -> Result<Option<Msg>, Error> {
        // There a command runs even without a sandbox. Codex says itself whether it has one, and each folder is tried.
        if cfg!(windows) {
            return Ok(None);
        }
        let params = json!({
            "command": ["/bin/sh", "-c", ":"],
            "sandboxPolicy": {"type": "readOnly"},
            "timeoutMs": self.patience.as_millis() as u64,
        });
        match self.query::<ExecReply>("command/exec", params).await {
            Ok(reply) if reply.exit_code == 0 => Ok(None),
            Ok(reply) => Ok(Some(msg!("sandbox-dead", cause = excerpt(&reply.stderr, 300)))),
            Err(lost) if lost.kind == Trouble::Unknown => Err(lost),
            Err(refusal) => Ok(Some(msg!("sandbox-dead", cause = refusal.msg))),
        }
    }
}
