//! The one limit on the turns of all runs, in every process that shares the data folder.
//!
//! There is a lock file for each turn that the limit allows. A process holds one for each of its turns, and the system
//! frees them at its death.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use super::Runtime;
use crate::base::ProjectId;
use crate::engine::Input;
use crate::engine::state::Phase;
use crate::store::lock::Locked;

/// How many turns one step of the engine can start. Their places are taken before it, and given back after it.
const SPARE: usize = 8;

#[derive(Default)]
pub(super) struct TurnLimit {
    /// Some run may be waiting for a turn to end.
    was_reached: bool,
    places: Vec<Place>,
    /// How many places there were for the latest step.
    room: Option<usize>,
}

/// The right to run one turn.
struct Place {
    /// It stays open, since opening is slow on Windows. Without one, the place counts for this process alone.
    file: Option<Locked>,
    is_held: bool,
}

impl Place {
    fn open(data_folder: &Path, number: usize) -> Self {
        let folder = data_folder.join("locks");
        let file = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(format!("turn-{number}"))));
        Self { file: file.ok().map(Locked), is_held: false }
    }

    fn try_take(&mut self) {
        let attempt = self.file.as_ref().map(|file| file.0.try_lock());
        self.is_held = !matches!(attempt, Some(Err(TryLockError::WouldBlock)));
    }

    fn give_back(&mut self) {
        if let Some(file) = &self.file {
            file.0.unlock().ok();
        }
        self.is_held = false;
    }
}

impl TurnLimit {
    /// Takes free places until it holds `wanted`, and says for how many turns it has room.
    fn take(&mut self, wanted: usize, limit: usize, data_folder: &Path) -> usize {
        let mut held = self.places.iter().filter(|place| place.is_held).count();
        for number in 0..limit {
            if held >= wanted {
                break;
            }
            if number == self.places.len() {
                self.places.push(Place::open(data_folder, number));
            }
            let place = &mut self.places[number];
            if !place.is_held {
                place.try_take();
                held += usize::from(place.is_held);
            }
        }
        held.min(limit)
    }

    fn keep_only(&mut self, count: usize) {
        self.places.iter_mut().filter(|place| place.is_held).skip(count).for_each(Place::give_back);
    }
}

impl Runtime {
    /// How many turns the project's run may have under way now.
    pub(super) fn most_turns(&mut self, id: &ProjectId) -> usize {
        let all = self.note_all_turns();
        if self.is_out_of_queue_budget(id) {
            self.turn_limit.was_reached = true;
            return 0;
        }
        let room = self.take_places(all + SPARE);
        self.turn_limit.room = Some(room);
        room.saturating_sub(all.saturating_sub(self.turns_in(id)))
    }

    /// Offers the turns that have come free to the runs that wait, the one that has waited longest first. The places
    /// that are left go back to the other processes.
    pub(super) fn share_free_turns(&mut self) {
        let all = self.note_all_turns();
        if self.turn_limit.was_reached && self.take_places(all + 1) > all {
            self.turn_limit.was_reached = false;
            self.wake_waiting_runs();
        }
        let all = self.note_all_turns();
        self.turn_limit.keep_only(all);
    }

    fn wake_waiting_runs(&mut self) {
        let mut waiting = Vec::new();
        for id in self.drivers.active.keys() {
            let handoffs = self.view.projects.get(id).into_iter().flat_map(|known| &known.state.handoffs);
            let queued = handoffs.filter(|handoff| matches!(handoff.phase, Phase::Queued { .. }));
            waiting.extend(queued.map(|handoff| handoff.since).min().map(|since| (since, id.clone())));
        }
        waiting.sort();
        for (_, id) in waiting {
            self.feed(&id, Input::Tick);
        }
    }

    pub(super) fn waits_for_approval(&self, id: &ProjectId) -> bool {
        self.approvals_in(id) > 0
    }

    fn approvals_in(&self, id: &ProjectId) -> usize {
        self.view.requests.iter().filter(|asked| asked.project.as_ref() == Some(id)).count()
    }

    fn take_places(&mut self, wanted: usize) -> usize {
        self.turn_limit.take(wanted, self.view.settings.turns_at_once.max(1), &self.options.home)
    }

    /// Counts this process's turns, and notes whether the latest step has used up its room.
    fn note_all_turns(&mut self) -> usize {
        let all = self.drivers.active.keys().map(|id| self.turns_in(id)).sum();
        self.turn_limit.was_reached |= self.turn_limit.room.take().is_some_and(|room| all >= room);
        all
    }

    /// A turn that waits for the user's approval holds up no other run.
    fn turns_in(&self, id: &ProjectId) -> usize {
        let under_way = self.view.projects.get(id).map_or(0, |known| known.state.turns_under_way());
        under_way.saturating_sub(self.approvals_in(id))
    }
}
