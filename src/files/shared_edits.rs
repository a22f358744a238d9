//! Two accepted changes can hold the same edit. Only the first has written it, and it has to stay for the second.

use std::collections::HashSet;

use super::merge::paths_of;
use super::{Change, Checkpoint, FileStore, Result};

/// A change that has been accepted into the folder.
#[derive(Clone, Debug)]
pub struct AcceptedChange {
    pub owner: String,
    /// All of it, with the edits that the folder had already.
    pub whole: Change,
    /// The paths that the user left out of it.
    pub left_out: Vec<String>,
    /// What taking it out has to reverse.
    pub written: Change,
}

/// A removal that leaves other changes whole.
#[derive(Clone, Debug)]
pub struct SparingRemoval {
    pub removal: Change,
    /// The changes for which something stays. It now counts as written by them.
    pub heirs: Vec<AcceptedChange>,
}

impl FileStore {
    /// Reduces `removal`, which starts from the folder as it is, so that the edits stay which one of `accepted` holds
    /// and did not write itself.
    pub fn spare_shared_edits(
        &self,
        owner: &str,
        mut removal: Change,
        accepted: Vec<AcceptedChange>,
    ) -> Result<SparingRemoval> {
        let touched: HashSet<String> = self.changed_paths(&removal)?.into_iter().collect();
        let mut heirs = Vec::new();
        for mut other in accepted {
            let Some(found) = self.edits_found_in_folder(owner, &other, &touched)? else { continue };
            // What the user has removed of them since must not come back.
            let completed = self.merge_where_clean(owner, &removal.from, &found)?;
            let restored = self.merge_where_clean(owner, &removal.to, &found)?;
            let spared = self.merge_where_clean(owner, &restored, &Change::new(&completed, &removal.from))?;
            if spared.tree == removal.to.tree {
                continue;
            }
            let inherited = Change::new(&removal.to, &spared);
            other.written.from = self.merge_where_clean(&other.owner, &other.written.from, &inherited.reversed())?;
            removal.to = spared;
            heirs.push(other);
        }
        Ok(SparingRemoval { removal, heirs })
    }

    /// The edits of an accepted change in these files that the folder had before it was accepted.
    fn edits_found_in_folder(
        &self,
        owner: &str,
        accepted: &AcceptedChange,
        paths: &HashSet<String>,
    ) -> Result<Option<Change>> {
        if !self.changed_paths(&accepted.whole)?.iter().any(|path| paths.contains(path)) {
            return Ok(None);
        }
        let chosen = self.without_paths(owner, &accepted.whole, &accepted.left_out)?;
        let bare = self.merge(owner, &accepted.written.to, &chosen.reversed())?;
        let conflicts = paths_of(bare.conflicts);
        let found = Change::new(&bare.checkpoint, &accepted.written.from);
        let is_wanted = |path: &str| paths.contains(path) && !conflicts.iter().any(|conflict| conflict == path);
        let found = self.with_only(owner, &found, &is_wanted)?;
        Ok((found.from.tree != found.to.tree).then_some(found))
    }

    /// Files that conflict stay as `into` has them.
    fn merge_where_clean(&self, owner: &str, into: &Checkpoint, change: &Change) -> Result<Checkpoint> {
        let merge = self.merge(owner, into, change)?;
        Ok(self.without_paths(owner, &Change::new(into, &merge.checkpoint), &paths_of(merge.conflicts))?.to)
    }
}
