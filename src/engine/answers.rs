//! Reads a final answer: its status, its action or its plan.

use super::{Effect, Env, Step};
use crate::model::action::{self, Envelope};
use crate::model::desk::{End, Handoff, Phase};
use crate::model::graph::Graph;
use crate::model::journal::{Event, Fate};
use crate::model::letter::{Letter, Nudge, Parcel, Part, Purpose, Source};
use crate::model::need::Cause;
use crate::model::plan::{self, Proposal};
use crate::model::text::{excerpt, same_name};
use crate::model::workflow::{Action, Agent, Kind, is_failure, same_status};
use crate::model::{HandoffId, Msg, status};
use crate::msg;

/// How often an agent is asked to mend a structured answer.
const MOST_REPAIRS: u32 = 2;

/// How much of an agent's last answer is kept, for its manager.
const LAST_WORK_LETTERS: usize = 2000;

/// The statuses that a manager has for a letter that tells of a failure.
pub(super) fn built_in_statuses(agent: &Agent, letter: &Letter) -> &'static [&'static str] {
    match worst_streak(letter).filter(|_| agent.manager) {
        Some(2..) if agent.plans => &[status::RETRY, status::PLAN],
        Some(_) => &[status::RETRY],
        None => &[],
    }
}

pub(super) fn worst_streak(letter: &Letter) -> Option<u32> {
    let streaks = letter.parcel.parts.iter().filter_map(|part| match part.from {
        Source::Failure { streak, .. } => Some(streak),
        _ => None,
    });
    streaks.max()
}

/// The agent's actions that are legal at this node: those that have a route there, if its routes filter at all.
pub fn legal_actions(graph: &Graph, node: usize) -> Vec<&Action> {
    let routed = graph.routed_statuses(node);
    let unfiltered = routed.is_empty() || graph.is_plain_from(node);
    let has_route = |action: &&Action| unfiltered || routed.iter().any(|status| same_status(status, &action.status));
    graph.agent_at(node).into_iter().flat_map(|agent| &agent.actions).filter(has_route).collect()
}

pub fn required_file(graph: &Graph, node: usize, action: &Action, attempt: u32) -> Option<String> {
    let at_node = if let Kind::Agent { file, .. } = graph.kind(node) { file.as_ref() } else { None };
    at_node.or(action.file.as_ref()).map(|pattern| action::file_name(pattern, attempt))
}

impl Step<'_> {
    /// The node of a routed letter of the open run.
    pub(super) fn node_of(&self, letter: &Letter) -> Option<usize> {
        let run = self.desk.open_run().filter(|_| letter.purpose.is_routed() && self.in_open_run(letter))?;
        run.graph.place(letter.node.as_ref()?)
    }

    /// The statuses by which an answer to this letter has a way to go.
    pub(super) fn route_choices(&self, letter: &Letter) -> Vec<String> {
        let (Some(node), Some(run)) = (self.node_of(letter), &self.desk.run) else { return Vec::new() };
        let mut choices = run.graph.routed_statuses(node);
        for built_in in run.graph.agent_at(node).map_or(&[][..], |agent| built_in_statuses(agent, letter)) {
            if !choices.iter().any(|choice| same_name(choice, built_in)) {
                choices.push(built_in);
            }
        }
        choices.into_iter().map(str::to_owned).collect()
    }

    /// Whether an answer from a turn that was killed just before its end can be taken as final.
    pub(super) fn is_whole(&self, place: usize, answer: &str) -> bool {
        let letter = &self.desk.handoffs[place].letter;
        let is_structured = self.receiver(letter).is_some_and(|agent| !agent.actions.is_empty());
        !answer.trim().is_empty()
            && (is_structured || self.route_choices(letter).is_empty() || status::read(answer).is_some())
    }

    pub(super) fn answer_parcel(&self, place: usize, text: String) -> Parcel {
        let handoff = &self.desk.handoffs[place];
        let (name, chat, turn) = (handoff.letter.to.clone(), handoff.chat.clone(), handoff.turn.clone());
        let from = Source::Agent { name, status: None, chat, turn };
        handoff.letter.parcel.followed_by(vec![Part { from, text }])
    }

    pub(super) fn answered(&mut self, place: usize, text: String) {
        let letter = self.letter(place);
        match (self.node_of(&letter), letter.purpose) {
            (Some(node), _) if !legal_actions(&self.graph(), node).is_empty() => {
                self.read_action(place, node, text, false)
            }
            (Some(node), _) => self.read_status(place, node, text),
            (None, Purpose::Plan) => self.read_plan(place, &text),
            (None, Purpose::Diagnosis) => self.diagnosed(place, text),
            (None, _) => self.close(place, Fate::Answered),
        }
    }

    fn read_status(&mut self, place: usize, node: usize, text: String) {
        let (graph, letter, given) = (self.graph(), self.letter(place), status::read(&text));
        let asked = match self.desk.handoffs[place].nudge.clone() {
            Some(Nudge::AskStatus { answer }) => Some(answer),
            _ => None,
        };
        // The reply to the question for a status may be the bare word.
        let given = given.or_else(|| asked.as_ref().map(|_| excerpt(&text, 100)));
        let was_asked = asked.is_some();
        let parcel = asked.unwrap_or_else(|| self.answer_parcel(place, text));
        if parcel.text().trim().is_empty() {
            return self.hold(place, Cause::EmptyAnswer, parcel);
        }
        let choices = self.route_choices(&letter);
        let allowed = graph.agent_at(node).map(|agent| graph.statuses_of(agent)).unwrap_or_default();
        let known = choices.iter().map(String::as_str).chain(allowed);
        if let Some(status) = given.as_deref().and_then(|given| status::resolve(given, known)) {
            return self.accept(place, node, parcel.with_status(status));
        }
        if given.as_deref().is_some_and(is_failure) && !was_asked {
            return self.failed(place, parcel.text().to_owned(), String::new());
        }
        let says_none = given.is_some_and(|given| status::resolve(&given, [status::NONE]).is_some());
        let is_plain = graph.is_plain_from(node);
        let needs_none = choices.is_empty() || (is_plain && (says_none || graph.routed_statuses(node).is_empty()));
        if needs_none || self.is_dead_end(node) {
            self.accept(place, node, parcel);
        } else if was_asked || says_none {
            self.hold(place, Cause::UnclearStatus, parcel);
        } else {
            self.nudge(place, Nudge::AskStatus { answer: parcel }, false, 0);
        }
    }

    /// Parks the handoff with its answer. Resuming asks the agent for another.
    fn hold(&mut self, place: usize, cause: Cause, parcel: Parcel) {
        self.turn_to(place, Nudge::Again, false);
        self.park(place, cause, Some(parcel), false);
    }

    /// `verified` says that the action's file has been found.
    fn read_action(&mut self, place: usize, node: usize, text: String, verified: bool) {
        let (graph, attempt) = (self.graph(), self.run().attempt);
        let action = match Envelope::parse(&text).and_then(|envelope| envelope.action(&legal_actions(&graph, node))) {
            Ok(action) => action,
            Err(reason) => return self.repair(place, text, &reason),
        };
        if let Some(file) = required_file(&graph, node, action, attempt).filter(|_| !verified) {
            self.effects.push(Effect::Verify { handoff: self.letter(place).id.clone(), file: file.clone() });
            self.desk.handoffs[place].phase = Phase::Verifying { answer: text, file };
            return;
        }
        if action.ends_attempt {
            self.run().attempt += 1;
            self.tell(Event::AttemptEnded { attempt: attempt + 1 });
        }
        if let Some(counter) = action.resets.as_ref().and_then(|counter| graph.place(counter)) {
            self.set_counter(counter, 0);
        }
        self.accept(place, node, self.answer_parcel(place, text).with_status(&action.status));
    }

    pub(super) fn verified(&mut self, id: &HandoffId, present: bool) {
        let Some(place) = self.find(|open| open.letter.id == *id) else { return };
        let Phase::Verifying { answer, file } = self.desk.handoffs[place].phase.clone() else { return };
        match self.node_of(&self.letter(place)) {
            Some(node) if present => self.read_action(place, node, answer, true),
            _ => {
                let path = self.env.project.files_folder().join(file);
                self.repair(place, answer, &msg!("action-file-missing", path = &path));
            }
        }
    }

    fn repair(&mut self, place: usize, answer: String, reason: &Msg) {
        let (reason, parcel) = ((self.env.word)(reason), self.answer_parcel(place, answer));
        self.desk.handoffs[place].tries.mends += 1;
        self.turn_to(place, Nudge::Mend { reason: reason.clone() }, false);
        if self.desk.handoffs[place].tries.mends <= MOST_REPAIRS {
            self.requeue(place, 0);
        } else {
            self.park(place, Cause::Invalid { reason }, Some(parcel), false);
        }
    }

    fn read_plan(&mut self, place: usize, text: &str) {
        let (letter, &Env { project, now, zone, .. }) = (self.letter(place), self.env);
        let fits = |plan| plan::merge(&plan, &project.workflow, &letter.agent, now, zone).map(|_| plan);
        let proposal = Proposal::new(letter.id.clone(), letter.agent.clone(), plan::read(text).and_then(fits));
        let Handoff { tries, left_over, .. } = &mut self.desk.handoffs[place];
        if let (Err(reason), 0, false) = (&proposal.plan, tries.mends, *left_over) {
            tries.mends += 1;
            return self.nudge(place, Nudge::Mend { reason: (self.env.word)(reason) }, false, 0);
        }
        self.close(place, Fate::Answered);
        self.tell_of(&letter, Event::PlanOffered { proposal: Box::new(proposal) });
        if letter.run.is_some() {
            self.finish(End::Planned);
        }
    }

    /// Takes an answer whose status has been read.
    fn accept(&mut self, place: usize, node: usize, parcel: Parcel) {
        let letter = self.letter(place);
        let record = self.run().records.entry(letter.agent.clone()).or_default();
        (record.turns, record.failures_in_a_row, record.forwarded) = (record.turns + 1, 0, false);
        record.last = excerpt(parcel.text(), LAST_WORK_LETTERS);
        let choices = self.route_choices(&letter);
        let is_chosen =
            parcel.status.as_ref().is_some_and(|status| choices.iter().any(|known| same_status(known, status)));
        let graph = self.graph();
        let needs_no_choice = choices.is_empty() || graph.is_plain_from(node) || self.is_dead_end(node);
        if !is_chosen && !needs_no_choice {
            return self.hold(place, Cause::NoRoute { status: parcel.status.clone() }, parcel);
        }
        let ends_here = !is_chosen && graph.ends_branch(node) || self.is_dead_end(node);
        if ends_here || graph.agent_at(node).is_none_or(|agent| agent.forward) {
            self.forward(place, node, parcel);
        } else {
            self.park(place, Cause::NotForwarded, Some(parcel), false);
        }
    }

    /// Closes the handoff and sends its answer on: along the wires, or where a manager's built-in status says.
    pub(super) fn forward(&mut self, place: usize, node: usize, parcel: Parcel) {
        let (graph, letter) = (self.graph(), self.letter(place));
        self.close(place, Fate::Answered);
        if letter.purpose == Purpose::Start
            && !matches!(parcel.parts[..], [Part { from: Source::Failure { .. }, .. }, ..])
        {
            self.take_as_task(status::split(parcel.text()).0.trim_end());
        }
        let built_in = graph.agent_at(node).map_or(&[][..], |agent| built_in_statuses(agent, &letter));
        let Some(status) =
            parcel.status.as_deref().and_then(|status| status::resolve(status, built_in.iter().copied()))
        else {
            return self.leave(node, false, parcel);
        };
        let (id, name) = (graph.nodes[node].id.clone(), letter.to.clone());
        self.tell(Event::Routed { node: id, name, status: Some(status.to_owned()), wires: Vec::new() });
        if status == status::PLAN {
            return self.deliver(node, Purpose::Plan, parcel.followed_by(Vec::new()));
        }
        self.run().records.entry(letter.agent.clone()).or_default().forwarded = true;
        for part in &letter.parcel.parts {
            if let Source::Failure { node: failed, .. } = &part.from
                && let Some(failed) = graph.place(failed)
            {
                self.deliver(failed, Purpose::Handoff, parcel.clone());
            }
        }
    }

    /// Starts a run from an answer that the agent at `node` gave before it.
    pub(super) fn begin_with(&mut self, node: usize, parcel: Parcel) {
        let graph = self.graph();
        let routed = graph.routed_statuses(node);
        let given = status::read(parcel.text()).and_then(|given| status::resolve(&given, routed.iter().copied()));
        match given {
            Some(status) => self.leave(node, false, parcel.with_status(status)),
            None if routed.is_empty() || graph.is_plain_from(node) => self.leave(node, false, parcel),
            None => {
                let need = self.need_for_a_route(node, Cause::UnclearStatus, parcel);
                self.raise(need);
            }
        }
    }
}
