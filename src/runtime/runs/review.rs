//! Reads what the user needs to judge a change: its files, its evidence, and each file's lines.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::RgbaImage;

use super::timeline::Timeline;
use super::{Listed, unknown};
use crate::base::{HandoffId, Msg, NodeId, ProjectId, RunId, TurnId};
use crate::files::{Change, DiffLine, FileDiff, FileStore, Finding, FindingKind, LineCounts, ObjectId};
use crate::journal::run::RunRecord;
use crate::journal::{Entry, Event};
use crate::model::inbox::{Cause, Decision};
use crate::model::project::Project;
use crate::runtime::file_work::{file_store_of, open_file_store};
use crate::runtime::{Handle, Pending};
use crate::store::Store;
use crate::workflow::graph::Graph;

/// More lines of context than any file has, so that its one hunk is the whole file.
const WHOLE_FILE: u32 = 100_000_000;

/// Pictures are scaled down to this many pixels a side, which every graphics card takes.
const PICTURE_SIDE: u32 = 2048;

/// In how many of the journal's newest entries the changes of messages are looked for.
const SEARCHED_ENTRIES: usize = 20_000;

/// A run's change with its evidence.
#[derive(Clone, Debug, Default)]
pub struct Review {
    pub run: RunRecord,
    /// Sorted by path.
    pub files: Vec<FileDiff>,
    /// The last result of each Check that ran.
    pub checks: Vec<CheckEvidence>,
    /// The last word of each reviewing agent, and of the user at each Ask.
    pub verdicts: Vec<Verdict>,
    pub findings: Vec<Finding>,
    /// The turns that changed files.
    pub turns: Vec<TurnChange>,
    pub is_repository: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CheckEvidence {
    pub node: NodeId,
    pub command: String,
    pub has_passed: bool,
    /// It ran on exactly the run's present files.
    pub is_current: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub node: NodeId,
    pub said: Said,
    /// It was given on exactly the run's present files.
    pub is_current: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Said {
    /// The status of an agent whose turn changed no file.
    Status {
        agent: String,
        status: String,
    },
    UserApproved,
    UserRejected,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TurnChange {
    /// As the timeline counts.
    pub number: usize,
    pub agent: String,
    pub change: Change,
}

/// What the turn of a message outside any run changed.
#[derive(Clone, Debug, PartialEq)]
pub struct MessageChange {
    pub turn: TurnId,
    pub change: Change,
    pub file_count: usize,
}

/// The store that holds some checkpoints.
#[derive(Clone, Debug, PartialEq)]
pub struct StoreAddress {
    pub owner: ProjectId,
    /// The project's folder.
    pub folder: PathBuf,
}

/// What there is to show of one file of a change.
pub enum FileContent {
    /// Every line of both sides, in the order of a unified diff. Empty if only the name or the mode changed.
    Lines(Vec<DiffLine>),
    Pictures {
        before: Option<RgbaImage>,
        after: Option<RgbaImage>,
    },
    /// The sizes in bytes.
    Binary {
        before: usize,
        after: usize,
    },
}

impl StoreAddress {
    pub fn of(run: &RunRecord) -> Self {
        Self { owner: run.owner().unwrap_or(&run.project).clone(), folder: run.folder.clone() }
    }
}

/// The lines added and removed in all these files.
pub fn total_lines(files: &[FileDiff]) -> LineCounts {
    let counts = || files.iter().filter_map(|file| file.lines);
    LineCounts { added: counts().map(|lines| lines.added).sum(), removed: counts().map(|lines| lines.removed).sum() }
}

impl Review {
    /// The run finished, a Check passed on its final files and none failed on them, and nothing is flagged.
    pub fn passes(&self) -> bool {
        let current = || self.checks.iter().filter(|check| check.is_current);
        self.run.end.is_some_and(|end| end.is_finished())
            && current().next().is_some()
            && current().all(|check| check.has_passed)
            && self.findings.is_empty()
    }

    /// This blocks.
    pub fn read(store: &Store, data_folder: &Path, id: &RunId) -> Result<Self, Msg> {
        let (run, timeline, entries) = store.read(|reader| {
            let run = reader.run(id)?.ok_or_else(|| unknown(id))?;
            let project = reader.project(&run.project)?.ok_or_else(|| unknown(id))?;
            let graph = Graph::new(reader.run_workflow(id)?.unwrap_or_default());
            let entries = reader.entries(&run.project, run.first..=run.last)?;
            Ok((run, Timeline::new(Listed::default(), Arc::new(project), Arc::new(graph)), entries))
        })?;
        let mut review = Self { run, ..Self::default() };
        let Some(change) = review.run.files.clone() else { return Ok(review) };
        review.gather_evidence(entries, timeline, change.to.tree);
        let files = file_store_of(data_folder, &review.run)?;
        review.files = files.diff(&change)?;
        review.findings = files.review(&change, &review.files)?;
        if review.run.has_inherited_files {
            let marked = files.files_with_markers(&change)?.into_iter();
            review.findings.extend(marked.map(|path| Finding { path, kind: FindingKind::ConflictMarkers }));
        }
        review.is_repository = files.is_repository();
        Ok(review)
    }

    fn gather_evidence(&mut self, entries: Vec<Entry>, mut timeline: Timeline, present: ObjectId) {
        // What each agent's node saw in its latest turn, unless that turn changed files itself.
        let mut seen: HashMap<NodeId, ObjectId> = HashMap::new();
        let mut asks: HashMap<u64, (NodeId, Option<ObjectId>)> = HashMap::new();
        let mut files_then = None;
        for entry in entries {
            if entry.run.as_ref() != Some(&self.run.id) {
                continue;
            }
            let turn_of =
                |handoff: &HandoffId| timeline.sent().map(|(_, turn)| turn).rfind(|turn| turn.content.id == *handoff);
            match &entry.event {
                Event::RunChangedFiles { change } => files_then = Some(change.to.tree),
                Event::TurnSawFiles { handoff, files } => {
                    let mut turns = timeline.steps.iter().filter_map(|step| step.turn());
                    let turn = turns.rfind(|turn| turn.content.id == *handoff);
                    seen.extend(turn.and_then(|turn| turn.content.node.clone()).map(|node| (node, *files)));
                }
                Event::TurnChangedFiles { handoff, change, .. } => {
                    if let Some(turn) = turn_of(handoff) {
                        seen.retain(|node, _| turn.content.node.as_ref() != Some(node));
                        let number = turn.number.unwrap_or_default();
                        self.turns.push(TurnChange {
                            number,
                            agent: turn.content.to.clone(),
                            change: (**change).clone(),
                        });
                    }
                }
                Event::Routed { node, name, status: Some(status), .. } => {
                    self.verdicts.retain(|verdict| verdict.node != *node);
                    if let Some(files) = seen.get(node) {
                        let said = Said::Status { agent: name.clone(), status: status.clone() };
                        self.verdicts.push(Verdict { node: node.clone(), said, is_current: *files == present });
                    }
                }
                Event::Checked { node, command, result, files, .. } => {
                    self.checks.retain(|check| check.node != *node);
                    self.checks.push(CheckEvidence {
                        node: node.clone(),
                        command: command.clone(),
                        has_passed: result.exit_code == Some(0),
                        is_current: *files == Some(present),
                    });
                }
                Event::NeedsYou { inbox_item } if matches!(inbox_item.cause, Cause::Ask { .. }) => {
                    asks.extend(inbox_item.node.clone().map(|node| (inbox_item.id, (node, files_then))));
                }
                Event::Decided { inbox_item, decision } => {
                    let said = match decision {
                        Decision::Answer(_) => Some(Said::UserApproved),
                        Decision::Reject(_) => Some(Said::UserRejected),
                        _ => None,
                    };
                    if let Some(((node, files), said)) = asks.remove(inbox_item).zip(said) {
                        self.verdicts.retain(|verdict| verdict.node != node);
                        self.verdicts.push(Verdict { node, said, is_current: files == Some(present) });
                    }
                }
                _ => {}
            }
            timeline.absorb(entry);
        }
    }
}

impl Handle {
    pub fn review_run(&self, run: RunId) -> Pending<Arc<Review>> {
        self.beside_the_loop(move |store, data_folder| Review::read(&store, &data_folder, &run).map(Arc::new))
    }

    /// The changes of messages among these entries of the project's journal.
    pub fn message_changes(&self, project: Arc<Project>, seqs: RangeInclusive<u64>) -> Pending<Vec<MessageChange>> {
        self.beside_the_loop(move |store, data_folder| read_message_changes(&store, &data_folder, &project, seqs))
    }

    /// The files of any change, such as one turn's.
    pub fn files_of_change(&self, address: StoreAddress, change: Change) -> Pending<Vec<FileDiff>> {
        self.read_file_store(address, move |store| Ok(store.diff(&change)?))
    }

    pub fn file_content(&self, address: StoreAddress, file: FileDiff) -> Pending<FileContent> {
        self.read_file_store(address, move |store| {
            if file.lines.is_some() {
                let hunks = store.hunks(&file, WHOLE_FILE)?;
                return Ok(FileContent::Lines(hunks.into_iter().flat_map(|hunk| hunk.lines).collect()));
            }
            let old = file.old.map(|id| store.read_blob(id)).transpose()?.unwrap_or_default();
            let new = file.new.map(|id| store.read_blob(id)).transpose()?.unwrap_or_default();
            Ok(match (picture(&old), picture(&new)) {
                (None, None) => FileContent::Binary { before: old.len(), after: new.len() },
                (before, after) => FileContent::Pictures { before, after },
            })
        })
    }

    pub fn is_repository(&self, address: StoreAddress) -> Pending<bool> {
        self.read_file_store(address, |store| Ok(store.is_repository()))
    }

    /// Whether Git tracks any file in a folder, which need not be a project's.
    pub fn holds_tracked_files(&self, folder: PathBuf) -> Pending<bool> {
        self.blocking(move || Ok(FileStore::holds_tracked_files(&folder)))
    }

    fn read_file_store<T: Send + 'static>(
        &self,
        address: StoreAddress,
        read: impl FnOnce(&FileStore) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        self.beside_the_loop(move |_, data_folder| {
            read(&open_file_store(&data_folder, &address.owner, &address.folder)?)
        })
    }
}

fn read_message_changes(
    store: &Store,
    data_folder: &Path,
    project: &Project,
    seqs: RangeInclusive<u64>,
) -> Result<Vec<MessageChange>, Msg> {
    let mut changes = Vec::new();
    let mut searched = 0;
    let mut visit = |entry: Entry| {
        if let (None, Event::TurnChangedFiles { turn, change, .. }) = (entry.run, entry.event) {
            changes.push((turn, *change));
        }
        searched += 1;
        searched < SEARCHED_ENTRIES
    };
    store.read(|reader| reader.visit_back(&project.id, seqs.clone(), &mut visit))?;
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let files = open_file_store(data_folder, &project.id, &project.folder)?;
    // A change whose checkpoints have been freed can be neither shown nor undone.
    let readable = changes.into_iter().filter_map(|(turn, change)| {
        let file_count = files.changed_paths(&change).ok()?.len();
        (file_count > 0).then_some(MessageChange { turn, change, file_count })
    });
    Ok(readable.collect())
}

pub(in crate::runtime) fn picture(bytes: &[u8]) -> Option<RgbaImage> {
    let picture = image::load_from_memory(bytes).ok()?;
    if picture.width().max(picture.height()) > PICTURE_SIDE {
        return Some(picture.thumbnail(PICTURE_SIDE, PICTURE_SIDE).into_rgba8());
    }
    Some(picture.into_rgba8())
}
