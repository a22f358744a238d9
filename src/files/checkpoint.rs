//! Checkpoints and changes as plain values, which can be stored anywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use git2::{ObjectType, Oid};
use serde::{Deserialize, Serialize};

use super::Result;
use super::names::is_within;

/// The ID of a Git object in the store. Shown and serialised as 40 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ObjectId(pub(super) Oid);

impl ObjectId {
    /// The ID that a file with this content has.
    pub(super) fn of(content: &[u8]) -> Result<Self> {
        Ok(Self(Oid::hash_object(ObjectType::Blob, content)?))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl TryFrom<String> for ObjectId {
    type Error = git2::Error;

    fn try_from(hex: String) -> Result<Self, git2::Error> {
        Oid::from_str(&hex).map(Self)
    }
}

impl From<ObjectId> for String {
    fn from(id: ObjectId) -> Self {
        id.to_string()
    }
}

/// A folder's files at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Equal exactly if the files are.
    pub tree: ObjectId,
    /// The stored [`Origin`].
    pub(super) origin: ObjectId,
    /// Files and folders that the user would expect in the tree, and that are not. No change touches them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub left_out: BTreeMap<String, LeftOutReason>,
    /// A hash of each ignored file that working copies include. The content is not stored.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) included: BTreeMap<String, ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    FileTooLarge,
    TotalTooLarge,
    Unreadable,
    /// The name is not Unicode, or could be taken for `.git`.
    UnsafeName,
    /// An agent has written it by a patch in a working copy, and an ignore rule covers it.
    Ignored,
}

impl Checkpoint {
    pub(super) fn leaves_out(&self, path: &str) -> bool {
        self.left_out.keys().any(|left_out| is_within(path, left_out) || is_within(left_out, path))
    }
}

/// How things stood when a run began. All its checkpoints share this.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Origin {
    /// The first checkpoint's files. They count even if an ignore rule matches them.
    pub tree: Option<ObjectId>,
    pub left_out: BTreeMap<String, LeftOutReason>,
    /// The text of each folder's `.gitignore`.
    pub ignore_files: BTreeMap<String, String>,
    /// Rules from outside the project's folder, weakest first.
    pub outer_rules: Vec<OuterRules>,
    /// The text of `.worktreeinclude`.
    pub include_rules: String,
    /// The files and folders that it named then.
    pub included: Vec<String>,
    pub head: Option<ObjectId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct OuterRules {
    /// The way from where the rules apply down to the project's folder.
    pub way_down: String,
    pub text: String,
}

/// The difference between two checkpoints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub from: Checkpoint,
    pub to: Checkpoint,
}

impl Change {
    pub fn new(from: &Checkpoint, to: &Checkpoint) -> Self {
        Self { from: from.clone(), to: to.clone() }
    }

    /// The change that takes this one back.
    pub fn reversed(&self) -> Self {
        Self::new(&self.to, &self.from)
    }

    /// What the change would hold if its end did not leave it out.
    pub fn newly_left_out(&self) -> impl Iterator<Item = &String> {
        self.to.left_out.keys().filter(|path| !self.from.left_out.contains_key(*path))
    }

    /// The included files, such as `.env`, that differ. They are no part of the change, so the user should be told.
    pub fn changed_included_files(&self) -> Vec<String> {
        let paths: BTreeSet<&String> = self.from.included.keys().chain(self.to.included.keys()).collect();
        paths.into_iter().filter(|path| self.from.included.get(*path) != self.to.included.get(*path)).cloned().collect()
    }
}
