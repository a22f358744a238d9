//! Reading the user's own repository.

use std::path::{Path, PathBuf};
use std::sync::Once;

use git2::{Commit, ObjectFormat, Repository, TreeWalkMode, TreeWalkResult};

use super::checkpoint::OuterRules;
use super::disk;
use super::names::{join, parents};

pub(super) struct UserRepository {
    pub repo: Repository,
    /// The top of its checkout.
    pub root: PathBuf,
    /// The way from there to the project's folder. Empty unless the project is a subfolder.
    pub prefix: String,
}

impl UserRepository {
    /// The repository that the folder belongs to. One that ignores the whole folder does not count.
    pub fn find(project: &Path) -> Option<Self> {
        configure_library();
        let repo = Repository::discover(project).ok()?;
        let root = dunce::canonicalize(repo.workdir()?).ok()?;
        let names: Option<Vec<&str>> = project.strip_prefix(&root).ok()?.iter().map(|name| name.to_str()).collect();
        let found = Self { repo, prefix: names?.join("/"), root };
        let is_ignored = !found.prefix.is_empty() && found.repo.is_path_ignored(&found.prefix).ok()?;
        if (is_ignored && found.tracked_paths().is_empty()) || found.repo.object_format() != ObjectFormat::Sha1 {
            return None;
        }
        Some(found)
    }

    pub fn head(&self) -> Option<Commit<'_>> {
        self.repo.head().ok()?.peel_to_commit().ok()
    }

    pub fn objects_folder(&self) -> PathBuf {
        self.repo.commondir().join("objects")
    }

    /// The tracked files of the project, counted from its folder.
    pub fn tracked_paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        if let Ok(index) = self.repo.index() {
            paths.extend(index.iter().filter_map(|entry| String::from_utf8(entry.path).ok()));
        } else if let Some(tree) = self.head().and_then(|commit| commit.tree().ok()) {
            // libgit2 reads neither a split nor a sparse index.
            let _ = tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
                paths.extend(entry.name().map(|name| format!("{folder}{name}")));
                TreeWalkResult::Ok
            });
        }
        if self.prefix.is_empty() {
            return paths;
        }
        let prefix = format!("{}/", self.prefix);
        paths.iter().filter_map(|path| Some(path.strip_prefix(&prefix)?.to_owned())).collect()
    }

    /// The user's global rules, the repository's `info/exclude`, and each `.gitignore` above the project's folder.
    pub fn outer_rules(&self) -> Vec<OuterRules> {
        let configured = self.repo.config().and_then(|config| config.get_path("core.excludesFile")).ok();
        let global = configured.or_else(ignore::gitignore::gitconfig_excludes_path);
        let mut files: Vec<(PathBuf, &str)> = Vec::new();
        // The global file is often a link into a folder of dotfiles.
        files.extend(global.and_then(|file| dunce::canonicalize(file).ok()).map(|file| (file, self.prefix.as_str())));
        files.push((self.repo.commondir().join("info/exclude"), &self.prefix));
        if !self.prefix.is_empty() {
            for folder in [""].into_iter().chain(parents(&self.prefix)) {
                let way_down = self.prefix[folder.len()..].trim_start_matches('/');
                files.push((self.root.join(join(folder, ".gitignore")), way_down));
            }
        }
        let read = |(file, way_down): (PathBuf, &str)| {
            Some(OuterRules { way_down: way_down.to_owned(), text: disk::read_text(&file)? })
        };
        files.into_iter().filter_map(read).collect()
    }
}

/// Sets libgit2's options for the whole process. Call it before any other use of that library.
pub(super) fn configure_library() {
    static CONFIGURED: Once = Once::new();
    // SAFETY: no thread uses libgit2 before this has returned.
    CONFIGURED.call_once(|| unsafe {
        // Like Git, we rely on zlib's checksum when reading an object. Hashing it again would slow every checkout.
        git2::opts::strict_hash_verification(false);
        // Older versions of Git mark a partial clone in this way. It only says that objects may be missing.
        git2::opts::set_extensions(&["partialclone"]).expect("the name has no NUL");
    });
}
