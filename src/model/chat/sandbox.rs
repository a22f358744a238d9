//! The limits within which a backend runs a turn or a command.

use std::path::PathBuf;

use crate::model::access::Network;

/// Where a turn or a Check works, and what it may touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sandbox {
    pub folder: PathBuf,
    pub read_only: bool,
    /// The project's folder. Unless there is a `copy`, it is `folder` or holds it.
    pub project: Option<PathBuf>,
    /// What stands for the project's folder in the working copy that holds `folder`.
    pub copy: Option<PathBuf>,
    pub also_writable: Vec<PathBuf>,
    /// What stays read-only inside the writable folders.
    pub protected: Vec<PathBuf>,
    /// It cannot be read, but for the other paths that are named here.
    pub data_folder: Option<PathBuf>,
    /// Each a [`handoff_folder`](crate::model::project::Project::handoff_folder).
    pub handoffs: Vec<PathBuf>,
    pub also_readable: Vec<PathBuf>,
    /// Where package managers keep what they fetch and build.
    pub cache: Option<PathBuf>,
    pub network: Network,
    /// What [`Network::Packages`] opens.
    pub hosts: Vec<String>,
    /// The variables that reach commands although they look like secrets.
    pub variables: Vec<String>,
    /// The variables that commands get besides.
    pub set_variables: Vec<(String, String)>,
}

impl Sandbox {
    /// Whether a read-only agent can write to the temporary folder and the caches. On Windows it must work without
    /// Codex's sandbox being set up, so it writes nowhere.
    pub const READERS_HAVE_SCRATCH: bool = cfg!(unix);
}
