//! What the backlog knows of each run's change, and which open changes collide. It is found out a little at a time.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::base::{Msg, ProjectId, RunId};
use crate::files::{LineCounts, ObjectId};
use crate::journal::run::RunRecord;
use crate::model::files::ChangeState;
use crate::runtime::file_work::file_store_of;
use crate::runtime::runs::review::{Review, total_lines};
use crate::store::Store;

/// After this long a reading shows what it has.
const SLICE: Duration = Duration::from_millis(300);

/// A change is compared with this many of the oldest that touch the same file, since the pairs grow with the square.
const COMPARED_PER_FILE: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct ChangeFacts {
    pub files: usize,
    pub lines: LineCounts,
    pub evidence: Evidence,
    paths: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Evidence {
    Passes,
    CheckFailed,
    /// So many things deserve a look, such as deleted tests.
    Flagged(usize),
    /// Its Checks passed, but the run has not finished.
    Unfinished,
    /// No Check ran on its present files.
    Unchecked,
    Unreadable(Msg),
}

impl ChangeFacts {
    fn of(review: &Review) -> Self {
        let mut current = review.checks.iter().filter(|check| check.is_current);
        let evidence = if review.passes() {
            Evidence::Passes
        } else if current.clone().any(|check| !check.has_passed) {
            Evidence::CheckFailed
        } else if !review.findings.is_empty() {
            Evidence::Flagged(review.findings.len())
        } else if current.next().is_some() {
            Evidence::Unfinished
        } else {
            Evidence::Unchecked
        };
        let paths = review.files.iter().flat_map(|file| std::iter::once(&file.path).chain(&file.renamed_from));
        Self { files: review.files.len(), lines: total_lines(&review.files), evidence, paths: paths.cloned().collect() }
    }

    fn unreadable(error: Msg) -> Self {
        Self { files: 0, lines: LineCounts::default(), evidence: Evidence::Unreadable(error), paths: Vec::new() }
    }
}

/// The files before and after.
type Trees = (ObjectId, ObjectId);

fn trees(run: &RunRecord) -> Option<Trees> {
    run.files.as_ref().map(|change| (change.from.tree, change.to.tree))
}

#[derive(Default)]
pub(super) struct KnownChanges {
    /// With the last journal entry and the files that they were read at.
    facts: HashMap<RunId, (u64, Option<Trees>, Arc<ChangeFacts>)>,
    compared: HashMap<(Option<Trees>, Option<Trees>), bool>,
    collisions: HashMap<RunId, Vec<RunId>>,
}

impl KnownChanges {
    /// `None` for a run that has ended since it was read, so that old evidence never counts for a finished change.
    pub fn facts(&self, run: &RunRecord) -> Option<Arc<ChangeFacts>> {
        let (_, _, facts) = self.facts.get(&run.id)?;
        let is_usable = run.change_state() != ChangeState::None && (run.end.is_none() || self.is_current(run));
        is_usable.then(|| facts.clone())
    }

    pub fn collisions(&self, run: &RunId) -> impl Iterator<Item = &RunId> {
        self.collisions.get(run).into_iter().flatten()
    }

    fn is_current(&self, run: &RunRecord) -> bool {
        self.facts.get(&run.id).is_some_and(|(last, read_at, _)| *last == run.last && *read_at == trees(run))
    }

    /// `runs` has the oldest first. Returns whether all is known now.
    pub fn catch_up(&mut self, store: &Store, data_folder: &Path, runs: &[&RunRecord]) -> bool {
        let until = Instant::now() + SLICE;
        let in_state = |state| runs.iter().copied().filter(move |run| run.change_state() == state);
        let open: Vec<&RunRecord> = in_state(ChangeState::Open).collect();
        let decided = in_state(ChangeState::Accepted).rev().chain(in_state(ChangeState::Discarded).rev());
        let mut is_whole = true;
        for run in open.iter().copied().chain(decided) {
            if self.is_current(run) {
                continue;
            }
            if Instant::now() > until {
                is_whole = false;
                break;
            }
            let review = Review::read(store, data_folder, &run.id);
            let facts = review.map_or_else(ChangeFacts::unreadable, |review| ChangeFacts::of(&review));
            self.facts.insert(run.id.clone(), (run.last, trees(run), Arc::new(facts)));
        }
        let ended: Vec<&RunRecord> = open.into_iter().filter(|run| run.end.is_some()).collect();
        self.compare(data_folder, &ended) && is_whole
    }

    fn compare(&mut self, data_folder: &Path, runs: &[&RunRecord]) -> bool {
        let until = Instant::now() + SLICE;
        let mut is_whole = true;
        self.collisions.clear();
        for (first, second) in self.pairs_sharing_a_file(runs) {
            let first = runs[first];
            let second = runs[second];
            let key = (trees(first), trees(second));
            let collides = match self.compared.get(&key) {
                Some(collides) => *collides,
                None if Instant::now() > until => {
                    is_whole = false;
                    false
                }
                None => *self.compared.entry(key).or_insert(collide(data_folder, first, second)),
            };
            if collides {
                self.collisions.entry(first.id.clone()).or_default().push(second.id.clone());
                self.collisions.entry(second.id.clone()).or_default().push(first.id.clone());
            }
        }
        is_whole
    }

    fn pairs_sharing_a_file(&self, runs: &[&RunRecord]) -> BTreeSet<(usize, usize)> {
        let mut touching: HashMap<(Option<&ProjectId>, &str), Vec<usize>> = HashMap::new();
        let mut pairs = BTreeSet::new();
        for (index, run) in runs.iter().enumerate() {
            let Some((_, _, facts)) = self.facts.get(&run.id) else { continue };
            for path in &facts.paths {
                let earlier = touching.entry((run.owner(), path.as_str())).or_default();
                pairs.extend(earlier.iter().filter(|earlier| **earlier != index).map(|earlier| (*earlier, index)));
                if earlier.len() < COMPARED_PER_FILE {
                    earlier.push(index);
                }
            }
        }
        pairs
    }
}

/// Two changes to one file that cannot be compared count as colliding, which is the safer thing to tell.
fn collide(data_folder: &Path, first: &RunRecord, second: &RunRecord) -> bool {
    let (Some(ours), Some(theirs)) = (&first.files, &second.files) else { return false };
    let paths = file_store_of(data_folder, first).and_then(|store| Ok(store.collisions(ours, theirs)?));
    !paths.is_ok_and(|paths| paths.is_empty())
}
