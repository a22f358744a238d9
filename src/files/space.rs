//! The space that a store takes, and freeing it.
//!
//! A store begins with hard links to the packs of the user's repository. They take no space of their own, spare us
//! storing every file again, and stay when the user prunes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use git2::{ErrorCode, ObjectType, Odb, OdbLookupFlags, Oid, Repository};

use super::error::AtPath;
use super::lock::Lock;
use super::repository::UserRepository;
use super::{FileStore, Result, disk, replacing, stat_cache};

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpaceInUse {
    pub checkpoints: u64,
    pub copies: u64,
}

impl FileStore {
    /// This walks every working copy, so it can take seconds.
    pub fn space_in_use(&self) -> Result<SpaceInUse> {
        let orphans: u64 = self.orphaned_packs()?.iter().map(|file| disk::size(file)).sum();
        let sections = ["git", "kept", "stat-caches", "left-out"];
        let all: u64 = sections.iter().map(|section| disk::size(&self.folder.join(section))).sum();
        let checkpoints = all.saturating_sub(disk::size(&self.packs_folder())) + orphans;
        Ok(SpaceInUse { checkpoints, copies: disk::size(&self.folder.join("copies")) })
    }

    /// Gives up an owner's checkpoints and working copies. [`Self::remove_unused_checkpoints`] then frees the space.
    pub fn release(&self, owner: &str) -> Result<()> {
        self.release_copies(owner)?;
        disk::remove(&self.owners_place("left-out", owner)?)?;
        disk::remove(&self.owners_place("locks", owner)?)?;
        disk::remove(&self.owners_place("kept", owner)?)
    }

    /// Removes all that no owner keeps. It waits for other calls to end, and they wait for it.
    pub fn remove_unused_checkpoints(&self) -> Result<()> {
        let _alone = Lock::exclusive(&self.folder.join("objects.lock"))?;
        let live = self.live_objects(&self.open_repo()?)?;
        // The caches go first: after a kill, none may name an object that is gone.
        for cache in disk::children(&self.folder.join("stat-caches"))? {
            stat_cache::save(&cache, stat_cache::load(&cache).into_iter().filter(|(_, id)| live.contains(&id.0)))?;
        }
        self.remove_orphaned_packs(&live)?;
        for folder in disk::children(&self.folder.join("git/objects"))? {
            let start = name_of(&folder);
            if start.to_string_lossy().starts_with("tmp") {
                disk::remove(&folder)?;
            } else if start.len() == 2 {
                for file in disk::children(&folder)? {
                    let id = Oid::from_str(&format!("{}{}", start.display(), name_of(&file).display()));
                    if !id.is_ok_and(|id| live.contains(&id)) {
                        disk::remove(&file)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn live_objects(&self, repo: &Repository) -> Result<HashSet<Oid>> {
        let mut live: HashSet<Oid> = self.objects_being_applied()?.into_iter().map(|id| id.0).collect();
        let mut trees = Vec::new();
        for list in disk::children(&self.folder.join("kept"))? {
            let text = disk::if_present(fs::read_to_string(&list)).at(&list)?.unwrap_or_default();
            for id in text.lines().filter(|line| line.len() == 40).flat_map(Oid::from_str) {
                match repo.odb()?.read_header(id) {
                    Ok((_, ObjectType::Tree)) if live.insert(id) => trees.push(id),
                    Ok(_) => _ = live.insert(id),
                    // It was kept only after it had been removed.
                    Err(error) if error.code() == ErrorCode::NotFound => {}
                    Err(error) => return Err(error.into()),
                }
            }
        }
        while let Some(tree) = trees.pop() {
            for entry in &repo.find_tree(tree)? {
                if live.insert(entry.id()) && entry.kind() == Some(ObjectType::Tree) {
                    trees.push(entry.id());
                }
            }
        }
        Ok(live)
    }

    fn packs_folder(&self) -> PathBuf {
        self.folder.join("git/objects/pack")
    }

    /// Later packs mostly repeat the first ones, so they are not linked.
    pub(super) fn link_packs_once(&self, user: &UserRepository) -> Result<()> {
        if disk::children(&self.packs_folder())?.is_empty() {
            link_packs(&user.objects_folder().join("pack"), &self.packs_folder())?;
        }
        Ok(())
    }

    /// The files of linked packs that the user's repository has dropped, so that their space is now ours.
    fn orphaned_packs(&self) -> Result<Vec<PathBuf>> {
        let originals = UserRepository::find(&self.project).map(|user| user.objects_folder().join("pack"));
        let mut files = disk::children(&self.packs_folder())?;
        files.retain(|file| !originals.as_ref().is_some_and(|folder| folder.join(name_of(file)).exists()));
        Ok(files)
    }

    fn remove_orphaned_packs(&self, live: &HashSet<Oid>) -> Result<()> {
        let orphans = self.orphaned_packs()?;
        if orphans.is_empty() {
            return Ok(());
        }
        if let Some(user) = UserRepository::find(&self.project) {
            link_packs(&user.objects_folder().join("pack"), &self.packs_folder())?;
        }
        // libgit2 writes no object that it already sees. So what only the orphans hold goes into a second folder of
        // objects, which has the other packs alone, and from there into ours.
        let rescue = self.folder.join("git/rescue");
        disk::remove(&rescue)?;
        link_packs(&self.packs_folder(), &rescue.join("objects/pack"))?;
        orphans.iter().try_for_each(|file| disk::remove(&rescue.join("objects/pack").join(name_of(file))))?;
        Repository::init_bare(&rescue)?;
        copy_missing_objects(&self.open_repo()?.odb()?, &Repository::open_bare(&rescue)?.odb()?, live)?;
        for folder in disk::children(&rescue.join("objects"))?.iter().filter(|folder| name_of(folder).len() == 2) {
            let target = self.folder.join("git/objects").join(name_of(folder));
            fs::create_dir_all(&target).at(&target)?;
            for file in disk::children(folder)? {
                if !target.join(name_of(&file)).exists() {
                    replacing::rename(&file, &target.join(name_of(&file))).at(&file)?;
                }
            }
        }
        disk::remove(&rescue)?;
        orphans.iter().try_for_each(|file| disk::remove(file))
    }
}

fn name_of(path: &Path) -> OsString {
    path.file_name().unwrap_or_default().to_owned()
}

fn copy_missing_objects(source: &Odb, target: &Odb, ids: &HashSet<Oid>) -> Result<()> {
    for id in ids.iter().filter(|id| !target.exists_ext(**id, OdbLookupFlags::NO_REFRESH)) {
        let object = source.read(*id)?;
        target.write(object.kind(), object.data())?;
    }
    Ok(())
}

/// Where linking fails, such as across drives, the files are simply stored again. A partial clone's packs are passed
/// over, since they hold trees without their files.
fn link_packs(source: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(target).at(target)?;
    for index in disk::children(source)?.iter().filter(|file| file.extension().is_some_and(|ending| ending == "idx")) {
        if index.with_extension("promisor").exists() {
            continue;
        }
        // The index makes a pack visible, so it comes second.
        for file in [index.with_extension("pack"), index.clone()] {
            let link = target.join(name_of(&file));
            if fs::hard_link(&file, &link).is_err() && !link.exists() {
                break;
            }
        }
    }
    Ok(())
}
