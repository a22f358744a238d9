//! Checkpoints of a project's files, and all that is done with them: diffs, merges, applying a change to the user's
//! folder, working copies and commits.
//!
//! Start at [`FileStore`]. Every call blocks, and any number of threads and processes may use one store at once.
//! Objects, diffs and merges are libgit2's, which starts no program, and Git itself only signs commits. Nothing that a
//! repository's configuration names is ever run.
//!
//! A call that makes a [`Checkpoint`] takes an `owner`, such as a run's ID. The checkpoint stays in the store until
//! [`FileStore::release`] is called for that owner.

mod apply;
pub mod blocking;
mod check_scripts;
mod checkpoint;
mod commit;
mod copies;
mod copy_git;
mod diff;
mod disk;
mod error;
mod filters;
mod hooks;
mod ignore_rules;
mod ignored_work;
mod included;
mod index;
mod lock;
mod merge;
mod names;
mod owners;
mod parallel;
mod permissions;
pub mod replacing;
mod repository;
mod review;
mod scan;
mod setup;
mod shared_edits;
mod size_limits;
mod space;
mod stat_cache;
mod store;
mod tree;
mod uncommitted;

pub use apply::{ApplyPlan, Recovery, RecoveryOutcome};
pub use check_scripts::ChangedScript;
pub use checkpoint::{Change, Checkpoint, LeftOutReason, ObjectId};
pub use copies::{PORTS_PER_COPY, WorkingCopy};
pub use diff::{ChangeKind, DiffLine, FileDiff, Hunk, LineCounts, LineKind};
pub use error::{Error, Result};
pub use hooks::{CommitHooks, Hook};
pub use merge::{Conflict, ConflictKind, Merge};
pub use names::{NameRules, OWN_FOLDER, is_safe_path};
pub use owners::DecisionLock;
pub use review::{Finding, FindingKind};
pub use setup::{SetupScript, SetupSource};
pub use shared_edits::{AcceptedChange, SparingRemoval};
pub use size_limits::SizeLimits;
pub use space::SpaceInUse;
pub use store::FileStore;
pub use uncommitted::FilePatch;
