//! The user's chats, and the folders that they and Codex's own projects are in.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::sandbox::DIAGNOSIS_FOLDER;
use super::{Handle, Runtime, View, now};
use crate::backend::{ChatEvent, Event};
use crate::base::text::{excerpt, fold};
use crate::base::{ChatId, Msg, Time};
use crate::files::OWN_FOLDER;
use crate::model::backend::BackendId;
use crate::model::chat::{ChatInfo, Link};
use crate::model::project::folder_key;
use crate::project::folder::canonical;
use crate::store::files_folder;

/// A list that is younger than this is not read again unless the user asks.
const FRESH: Time = 10_000;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Newest first.
    pub chats: Arc<Vec<ListedChat>>,
    /// The folders that exist, most recently used first.
    pub folders: Arc<Vec<Arc<Folder>>>,
    places: Arc<HashMap<ChatId, usize>>,
    /// When it was last read.
    pub read: Option<Time>,
    pub reading: bool,
    /// Why the last reading failed. The lists are then those from before.
    pub fault: Option<Msg>,
}

#[derive(Clone, Debug)]
pub struct ListedChat {
    pub id: ChatId,
    /// One line.
    pub title: String,
    /// What a search looks in: the title and the folder's name, folded.
    pub words: String,
    pub updated: Time,
    pub folder: Arc<Folder>,
}

impl ListedChat {
    fn new(id: ChatId, title: &str, updated: Time, folder: Arc<Folder>) -> Self {
        let title = excerpt(if title.trim().is_empty() { &id } else { title }, 160);
        Self { words: fold(&format!("{title} {}", folder.name)), id, title, updated, folder }
    }
}

/// A folder that is a project or could be one.
#[derive(Debug, PartialEq)]
pub struct Folder {
    /// That of our project there, or of Codex's, or else its own.
    pub name: String,
    pub path: PathBuf,
    /// By [`folder_key`], with links followed.
    pub key: String,
}

impl Folder {
    /// Whether it is the folder with this key, or lies in it.
    pub fn is_within(&self, key: &str) -> bool {
        self.key.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl Listing {
    /// Groups chats by folder, which takes a look at the disk. `projects` are Codex's and `known` are ours.
    /// Nothing in `hidden` is listed.
    pub fn new(
        chats: Vec<ChatInfo>,
        projects: &[(String, PathBuf)],
        known: &[(String, PathBuf)],
        hidden: &Path,
    ) -> Self {
        let resolve = |path: &Path| canonical(path).unwrap_or_else(|_| path.to_owned());
        let mut names: HashMap<_, _> = projects.iter().map(|(name, path)| (folder_key(&resolve(path)), name)).collect();
        let known: HashMap<_, _> = known.iter().map(|(name, path)| (folder_key(path), name)).collect();
        names.extend(known.clone());
        let hidden = folder_key(&resolve(hidden));
        let mut spellings = HashMap::new();
        let mut keys = HashMap::new();
        let mut folders = Vec::new();
        let mut folder_of = |spelled: &Path| {
            let found = spellings.entry(spelled.to_owned()).or_insert_with(|| {
                let mut path = resolve(spelled);
                let is_project = |path: &Path| known.contains_key(&folder_key(path)) || path.join(OWN_FOLDER).is_dir();
                if path.ends_with("workspace") && !is_project(&path) && path.parent().is_some_and(is_project) {
                    path.pop();
                }
                let folder = keys.entry(folder_key(&path)).or_insert_with_key(|key| {
                    let own = || path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
                    let name = names.get(key).map_or_else(own, |name| excerpt(name, 80));
                    let folder = Arc::new(Folder { name, path, key: key.clone() });
                    let shown = !folder.is_within(&hidden);
                    folders.extend((shown && folder.path.is_dir()).then(|| folder.clone()));
                    shown.then_some(folder)
                });
                folder.clone()
            });
            found.clone()
        };
        let listed = chats.into_iter().filter_map(|chat| {
            let folder = folder_of(&chat.folder)?;
            Some(ListedChat::new(chat.id, &chat.title, chat.updated, folder))
        });
        let chats: Vec<ListedChat> = listed.collect();
        // This lists the folders of Codex's projects that have no chat yet.
        for (_, path) in projects {
            folder_of(path);
        }
        let places = Arc::new(chats.iter().map(|chat| chat.id.clone()).zip(0..).collect());
        Self { chats: Arc::new(chats), folders: Arc::new(folders), places, read: Some(now()), ..Self::default() }
    }

    /// Offers no folder below this one as a project. Their chats stay listed.
    fn without_folders_in(mut self, parent: &Path) -> Self {
        let parent = folder_key(&canonical(parent).unwrap_or_else(|_| parent.to_owned()));
        Arc::make_mut(&mut self.folders).retain(|folder| !folder.is_within(&parent));
        self
    }

    /// Names the working copies in each of these folders after their project, since all copies have the same name.
    fn with_copies_named(mut self, stores: &[(String, PathBuf)]) -> Self {
        for (name, store) in stores {
            let store = folder_key(&canonical(store).unwrap_or_else(|_| store.clone()));
            for chat in Arc::make_mut(&mut self.chats).iter_mut().filter(|chat| chat.folder.is_within(&store)) {
                let folder =
                    Folder { name: excerpt(name, 80), path: chat.folder.path.clone(), key: chat.folder.key.clone() };
                *chat = ListedChat::new(chat.id.clone(), &chat.title, chat.updated, Arc::new(folder));
            }
        }
        self
    }

    pub fn chat(&self, id: &ChatId) -> Option<&ListedChat> {
        self.places.get(id).map(|&place| &self.chats[place])
    }
}

impl View {
    pub fn listing(&self, backend: BackendId) -> &Listing {
        static UNREAD: LazyLock<Listing> = LazyLock::new(Listing::default);
        self.listings.get(&backend).unwrap_or(&UNREAD)
    }

    fn listing_mut(&mut self, backend: BackendId) -> &mut Listing {
        self.listings.entry(backend).or_default()
    }
}

#[derive(Default)]
pub(super) struct Listings {
    /// Something changed while these backends' lists were being read.
    again: HashSet<BackendId>,
}

impl Handle {
    /// Reads the list of chats again: in any case if `now`, else unless it is fresh or Codex is not up.
    pub fn list_chats(&self, backend: BackendId, now: bool) {
        self.post(move |runtime| {
            let listing = runtime.view.listing(backend);
            let stale = !listing.reading && listing.read.is_none_or(|read| (super::now() - read).abs() > FRESH);
            if now || (stale && runtime.view.can_reach(backend)) {
                runtime.list_chats(backend);
            }
        });
    }
}

impl Runtime {
    pub(super) fn listing_on_backend(&mut self, backend: BackendId, event: &Event) {
        let listing = self.view.listing(backend);
        match event {
            Event::Link(Link::Up(_)) if !listing.reading => self.list_chats(backend),
            Event::Chat(chat, ChatEvent::Renamed(title)) => {
                if let Some(&place) = listing.places.get(chat) {
                    let chats = &mut self.view_mut().listing_mut(backend).chats;
                    let listed = &mut Arc::make_mut(chats)[place];
                    *listed = ListedChat::new(chat.clone(), title, listed.updated, listed.folder.clone());
                }
            }
            _ => {}
        }
    }

    pub(super) fn list_chats(&mut self, backend: BackendId) {
        if self.options.window.is_none() {
            return;
        }
        if self.view.listing(backend).reading {
            self.listings.again.insert(backend);
            return;
        }
        self.view_mut().listing_mut(backend).reading = true;
        let known = self.view.projects.values().map(|known| &known.project).filter(|project| project.is_listed());
        let stores: Vec<_> = known
            .clone()
            .map(|project| (project.name.clone(), files_folder(&self.options.home, &project.id)))
            .collect();
        let known: Vec<_> = known.map(|project| (project.name.clone(), project.folder.clone())).collect();
        let source = self.backend(backend);
        let handle = self.handle.clone();
        let hidden = self.options.home.join(DIAGNOSIS_FOLDER);
        let working_copies = files_folder(&self.options.home, "");
        let read = async move {
            let (chats, projects) = tokio::try_join!(source.chats(), source.projects())?;
            let list = move || {
                let listing = Listing::new(chats, &projects, &known, &hidden);
                Ok(listing.without_folders_in(&working_copies).with_copies_named(&stores))
            };
            handle.blocking(list).await
        };
        self.handle.then(read, move |runtime, read: Result<Listing, Msg>| {
            let listing = runtime.view_mut().listing_mut(backend);
            match read {
                Ok(new) => *listing = new,
                Err(fault) => {
                    listing.reading = false;
                    listing.fault = Some(fault);
                }
            }
            if runtime.listings.again.remove(&backend) {
                runtime.list_chats(backend);
            }
        });
    }
}
