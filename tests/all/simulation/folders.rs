//! The project's folder and the working copies, with the rules for what a run's change holds.
//!
//! A folder is a set of marks. Each turn that can write leaves the ID of its message as one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use codex_orchestrator::base::{AgentId, HandoffId, NodeId};
use codex_orchestrator::engine::checkpoints::{FileReply, FileWork};
use codex_orchestrator::engine::{Effect, Way};
use codex_orchestrator::files::{Change, Checkpoint, ObjectId};
use codex_orchestrator::journal::{Event, Fate};
use codex_orchestrator::model::files::{Conflict, CopyPlace, Findings, Inquiry};
use codex_orchestrator::model::handoff::handoff_of;
use codex_orchestrator::workflow::Workflow;
use serde_json::json;

use super::chance::{Chance, Fault};

type Marks = BTreeSet<String>;

const CONFLICT_MARKERS: &str = "conflict markers";
const BUILT_BY_A_READER: &str = "built by a reader";

/// How a seed's runs deal with files.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Keeping {
    #[default]
    Nothing,
    InPlace,
    Isolated,
}

/// Where a message's turn works. The project's own folder has the empty path.
struct Workplace {
    folder: PathBuf,
    read_only: bool,
}

#[derive(Default)]
pub struct Folders {
    pub keeping: Keeping,
    folders: BTreeMap<PathBuf, Marks>,
    /// A checkpoint's ID is its place in this list.
    checkpoints: Vec<Marks>,
    workplaces: HashMap<String, Workplace>,
    /// The agents that only read, and their handoffs. In a working copy they may build.
    readers: BTreeSet<AgentId>,
    for_readers: BTreeSet<HandoffId>,
    run: RunFacts,
}

#[derive(Default)]
struct RunFacts {
    change: Option<Change>,
    routed: BTreeSet<HandoffId>,
    written: HashMap<HandoffId, Marks>,
    /// The marks of the handoffs whose answers went on.
    answered: Marks,
    /// The files on which each Check passed last, unless it has failed since.
    passed: BTreeMap<NodeId, Option<ObjectId>>,
    /// What the folders really held when Checks began in them.
    checked: BTreeSet<ObjectId>,
}

fn copy_folder(number: u32) -> PathBuf {
    format!("/copies/{number}").into()
}

fn folder_of(copy: Option<&CopyPlace>) -> PathBuf {
    copy.map(|copy| copy.folder.clone()).unwrap_or_default()
}

impl Folders {
    pub fn new(keeping: Keeping, team: &Workflow) -> Self {
        let readers = team.agents.iter().filter(|agent| agent.only_reads()).map(|agent| agent.id.clone()).collect();
        Self { keeping, readers, ..Self::default() }
    }

    /// The files with which an isolated run begins.
    pub fn first_change(&mut self) -> Option<Change> {
        let start = self.checkpoint(Marks::new());
        (self.keeping == Keeping::Isolated).then(|| Change::new(&start, &start))
    }

    fn checkpoint(&mut self, marks: Marks) -> Checkpoint {
        let number = self.checkpoints.iter().position(|known| *known == marks).unwrap_or_else(|| {
            self.checkpoints.push(marks);
            self.checkpoints.len() - 1
        });
        let id = format!("{number:040x}");
        serde_json::from_value(json!({"tree": id, "origin": format!("{:040x}", 0)})).expect("it is a checkpoint")
    }

    fn marks(&self, checkpoint: &Checkpoint) -> &Marks {
        &self.checkpoints[usize::from_str_radix(&checkpoint.tree.to_string(), 16).expect("it is a number")]
    }

    fn scan(&mut self, folder: PathBuf) -> Checkpoint {
        let marks = self.folders.entry(folder).or_default().clone();
        self.checkpoint(marks)
    }

    /// `target` with what was added and removed between `from` and `to`.
    fn merged(&self, target: &Checkpoint, from: &Checkpoint, to: &Checkpoint) -> Marks {
        let added = self.marks(to) - self.marks(from);
        let removed = self.marks(from) - self.marks(to);
        &(self.marks(target) | &added) - &removed
    }

    pub fn work(&mut self, chance: &mut Chance, work: FileWork) -> FileReply {
        match work {
            FileWork::Scan { change, changed_by_run, inquiry } => {
                let now = self.scan(PathBuf::new());
                let from = match change {
                    None => now.clone(),
                    Some(change) if changed_by_run => change.from,
                    Some(change) => self.checkpoint(self.merged(&change.from, &change.to, &now)),
                };
                FileReply::Scanned { change: Change { from, to: now }, findings: findings(chance, inquiry) }
            }
            FileWork::BringCopy { copy, files, inquiry, .. } => {
                self.folders.insert(copy_folder(copy), self.marks(&files).clone());
                let place = CopyPlace { folder: copy_folder(copy), ..CopyPlace::default() };
                FileReply::Brought { place, files, findings: findings(chance, inquiry) }
            }
            FileWork::MergeCopy { copy, base, current, was_conflicted } => {
                let after = self.scan(copy_folder(copy));
                let mut marks = self.merged(&current, &base, &after);
                let paths = vec!["shop.py".to_owned()];
                let merged = if was_conflicted && self.marks(&after).contains(CONFLICT_MARKERS) {
                    Err(Conflict { base, marked: after.clone(), paths })
                } else if base != current && !chance.calm && chance.one_in(2) {
                    marks.insert(CONFLICT_MARKERS.into());
                    Err(Conflict { base: current, marked: self.checkpoint(marks), paths })
                } else {
                    Ok(self.checkpoint(marks))
                };
                FileReply::Merged { after, merged }
            }
            FileWork::MergeItem { .. } | FileWork::WritePatches { .. } => unreachable!("the teams have no items"),
            FileWork::ReleaseCopies => FileReply::Released,
        }
    }

    /// The turn of this message is at work.
    pub fn write(&mut self, chance: &mut Chance, message: &str) {
        let Some(Workplace { folder, read_only }) = self.workplaces.get(message) else { return };
        let marks = self.folders.entry(folder.clone()).or_default();
        if *read_only {
            return;
        }
        if self.for_readers.contains(&handoff_of(message).0) {
            marks.insert(BUILT_BY_A_READER.into());
            return;
        }
        if chance.calm || chance.one_in(2) {
            marks.remove(CONFLICT_MARKERS);
        }
        // Some turns change nothing, so that a Check can fail on the same files again.
        if !chance.one_in(3) {
            marks.insert(message.into());
            self.run.written.entry(handoff_of(message).0).or_default().insert(message.into());
        }
    }

    /// Takes in an effect. Gives the rule that it breaks.
    pub fn acts(&mut self, effect: &Effect) -> Option<&'static str> {
        let is_in_users_folder = match effect {
            Effect::Send(message) if matches!(message.way, Way::Steer(_) | Way::Compact) => false,
            Effect::Send(message) => {
                let workplace = Workplace { folder: folder_of(message.copy.as_ref()), read_only: message.read_only };
                self.workplaces.insert(message.id.clone(), workplace);
                message.copy.is_none() && !message.read_only
            }
            Effect::Check { copy, .. } => {
                let files = self.scan(folder_of(copy.as_ref()));
                self.run.checked.insert(files.tree);
                copy.is_none()
            }
            _ => false,
        };
        (is_in_users_folder && self.keeping == Keeping::Isolated).then_some("an isolated run can write to the project")
    }

    /// Takes in an event. Gives the rule that it breaks.
    pub fn weigh(&mut self, event: &Event) -> Option<&'static str> {
        let run = &mut self.run;
        match event {
            Event::RunStarted { .. } => *run = RunFacts::default(),
            Event::RunChangedFiles { change } => run.change = Some((**change).clone()),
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
            Event::RunFinished { end, .. } if end.is_finished() && self.keeping != Keeping::Nothing => {
                return self.finished();
            }
            _ => {}
        }
        None
    }

    fn finished(&self) -> Option<&'static str> {
        let change = self.run.change.as_ref();
        let added = change.map(|change| self.marks(&change.to) - self.marks(&change.from)).unwrap_or_default();
        let files = change.map(|change| change.to.tree);
        let was_checked = |passed_on: &Option<ObjectId>| {
            *passed_on == files && passed_on.is_some_and(|tree| self.run.checked.contains(&tree))
        };
        if !self.run.answered.is_subset(&added) {
            Some("a turn's work is missing from the change")
        } else if added.contains(CONFLICT_MARKERS) {
            Some("a finished change holds conflict markers")
        } else if added.contains(BUILT_BY_A_READER) {
            Some("a finished change holds what a reader built")
        } else if self.keeping == Keeping::Isolated && !self.run.passed.values().all(was_checked) {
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
