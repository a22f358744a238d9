//! A run's steps and those of its child runs in one order, for a replay.

use std::collections::VecDeque;

use super::{Timeline, What};
use crate::base::RunId;

/// A step of the run, or of one of its child runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    /// The index of the child's timeline.
    pub child: Option<usize>,
    pub step: usize,
}

impl Timeline {
    /// The child runs that it tells of, each once.
    pub fn children(&self) -> Vec<&RunId> {
        let mut children = Vec::new();
        for child in self.steps.iter().filter_map(|step| step.child.as_ref()) {
            if !children.contains(&child) {
                children.push(child);
            }
        }
        children
    }

    /// Its own steps in their order, and between them the turns and Checks of the `children` by their times.
    pub fn moments(&self, children: &[Timeline]) -> Vec<Moment> {
        let mut unbegun: Vec<usize> = (0..children.len()).collect();
        // A rewound run names the items that it has taken over, but did not do their work.
        unbegun.retain(|&child| children[child].run.record.parent.as_ref() == Some(&self.run.record.id));
        let time_of = |&(child, step): &(usize, usize)| children[child].steps[step].at;
        let of_child = |(child, step)| Moment { child: Some(child), step };

        let mut moments = Vec::new();
        let mut coming = VecDeque::new();
        for (index, own) in self.steps.iter().enumerate() {
            let due = coming.partition_point(|step| time_of(step) <= own.at);
            moments.extend(coming.drain(..due).map(of_child));
            moments.push(Moment { child: None, step: index });

            let Some(named) = &own.child else { continue };
            for child in unbegun.extract_if(.., |child| children[*child].run.record.id == *named) {
                let steps = children[child].steps.iter().enumerate();
                let work = steps.filter(|(_, step)| matches!(step.what, What::Turn(_) | What::Check { .. }));
                coming.extend(work.map(|(step, _)| (child, step)));
                coming.make_contiguous().sort_by_key(time_of);
            }
        }
        moments.extend(coming.into_iter().map(of_child));
        moments
    }
}
