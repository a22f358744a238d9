//! A project's store, and making checkpoints in it.
//!
//! | In the store's folder | |
//! |---|---|
//! | `git/` | A bare repository with the objects |
//! | `kept/` | For each owner, a list of the objects that it keeps alive |
//! | `stat-caches/` | For each scanned folder, what its files hashed to |
//! | `applying.json` | The change that is being written to the project's folder |
//! | `locks/` | For each owner, the lock for deciding on its change |
//! | `copies/` | The working copies |
//! | `left-out/` | Files that were too large for a checkpoint, moved out of a copy before its reuse |

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use git2::{Config, Repository, RepositoryInitOptions};

use super::checkpoint::Origin;
use super::error::AtPath;
use super::lock::Lock;
use super::repository::{UserRepository, configure_library};
use super::scan::{Scan, ScanRequest};
use super::tree::{self, Difference};
use super::{Change, Checkpoint, ObjectId, Result, SizeLimits, disk, included};

/// Outranks the user's global attributes, which could otherwise choose how we diff and merge.
const NEUTRAL_ATTRIBUTES: &str = "* -text !diff !merge !filter !ident\n";

/// Enough to type a passphrase or touch a key. At night nobody does.
const SIGNING_TIME: Duration = Duration::from_secs(120);

/// The checkpoints and working copies of one project. It holds nothing open, and is cheap to clone.
#[derive(Clone, Debug)]
pub struct FileStore {
    pub(super) folder: PathBuf,
    pub(super) project: PathBuf,
    pub(super) limits: SizeLimits,
    data_folder: Option<PathBuf>,
    pub(super) codex_home: Option<PathBuf>,
    pub(super) signing_time: Duration,
}

/// The store's objects. None is removed while this exists.
pub(super) struct Objects {
    pub repo: Repository,
    _lock: Lock,
}

impl FileStore {
    /// Opens the store in `folder`, or makes it. No agent should be able to write there.
    pub fn open(folder: &Path, project: &Path) -> Result<Self> {
        super::blocking::assert_allowed();
        configure_library();
        fs::create_dir_all(folder.join("kept")).at(folder)?;
        let store = Self {
            folder: dunce::canonicalize(folder).at(folder)?,
            project: dunce::canonicalize(project).at(project)?,
            limits: SizeLimits::default(),
            data_folder: None,
            codex_home: None,
            signing_time: SIGNING_TIME,
        };
        let _creating = Lock::exclusive(&store.folder.join("create.lock"))?;
        let git = store.folder.join("git");
        // The attributes come last, so they show that nothing was cut off.
        let attributes = git.join("info/attributes");
        if !attributes.exists() {
            disk::remove(&git)?;
            Repository::init_opts(&git, RepositoryInitOptions::new().bare(true).external_template(false))?;
            disk::write_atomically(&attributes, NEUTRAL_ATTRIBUTES.as_bytes())?;
        }
        Ok(store)
    }

    /// Names the folders in which this program and Codex keep their state, since they may lie in the project. The first
    /// is never part of a checkpoint or a copy, and the second counts as ignored.
    pub fn with_state_folders(self, data_folder: &Path, codex_home: Option<&Path>) -> Self {
        let data_folder = dunce::canonicalize(data_folder).ok();
        let codex_home = codex_home.and_then(|home| dunce::canonicalize(home).ok());
        Self { data_folder, codex_home, ..self }
    }

    pub(super) fn is_our_data(&self, folder: &Path) -> bool {
        folder == self.folder || Some(folder) == self.data_folder.as_deref()
    }

    pub fn with_limits(self, limits: SizeLimits) -> Self {
        Self { limits, ..self }
    }

    /// How long Git may take to sign a commit.
    pub fn with_signing_time(self, signing_time: Duration) -> Self {
        Self { signing_time, ..self }
    }

    pub fn limits(&self) -> SizeLimits {
        self.limits
    }

    /// Whether the project's folder is in a Git repository.
    pub fn is_repository(&self) -> bool {
        UserRepository::find(&self.project).is_some()
    }

    /// Whether Git tracks any file in a folder, which need not have a store.
    pub fn holds_tracked_files(folder: &Path) -> bool {
        let repository = dunce::canonicalize(folder).ok().and_then(|folder| UserRepository::find(&folder));
        repository.is_some_and(|repository| !repository.tracked_paths().is_empty())
    }

    /// The first checkpoint of a run: the project's folder as it is now. What is ignored now stays ignored in all
    /// checkpoints that follow from this one.
    pub fn first_checkpoint(&self, owner: &str) -> Result<Checkpoint> {
        self.first_checkpoint_with(&self.objects()?, owner, Vec::new())
    }

    /// The project's folder as it is now, under the ignore rules of the run that `earlier` belongs to.
    pub fn checkpoint(&self, owner: &str, earlier: &Checkpoint) -> Result<Checkpoint> {
        self.checkpoint_of(&self.project, &[], owner, earlier)
    }

    /// Lets one more owner keep a checkpoint alive, such as a run that starts from another's result.
    pub fn keep(&self, owner: &str, checkpoint: &Checkpoint) -> Result<()> {
        let objects = self.objects()?;
        let origin = self.origin(&objects.repo, checkpoint)?;
        self.record(owner, checkpoint.origin, &[origin.tree.unwrap_or(checkpoint.tree), checkpoint.tree])
    }

    /// Whether both ends of a change are still in the store.
    pub fn holds(&self, change: &Change) -> Result<bool> {
        let objects = self.objects()?;
        let known = objects.repo.odb()?;
        Ok([&change.from, &change.to].iter().all(|end| known.exists(end.tree.0) && known.exists(end.origin.0)))
    }

    /// The bytes of a file in a checkpoint, if it has that file.
    pub fn read_file(&self, checkpoint: &Checkpoint, path: &str) -> Result<Option<Vec<u8>>> {
        let objects = self.objects()?;
        let entry = tree::TreeReader::new(&objects.repo, Some(checkpoint.tree)).file(path)?;
        entry.map(|entry| tree::read_blob(&objects.repo, Some(entry.id))).transpose()
    }

    /// `counted` are paths to take in even if they are ignored.
    pub(super) fn first_checkpoint_with(
        &self,
        objects: &Objects,
        owner: &str,
        mut counted: Vec<String>,
    ) -> Result<Checkpoint> {
        let include_rules = disk::read_users_text(&self.project.join(".worktreeinclude")).unwrap_or_default();
        let mut origin = Origin { include_rules, ..Origin::default() };
        if let Some(user) = UserRepository::find(&self.project) {
            self.link_packs_once(&user)?;
            objects.repo.odb()?.refresh()?;
            counted.extend(user.tracked_paths());
            origin.outer_rules = user.outer_rules();
            origin.head = user.head().map(|commit| ObjectId(commit.id()));
        }
        let request = ScanRequest { counted_paths: counted, ..ScanRequest::new(&self.project, &origin) };
        let mut scan = self.scan(&objects.repo, request)?;
        origin.tree = Some(scan.tree);
        origin.left_out = scan.left_out.clone();
        origin.ignore_files = std::mem::take(&mut scan.ignore_files);
        let candidates: Vec<String> = scan.ignored.iter().chain(scan.left_out.keys()).cloned().collect();
        origin.included = included::find(&self.project, &origin, &candidates);
        let stored = tree::write_blob(&objects.repo, &serde_json::to_vec(&origin).at(&self.folder)?)?;
        self.checkpoint_from_scan(owner, &self.project, scan, &origin, stored)
    }

    pub(super) fn checkpoint_of(
        &self,
        root: &Path,
        also_ignored: &[String],
        owner: &str,
        earlier: &Checkpoint,
    ) -> Result<Checkpoint> {
        let objects = self.objects()?;
        let origin = self.origin(&objects.repo, earlier)?;
        let mut scan = self.scan(&objects.repo, ScanRequest { also_ignored, ..ScanRequest::new(root, &origin) })?;
        // A `.env` that the set-up made is no agent's doing.
        scan.ignored.retain(|path| origin.included.contains(path) || !also_ignored.contains(path));
        self.checkpoint_from_scan(owner, root, scan, &origin, earlier.origin)
    }

    fn checkpoint_from_scan(
        &self,
        owner: &str,
        root: &Path,
        scan: Scan,
        origin: &Origin,
        stored_origin: ObjectId,
    ) -> Result<Checkpoint> {
        self.record(owner, stored_origin, &[origin.tree.unwrap_or(scan.tree), scan.tree])?;
        let included = included::hashes(root, &included::find(root, origin, &scan.ignored))?;
        Ok(Checkpoint { tree: scan.tree, origin: stored_origin, left_out: scan.left_out, included })
    }

    pub(super) fn origin(&self, repo: &Repository, checkpoint: &Checkpoint) -> Result<Origin> {
        serde_json::from_slice(repo.find_blob(checkpoint.origin.0)?.content()).at(&self.folder)
    }

    fn record(&self, owner: &str, origin: ObjectId, trees: &[ObjectId]) -> Result<()> {
        // The break in front ends a line that a kill has cut off.
        let lines: String = trees.iter().chain([&origin]).map(|id| format!("\n{id}")).collect();
        let path = self.owners_place("kept", owner)?;
        File::options().create(true).append(true).open(&path).at(&path)?.write_all(lines.as_bytes()).at(&path)
    }

    /// Named by a hash, so that any text will do as an owner.
    pub(super) fn owners_place(&self, section: &str, owner: &str) -> Result<PathBuf> {
        Ok(self.folder.join(section).join(ObjectId::of(owner.as_bytes())?.to_string()))
    }

    pub(super) fn objects(&self) -> Result<Objects> {
        let lock = Lock::shared(&self.folder.join("objects.lock"))?;
        Ok(Objects { repo: self.open_repo()?, _lock: lock })
    }

    /// One more handle, for a caller that already holds [`Objects`].
    pub(super) fn open_repo(&self) -> Result<Repository> {
        let repo = Repository::open_bare(self.folder.join("git"))?;
        repo.set_config(&Config::new()?)?;
        Ok(repo)
    }

    /// A handle whose writes are forgotten with it.
    pub(super) fn scratch_repo(&self) -> Result<Repository> {
        let repo = self.open_repo()?;
        tree::keep_writes_in_memory(&repo)?;
        Ok(repo)
    }
}

impl Objects {
    /// The files that a change touches. One that grew too large is missing from the tree, but it was not deleted.
    pub fn differences(&self, change: &Change) -> Result<Vec<Difference>> {
        let mut found = tree::differences(&self.repo, Some(change.from.tree), Some(change.to.tree))?;
        found.retain(|file| !change.from.leaves_out(&file.path) && !change.to.leaves_out(&file.path));
        Ok(found)
    }
}
