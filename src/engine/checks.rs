//! Runs the commands of Check nodes, and sends each result on by its exit code.

use std::collections::HashSet;

use super::{Effect, Reply, Step};
use crate::model::chat::{CommandResult, Trouble};
use crate::model::desk::CheckJob;
use crate::model::journal::Event;
use crate::model::letter::{Part, Source};
use crate::model::need::Cause;
use crate::model::workflow::{CHECK_SECONDS, Kind};

/// How often a Check is started again after Codex died under it.
const MOST_CHECK_STARTS: u32 = 3;

impl Step<'_> {
    /// Each Check node runs its command for one result at a time, and no more run at once than turns may.
    pub(super) fn start_checks(&mut self) {
        let graph = self.graph();
        let now = self.env.now;
        let mut running = self.run().checks.iter().filter(|job| job.running.is_some()).count();
        let mut seen = HashSet::new();
        for place in 0..self.run().checks.len() {
            let job = &self.run().checks[place];
            let is_next = seen.insert(job.node.clone());
            if !is_next || job.running.is_some() || running >= graph.limits.at_once() {
                continue;
            }
            let kind = graph.place(&job.node).map(|node| graph.kind(node));
            let Some(Kind::Check { command, timeout_seconds }) = kind else { continue };
            let ticket = self.serial();
            let seconds = timeout_seconds.unwrap_or(CHECK_SECONDS);
            self.run().checks[place].running = Some((ticket, now));
            self.effects.push(Effect::Check { ticket, command: command.clone(), seconds });
            running += 1;
        }
    }

    pub(super) fn checked(&mut self, ticket: u64, reply: Reply<CommandResult>) {
        let is_ours = |job: &CheckJob| job.running.is_some_and(|(own, _)| own == ticket);
        let Some(place) = self.desk.open_run().and_then(|run| run.checks.iter().position(is_ours)) else { return };
        let graph = self.graph();
        let now = self.env.now;
        let job = &mut self.run().checks[place];
        let millis = job.running.take().map_or(0, |(_, since)| now - since);
        job.failed_starts += 1;
        if matches!(reply, Err((Trouble::Unknown, _))) && job.failed_starts < MOST_CHECK_STARTS {
            return;
        }
        let CheckJob { node: id, mut parcel, .. } = self.run().checks.remove(place);
        let Some(node) = graph.place(&id) else { return };
        let Kind::Check { command, .. } = graph.kind(node) else { return };
        let cause = match reply {
            Ok(result) => {
                let exit_code = result.exit_code;
                let from = Source::Check { command: command.clone(), exit_code };
                parcel.parts.push(Part { from, text: result.output.clone() });
                self.tell(Event::Checked { node: id, command: command.clone(), millis, result });
                let failed = exit_code != Some(0);
                if !failed || graph.has_output(node, true) {
                    return self.leave(node, failed, parcel);
                }
                Cause::CheckFailed { command: command.clone() }
            }
            Err((_, why)) => Cause::CheckBroken { why },
        };
        let need = self.need_at(node, cause, parcel);
        self.raise(need);
    }
}
