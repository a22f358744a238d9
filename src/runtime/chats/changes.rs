//! The changes to files that a chat can show or take back.

use std::sync::Arc;

use crate::base::{Msg, TurnId};
use crate::files::{Change, Error, FilePatch};
use crate::model::chat::FileChange;
use crate::model::project::Project;
use crate::runtime::file_work::open_file_store;
use crate::runtime::{Handle, Pending};

pub struct ChatDiff {
    pub kind: DiffKind,
    pub files: Vec<FileChange>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DiffKind {
    /// All that Git would commit.
    Uncommitted,
    /// Without a repository: what the user's messages in the chat have changed.
    OfMessages,
}

impl Handle {
    /// `turns` are those of the chat.
    pub fn chat_diff(&self, project: Arc<Project>, turns: Vec<TurnId>) -> Pending<ChatDiff> {
        self.task(|handle| async move {
            let owner = project.clone();
            let opened =
                handle.beside_the_loop(move |_, data_folder| open_file_store(&data_folder, &owner.id, &owner.folder));
            let files = opened.await?;
            let (kind, patches) = match handle.in_files(&files, |files| files.uncommitted()).await? {
                Some(patches) => (DiffKind::Uncommitted, patches),
                None => match handle.change_of_turns(project, turns).await? {
                    Some((change, _)) => {
                        (DiffKind::OfMessages, handle.in_files(&files, move |files| files.file_patches(&change)).await?)
                    }
                    None => (DiffKind::OfMessages, Vec::new()),
                },
            };
            let file = |FilePatch { path, hunks }| FileChange { path: path.into(), diff: hunks };
            Ok(ChatDiff { kind, files: patches.into_iter().map(file).collect() })
        })
    }

    /// What the user's messages changed in these turns, as one change with its paths. What others did between the
    /// turns is no part of it. `None` if they changed nothing.
    pub fn change_of_turns(&self, project: Arc<Project>, turns: Vec<TurnId>) -> Pending<Option<(Change, Vec<String>)>> {
        self.task(|handle| async move {
            let last_entry = handle.load_project(project.id.clone()).await?.last_seq;
            let mut changes = handle.message_changes(project.clone(), 1..=last_entry).await?;
            changes.retain(|found| turns.contains(&found.turn));
            let Some(newest) = changes.first().map(|found| found.change.to.clone()) else { return Ok(None) };
            let joined = handle.beside_the_loop(move |_, data_folder| {
                let files = open_file_store(&data_folder, &project.id, &project.folder)?;
                // Only so many owners are kept, so a second look must not add one.
                let owner = format!("undo-{}", changes[0].turn);
                let mut before = newest.clone();
                for found in &changes {
                    let merge = files.merge(&owner, &before, &found.change.reversed())?;
                    if !merge.conflicts.is_empty() {
                        let paths = merge.conflicting_paths();
                        return Err(Msg::from(Error::Conflict(paths)));
                    }
                    before = merge.checkpoint;
                }
                let change = Change::new(&before, &newest);
                let paths = files.changed_paths(&change)?;
                Ok((!paths.is_empty()).then_some((change, paths)))
            });
            joined.await
        })
    }
}
