//! The ignored files that a working copy needs too: those in `.worktreeinclude`, and Codex's own configuration.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::checkpoint::Origin;
use super::error::AtPath;
use super::names::{NameRules, is_safe_path, is_within, join, split};
use super::replacing::when_unlocked;
use super::setup::is_dependency_folder;
use super::tree::Mode;
use super::{FileStore, ObjectId, Result, disk, ignore_rules};
use crate::base::paths::plain;

const ALWAYS_INCLUDED: &str = "/.codex/\n/.agents/\nAGENTS.md\nAGENTS.override.md\n";

/// Every checkpoint reads the included files, so only this many and only small ones are watched for changes.
const MOST_WATCHED_FILES: usize = 200;
const MOST_WATCHED_BYTES: u64 = 1 << 20;

/// The included files and folders among `candidates`, or inside them.
pub(super) fn find(root: &Path, origin: &Origin, candidates: &[String]) -> Vec<String> {
    let matcher = ignore_rules::matcher(&format!("{ALWAYS_INCLUDED}{}", origin.include_rules));
    let mut found = Vec::new();
    let mut candidates = candidates.to_vec();
    while let Some(path) = candidates.pop() {
        let place = root.join(&path);
        let is_folder = disk::is_folder(&place);
        if !is_safe_path(&path, NameRules::HERE) || (is_folder && is_python_environment(&place)) {
            continue;
        }
        // An ignored folder can be huge, so it is searched only if a rule names something in it.
        let mut patterns = origin.include_rules.lines().map(|line| line.trim_start_matches('/'));
        if matcher.matched_path_or_any_parents(&path, is_folder).is_ignore() {
            found.push(path);
        } else if is_folder && patterns.any(|pattern| is_within(pattern, &path)) {
            candidates.extend(paths_in(root, &path));
        }
    }
    found.sort();
    found
}

fn paths_in(root: &Path, folder: &str) -> Vec<String> {
    let children = disk::children(&root.join(folder)).unwrap_or_default();
    let mut paths: Vec<_> =
        children.iter().filter_map(|child| Some(join(folder, child.file_name()?.to_str()?))).collect();
    paths.sort();
    paths
}

/// Such an environment names the project's path, so a copy of it would run the original's code.
fn is_python_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").exists() || folder.join("conda-meta").exists()
}

pub(super) fn hashes(root: &Path, included: &[String]) -> Result<BTreeMap<String, ObjectId>> {
    let mut hashes = BTreeMap::new();
    let mut waiting = std::collections::VecDeque::from(included.to_vec());
    while hashes.len() < MOST_WATCHED_FILES
        && let Some(path) = waiting.pop_front()
    {
        let place = root.join(&path);
        let Ok(metadata) = fs::symlink_metadata(&place) else { continue };
        if metadata.is_dir() && !is_dependency_folder(split(&path).1) {
            waiting.extend(paths_in(root, &path));
        } else if metadata.is_file()
            && metadata.len() <= MOST_WATCHED_BYTES
            && let Ok(content) = fs::read(&place)
        {
            hashes.insert(path, ObjectId::of(&content)?);
        }
    }
    Ok(hashes)
}

/// Copies a file or folder of the project to the same path in a working copy, in place of what is there.
pub(super) fn copy_into(store: &FileStore, copy: &Path, path: &str) -> Result<()> {
    disk::make_parents(copy, path)?;
    disk::remove(&copy.join(path))?;
    copy_recursively(store, copy, Path::new(path))
}

fn copy_recursively(store: &FileStore, copy: &Path, path: &Path) -> Result<()> {
    let project = &store.project;
    let source = project.join(path);
    let target = copy.join(path);
    let Some(metadata) = disk::metadata(&source)? else { return Ok(()) };
    if metadata.is_file() {
        when_unlocked(|| fs::copy(&source, &target)).at(&source)?;
    } else if metadata.is_symlink() {
        // A link into the project has to lead into the copy, or the copy would use the original's code.
        let destination = fs::read_link(&source).at(&source)?;
        let destination = match Path::new(&plain(&destination)).strip_prefix(plain(project)) {
            Ok(inside) => copy.join(inside),
            Err(_) => destination,
        };
        // Package managers link folders by junctions, which unlike symbolic links need no special right.
        #[cfg(windows)]
        if source.is_dir() {
            return junction::create(target.with_file_name("").join(destination), &target).at(&target);
        }
        disk::create(&target, Mode::Link, destination.as_os_str().as_encoded_bytes()).at(&target)?;
    } else if metadata.is_dir() && !is_python_environment(&source) && !store.is_our_data(&source) {
        fs::create_dir(&target).at(&target)?;
        for child in disk::children(&source)? {
            copy_recursively(store, copy, &path.join(child.file_name().unwrap_or_default()))?;
        }
    }
    Ok(())
}
