//! Accepts changes one after another, and sets aside those that conflict or fail a Check with the ones before.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::base::{Msg, RunId};
use crate::runtime::changes::Accept;
use crate::runtime::{Handle, Pending, Runtime};

#[derive(Clone, Debug, Default)]
pub struct Accepting {
    /// The first is being accepted, and the others wait.
    pub line: VecDeque<RunId>,
    /// The changes that could not be accepted, with the reason.
    pub set_aside: BTreeMap<RunId, Msg>,
}

impl Handle {
    /// Puts the changes in line. [`View::accepting`](crate::runtime::View::accepting) shows what becomes of them.
    pub fn accept_in_turn(&self, runs: Vec<RunId>) -> Pending<()> {
        self.with(|runtime| {
            let accepting = Arc::make_mut(&mut runtime.view_mut().accepting);
            let was_idle = accepting.line.is_empty();
            for run in runs {
                accepting.set_aside.remove(&run);
                if !accepting.line.contains(&run) {
                    accepting.line.push_back(run);
                }
            }
            if was_idle {
                runtime.accept_next();
            }
            Ok(())
        })
    }

    /// The change that is being accepted is completed.
    pub fn stop_accepting(&self) {
        self.post(|runtime| Arc::make_mut(&mut runtime.view_mut().accepting).line.truncate(1));
    }
}

impl Runtime {
    fn accept_next(&mut self) {
        let Some(run) = self.view.accepting.line.front().cloned() else { return };
        self.handle.then(self.handle.accept_change(run.clone(), Accept::default()), |runtime, outcome| {
            let refusal = match outcome {
                Ok(outcome) if outcome.is_done() => None,
                Ok(outcome) => Some(outcome.msg()),
                Err(error) => Some(error),
            };
            let accepting = Arc::make_mut(&mut runtime.view_mut().accepting);
            accepting.line.pop_front();
            accepting.set_aside.extend(refusal.map(|refusal| (run, refusal)));
            runtime.accept_next();
        });
    }
}
