//! Source files that an agent writes where an ignore rule hides them, such as `src/lib/` under the rule `lib/`.

use std::path::{Path, PathBuf};

use super::names::{NameRules, is_safe_path};
use super::tree::TreeReader;
use super::{Checkpoint, LeftOutReason, Result, WorkingCopy};

impl WorkingCopy {
    /// Has `now` name the `patched` files that it lacks, and those that `earlier` named. A patch is written on purpose,
    /// unlike what a build leaves, so the user has to hear that it will not reach their folder.
    pub fn name_ignored_work(&self, now: &mut Checkpoint, earlier: &Checkpoint, patched: &[PathBuf]) -> Result<()> {
        let mut paths: Vec<String> = patched.iter().filter_map(|file| self.path_of(file)).collect();
        let named_before = earlier.left_out.iter().filter(|(_, reason)| **reason == LeftOutReason::Ignored);
        paths.extend(named_before.map(|(path, _)| path.clone()));

        let objects = self.store.objects()?;
        let mut held = TreeReader::new(&objects.repo, Some(now.tree));
        for path in paths {
            if held.entry(&path)?.is_none() && !now.leaves_out(&path) && !now.included.contains_key(&path) {
                now.left_out.insert(path, LeftOutReason::Ignored);
            }
        }
        Ok(())
    }

    /// `None` unless the file is in this copy.
    fn path_of(&self, file: &Path) -> Option<String> {
        let inside = dunce::canonicalize(file).ok()?;
        let names: Option<Vec<&str>> =
            inside.strip_prefix(self.folder()).ok()?.iter().map(|name| name.to_str()).collect();
        Some(names?.join("/")).filter(|path| is_safe_path(path, NameRules::HERE))
    }
}
