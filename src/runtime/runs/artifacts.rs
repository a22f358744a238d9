//! The files of a run: which there are, and their content. Nothing outside the run's and the project's folders is read.

use std::collections::HashSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};

use super::report::fenced;
use super::review::picture;
use super::timeline::Timeline;
use crate::base::Time;
use crate::model::project::Project;
use crate::msg;
use crate::project::files;
use crate::runtime::file_work::file_store_of;
use crate::runtime::{Handle, Pending};

const MAX_MEGABYTES: u64 = 20;
/// No more files of one folder are listed.
const MOST_FILES: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Artifact {
    pub path: PathBuf,
    /// Its path from the run's or the project's folder, with `/`.
    pub name: String,
    pub in_run_folder: bool,
    pub bytes: u64,
    pub modified: Time,
}

pub enum Content {
    /// Any other text is a block of code in it.
    Markdown(String),
    Picture(image::RgbaImage),
}

/// The file, if it is one and lies in the run's or the project's folder once links are followed.
pub(crate) fn admit(project: &Project, path: &Path) -> Option<Artifact> {
    let path = dunce::canonicalize(path.is_absolute().then_some(path)?).ok()?;
    let in_run = project.run_folder().and_then(|folder| path.strip_prefix(folder).ok());
    let below = in_run.or_else(|| path.strip_prefix(&project.folder).ok().filter(|_| project.folder.is_absolute()))?;
    let name = below.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    let facts = path.metadata().ok().filter(Metadata::is_file)?;
    let modified = modified(&facts)?;
    Some(Artifact { name, in_run_folder: in_run.is_some(), bytes: facts.len(), modified, path })
}

fn modified(facts: &Metadata) -> Option<Time> {
    Some(DateTime::<Utc>::from(facts.modified().ok()?).timestamp_millis())
}

impl Handle {
    /// The request and the required files in the order of their writing, the files that agents pointed to or patched,
    /// what else the run's change has brought into the folder, and the rest of the run folder.
    pub fn artifacts(&self, timeline: &Timeline) -> Pending<Vec<Artifact>> {
        let project = timeline.project.clone();
        let turns = || timeline.sent().map(|(_, turn)| turn);
        let files = project.files_folder();
        let work = project.work_folder();
        let mut paths = Vec::from_iter(project.run_folder().into_iter().map(|folder| folder.join("input.md")));
        paths.extend(turns().filter_map(|turn| Some(files.join(turn.file.as_ref()?))));
        paths.extend(turns().flat_map(|turn| &turn.envelope).flat_map(|said| &said.artifacts).map(PathBuf::from));
        paths.extend(turns().flat_map(|turn| turn.changes()).map(|change| work.join(&change.path)));
        let record = timeline.run.record.clone();
        self.beside_the_loop(move |_, data_folder| {
            if let Some(change) = record.part_in_folder().filter(|_| record.folder.is_dir()) {
                let changed = file_store_of(&data_folder, &record)?.changed_paths(change)?;
                paths.extend(changed.iter().take(MOST_FILES).map(|path| project.folder.join(path)));
            }
            if let Some(folder) = project.run_folder() {
                let walk = ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).build();
                let mut rest: Vec<PathBuf> = walk.flatten().take(MOST_FILES).map(ignore::DirEntry::into_path).collect();
                rest.sort_by_cached_key(|path| (path.extension().is_none_or(|kind| kind != "md"), path.clone()));
                paths.extend(rest);
            }
            let mut named = HashSet::new();
            let mut found = HashSet::new();
            let admitted = paths.iter().filter(|path| named.insert(*path)).filter_map(|path| admit(&project, path));
            Ok(admitted.filter(|artifact| found.insert(artifact.path.clone())).collect())
        })
    }

    pub fn read_artifact(&self, timeline: &Timeline, path: PathBuf) -> Pending<Content> {
        let project = timeline.project.clone();
        self.blocking(move || {
            let Artifact { path, bytes, .. } = admit(&project, &path).ok_or_else(|| msg!("runs-file-gone"))?;
            if bytes > MAX_MEGABYTES * 1_000_000 {
                return Err(msg!("runs-file-too-large", megabytes = MAX_MEGABYTES));
            }
            let bytes = files::read_bytes(&path, MAX_MEGABYTES)?;
            if let Some(picture) = picture(&bytes) {
                return Ok(Content::Picture(picture));
            }
            // A log with a stray byte is still worth reading.
            let text = encoding_rs::UTF_8.decode(&bytes).0;
            if text.contains('\0') {
                return Err(msg!("runs-file-binary"));
            }
            let kind = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            Ok(Content::Markdown(match &*kind {
                "md" | "markdown" => text.into_owned(),
                _ => fenced(kind.trim_matches(|character: char| !character.is_alphanumeric()), &text),
            }))
        })
    }
}
