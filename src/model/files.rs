//! What a run knows of its files: its change so far, its working copies, and what its Checks have seen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::{NodeId, Time};
use crate::files::{Change, Checkpoint, ObjectId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunFiles {
    /// From the files at the run's start to its files now. A run in place has none before its first checkpoint, and
    /// what others did between its turns is on both sides, so that the difference is the run's own work.
    pub change: Option<Change>,
    /// In place: when the folder was last seen to hold those files.
    pub seen_at: Option<Time>,
    /// The working copies that an isolated run has taken, by their numbers.
    pub copies: BTreeMap<u32, TakenCopy>,
    /// The ticket of giving the copies back.
    pub releasing: Option<u64>,
    /// The ticket of an item's merge into the folder that the run's end has overtaken.
    pub merging: Option<u64>,
    /// The files on which each Check passed last, unless it has failed since.
    pub passed: BTreeMap<NodeId, ObjectId>,
    /// The files on which each Check failed last, and how often in a row on those.
    pub failed: BTreeMap<NodeId, (ObjectId, u32)>,
    /// Fingerprints of the changes to Checks' scripts that the user has approved.
    pub approved_scripts: BTreeSet<u64>,
    /// In place: what was patched by the turns that ended while others went on.
    pub patched: Vec<Patched>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TakenCopy {
    /// `None` until it has been made.
    pub place: Option<CopyPlace>,
    /// The files that it was last seen to hold, and when.
    pub holds: Option<(ObjectId, Time)>,
}

/// Where a working copy is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CopyPlace {
    /// The counterpart of the project's folder.
    pub folder: PathBuf,
    /// The top of the checkout, which lies above `folder` if the project is a subfolder of a repository.
    pub root: PathBuf,
    /// What all commands in it get, such as its ports.
    pub variables: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patched {
    pub ended: Time,
    pub name: String,
    pub paths: Vec<PathBuf>,
}

/// How one handoff or Check stands with the files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileUse {
    /// The ticket of the work on files that it waits for.
    pub ticket: Option<u64>,
    /// The number of the working copy that it keeps until it is closed.
    pub copy: Option<u32>,
    /// Set from the moment that its files are ready until the end of its turn has been recorded.
    pub ready: Option<Ready>,
    /// Set while its copy holds work that could not be merged.
    pub conflict: Option<Conflict>,
    /// How often its agent has been asked to resolve a conflict.
    pub resolutions: u32,
    /// No checkpoint could be taken for this message outside any run. It goes without.
    pub is_untracked: bool,
}

impl FileUse {
    pub fn has_left(&self) -> bool {
        self.ready.as_ref().is_some_and(|ready| ready.has_left)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ready {
    pub files: Checkpoint,
    pub since: Time,
    /// Its message has been sent, so its turn may have changed them.
    pub has_left: bool,
    /// Its message was sent to a chat that has since been given up, so no look can show that its turn never ran.
    #[serde(default)]
    pub has_left_before: bool,
    pub findings: Option<Findings>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    /// The run's files that the work was to be merged into.
    pub base: Checkpoint,
    /// The same with the work, and with markers where both differ.
    pub marked: Checkpoint,
    pub paths: Vec<String>,
}

/// What is to be found out about a run's change while its files are made ready.
#[derive(Clone, Debug, PartialEq)]
pub enum Inquiry {
    /// What a reviewer should look at.
    WholeChange,
    /// Whether a script that this command runs was changed.
    ScriptsOf { command: String },
}

/// The answer to an [`Inquiry`], unless nothing has changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// The first of the changed files.
    pub paths: Vec<String>,
    pub count: usize,
    /// For the whole change: the path of a file that holds the patch. For scripts: the patch itself.
    pub patch: String,
}

/// What the user has decided on a run's change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeState {
    /// The run has changed no file.
    #[default]
    None,
    Open,
    Accepted,
    Discarded,
}

/// Whether a run's change is in the user's folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InFolder {
    /// It is, unless the run was isolated.
    #[default]
    AsTheRunLeftIt,
    /// This was about to be written or taken out, so the folder may or may not have it.
    Moving(Box<Change>),
    /// Accepting it did this to the folder.
    Written(Box<Change>),
    TakenOut,
}
