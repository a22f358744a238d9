//! The part of the user's Codex configuration that our profile takes over.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The key of a profile's entries that are relative to the folders in which a chat works.
pub const WORKSPACE_ROOTS: &str = ":workspace_roots";

/// From the most to the least that commands may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Write,
    Read,
    #[serde(alias = "none")]
    Deny,
}

/// Codex gives `null` for all that is not set.
#[derive(Deserialize)]
pub struct UserConfig {
    default_permissions: Option<String>,
    permissions: Option<BTreeMap<String, Profile>>,
    sandbox_workspace_write: Option<WorkspaceWrite>,
    pub shell_environment_policy: Option<EnvironmentPolicy>,
    model_providers: Option<BTreeMap<String, Provider>>,
}

#[derive(Deserialize)]
struct Profile {
    extends: Option<String>,
    workspace_roots: Option<BTreeMap<String, bool>>,
    filesystem: Option<BTreeMap<String, Entry>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Entry {
    Whole(Mode),
    Parts(BTreeMap<String, Mode>),
    /// The value of `glob_scan_max_depth`.
    Depth(Option<u64>),
}

#[derive(Deserialize)]
struct WorkspaceWrite {
    writable_roots: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct EnvironmentPolicy {
    pub exclude: Option<Vec<String>>,
    pub include_only: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Provider {
    env_key: Option<String>,
}

/// The user's own profile, with all that it inherits.
#[derive(Default)]
pub struct UserRules {
    /// By a path or one of Codex's names for a place, and a path or a glob below it, which is `.` for the place itself.
    pub entries: BTreeMap<(String, String), Mode>,
    /// Further folders that count as the chat's own.
    pub roots: BTreeMap<String, bool>,
    pub glob_depth: Option<u64>,
}

impl UserRules {
    fn set(&mut self, place: &str, below: &str, mode: Mode) {
        self.entries.insert((place.to_owned(), below.to_owned()), mode);
    }
}

impl UserConfig {
    pub fn rules(&self) -> UserRules {
        let mut rules = UserRules::default();
        let mut chain: Vec<&Profile> = Vec::new();
        let mut next = self.default_permissions.as_deref();
        if let Some(profiles) = &self.permissions {
            // Codex refuses a cycle. The count keeps one from hanging us first.
            while let Some(profile) = next.and_then(|id| profiles.get(id)).filter(|_| chain.len() < profiles.len()) {
                chain.push(profile);
                next = profile.extends.as_deref();
            }
        }
        // A profile that extends none of Codex's own can read only what it lists.
        if chain.is_empty() || next.is_some() {
            rules.set(":root", ".", Mode::Read);
        }
        if next == Some(":workspace") {
            rules.set(WORKSPACE_ROOTS, ".", Mode::Write);
        }
        if chain.is_empty() {
            for folder in self.sandbox_workspace_write.iter().flat_map(|legacy| &legacy.writable_roots).flatten() {
                rules.set(folder, ".", Mode::Write);
            }
        }
        for profile in chain.into_iter().rev() {
            rules.roots.extend(profile.workspace_roots.clone().unwrap_or_default());
            for (place, entry) in profile.filesystem.iter().flatten() {
                match entry {
                    Entry::Whole(mode) => rules.set(place, ".", *mode),
                    Entry::Parts(parts) => parts.iter().for_each(|(below, mode)| rules.set(place, below, *mode)),
                    Entry::Depth(depth) => rules.glob_depth = depth.or(rules.glob_depth),
                }
            }
        }
        rules
    }

    /// The variables that hold the keys of the user's providers.
    pub fn provider_keys(&self) -> impl Iterator<Item = &String> {
        self.model_providers.iter().flatten().filter_map(|(_, provider)| provider.env_key.as_ref())
    }
}
