//! Reads a final answer: its status, its action or its plan.

use super::outbox::{Charge, Delivery};
use super::{Effect, Engine, Env};
use crate::base::text::{excerpt, same_name};
use crate::base::{HandoffId, Msg};
use crate::engine::state::{Handoff, Phase};
use crate::journal::run::EXCERPT_CHARACTERS;
use crate::journal::{Event, Fate};
use crate::model::handoff::{FollowUp, HandoffContent, Part, Payload, Purpose, Source};
use crate::model::inbox::Cause;
use crate::model::run::{End, StopState};
use crate::msg;
use crate::prompt::action::{self, Envelope};
use crate::prompt::status;
use crate::workflow::graph::Graph;
use crate::workflow::plan::{self, Proposal};
use crate::workflow::{Action, Agent, Kind, NodeIndex, OutputPort, is_failure, same_status};

/// How often an agent is asked to mend a structured answer.
const MOST_REPAIRS: u32 = 2;

/// How much of an agent's last answer is kept, for its manager.
const LAST_WORK_CHARACTERS: usize = 2000;

/// The statuses that a manager has for a handoff that tells of a failure.
pub(super) fn built_in_statuses(agent: &Agent, content: &HandoffContent) -> &'static [&'static str] {
    if !agent.manager {
        return &[];
    }
    match worst_streak(content) {
        Some(2..) if agent.plans => &[status::RETRY, status::PLAN],
        Some(_) => &[status::RETRY],
        None => &[],
    }
}

pub(super) fn worst_streak(content: &HandoffContent) -> Option<u32> {
    let streaks = content.payload.parts.iter().filter_map(|part| match part.from {
        Source::Failure { streak, .. } => Some(streak),
        _ => None,
    });
    streaks.max()
}

/// The agent's actions that are legal at this node: those that have a route there, if its routes filter at all.
pub fn legal_actions(graph: &Graph, node: NodeIndex) -> Vec<&Action> {
    let routed = graph.routed_statuses(node);
    let unfiltered = routed.is_empty() || graph.is_plain_from(node);
    let has_route = |action: &&Action| unfiltered || routed.iter().any(|status| same_status(status, &action.status));
    graph.agent_at(node).into_iter().flat_map(|agent| &agent.actions).filter(has_route).collect()
}

pub fn required_file(graph: &Graph, node: NodeIndex, action: &Action, attempt: u32) -> Option<String> {
    let at_node = if let Kind::Agent { file, .. } = graph.kind(node) { file.as_ref() } else { None };
    at_node.or(action.file.as_ref()).map(|pattern| action::file_name(pattern, attempt))
}

impl Engine<'_> {
    /// The node of a routed handoff of the open run.
    pub(super) fn node_of(&self, content: &HandoffContent) -> Option<NodeIndex> {
        if !content.purpose.is_routed() || !self.in_open_run(content) {
            return None;
        }
        self.state.open_run()?.graph.index_of(content.node.as_ref()?)
    }

    /// The statuses by which an answer to this handoff has a way to go.
    pub(super) fn route_choices(&self, content: &HandoffContent) -> Vec<String> {
        let (Some(node), Some(run)) = (self.node_of(content), &self.state.run) else { return Vec::new() };
        if self.is_for_pick(content) {
            return Vec::new();
        }
        let mut choices = run.graph.routed_statuses(node);
        for built_in in run.graph.agent_at(node).map_or(&[][..], |agent| built_in_statuses(agent, content)) {
            if !choices.iter().any(|choice| same_name(choice, built_in)) {
                choices.push(built_in);
            }
        }
        choices.into_iter().map(str::to_owned).collect()
    }

    /// Whether an answer from a turn that was killed just before its end can be taken as final.
    pub(super) fn is_whole(&self, index: usize, answer: &str) -> bool {
        let content = &self.state.handoffs[index].content;
        let is_structured = self.receiver(content).is_some_and(|agent| !agent.actions.is_empty());
        !answer.trim().is_empty()
            && (is_structured || self.route_choices(content).is_empty() || status::read(answer).is_some())
    }

    pub(super) fn answer_payload(&self, index: usize, text: String) -> Payload {
        let handoff = &self.state.handoffs[index];
        let name = handoff.content.to.clone();
        let chat = handoff.chat.clone();
        let turn = handoff.turn.clone();
        let from = Source::Agent { name, status: None, chat, turn };
        Payload { copy: handoff.files.copy, ..handoff.content.payload.followed_by(vec![Part { from, text }]) }
    }

    pub(super) fn answered(&mut self, index: usize, text: String) {
        let content = self.content(index);
        match (self.node_of(&content), content.purpose) {
            _ if self.is_for_pick(&content) => self.read_pick(index, &text),
            (Some(node), _) if !legal_actions(&self.graph(), node).is_empty() => {
                self.read_action(index, node, text, false)
            }
            (Some(node), _) => self.read_status(index, node, text),
            (None, Purpose::Plan) => self.read_plan(index, &text),
            (None, Purpose::Diagnosis) => self.diagnosed(index, text),
            (None, _) => self.close(index, Fate::Answered),
        }
    }

    fn read_status(&mut self, index: usize, node: NodeIndex, text: String) {
        let graph = self.graph();
        let content = self.content(index);
        let given = status::read(&text);
        let asked = match self.state.handoffs[index].follow_up.clone() {
            Some(FollowUp::AskStatus { answer }) => Some(answer),
            _ => None,
        };
        // The reply to the question for a status may be the bare word.
        let given = given.or_else(|| asked.as_ref().map(|_| excerpt(&text, 100)));
        let was_asked = asked.is_some();
        let payload = asked.unwrap_or_else(|| self.answer_payload(index, text));
        if payload.text().trim().is_empty() {
            return self.hold(index, Cause::EmptyAnswer, payload);
        }
        let choices = self.route_choices(&content);
        let allowed = graph.agent_at(node).map(|agent| graph.statuses_of(agent)).unwrap_or_default();
        let known = choices.iter().map(String::as_str).chain(allowed);
        if let Some(status) = given.as_deref().and_then(|given| status::resolve(given, known)) {
            return self.accept(index, node, payload.with_status(status));
        }
        if given.as_deref().is_some_and(is_failure) {
            return self.failed(index, payload.text().to_owned(), String::new());
        }
        let says_none = given.is_some_and(|given| status::resolve(&given, [status::NONE]).is_some());
        let is_plain = graph.is_plain_from(node);
        let needs_none = choices.is_empty() || (is_plain && (says_none || graph.routed_statuses(node).is_empty()));
        let may_have_failed = !says_none && status::hints_at_failure(payload.text());
        if !may_have_failed && (needs_none || self.is_dead_end(node)) {
            self.accept(index, node, payload);
        } else if was_asked || says_none {
            self.hold(index, Cause::UnclearStatus, payload);
        } else {
            self.queue_follow_up(index, FollowUp::AskStatus { answer: payload }, Charge::Counted, 0);
        }
    }

    /// Holds the handoff with its answer. Resuming asks the agent for another.
    fn hold(&mut self, index: usize, cause: Cause, payload: Payload) {
        self.set_follow_up(index, FollowUp::Again, Charge::Counted);
        self.leave_to_user(index, cause, Some(payload), Delivery::Known);
    }

    /// `verified` says that the action's file has been found.
    fn read_action(&mut self, index: usize, node: NodeIndex, text: String, verified: bool) {
        let graph = self.graph();
        let attempt = self.run().attempt;
        let action = match Envelope::parse(&text).and_then(|envelope| envelope.action(&legal_actions(&graph, node))) {
            Ok(action) => action,
            Err(reason) => return self.repair(index, text, &reason),
        };
        if is_failure(&action.status) {
            return self.failed(index, text, String::new());
        }
        if !verified && let Some(file) = required_file(&graph, node, action, attempt) {
            self.verify(index, file.clone());
            self.state.handoffs[index].phase = Phase::Verifying { answer: text, file };
            return;
        }
        if action.ends_attempt {
            self.run().attempt += 1;
            self.record(Event::AttemptEnded { attempt: attempt + 1 });
        }
        if let Some(counter) = action.resets.as_ref().and_then(|counter| graph.index_of(counter)) {
            self.set_counter(counter, 0);
        }
        self.accept(index, node, self.answer_payload(index, text).with_status(&action.status));
    }

    pub(super) fn verify(&mut self, index: usize, file: String) {
        let handoff = &self.state.handoffs[index];
        let copy = self.copy_of(&handoff.files);
        self.effects.push(Effect::Verify { handoff: handoff.content.id.clone(), file, copy });
    }

    pub(super) fn verified(&mut self, id: &HandoffId, present: bool) {
        let Some(index) = self.find(|open| open.content.id == *id) else { return };
        let Phase::Verifying { answer, file } = self.state.handoffs[index].phase.clone() else { return };
        match self.node_of(&self.content(index)) {
            Some(node) if present => self.read_action(index, node, answer, true),
            _ => {
                let path = self.files_folder(&self.state.handoffs[index]).join(file);
                self.repair(index, answer, &msg!("action-file-missing", path = &path));
            }
        }
    }

    fn repair(&mut self, index: usize, answer: String, reason: &Msg) {
        let reason = (self.env.word)(reason);
        let payload = self.answer_payload(index, answer);
        self.state.handoffs[index].retries.repairs += 1;
        self.set_follow_up(index, FollowUp::Repair { reason: reason.clone() }, Charge::Counted);
        if self.state.handoffs[index].retries.repairs <= MOST_REPAIRS {
            self.requeue(index, 0);
        } else {
            self.leave_to_user(index, Cause::Invalid { reason }, Some(payload), Delivery::Known);
        }
    }

    fn read_plan(&mut self, index: usize, text: &str) {
        let content = self.content(index);
        let &Env { project, now, zone, .. } = self.env;
        let fits = |plan| plan::merge(&plan, &project.workflow, &content.agent, now, zone).map(|_| plan);
        let proposal = Proposal::new(content.id.clone(), content.agent.clone(), plan::read(text).and_then(fits));
        let Handoff { retries, left_over, .. } = &mut self.state.handoffs[index];
        if let Err(reason) = &proposal.plan
            && retries.repairs == 0
            && !*left_over
        {
            retries.repairs += 1;
            return self.queue_follow_up(
                index,
                FollowUp::Repair { reason: (self.env.word)(reason) },
                Charge::Counted,
                0,
            );
        }
        self.close(index, Fate::Answered);
        self.record_for(&content, Event::PlanOffered { proposal: Box::new(proposal) });
        if content.run.is_some() {
            self.finish(End::Planned);
        }
    }

    /// Takes an answer whose status has been read.
    fn accept(&mut self, index: usize, node: NodeIndex, payload: Payload) {
        if self.ask_for_list(index, node, &payload) {
            return;
        }
        let content = self.content(index);
        let record = self.run().records.entry(content.agent.clone()).or_default();
        record.turns += 1;
        record.failures_in_a_row = 0;
        record.forwarded = false;
        record.last = excerpt(payload.text(), LAST_WORK_CHARACTERS);
        if self.run().stop == StopState::Ahead {
            self.run().result = excerpt(status::split(payload.text()).0, EXCERPT_CHARACTERS);
        }
        let choices = self.route_choices(&content);
        let is_chosen =
            payload.status.as_ref().is_some_and(|status| choices.iter().any(|known| same_status(known, status)));
        let graph = self.graph();
        let needs_no_choice = choices.is_empty() || graph.is_plain_from(node) || self.is_dead_end(node);
        if !is_chosen && !needs_no_choice {
            return self.hold(index, Cause::NoRoute { status: payload.status.clone() }, payload);
        }
        let ends_here = !is_chosen && graph.ends_branch(node) || self.is_dead_end(node);
        if ends_here || graph.agent_at(node).is_none_or(|agent| agent.forward) {
            self.forward(index, node, payload);
        } else {
            self.leave_to_user(index, Cause::NotForwarded, Some(payload), Delivery::Known);
        }
    }

    /// Closes the handoff and sends its answer on: along the wires, or where a manager's built-in status says.
    pub(super) fn forward(&mut self, index: usize, node: NodeIndex, payload: Payload) {
        let graph = self.graph();
        let content = self.content(index);
        // The user can send a result on whose files still conflict. Those are left behind, like work that is skipped.
        let leaves_files_behind = self.state.handoffs[index].files.conflict.is_some();
        self.run().skipped |= leaves_files_behind;
        self.close(index, if leaves_files_behind { Fate::Dropped } else { Fate::Answered });
        if content.purpose == Purpose::Start
            && !matches!(payload.parts[..], [Part { from: Source::Failure { .. }, .. }, ..])
        {
            self.take_as_task(status::split(payload.text()).0.trim_end());
        }
        let built_in = graph.agent_at(node).map_or(&[][..], |agent| built_in_statuses(agent, &content));
        let Some(status) =
            payload.status.as_deref().and_then(|status| status::resolve(status, built_in.iter().copied()))
        else {
            return self.leave(node, OutputPort::First, payload);
        };
        let id = graph.nodes[node].id.clone();
        let name = content.to.clone();
        self.record(Event::Routed { node: id, name, status: Some(status.to_owned()), wires: Vec::new() });
        if status == status::PLAN {
            return self.deliver(node, Purpose::Plan, payload.followed_by(Vec::new()));
        }
        self.run().records.entry(content.agent.clone()).or_default().forwarded = true;
        for part in &content.payload.parts {
            if let Source::Failure { node: failed, .. } = &part.from
                && let Some(failed) = graph.index_of(failed)
            {
                self.deliver(failed, Purpose::Handoff, payload.clone());
            }
        }
    }

    /// Starts a run from an answer that the agent at `node` gave before it.
    pub(super) fn begin_with(&mut self, node: NodeIndex, payload: Payload) {
        let graph = self.graph();
        let routed = graph.routed_statuses(node);
        let given = status::read(payload.text()).and_then(|given| status::resolve(&given, routed.iter().copied()));
        match given {
            Some(status) => self.leave(node, OutputPort::First, payload.with_status(status)),
            None if routed.is_empty() || graph.is_plain_from(node) => self.leave(node, OutputPort::First, payload),
            None => {
                let inbox_item = self.route_choice_at(node, Cause::UnclearStatus, payload);
                self.raise(inbox_item);
            }
        }
    }
}
