//! Reads a folder into the store: lists it, leaves out what is too large, stores what changed, and writes the trees.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use git2::Repository;

use super::checkpoint::Origin;
use super::error::AtPath;
use super::ignore_rules::IgnoreRules;
use super::names::{NameRules, OWN_FOLDER, TEMPORARY_PREFIX, is_safe_path, is_within, join, split};
use super::repository::UserRepository;
use super::setup::is_private_cache;
use super::size_limits::{SizedFile, choose_left_out, space_for};
use super::stat_cache::{self, FileKeys, StatCache};
use super::tree::{self, Entry, Mode, TreeReader};
use super::{FileStore, LeftOutReason, ObjectId, Result, disk, parallel};

pub(super) struct ScanRequest<'a> {
    pub root: &'a Path,
    pub origin: &'a Origin,
    /// The files of this tree count even if they are ignored.
    pub counted_tree: Option<ObjectId>,
    /// So do these.
    pub counted_paths: Vec<String>,
    pub also_ignored: &'a [String],
    /// Files that we have just written, and need not read again.
    pub just_written: HashMap<String, ObjectId>,
}

impl<'a> ScanRequest<'a> {
    pub fn new(root: &'a Path, origin: &'a Origin) -> Self {
        Self {
            root,
            origin,
            counted_tree: origin.tree,
            counted_paths: Vec::new(),
            also_ignored: &[],
            just_written: HashMap::new(),
        }
    }

    fn is_first(&self) -> bool {
        self.origin.tree.is_none()
    }
}

pub(super) struct Scan {
    pub tree: ObjectId,
    pub left_out: BTreeMap<String, LeftOutReason>,
    /// The outermost of all that was passed over: ignored files and folders, each `.git`, pipes and the like.
    pub ignored: Vec<String>,
    /// The folders that hold no file of the tree, innermost first.
    pub empty_folders: Vec<String>,
    pub ignore_files: BTreeMap<String, String>,
}

struct FoundFile {
    path: String,
    mode: Mode,
    size: u64,
    cache_key: Option<u64>,
    id: Option<ObjectId>,
    is_ignored: bool,
}

struct FoundFolder {
    path: String,
    /// Those of the folder above.
    rules: IgnoreRules,
    is_ignored: bool,
}

#[derive(Default)]
struct Listing {
    path: String,
    files: Vec<FoundFile>,
    folders: Vec<FoundFolder>,
    passed_over: Vec<String>,
    left_out: Vec<(String, LeftOutReason)>,
    ignore_file: Option<String>,
}

struct Scanner<'a> {
    store: &'a FileStore,
    repo: &'a Repository,
    request: ScanRequest<'a>,
    counted_tree: TreeReader<'a>,
    cache: StatCache,
    began: SystemTime,
    left_out: BTreeMap<String, LeftOutReason>,
    ignored: Vec<String>,
}

impl FileStore {
    pub(super) fn scan(&self, repo: &Repository, mut request: ScanRequest) -> Result<Scan> {
        request.counted_paths.sort();
        let cache_path = self.stat_cache_path(request.root);
        let mut scanner = Scanner {
            store: self,
            repo,
            counted_tree: TreeReader::new(repo, request.counted_tree),
            request,
            cache: stat_cache::load(&cache_path),
            began: SystemTime::now(),
            left_out: BTreeMap::new(),
            ignored: Vec::new(),
        };
        let mut listings = scanner.list_all()?;
        scanner.keep_to_the_total(&mut listings)?;
        scanner.store_files(&mut listings)?;
        scanner.write_trees(listings, &cache_path)
    }

    pub(super) fn stat_cache_path(&self, root: &Path) -> PathBuf {
        self.folder.join("stat-caches").join(format!("{:016x}", stat_cache::key_of(root)))
    }
}

impl Scanner<'_> {
    /// Every folder's listing, each after that of its parent.
    fn list_all(&mut self) -> Result<Vec<Listing>> {
        let rules = IgnoreRules::outside_the_project(self.request.origin);
        let also_ignored: HashSet<&str> = self.request.also_ignored.iter().map(String::as_str).collect();
        let mut level = vec![FoundFolder { path: String::new(), rules, is_ignored: false }];
        let mut listings = Vec::new();
        while !level.is_empty() {
            let lister = Lister {
                store: self.store,
                request: &self.request,
                also_ignored: &also_ignored,
                cache: &self.cache,
                began: self.began,
            };
            let listed = parallel::map(&level, || Ok(()), |(), folder| lister.list_or_leave_out(folder))?;
            level.clear();
            for mut listing in listed {
                self.sort_out(&mut listing)?;
                level.append(&mut listing.folders);
                listings.push(listing);
            }
        }
        Ok(listings)
    }

    /// Takes out of a listing what is ignored and not counted, and what is too large.
    fn sort_out(&mut self, listing: &mut Listing) -> Result<()> {
        let is_repository = listing.passed_over.iter().any(|path| split(path).1 == ".git");
        if is_repository && self.request.is_first() && !listing.path.is_empty() {
            self.count_nested_repository(&listing.path);
        }
        self.ignored.append(&mut listing.passed_over);
        self.left_out.extend(listing.left_out.drain(..));
        for file in std::mem::take(&mut listing.files) {
            if file.is_ignored && !self.is_counted(&file.path)? {
                self.ignored.push(file.path);
            } else if file.size > self.store.limits.file_bytes {
                self.left_out.insert(file.path, LeftOutReason::FileTooLarge);
            } else {
                listing.files.push(file);
            }
        }
        for folder in std::mem::take(&mut listing.folders) {
            if folder.is_ignored && !self.is_counted(&folder.path)? {
                self.ignored.push(folder.path);
            } else {
                listing.folders.push(folder);
            }
        }
        Ok(())
    }

    fn count_nested_repository(&mut self, folder: &str) {
        let nested = UserRepository::find(&self.request.root.join(folder));
        let tracked = nested.map(|nested| nested.tracked_paths()).unwrap_or_default();
        self.request.counted_paths.extend(tracked.iter().map(|path| join(folder, path)));
        self.request.counted_paths.sort();
    }

    /// Whether the path is a counted file, or a folder that holds one.
    fn is_counted(&mut self, path: &str) -> Result<bool> {
        let paths = &self.request.counted_paths;
        let inside = format!("{path}/");
        let first_inside = paths.get(paths.partition_point(|other| *other < inside));
        if first_inside.is_some_and(|other| other.starts_with(&inside)) {
            return Ok(true);
        }
        Ok(paths.binary_search_by(|other| other.as_str().cmp(path)).is_ok() || self.counted_tree.entry(path)?.is_some())
    }

    fn keep_to_the_total(&mut self, listings: &mut [Listing]) -> Result<()> {
        let files = || listings.iter().flat_map(|listing| &listing.files);
        let total: u64 = files().map(|file| space_for(file.size)).sum();
        if total <= self.store.limits.total_bytes {
            return Ok(());
        }
        let mut sized = Vec::new();
        for file in files() {
            let is_counted = self.is_counted(&file.path)?;
            sized.push(SizedFile { path: file.path.clone(), space: space_for(file.size), is_counted });
        }
        let chosen = choose_left_out(&sized, total - self.store.limits.total_bytes);
        for listing in listings {
            listing.files.retain(|file| !chosen.iter().any(|place| is_within(&file.path, place)));
        }
        self.left_out.extend(chosen.into_iter().map(|place| (place, LeftOutReason::TotalTooLarge)));
        Ok(())
    }

    /// Gives each file that can be read its ID.
    fn store_files(&mut self, listings: &mut [Listing]) -> Result<()> {
        let all = listings.iter_mut().flat_map(|listing| &mut listing.files);
        let unknown: Vec<&mut FoundFile> = all.filter(|file| file.id.is_none()).collect();
        let store = self.store;
        let root = self.request.root;
        let outcomes = parallel::map(
            &unknown,
            || store.open_repo(),
            |repo, file| match disk::read(&root.join(&file.path), file.mode) {
                Ok(content) => tree::write_blob(repo, &content).map(Ok),
                Err(error) => Ok(Err(error.kind())),
            },
        )?;
        for (file, outcome) in unknown.into_iter().zip(outcomes) {
            match outcome {
                Ok(id) => file.id = Some(id),
                Err(ErrorKind::NotFound) => {}
                Err(_) => _ = self.left_out.insert(file.path.clone(), LeftOutReason::Unreadable),
            }
        }
        Ok(())
    }

    fn write_trees(self, listings: Vec<Listing>, cache_path: &Path) -> Result<Scan> {
        let mut records = Vec::with_capacity(self.cache.len());
        let mut subtrees: HashMap<&str, Vec<(&str, Entry)>> = HashMap::new();
        let mut empty_folders = Vec::new();
        let mut root_tree = None;
        for listing in listings.iter().rev() {
            let mut entries = subtrees.remove(listing.path.as_str()).unwrap_or_default();
            for file in &listing.files {
                let Some(id) = file.id else { continue };
                entries.push((split(&file.path).1, Entry { mode: file.mode, id }));
                records.extend(file.cache_key.map(|key| (key, id)));
            }
            if entries.is_empty() && !listing.path.is_empty() {
                empty_folders.push(listing.path.clone());
                continue;
            }
            let key = stat_cache::key_of(&entries);
            let id = match self.cache.get(&key) {
                Some(id) => *id,
                None => write_tree(self.repo, &entries)?,
            };
            records.push((key, id));
            let (parent, name) = split(&listing.path);
            subtrees.entry(parent).or_default().push((name, Entry { mode: Mode::Folder, id }));
            root_tree = Some(id);
        }
        if records.iter().any(|(key, _)| !self.cache.contains_key(key)) {
            // Windows may refuse while another scan reads the cache. The old one is still right, only slower.
            let _ = stat_cache::save(cache_path, records);
        }
        let ignore_files = listings.into_iter().filter_map(|listing| Some((listing.path, listing.ignore_file?)));
        Ok(Scan {
            tree: root_tree.expect("the root is listed first, and so written last"),
            left_out: self.left_out,
            ignored: self.ignored,
            empty_folders,
            ignore_files: ignore_files.collect(),
        })
    }
}

fn write_tree(repo: &Repository, entries: &[(&str, Entry)]) -> Result<ObjectId> {
    let mut builder = repo.treebuilder(None)?;
    for (name, entry) in entries {
        builder.insert(*name, entry.id.0, entry.mode as i32)?;
    }
    Ok(ObjectId(builder.write()?))
}

/// The part of a scan that runs on several threads.
struct Lister<'a> {
    store: &'a FileStore,
    request: &'a ScanRequest<'a>,
    also_ignored: &'a HashSet<&'a str>,
    cache: &'a StatCache,
    began: SystemTime,
}

impl Lister<'_> {
    fn list_or_leave_out(&self, folder: &FoundFolder) -> Result<Listing> {
        match self.list(folder) {
            Ok(listing) => Ok(listing),
            Err(error) if folder.path.is_empty() => Err(error).at(self.request.root),
            Err(error) => {
                let mut listing = Listing { path: folder.path.clone(), ..Listing::default() };
                if error.kind() != ErrorKind::NotFound {
                    listing.left_out.push((folder.path.clone(), LeftOutReason::Unreadable));
                }
                Ok(listing)
            }
        }
    }

    fn list(&self, folder: &FoundFolder) -> io::Result<Listing> {
        let place = self.request.root.join(&folder.path);
        let keys = FileKeys::new(&place, self.began);
        let entries = fs::read_dir(&place)?.map(|entry| entry.map(|entry| (entry.file_name(), entry)));
        let entries = entries.collect::<io::Result<Vec<_>>>()?;
        let mut listing = Listing { path: folder.path.clone(), ..Listing::default() };
        if entries.iter().any(|(name, _)| name == ".gitignore") {
            listing.ignore_file = disk::read_text(&place.join(".gitignore"));
        }
        let now = listing.ignore_file.as_deref();
        let at_start = self.request.origin.ignore_files.get(&folder.path).map(String::as_str);
        let rules = folder.rules.enter(&folder.path, if self.request.is_first() { now } else { at_start }, now);

        for (raw_name, entry) in &entries {
            let name = raw_name.to_string_lossy();
            let path = join(&folder.path, &name);
            let Some(kind) = disk::if_present(entry.file_type())? else { continue };
            let is_our_data = kind.is_dir() && self.store.is_our_data(&entry.path());
            if matches!(&*name, ".git" | OWN_FOLDER) || name.starts_with(TEMPORARY_PREFIX) || is_our_data {
                listing.passed_over.push(path);
                continue;
            }
            let is_ignored = folder.is_ignored
                || self.also_ignored.contains(path.as_str())
                || rules.ignores(&path, kind.is_dir())
                || (kind.is_dir() && is_private_cache(&name))
                || (kind.is_dir() && self.store.codex_home == Some(entry.path()));
            if raw_name.to_str().is_none() || !is_safe_path(&name, NameRules::HERE) {
                if !is_ignored {
                    listing.left_out.push((path, LeftOutReason::UnsafeName));
                }
            } else if let Some(reason) = self.request.origin.left_out.get(&path) {
                listing.left_out.push((path, *reason));
            } else if kind.is_dir() {
                listing.folders.push(FoundFolder { path, rules: rules.clone(), is_ignored });
            } else if let Some(metadata) = disk::if_present(entry.metadata())? {
                let Some(mode) = disk::mode_of(&metadata) else {
                    listing.passed_over.push(path);
                    continue;
                };
                let cache_key = keys.key(&path, raw_name, &metadata);
                let cached = cache_key.and_then(|key| self.cache.get(&key));
                let id = cached.or_else(|| self.request.just_written.get(&path)).copied();
                listing.files.push(FoundFile { path, mode, size: metadata.len(), cache_key, id, is_ignored });
            }
        }
        Ok(listing)
    }
}
