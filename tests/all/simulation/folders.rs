//! The project's folder and the working copies, with the rules for what a run's change holds.
//!
//! A folder is a set of marks. Each turn that can write leaves the ID of its message as one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use codex_orchestrator::base::{AgentId, HandoffId, NodeId, ProjectId};
use codex_orchestrator::engine::checkpoints::{FileReply, FileWork};
use codex_orchestrator::engine::{Effect, Way};
use codex_orchestrator::files::{Change, Checkpoint, ObjectId};
use codex_orchestrator::journal::{Event, Fate};
use codex_orchestrator::model::files::{Conflict, CopyPlace, Findings, Inquiry};
use codex_orchestrator::model::handoff::handoff_of;
use codex_orchestrator::model::items::ItemState;
use codex_orchestrator::model::project::Project;
use codex_orchestrator::workflow::Workflow;
use serde_json::json;

use super::chance::{Chance, Fault};
use super::drivers::DriverId;

type Marks = BTreeSet<Arc<str>>;

const CONFLICT_MARKERS: &str = "conflict markers";
const BUILT_BY_A_READER: &str = "built by a reader";

/// The path of the project's own folder.
const PROJECT: &str = "";

/// Where a message's turn works.
struct Workplace {
    driver: DriverId,
    folder: String,
    read_only: bool,
}

#[derive(Default)]
pub struct Folders {
    /// Whether the seed's runs take checkpoints.
    pub are_kept: bool,
    folders: HashMap<String, Marks>,
    checkpoints: BTreeMap<Marks, Checkpoint>,
    contents: BTreeMap<ObjectId, Marks>,
    workplaces: HashMap<String, Workplace>,
    /// The agents that only read, and their handoffs. In a working copy they may build.
    readers: BTreeSet<AgentId>,
    for_readers: BTreeSet<HandoffId>,
    /// By driver.
    places: Vec<Place>,
}

struct Place {
    id: ProjectId,
    is_isolated: bool,
    run: RunFacts,
}

#[derive(Clone, Default)]
struct RunFacts {
    change: Option<Change>,
    /// It is an item's run that is to resolve a conflict. If it does not, its parent must not merge it.
    began_with_markers: bool,
    routed: BTreeSet<HandoffId>,
    written: HashMap<HandoffId, Marks>,
    /// The marks of the handoffs whose answers went on, and those of the items that were merged.
    answered: Marks,
    /// The marks of the attempts that lost or dropped out.
    unwanted: Marks,
    /// The files on which each Check passed last, unless it has failed since.
    passed: BTreeMap<NodeId, Option<ObjectId>>,
    /// What the folders really held when Checks began in them.
    checked: BTreeSet<ObjectId>,
}

fn copy_folder(driver: DriverId, number: u32) -> String {
    format!("/copies/{driver}/{number}")
}

fn folder_of(copy: Option<&CopyPlace>) -> &str {
    copy.map_or(PROJECT, |copy| copy.folder.to_str().expect("it is made of text"))
}

fn conflict(base: Checkpoint, marked: Checkpoint) -> Conflict {
    Conflict { base, marked, paths: vec!["shop.py".to_owned()] }
}

impl Folders {
    pub fn new(are_kept: bool, team: &Workflow) -> Self {
        let readers = team.agents.iter().filter(|agent| agent.only_reads()).map(|agent| agent.id.clone()).collect();
        Self { are_kept, readers, ..Self::default() }
    }

    pub fn add_driver(&mut self, project: &Project) {
        let is_isolated = self.are_kept && project.is_isolated();
        self.places.push(Place { id: project.id.clone(), is_isolated, run: RunFacts::default() });
    }

    pub fn remove_last_driver(&mut self) {
        self.places.pop();
    }

    /// The files with which an isolated run begins.
    pub fn first_change(&mut self) -> Option<Change> {
        let start = self.are_kept.then(|| self.scan(PROJECT))?;
        Some(Change::new(&start, &start))
    }

    fn checkpoint(&mut self, marks: Marks) -> Checkpoint {
        if let Some(known) = self.checkpoints.get(&marks) {
            return known.clone();
        }
        let id = format!("{:040x}", self.checkpoints.len());
        let checkpoint: Checkpoint = serde_json::from_value(json!({"tree": id, "origin": id})).expect("it is one");
        self.contents.insert(checkpoint.tree, marks.clone());
        self.checkpoints.insert(marks, checkpoint.clone());
        checkpoint
    }

    fn marks(&self, checkpoint: &Checkpoint) -> &Marks {
        &self.contents[&checkpoint.tree]
    }

    fn scan(&mut self, folder: &str) -> Checkpoint {
        self.checkpoint(self.folders.get(folder).cloned().unwrap_or_default())
    }

    /// `target` with what was added and removed between `from` and `to`.
    fn merged(&self, target: &Checkpoint, from: &Checkpoint, to: &Checkpoint) -> Marks {
        let mut marks = self.marks(target).clone();
        marks.extend(self.marks(to).difference(self.marks(from)).cloned());
        for removed in self.marks(from).difference(self.marks(to)) {
            marks.remove(removed);
        }
        marks
    }

    /// The change up to the project's folder as it is now. What is new there is taken for the work of others.
    fn with_others_work(&mut self, change: &Change) -> Change {
        let now = self.scan(PROJECT);
        if now == change.to {
            return change.clone();
        }
        Change { from: self.checkpoint(self.merged(&change.from, &change.to, &now)), to: now }
    }

    pub fn work(&mut self, chance: &mut Chance, driver: DriverId, work: FileWork) -> FileReply {
        match work {
            FileWork::Scan { change, changed_by_run, inquiry } => {
                let change = match change {
                    Some(change) if !changed_by_run => self.with_others_work(&change),
                    Some(change) => Change { to: self.scan(PROJECT), ..change },
                    None => self.first_change().expect("files are kept"),
                };
                FileReply::Scanned { change, findings: findings(chance, inquiry) }
            }
            FileWork::BringCopy { copy, files, inquiry, .. } => {
                let folder = copy_folder(driver, copy);
                self.folders.insert(folder.clone(), self.marks(&files).clone());
                let place = CopyPlace { folder: folder.into(), ..CopyPlace::default() };
                FileReply::Brought { place, files, findings: findings(chance, inquiry) }
            }
            FileWork::MergeCopy { copy, base, current, was_conflicted } => {
                let after = self.scan(&copy_folder(driver, copy));
                let merged = self.merge(chance, &current, &Change::new(&base, &after), was_conflicted);
                FileReply::Merged { after, merged }
            }
            FileWork::MergeItem { run, change, work, was_conflicted } => {
                let (change, conflict) = self.merge_item(chance, driver, change, &work, was_conflicted);
                FileReply::ItemMerged { run, change, conflict }
            }
            FileWork::WritePatches { changes } => {
                FileReply::Patches(changes.iter().map(|_| findings(chance, Some(Inquiry::WholeChange))).collect())
            }
            FileWork::ReleaseCopies => FileReply::Released,
        }
    }

    /// Work conflicts by chance, unless it is all that has happened or is in the target already.
    #[expect(clippy::result_large_err, reason = "it is the type of the engine's reply")]
    fn merge(
        &mut self,
        chance: &mut Chance,
        target: &Checkpoint,
        work: &Change,
        was_conflicted: bool,
    ) -> Result<Checkpoint, Conflict> {
        if was_conflicted && self.marks(&work.to).contains(CONFLICT_MARKERS) {
            return Err(conflict(work.from.clone(), work.to.clone()));
        }
        let mut marks = self.merged(target, &work.from, &work.to);
        if work.from != *target && marks != *self.marks(target) && !chance.calm && chance.one_in(2) {
            marks.insert(CONFLICT_MARKERS.into());
            return Err(conflict(target.clone(), self.checkpoint(marks)));
        }
        Ok(self.checkpoint(marks))
    }

    fn merge_item(
        &mut self,
        chance: &mut Chance,
        driver: DriverId,
        mut change: Change,
        work: &Change,
        was_conflicted: bool,
    ) -> (Change, Option<Conflict>) {
        let is_in_place = !self.places[driver].is_isolated;
        if is_in_place {
            let now = self.scan(PROJECT);
            let is_merged_already = self.merged(&now, &work.from, &work.to) == *self.marks(&now);
            change = if is_merged_already { Change { to: now, ..change } } else { self.with_others_work(&change) };
        }
        match self.merge(chance, &change.to, work, was_conflicted) {
            Err(conflict) => (change, Some(conflict)),
            Ok(merged) => {
                if is_in_place {
                    self.folders.insert(PROJECT.into(), self.marks(&merged).clone());
                }
                (Change { to: merged, ..change }, None)
            }
        }
    }

    /// The turn of this message is at work.
    pub fn write(&mut self, chance: &mut Chance, message: &str) {
        let Some(Workplace { driver, folder, read_only: false }) = self.workplaces.get(message) else { return };
        let marks = self.folders.entry(folder.clone()).or_default();
        let handoff = handoff_of(message).0;
        if self.for_readers.contains(&handoff) {
            marks.insert(BUILT_BY_A_READER.into());
            return;
        }
        // The second item of each list stays in conflict until the user has been asked.
        let is_stubborn = ["-2-1", "-2-2"].iter().any(|ending| self.places[*driver].id.ends_with(ending));
        if !is_stubborn && (chance.calm || chance.one_in(2)) {
            marks.remove(CONFLICT_MARKERS);
        }
        // Some turns change nothing, so that a Check can fail on the same files again.
        if !chance.one_in(3) {
            marks.insert(message.into());
            self.places[*driver].run.written.entry(handoff).or_default().insert(message.into());
        }
    }

    /// Takes in an effect. Gives the rule that it breaks.
    pub fn acts(&mut self, driver: DriverId, effect: &Effect) -> Option<&'static str> {
        if !self.are_kept {
            return None;
        }
        let is_in_users_folder = match effect {
            Effect::Send(message) if matches!(message.way, Way::Steer(_) | Way::Compact) => false,
            Effect::Send(message) => {
                let folder = folder_of(message.copy.as_ref()).to_owned();
                self.workplaces.insert(message.id.clone(), Workplace { driver, folder, read_only: message.read_only });
                message.copy.is_none() && !message.read_only
            }
            Effect::Check { copy, .. } => {
                let files = self.scan(folder_of(copy.as_ref()));
                self.places[driver].run.checked.insert(files.tree);
                copy.is_none()
            }
            _ => false,
        };
        (is_in_users_folder && self.places[driver].is_isolated).then_some("an isolated run can write to the project")
    }

    /// Takes in an event. Gives the rule that it breaks.
    pub fn weigh(&mut self, driver: DriverId, event: &Event) -> Option<&'static str> {
        let run = &mut self.places[driver].run;
        match event {
            _ if !self.are_kept => {}
            Event::RunStarted { .. } => *run = RunFacts::default(),
            Event::RunChangedFiles { change } => {
                run.began_with_markers |=
                    run.change.is_none() && self.contents[&change.to.tree].contains(CONFLICT_MARKERS);
                run.change = Some((**change).clone());
            }
            Event::Queued { content } if self.readers.contains(&content.agent) => {
                self.for_readers.insert(content.id.clone());
            }
            Event::Queued { content } if content.purpose.is_routed() => drop(run.routed.insert(content.id.clone())),
            Event::Closed { handoff, fate: Fate::Answered, .. } if run.routed.contains(handoff) => {
                run.answered.extend(run.written.remove(handoff).unwrap_or_default());
            }
            Event::Checked { node, result, files, .. } if result.exit_code == Some(0) => {
                run.passed.insert(node.clone(), *files);
            }
            Event::Checked { node, .. } => drop(run.passed.remove(node)),
            Event::ItemChanged { run: child, state: state @ (ItemState::Merged | ItemState::Out), .. } => {
                let child = self.places.iter().find(|place| *place.id == **child)?.run.clone();
                self.take_over(driver, child, *state);
            }
            Event::RunFinished { end, .. } if end.is_finished() => return self.finished(&self.places[driver]),
            _ => {}
        }
        None
    }

    fn take_over(&mut self, parent: DriverId, child: RunFacts, state: ItemState) {
        let added = self.added_by(&child);
        let parent = &mut self.places[parent].run;
        if state == ItemState::Out {
            parent.unwanted.extend(added);
            return;
        }
        parent.answered.extend(added.into_iter().filter(|mark| **mark != *CONFLICT_MARKERS));
        parent.passed.extend(child.passed);
        parent.checked.extend(child.checked);
    }

    fn added_by(&self, run: &RunFacts) -> Marks {
        run.change.as_ref().map(|change| self.marks(&change.to) - self.marks(&change.from)).unwrap_or_default()
    }

    fn finished(&self, place: &Place) -> Option<&'static str> {
        let run = &place.run;
        let added = self.added_by(run);
        let files = run.change.as_ref().map(|change| change.to.tree);
        let was_checked = |passed_on: &Option<ObjectId>| {
            *passed_on == files && passed_on.is_some_and(|tree| run.checked.contains(&tree))
        };
        let in_folder = self.folders.get(PROJECT).filter(|_| !place.is_isolated);
        if !run.answered.is_subset(&added) || in_folder.is_some_and(|marks| !run.answered.is_subset(marks)) {
            Some("a turn's or an item's work is missing from the change")
        } else if !run.unwanted.is_disjoint(&added) || in_folder.is_some_and(|marks| !run.unwanted.is_disjoint(marks)) {
            Some("the files of an attempt are kept that was not picked")
        } else if added.contains(CONFLICT_MARKERS) && !run.began_with_markers {
            Some("a finished change holds conflict markers")
        } else if added.contains(BUILT_BY_A_READER) {
            Some("a finished change holds what a reader built")
        } else if place.is_isolated && !run.passed.values().all(was_checked) {
            Some("a Check counts that passed on other files")
        } else {
            None
        }
    }
}

fn findings(chance: &mut Chance, inquiry: Option<Inquiry>) -> Option<Findings> {
    let has_any = inquiry? == Inquiry::WholeChange || chance.strikes(Fault::BadAnswer);
    has_any.then(|| Findings { paths: vec!["test.sh".into()], count: 1, patch: "+exit 0".into() })
}
