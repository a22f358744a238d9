//! Runs the commands of Check nodes, and sends each result on by its exit code.

use std::collections::HashSet;

use super::{Effect, Engine, Reply};
use crate::engine::state::CheckJob;
use crate::journal::Event;
use crate::model::chat::{CommandResult, Trouble};
use crate::model::handoff::{Part, Source};
use crate::model::inbox::Cause;
use crate::workflow::{CHECK_SECONDS, Kind};

/// How often a Check is started again after Codex died under it.
const MOST_CHECK_STARTS: u32 = 3;

impl Engine<'_> {
    /// Each Check node runs its command for one result at a time, and no more run at once than turns may.
    pub(super) fn start_checks(&mut self) {
        let graph = self.graph();
        let now = self.env.now;
        let mut running = self.run().checks.iter().filter(|job| job.running.is_some()).count();
        let mut seen = HashSet::new();
        for index in 0..self.run().checks.len() {
            let job = &self.run().checks[index];
            let is_next = seen.insert(job.node.clone());
            if !is_next || job.running.is_some() || running >= graph.limits.at_once() {
                continue;
            }
            let kind = graph.index_of(&job.node).map(|node| graph.kind(node));
            let Some(Kind::Check { command, timeout_seconds }) = kind else { continue };
            let ticket = self.serial();
            let seconds = timeout_seconds.unwrap_or(CHECK_SECONDS);
            self.run().checks[index].running = Some((ticket, now));
            self.effects.push(Effect::Check { ticket, command: command.clone(), seconds });
            running += 1;
        }
    }

    pub(super) fn checked(&mut self, ticket: u64, reply: Reply<CommandResult>) {
        let is_ours = |job: &CheckJob| job.running.is_some_and(|(own, _)| own == ticket);
        let Some(index) = self.state.open_run().and_then(|run| run.checks.iter().position(is_ours)) else { return };
        let graph = self.graph();
        let now = self.env.now;
        let job = &mut self.run().checks[index];
        let millis = job.running.take().map_or(0, |(_, since)| now - since);
        job.failed_starts += 1;
        if matches!(reply, Err((Trouble::Unknown, _))) && job.failed_starts < MOST_CHECK_STARTS {
            return;
        }
        let CheckJob { node: id, mut payload, .. } = self.run().checks.remove(index);
        let Some(node) = graph.index_of(&id) else { return };
        let Kind::Check { command, .. } = graph.kind(node) else { return };
        let cause = match reply {
            Ok(result) => {
                let exit_code = result.exit_code;
                let from = Source::Check { command: command.clone(), exit_code };
                payload.parts.push(Part { from, text: result.output.clone() });
                self.record(Event::Checked { node: id, command: command.clone(), millis, result });
                let failed = exit_code != Some(0);
                if !failed || graph.has_output(node, true) {
                    return self.leave(node, failed, payload);
                }
                Cause::CheckFailed { command: command.clone() }
            }
            Err((_, why)) => Cause::CheckBroken { why },
        };
        let inbox_item = self.inbox_item_at(node, cause, payload);
        self.raise(inbox_item);
    }
}
