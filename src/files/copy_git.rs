//! Makes a working copy a Git checkout of its own, with the history of the user's repository.
//!
//! The new `.git` borrows the user's objects, and shares nothing that can be written. Nothing is
//! registered in the user's repository, as `git worktree` would do.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::UNIX_EPOCH;

use git2::build::CheckoutBuilder;
use git2::{Commit, ConfigLevel, Index, IndexEntry, IndexEntryExtendedFlag, IndexEntryFlag, IndexTime};
use git2::{Repository, RepositoryInitOptions};

use super::error::AtPath;
use super::merge::path_of;
use super::names::{OWN_FOLDER, is_within, join, parents};
use super::repository::UserRepository;
use super::tree::{self, Difference, Mode, TreeReader};
use super::{Checkpoint, FileStore, ObjectId, Result, disk, filters, parallel};

/// Settings that say how files are checked out and who commits. None of them names a program.
const COPIED_SETTINGS: [&str; 6] =
    ["core.autocrlf", "core.eol", "core.filemode", "core.symlinks", "user.name", "user.email"];

/// Replaces the `.git` in `root`, whose project folder holds `files`. `head` is the commit that the run began at.
pub(super) fn make_checkout(
    store: &FileStore,
    user: &UserRepository,
    head: Option<ObjectId>,
    root: &Path,
    files: &Checkpoint,
) -> Result<()> {
    // That commit is gone if the user has rewritten the history and pruned since.
    let head = head.and_then(|head| user.repo.find_commit(head.0).ok()).or_else(|| user.head());
    let repo = init(store, user, head.as_ref(), root)?;
    let Some(head) = head else { return Ok(()) };
    let head_tree = ObjectId(head.tree_id());
    // Opened on its own, an index does not look up the object of each entry that is added.
    let mut index = Index::open(&root.join(".git/index"))?;
    index.read_tree(&repo.find_tree(head_tree.0)?)?;
    if !user.prefix.is_empty() {
        index.write()?;
        check_out_surroundings(&repo, &index, head_tree, root, user)?;
        index.read(true)?;
    }
    let committed = match user.prefix.as_str() {
        "" => Some(head_tree),
        prefix => TreeReader::new(&repo, Some(head_tree)).entry(prefix)?.map(|entry| entry.id),
    };
    let differences = tree::differences(&repo, committed, Some(files.tree))?;
    mark_unchanged_files(&repo, &mut index, root, user, &differences, files)?;
    index.write()?;

    let is_submodule = |file: &&Difference| file.old.is_some_and(|old| old.mode == Mode::Submodule);
    let mut stored = TreeReader::new(&repo, Some(files.tree));
    for submodule in differences.iter().filter(is_submodule) {
        let path = join(&user.prefix, &submodule.path);
        let folder = stored.entry(&submodule.path)?;
        let original = UserRepository::find(&user.root.join(&path)).filter(|found| found.prefix.is_empty());
        match (folder, original) {
            (Some(folder), Some(original)) if folder.mode == Mode::Folder => {
                let files = Checkpoint { tree: folder.id, left_out: Default::default(), ..files.clone() };
                make_checkout(store, &original, None, &root.join(&path), &files)?;
            }
            // Git expects an empty folder for a submodule that is not checked out.
            (None, _) => disk::make_parents(root, &join(&path, "file"))?,
            _ => {}
        }
    }
    Ok(())
}

fn init(store: &FileStore, user: &UserRepository, head: Option<&Commit>, root: &Path) -> Result<Repository> {
    let git = root.join(".git");
    disk::remove(&git)?;
    let repo = Repository::init_opts(root, RepositoryInitOptions::new().external_template(false))?;
    let users_settings = user.repo.config()?;
    let mut settings = repo.config()?.open_level(ConfigLevel::Local)?;
    for name in COPIED_SETTINGS {
        if let Ok(value) = users_settings.get_string(name) {
            settings.set_str(name, &value)?;
        }
    }
    // A copy lies deeper than most projects, and Windows limits a path's length unless Git is told otherwise.
    settings.set_bool("core.longpaths", true)?;
    let write = |name: &str, text: &str| disk::write_atomically(&git.join(name), text.as_bytes());
    write("objects/info/alternates", &format!("{}\n", user.objects_folder().display()))?;
    let read = |name: &str| disk::read_text(&user.repo.commondir().join(name));
    write("info/exclude", &format!("{}\n{OWN_FOLDER}/\n", read("info/exclude").unwrap_or_default()))?;
    for name in ["shallow", "info/attributes"] {
        if let Some(text) = read(name) {
            write(name, &text)?;
        }
    }

    // One file for all branches and tags, of which there can be thousands.
    let mut packed = String::new();
    for reference in user.repo.references()?.flatten() {
        let is_history = reference.is_branch() || reference.is_tag() || reference.is_remote();
        if let (true, Ok(name), Some(target)) = (is_history, reference.name(), reference.target()) {
            packed += &format!("{target} {name}\n");
        }
    }
    write("packed-refs", &packed)?;

    let repo = Repository::open(root)?;
    // For this handle alone, since Git in the sandbox cannot read the store.
    repo.odb()?.add_disk_alternate(&store.folder.join("git/objects").to_string_lossy())?;
    match (user.repo.find_reference("HEAD")?.symbolic_target()?, head) {
        (Some(branch), head) => {
            if let Some(head) = head {
                repo.reference(branch, head.id(), true, "working copy")?;
            }
            repo.reference_symbolic("HEAD", branch, true, "working copy")?;
        }
        (None, Some(head)) => repo.set_head_detached(head.id())?,
        (None, None) => {}
    }
    Ok(repo)
}

/// Checks out, as committed, what lies around a project that is a subfolder. Its build may well need that.
fn check_out_surroundings(
    repo: &Repository,
    index: &Index,
    head_tree: ObjectId,
    root: &Path,
    user: &UserRepository,
) -> Result<()> {
    let prefix = user.prefix.as_str();
    let is_sparse = is_sparse(user);
    let mut committed = TreeReader::new(repo, Some(head_tree));
    let mut paths = HashSet::new();
    for folder in [""].into_iter().chain(parents(prefix)) {
        if !is_sparse {
            paths.extend(committed.folder(folder)?.keys().map(|name| join(folder, name)));
        }
        for child in disk::children(&root.join(folder))? {
            let path = join(folder, &child.file_name().unwrap_or_default().to_string_lossy());
            if !paths.contains(&path) && path != ".git" && !is_within(prefix, &path) {
                disk::remove(&child)?;
            }
        }
    }
    paths.retain(|path| !is_within(prefix, path));
    if is_sparse {
        // The rest can be vast, and a partial clone does not even have it.
        let around = index.iter().map(|entry| path_of(&entry)).filter(|path| !is_within(path, prefix));
        paths.extend(around.filter(|path| has_file(&user.root, path)));
    }
    if paths.is_empty() {
        return Ok(());
    }
    let mut checkout = CheckoutBuilder::new();
    checkout.force().remove_untracked(true).disable_pathspec_match(true);
    for path in paths {
        checkout.path(path)?;
    }
    Ok(repo.checkout_head(Some(&mut checkout))?)
}

fn is_sparse(user: &UserRepository) -> bool {
    user.repo.config().and_then(|config| config.get_bool("core.sparseCheckout")).unwrap_or(false)
}

fn has_file(root: &Path, path: &str) -> bool {
    fs::symlink_metadata(root.join(path)).is_ok()
}

/// Notes in the index which files are as committed. In the sandbox Git cannot write its index, so without this every
/// `git status` would read all files and run their filters.
fn mark_unchanged_files(
    repo: &Repository,
    index: &mut Index,
    root: &Path,
    user: &UserRepository,
    differences: &[Difference],
    files: &Checkpoint,
) -> Result<()> {
    let prefix = user.prefix.as_str();
    let is_sparse = is_sparse(user);
    let differing: HashMap<String, &Difference> =
        differences.iter().map(|file| (join(prefix, &file.path), file)).collect();
    let mut unchanged = Vec::new();
    for mut entry in index.iter().collect::<Vec<_>>() {
        let path = path_of(&entry);
        let difference = differing.get(&path);
        let is_left_out = difference.is_some_and(|file| file.new.is_none() && files.leaves_out(&file.path));
        if is_left_out || (is_sparse && !has_file(&user.root, &path) && !has_file(root, &path)) {
            // Otherwise Git would show the file as deleted.
            entry.flags |= IndexEntryFlag::EXTENDED.bits();
            entry.flags_extended |= IndexEntryExtendedFlag::SKIP_WORKTREE.bits();
            index.add(&entry)?;
            continue;
        }
        match difference {
            None if is_within(&path, prefix) => unchanged.push((path, entry)),
            Some(file) if filters::differs_only_by_checkout(repo, &path, file)? => unchanged.push((path, entry)),
            _ => {}
        }
    }
    let paths: Vec<&str> = unchanged.iter().map(|(path, _)| path.as_str()).collect();
    let stats = parallel::map(&paths, || Ok(()), |(), path| Ok(fs::symlink_metadata(root.join(path)).ok()))?;
    for ((path, mut entry), metadata) in unchanged.into_iter().zip(stats) {
        if let Some(metadata) = metadata {
            fill_in_stat(&mut entry, &metadata).at(Path::new(&path))?;
            index.add(&entry)?;
        }
    }
    Ok(())
}

/// Git keeps the low 32 bits of each number.
fn fill_in_stat(entry: &mut IndexEntry, metadata: &Metadata) -> std::io::Result<()> {
    let index_time = |time: std::time::SystemTime| {
        let time = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        IndexTime::new(time.as_secs() as i32, time.subsec_nanos())
    };
    entry.file_size = metadata.len() as u32;
    entry.mtime = index_time(metadata.modified()?);
    #[cfg(windows)]
    {
        entry.ctime = index_time(metadata.created()?);
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        entry.ctime = IndexTime::new(metadata.ctime() as i32, metadata.ctime_nsec() as u32);
        entry.dev = metadata.dev() as u32;
        entry.ino = metadata.ino() as u32;
        entry.uid = metadata.uid();
        entry.gid = metadata.gid();
    }
    Ok(())
}
