//! The user's orders, a run's start, and its Schedules.

use std::sync::Arc;

use super::Engine;
use super::chats::keep_chats_that_start_needs;
use crate::base::{AgentId, HandoffId, Msg};
use crate::engine::state::Run;
use crate::journal::{Event, Fate};
use crate::model::handoff::{HandoffContent, Payload, Purpose, Source};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::items::Stage;
use crate::model::order::{Begin, Launch, Order, Rewind};
use crate::model::run::{End, Interruption, StopState};
use crate::msg;
use crate::workflow::graph::Graph;
use crate::workflow::{Kind, OutputPort, bound};

impl Engine<'_> {
    pub(super) fn carry_out(&mut self, order: Order) -> Result<(), Msg> {
        if let Order::Send(content) | Order::Steer(content) = &order
            && content.purpose == Purpose::Direct
        {
            self.forget_questions(&content.agent);
        }
        match order {
            Order::Start(launch) => self.start(*launch)?,
            Order::Stop { interrupt } => self.stop(interrupt),
            Order::Pause if self.state.is_running() => self.raise(self.inbox_item(Cause::Paused)),
            Order::Pause => {}
            Order::Resume => self.resume_run()?,
            Order::Allow(turns) => {
                self.need_open_run()?;
                let run = self.run();
                run.renewed.turns = run.spent.turns;
                run.allowed = Some(turns);
            }
            Order::Decide { inbox_item, decision } => self.decide(inbox_item, decision)?,
            Order::Send(content) => self.send_message(*content)?,
            Order::Steer(content) => self.steer(*content)?,
            Order::Withdraw(id) => self.withdraw(&id)?,
            Order::Interrupt(agent) => self.interrupt_agent(&agent),
            Order::NewChat(agent) => self.renew_chat(&agent)?,
            Order::Diagnose => self.diagnose(false),
            Order::DismissAlarm => self.state.diagnosis.alarm = None,
        }
        Ok(())
    }

    pub(super) fn need_open_run(&self) -> Result<&Run, Msg> {
        self.state.open_run().ok_or_else(|| msg!("order-no-run").bad_input())
    }

    fn resume_run(&mut self) -> Result<(), Msg> {
        self.need_open_run()?;
        self.run().quota_wait = None;
        // The end of a pause is no approval of a result that is held for review.
        let is_halted = self.state.inbox_items.iter().any(InboxItem::is_halt);
        let is_meant = |item: &&InboxItem| item.in_run && item.is_halt() == is_halted && item.allows(&Decision::Resume);
        let ids: Vec<u64> = self.state.inbox_items.iter().filter(is_meant).map(|item| item.id).collect();
        for id in ids {
            // An earlier one may have ended the run, and this one with it.
            self.decide(id, Decision::Resume).ok();
        }
        Ok(())
    }

    fn interrupt_agent(&mut self, agent: &AgentId) {
        let Some(index) = self.find(|handoff| handoff.content.agent == *agent && handoff.is_under_way()) else {
            return;
        };
        if self.state.handoffs[index].via_queue {
            let content = self.content(index);
            let msg = msg!("event-beyond-reach", name = &content.to);
            self.record_for(&content, Event::Note { msg, problem: true });
        }
        self.interrupt(index, Interruption::User);
    }

    pub(super) fn send_message(&mut self, mut content: HandoffContent) -> Result<(), Msg> {
        if content.purpose.is_routed() {
            content.purpose = Purpose::Direct;
        }
        if !content.agent.is_empty() || content.chat.is_none() {
            let agent =
                self.env.project.workflow.agent(&content.agent).ok_or_else(|| msg!("order-no-agent").bad_input())?;
            if content.purpose == Purpose::Plan && !(agent.manager && agent.plans) {
                return Err(msg!("order-may-not-plan", name = &agent.name).bad_input());
            }
            content.to = agent.name.clone();
            self.choose_chat_outside_run(agent, &mut content);
        }
        if self.find(|open| open.content.id == content.id).is_none() {
            self.queue(HandoffContent { run: None, node: None, ..content });
        }
        Ok(())
    }

    fn withdraw(&mut self, id: &HandoffId) -> Result<(), Msg> {
        let index = self.find(|handoff| handoff.content.id == *id && !handoff.is_under_way());
        let index = index.ok_or_else(|| msg!("order-already-sent").bad_input())?;
        if self.is_work(&self.state.handoffs[index]) {
            self.run().skipped = true;
        }
        self.close(index, Fate::Dropped);
        Ok(())
    }

    fn start(&mut self, Launch { id, mut workflow, drawn, begin, files }: Launch) -> Result<(), Msg> {
        // A run apart has its state to itself, so a second start there could only be the same run again.
        let has_begun = !self.env.project.is_listed() && self.state.run.is_some();
        if has_begun || self.state.goes_on_by_itself() {
            return Err(msg!("order-already-running").bad_input());
        }
        self.finish(End::Replaced);
        // A plan is for the project's team, so a manager from a file could spend turns on one only in vain.
        for agent in &mut workflow.agents {
            agent.plans &= self.env.project.is_listed() && self.env.project.workflow.agent(&agent.id).is_some();
        }
        keep_chats_that_start_needs(&mut workflow, &begin);
        let graph = Arc::new(Graph::new(workflow));
        let now = self.env.now;
        let bound = bound::max_turns(&graph);
        let schedules = graph.nodes.iter().filter_map(|node| match &node.kind {
            Kind::Schedule(schedule) if schedule.enabled => {
                Some((node.id.clone(), schedule.when().ok()?.first(now, self.env.zone)?))
            }
            _ => None,
        });
        let schedules = schedules.collect();
        self.state.run =
            Some(Run { id, graph: graph.clone(), drawn, bound, started: now, schedules, ..Run::default() });
        self.state.errors.clear();
        let rewind_of = begin.rewind().filter(|rewind| rewind.follow_up.is_none()).map(|rewind| rewind.of.clone());
        let workflow = if graph.name.is_empty() { &self.env.project.name } else { &graph.name };
        self.record(Event::RunStarted { workflow: workflow.clone(), max_turns: bound, rewind_of });
        self.plan_first_chats(&begin);
        if let Some(change) = files {
            self.set_change(change);
        }
        self.begin_monitoring();
        match (begin, graph.start()) {
            (Begin::Signal(text), Some(start)) => {
                self.take_as_task(&text);
                self.leave(start, OutputPort::First, Payload::of(Source::User, text));
            }
            (Begin::WithAttachments { text, attachments }, Some(start)) => {
                self.take_as_task(&text);
                self.leave(start, OutputPort::First, Payload { attachments, ..Payload::of(Source::User, text) });
            }
            (Begin::Answer(payload), Some(start)) => {
                self.take_as_task(payload.text());
                if let Some(edge) = graph.leaving(start).first() {
                    self.begin_with(edge.to, payload);
                }
            }
            (Begin::Rewind(rewind), _) => self.rewind(rewind),
            (Begin::Item(start), _) => self.begin_as_item(*start),
            (_, None) => {}
        }
        Ok(())
    }

    /// Sets the new run up as an earlier one stood.
    pub(super) fn rewind(&mut self, point: Rewind) {
        let graph = self.graph();
        // A rewound harness run is in a project of its own, whose new rounds must not repeat the old ones' numbers.
        let contents = point.contents.iter().map(|content| &content.payload);
        let waiting = point.waiting.iter().map(|(_, payload)| payload);
        let results =
            contents.chain(waiting).chain(point.inbox_items.iter().flat_map(|inbox_item| &inbox_item.payload));
        let results = results.chain(point.batches.iter().map(|batch| &batch.payload));
        let batches = point.batches.iter().map(|batch| batch.id);
        let last_number = results.flat_map(|payload| payload.lineage.ids()).chain(batches).max().unwrap_or(0);
        self.state.serial = self.state.serial.max(last_number);

        self.run().models = point.models;
        self.take_as_task(&point.background.task);
        for addition in point.background.additions {
            self.add_to_background(addition.origin, addition.occasion, &addition.text);
        }
        // Otherwise the run could break what a Check had passed, and still finish and be accepted unchecked.
        if self.is_isolated() {
            for (node, files) in point.passed {
                self.take_over_pass(&node, &[], Some(files));
                self.run().files.passed.insert(node, files);
            }
        }
        for (node, count) in point.counters {
            if let Some(counter) = graph.index_of(&node) {
                self.set_counter(counter, count);
            }
        }
        for (node, superseded) in point.superseded {
            if let Some(join) = graph.index_of(&node) {
                self.supersede(join, superseded);
            }
        }
        if point.attempt > 0 {
            self.run().attempt = point.attempt;
            self.record(Event::AttemptEnded { attempt: point.attempt });
        }
        for batch in point.batches {
            self.take_up_batch(batch);
        }
        for content in point.contents {
            if let Some(batch) = self.batch_shown_in(&content.payload) {
                self.show_to_judge(batch, content.payload);
            } else if let Some(node) = content.node.and_then(|node| graph.index_of(&node)) {
                self.queue_at(node, content.purpose, content.payload);
            }
        }
        if point.stop != StopState::Ahead {
            self.reach_stop();
        }
        self.run().stop = point.stop;
        self.run().rejected = point.rejected;
        self.run().skipped = point.skipped;
        for (node, payload) in point.waiting {
            if let Some(node) = graph.index_of(&node) {
                self.wait_at(node, payload);
            }
        }
        for inbox_item in point.inbox_items {
            if let Some(batch) = inbox_item.payload.as_ref().and_then(|payload| self.batch_shown_in(payload)) {
                self.batch(batch).stage = Stage::Picking;
            }
            self.raise(InboxItem { since: self.env.now, ..inbox_item });
        }
        if let (Some(text), Some(start)) = (point.follow_up, graph.start()) {
            self.leave(start, OutputPort::First, Payload::of(Source::User, text));
        }
    }

    fn stop(&mut self, interrupt: bool) {
        self.finish(End::Stopped);
        for abandoned in self.state.abandoned.values_mut() {
            abandoned.interrupt |= interrupt;
        }
        if !interrupt {
            return;
        }
        for index in 0..self.state.handoffs.len() {
            let handoff = &self.state.handoffs[index];
            if handoff.content.run.is_some() && handoff.interruption.is_none() {
                self.interrupt(index, Interruption::User);
            }
        }
    }

    pub(super) fn fire_schedules(&mut self) {
        let now = self.env.now;
        if self.run().schedules.values().all(|due| *due > now) {
            return;
        }
        let graph = self.graph();
        for (id, due) in self.run().schedules.clone() {
            let Some(node) = graph.index_of(&id) else { continue };
            let Kind::Schedule(schedule) = graph.kind(node) else { continue };
            // An earlier firing in this very step may have reached Stop.
            let is_on = self.state.is_running() && self.run().stop == StopState::Ahead;
            if due > now || !is_on || self.has_work(Some(&id)) {
                continue;
            }
            match schedule.when().ok().and_then(|when| when.after(due, now, self.env.zone)) {
                Some(next) => self.run().schedules.insert(id.clone(), next),
                None => self.run().schedules.remove(&id),
            };
            self.record(Event::Fired { node: id.clone() });
            if schedule.queue {
                // The runtime makes a run of its own of this firing.
                continue;
            }
            self.retire_chats_of_firing(&id);
            let run = self.run();
            run.travelled.clear();
            run.files.failed.clear();
            run.background.begin_firing(&id);
            if graph.limits.turns.is_none() {
                run.renewed.turns = run.spent.turns;
            }
            for index in graph.reach([node], |_| true) {
                self.set_counter(index, 0);
            }
            self.leave(
                node,
                OutputPort::First,
                Payload { origin: Some(id), ..Payload::of(Source::User, &*schedule.task) },
            );
        }
    }
}
