//! Accepts changes one after another, and sets aside those that conflict or fail a Check with the ones before.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::base::{Msg, RunId};
use crate::model::files::ChangeState;
use crate::runtime::changes::Accept;
use crate::runtime::{Activity, Handle, Pending, Runtime};

#[derive(Clone, Default)]
pub struct Accepting {
    /// The first is being accepted, and the others wait.
    pub line: VecDeque<RunId>,
    /// What the first is doing.
    pub activity: Activity,
}

impl Handle {
    /// Puts the changes in line. [`View::accepting`](crate::runtime::View::accepting) shows what becomes of them.
    pub fn accept_in_turn(&self, runs: Vec<RunId>) -> Pending<()> {
        self.with(|runtime| {
            let accepting = runtime.accepting_mut();
            let was_idle = accepting.line.is_empty();
            for run in runs {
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

    /// Takes the changes out of the line, and leaves them open. One whose files are being written is completed.
    pub fn stop_accepting(&self, runs: Vec<RunId>) {
        self.post(move |runtime| {
            let accepting = runtime.accepting_mut();
            let Some(current) = accepting.line.front().cloned() else { return };
            if runs.contains(&current) {
                accepting.activity.cancel();
            }
            accepting.line.retain(|run| *run == current || !runs.contains(run));
        });
    }

    async fn accept_or_set_aside(&self, run: RunId) -> Result<(), Msg> {
        let why = match self.accept_change(run.clone(), Accept::default()).await {
            Ok(outcome) if outcome.is_done() => return Ok(()),
            _ if self.activity.is_cancelled() => return Ok(()),
            Ok(outcome) => outcome.msg(),
            Err(error) => error,
        };
        let note = self.beside_the_loop(move |store, _| {
            store.write(|writer| match writer.run(&run)? {
                Some(mut record) if record.change_state() == ChangeState::Open => {
                    record.set_aside = Some(why);
                    writer.put_run(&record)
                }
                _ => Err(why.into()),
            })
        });
        note.await
    }
}

impl Runtime {
    pub(in crate::runtime) fn accepting_mut(&mut self) -> &mut Accepting {
        Arc::make_mut(&mut self.view_mut().accepting)
    }

    fn accept_next(&mut self) {
        let Some(run) = self.view.accepting.line.front().cloned() else { return };
        let activity = Activity::default();
        let handle = self.handle.reporting_to(&activity);
        self.accepting_mut().activity = activity;
        self.handle.then(async move { handle.accept_or_set_aside(run).await }, |runtime, done| {
            runtime.accepting_mut().line.pop_front();
            done.unwrap_or_else(|error| runtime.notice(error));
            runtime.accept_next();
        });
    }
}
