//! Runs the commands of Check nodes, and sends each result on by its exit code and by what the files tell.

use std::collections::HashSet;

use super::checkpoints::FileUser;
use super::state::CheckJob;
use super::{Effect, Engine, Reply};
use crate::base::text::fingerprint;
use crate::base::{Msg, NodeId};
use crate::files::ObjectId;
use crate::journal::Event;
use crate::model::access::Network;
use crate::model::chat::{CommandResult, Trouble};
use crate::model::files::Findings;
use crate::model::handoff::{Part, Payload, Source};
use crate::model::inbox::Cause;
use crate::workflow::{CHECK_SECONDS, Kind, NodeIndex, OutputPort};

/// How often a Check is started again after Codex died under it.
const MOST_CHECK_STARTS: u32 = 3;

/// A Check that fails so often on the very same files shows that its loop gets nowhere.
const MOST_SAME_FAILURES: u32 = 3;

impl Engine<'_> {
    pub(super) fn command_of(&self, job: &CheckJob) -> Option<&str> {
        match &self.state.run.as_ref()?.graph.node(&job.node)?.kind {
            Kind::Check { command, .. } => Some(command),
            _ => None,
        }
    }

    /// Each Check node runs its command for one result at a time, and no more run at once than turns may.
    pub(super) fn start_checks(&mut self) {
        let graph = self.graph();
        let now = self.env.now;
        let mut started = self.run().checks.iter().filter(|job| job.has_started()).count();
        let mut seen = HashSet::new();
        for index in 0..self.run().checks.len() {
            let job = &self.run().checks[index];
            let is_next = seen.insert(job.node.clone());
            let has_started = job.has_started();
            if !is_next || job.running.is_some() || (!has_started && started >= graph.limits.at_once()) {
                continue;
            }
            let kind = graph.node(&job.node).map(|node| &node.kind);
            let Some(Kind::Check { command, timeout_seconds }) = kind else { continue };
            started += usize::from(!has_started);
            let is_ready = job.files.ready.is_some();
            if self.env.keeps_files && !is_ready && !self.prepare(FileUser::Check(index)) {
                continue;
            }
            let ticket = self.serial();
            let seconds = timeout_seconds.unwrap_or(CHECK_SECONDS);
            self.run().checks[index].running = Some((ticket, now));
            self.mark_changed(FileUser::Check(index));
            let files = self.run().checks[index].files.clone();
            self.effects.push(Effect::Check { ticket, command: command.clone(), seconds, copy: self.copy_of(&files) });
        }
    }

    pub(super) fn check_cannot_start(&mut self, index: usize, why: Msg) {
        let job = self.run().checks.remove(index);
        let Some(node) = self.graph().index_of(&job.node) else { return };
        let cause = if job.is_repeat { Cause::RecheckFailed { why } } else { Cause::CheckBroken { why } };
        let item = self.inbox_item_at(node, cause, job.payload);
        self.raise(item);
    }

    pub(super) fn checked(&mut self, ticket: u64, reply: Reply<CommandResult>) {
        let is_ours = |job: &CheckJob| job.running.is_some_and(|(own, _)| own == ticket);
        let Some(index) = self.state.open_run().and_then(|run| run.checks.iter().position(is_ours)) else { return };
        let graph = self.graph();
        let now = self.env.now;
        self.mark_changed(FileUser::Check(index));
        let job = &mut self.run().checks[index];
        let millis = job.running.take().map_or(0, |(_, since)| now - since);
        let ready = job.files.ready.take();
        job.failed_starts += 1;
        let result = match reply {
            Ok(result) => result,
            Err((Trouble::Unknown, _)) if job.failed_starts < MOST_CHECK_STARTS => return,
            Err((_, why)) => return self.check_cannot_start(index, why),
        };
        let CheckJob { node: id, mut payload, files, is_repeat, .. } = self.run().checks.remove(index);
        let Some(node) = graph.index_of(&id) else { return };
        let Kind::Check { command, .. } = graph.kind(node) else { return };
        let exit_code = result.exit_code;
        payload
            .parts
            .push(Part { from: Source::Check { command: command.clone(), exit_code }, text: result.output.clone() });
        payload.copy = files.copy;
        let tree = ready.as_ref().map(|ready| ready.files.tree);
        let checked = Event::Checked { node: id, command: command.clone(), millis, result, files: tree };
        let verdict = checked.msg();
        self.record(checked);

        let has_passed = exit_code == Some(0);
        let same_failures = tree.map_or(0, |tree| self.remember_verdict(node, tree, has_passed));
        let changed_scripts = ready.and_then(|ready| ready.findings).filter(|scripts| !self.is_approved(scripts));
        let cause = match (has_passed, changed_scripts) {
            (true, Some(Findings { paths, patch, .. })) => Cause::ScriptChanged { paths, patch, is_repeat },
            (true, None) if is_repeat => return,
            (true, None) => return self.leave(node, OutputPort::First, payload),
            (false, _) if is_repeat => Cause::RecheckFailed { why: verdict.expect("a Check has a line in the log") },
            (false, _) if !graph.has_output(node, OutputPort::Second) => {
                Cause::CheckFailed { command: command.clone() }
            }
            (false, _) if same_failures >= MOST_SAME_FAILURES && !self.may_fail_on_the_same_files(node) => {
                self.run().files.failed.remove(&graph.nodes[node].id);
                Cause::NoProgress { command: command.clone() }
            }
            (false, _) => return self.leave(node, OutputPort::Second, payload),
        };
        let item = self.inbox_item_at(node, cause, payload);
        self.raise(item);
    }

    /// Gives how often in a row the Check has now failed on these files.
    fn remember_verdict(&mut self, node: NodeIndex, tree: ObjectId, has_passed: bool) -> u32 {
        let id = self.graph().nodes[node].id.clone();
        let files = &mut self.run().files;
        let earlier = files.failed.remove(&id).filter(|(failed_on, _)| *failed_on == tree);
        if has_passed {
            files.passed.insert(id, tree);
            return 0;
        }
        let failures = earlier.map_or(1, |(_, failures)| failures + 1);
        files.passed.remove(&id);
        files.failed.insert(id, (tree, failures));
        failures
    }

    fn is_approved(&self, scripts: &Findings) -> bool {
        self.state.run.as_ref().is_some_and(|run| run.files.approved_scripts.contains(&fingerprint(&scripts.patch)))
    }

    /// With the network, the verdict can change while the files do not. And a Counter with `done` wired says that the
    /// user has planned for the loop running out.
    fn may_fail_on_the_same_files(&mut self, node: NodeIndex) -> bool {
        let graph = self.graph();
        let run = self.run().id.clone();
        let project = self.env.project;
        let granted = project.grant_of(&run).network;
        let after_failure = graph.reach([node], |edge| edge.from != node || edge.port.is_second());
        let leading_back = graph.leading_to([node], |_| true);
        let ends_the_loop = |other: &NodeIndex| {
            matches!(graph.kind(*other), Kind::Counter { .. })
                && graph.has_output(*other, OutputPort::Second)
                && leading_back.contains(other)
        };
        project.access.network.max(granted) != Network::None || after_failure.iter().any(ends_the_loop)
    }

    /// Before an isolated run finishes, runs each Check again whose last pass was on other files. Says whether any is.
    pub(super) fn repeat_outdated_checks(&mut self) -> bool {
        if !self.is_isolated() {
            return false;
        }
        let files = &self.run().files;
        let Some(change) = &files.change else { return false };
        let outdated = files.passed.iter().filter(|(_, passed_on)| **passed_on != change.to.tree);
        let outdated: Vec<_> = outdated.map(|(node, _)| node.clone()).collect();
        for node in &outdated {
            self.repeat_check(node.clone());
        }
        !outdated.is_empty()
    }

    pub(super) fn repeat_check(&mut self, node: NodeId) {
        self.record(Event::Arrived { node: node.clone(), payload: Payload::default() });
        self.run().checks.push(CheckJob { is_repeat: true, ..CheckJob::new(node, Payload::default()) });
    }
}
