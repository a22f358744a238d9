//! What the user lets a project's agents touch, and what a system's sandbox cannot hold them to.

use serde::{Deserialize, Deserializer, Serialize};

use crate::base::Msg;
use crate::msg;

/// The hosts that [`Network::Packages`] opens until the user edits the list.
pub const PACKAGE_HOSTS: [&str; 14] = [
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "pypi.org",
    "files.pythonhosted.org",
    "index.crates.io",
    "static.crates.io",
    "proxy.golang.org",
    "sum.golang.org",
    "repo.maven.apache.org",
    "repo1.maven.org",
    "api.nuget.org",
    "rubygems.org",
    "index.rubygems.org",
    "repo.packagist.org",
];

/// The user's choices. No file and no model can change them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Access {
    pub write: WriteScope,
    pub git: bool,
    #[serde(deserialize_with = "network_or_switch")]
    pub network: Network,
    /// Takes the place of [`PACKAGE_HOSTS`].
    pub hosts: Option<Vec<String>>,
    /// The variables that reach commands although their names look like those of secrets.
    pub variables: Vec<String>,
    /// Requests to leave the sandbox are refused without asking.
    pub decline_approvals: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WriteScope {
    #[default]
    Workspace,
    Project,
}

/// What commands can reach, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Network {
    #[default]
    None,
    /// The hosts that the project lists.
    Packages,
    All,
}

impl From<bool> for Network {
    fn from(allowed: bool) -> Self {
        if allowed { Network::All } else { Network::None }
    }
}

/// Version 0.1 stored a switch.
fn network_or_switch<'de, D: Deserializer<'de>>(stored: D) -> Result<Network, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Switch(bool),
        Network(Network),
    }
    Ok(match Stored::deserialize(stored)? {
        Stored::Switch(allowed) => allowed.into(),
        Stored::Network(network) => network,
    })
}

/// What one run may do, whatever its project allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grant {
    pub git: bool,
    pub network: Network,
}

impl Access {
    /// What a run may touch that has this grant.
    pub fn with(&self, grant: Grant) -> Self {
        Self { git: self.git || grant.git, network: self.network.max(grant.network), ..self.clone() }
    }

    pub fn package_hosts(&self) -> Vec<String> {
        self.hosts.clone().unwrap_or_else(|| PACKAGE_HOSTS.map(String::from).into())
    }

    /// Takes the hosts from a list as the user types it. An unedited list goes on following [`PACKAGE_HOSTS`].
    pub fn set_hosts(&mut self, list: &str) -> Result<(), Msg> {
        let hosts: Vec<String> = words(list).map(str::to_ascii_lowercase).collect();
        if let Some(wrong) = hosts.iter().find(|host| !is_host(host)) {
            return Err(msg!("sandbox-not-a-host", text = wrong));
        }
        self.hosts = if hosts == PACKAGE_HOSTS { None } else { Some(hosts) };
        Ok(())
    }

    /// Takes the variables from a list as the user types it.
    pub fn set_variables(&mut self, list: &str) -> Result<(), Msg> {
        let is_name = |name: &str| name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
        if !words(list).all(is_name) {
            // The text is not quoted, since it may be a secret that was pasted with its name.
            return Err(msg!("sandbox-not-a-variable"));
        }
        self.variables = words(list).map(String::from).collect();
        Ok(())
    }
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|character: char| character.is_whitespace() || character == ',').filter(|word| !word.is_empty())
}

/// A name or an IPv4 address. `*.` in front stands for the name's subdomains.
fn is_host(host: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && label.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character))
    };
    host.strip_prefix("*.").unwrap_or(host).split('.').all(is_label)
}

/// A promise of the sandbox that this system cannot keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    /// Neither the user's read bans nor the ban on our data folder hold.
    ReadBans,
    /// A command that a saved rule allows runs outside the sandbox.
    SavedRules,
    /// The network is closed only to programs that obey proxy variables.
    OpenNetwork,
    /// Handoff files and caches of other runs can be read.
    OtherRuns,
    /// Commands reach the servers that listen on this computer.
    SharedLoopback,
    /// Without Codex's proxy there is no list of hosts.
    NoProxy,
}

impl Gap {
    pub fn msg(self) -> Msg {
        match self {
            Gap::ReadBans => msg!("sandbox-gap-read-bans"),
            Gap::SavedRules => msg!("sandbox-gap-saved-rules"),
            Gap::OpenNetwork => msg!("sandbox-gap-open-network"),
            Gap::OtherRuns => msg!("sandbox-gap-other-runs"),
            Gap::SharedLoopback => msg!("sandbox-gap-shared-loopback"),
            Gap::NoProxy => msg!("sandbox-gap-no-proxy"),
        }
    }
}
