//! The user's orders, a run's start, and its Schedules.

use std::sync::Arc;

use super::Step;
use crate::model::desk::{End, Halt, Run, StopState};
use crate::model::graph::Graph;
use crate::model::journal::{Event, Fate};
use crate::model::letter::{Letter, Parcel, Purpose, Source};
use crate::model::need::{Cause, Need, Remedy};
use crate::model::order::{Begin, Launch, Order, Rewind};
use crate::model::workflow::Kind;
use crate::model::{HandoffId, Msg, bound};
use crate::msg;

impl Step<'_> {
    pub(super) fn obey(&mut self, order: Order) -> Result<(), Msg> {
        if let Order::Send(letter) | Order::Steer(letter) = &order
            && letter.purpose == Purpose::Direct
        {
            self.forget_questions(&letter.agent);
        }
        match order {
            Order::Start(launch) => self.start(*launch)?,
            Order::Stop { interrupt } => self.stop(interrupt),
            Order::Pause if self.desk.is_running() => self.raise(self.need(Cause::Paused)),
            Order::Pause => {}
            Order::Resume => {
                self.desk.open_run().ok_or_else(|| msg!("order-no-run"))?;
                self.run().quota_wait = None;
                // The end of a pause is no approval of a result that is held for review.
                let paused = self.desk.is_paused();
                let needs = self.desk.needs.iter().filter(|need| need.in_run && need.pauses() == paused);
                for need in needs.filter(|need| need.allows(&Remedy::Resume)).map(|need| need.id).collect::<Vec<u64>>()
                {
                    // An earlier one may have ended the run, and this one with it.
                    self.settle(need, Remedy::Resume).ok();
                }
            }
            Order::Allow(turns) => {
                self.desk.open_run().ok_or_else(|| msg!("order-no-run"))?;
                (self.run().renewed.turns, self.run().allowed) = (self.run().spent.turns, Some(turns));
            }
            Order::Settle { need, remedy } => self.settle(need, remedy)?,
            Order::Send(letter) => self.send_message(*letter)?,
            Order::Steer(letter) => self.steer(*letter)?,
            Order::Withdraw(id) => self.withdraw(&id)?,
            Order::Interrupt(agent) => {
                if let Some(place) = self.find(|handoff| handoff.letter.agent == agent && handoff.is_under_way()) {
                    if self.desk.handoffs[place].via_queue {
                        let msg = msg!("event-beyond-reach", name = &self.letter(place).to);
                        self.tell_of(&self.letter(place), Event::Note { msg, problem: true });
                    }
                    self.halt(place, Halt::User);
                }
            }
            Order::Diagnose => self.diagnose(false),
            Order::DismissAlarm => self.desk.diagnosis.alarm = None,
        }
        Ok(())
    }

    pub(super) fn send_message(&mut self, mut letter: Letter) -> Result<(), Msg> {
        if !letter.agent.is_empty() || letter.chat.is_none() {
            let agent = self.env.project.workflow.agent(&letter.agent).ok_or_else(|| msg!("order-no-agent"))?;
            if letter.purpose == Purpose::Plan && !(agent.manager && agent.plans) {
                return Err(msg!("order-may-not-plan", name = &agent.name));
            }
            (letter.to, letter.chat) = (agent.name.clone(), agent.chat.clone());
        }
        if letter.purpose.is_routed() {
            letter.purpose = Purpose::Direct;
        }
        if self.find(|open| open.letter.id == letter.id).is_none() {
            self.queue(Letter { run: None, node: None, ..letter });
        }
        Ok(())
    }

    fn withdraw(&mut self, id: &HandoffId) -> Result<(), Msg> {
        let place = self.find(|handoff| handoff.letter.id == *id && !handoff.is_under_way());
        let place = place.ok_or_else(|| msg!("order-already-sent"))?;
        if self.is_work(&self.desk.handoffs[place]) {
            self.run().skipped = true;
        }
        self.close(place, Fate::Dropped);
        Ok(())
    }

    fn start(&mut self, Launch { id, mut workflow, drawn, begin }: Launch) -> Result<(), Msg> {
        if self.desk.is_running() && self.desk.is_live() {
            return Err(msg!("order-already-running"));
        }
        self.finish(End::Replaced);
        // A plan is for the project's team, so a manager from a file could spend turns on one only in vain.
        workflow
            .agents
            .iter_mut()
            .for_each(|agent| agent.plans &= self.env.project.workflow.agent(&agent.id).is_some());
        let (graph, now) = (Arc::new(Graph::new(workflow)), self.env.now);
        let bound = bound::max_turns(&graph);
        let schedules = graph.nodes.iter().filter_map(|node| match &node.kind {
            Kind::Schedule(schedule) if schedule.enabled => {
                Some((node.id.clone(), schedule.when().ok()?.first(now, self.env.zone)?))
            }
            _ => None,
        });
        let schedules = schedules.collect();
        self.desk.run = Some(Run { id, graph: graph.clone(), drawn, bound, started: now, schedules, ..Run::default() });
        self.desk.errors.clear();
        let rewind_of = if let Begin::Rewind(rewind) = &begin { Some(rewind.of.clone()) } else { None };
        let workflow = if graph.name.is_empty() { &self.env.project.name } else { &graph.name };
        self.tell(Event::RunStarted { workflow: workflow.clone(), max_turns: bound, rewind_of });
        self.begin_monitoring();
        match (begin, graph.start()) {
            (Begin::Signal(text), Some(start)) => {
                self.take_as_task(&text);
                self.leave(start, false, Parcel::of(Source::User, text));
            }
            (Begin::Answer(parcel), Some(start)) => {
                self.take_as_task(parcel.text());
                graph.leaving(start).iter().take(1).for_each(|edge| self.begin_with(edge.to, parcel.clone()));
            }
            (Begin::Rewind(rewind), _) => self.rewind(rewind),
            (_, None) => {}
        }
        Ok(())
    }

    /// Sets the new run up as an earlier one stood.
    fn rewind(&mut self, point: Rewind) {
        let graph = self.graph();
        // A rewound harness run is in a project of its own, whose new rounds must not repeat the old ones' numbers.
        let letters = point.letters.iter().map(|letter| &letter.parcel);
        let waiting = point.waiting.iter().map(|(_, parcel)| parcel);
        let results = letters.chain(waiting).chain(point.needs.iter().flat_map(|need| &need.parcel));
        let last_round = results.flat_map(|parcel| parcel.lineage.ids()).max().unwrap_or(0);
        self.desk.serial = self.desk.serial.max(last_round);

        self.take_as_task(&point.background.task);
        for addition in point.background.additions {
            self.add_to_background(addition.origin, addition.occasion, &addition.text);
        }
        for (node, count) in point.counters {
            if let Some(counter) = graph.place(&node) {
                self.set_counter(counter, count);
            }
        }
        for (node, superseded) in point.superseded {
            if let Some(join) = graph.place(&node) {
                self.supersede(join, superseded);
            }
        }
        if point.attempt > 0 {
            self.run().attempt = point.attempt;
            self.tell(Event::AttemptEnded { attempt: point.attempt });
        }
        for letter in point.letters {
            if let Some(node) = letter.node.and_then(|node| graph.place(&node)) {
                self.queue_at(node, letter.purpose, letter.parcel);
            }
        }
        if point.stop != StopState::Ahead {
            self.reach_stop();
        }
        self.run().stop = point.stop;
        self.run().rejected = point.rejected;
        self.run().skipped = point.skipped;
        for (node, parcel) in point.waiting {
            if let Some(node) = graph.place(&node) {
                self.wait_at(node, parcel);
            }
        }
        for need in point.needs {
            self.raise(Need { since: self.env.now, ..need });
        }
    }

    fn stop(&mut self, interrupt: bool) {
        self.finish(End::Stopped);
        for place in (0..self.desk.handoffs.len()).filter(|_| interrupt) {
            let handoff = &self.desk.handoffs[place];
            if handoff.letter.run.is_some() && handoff.halt.is_none() {
                self.halt(place, Halt::User);
            }
        }
    }

    pub(super) fn fire_schedules(&mut self) {
        let (graph, now) = (self.graph(), self.env.now);
        for (id, due) in self.run().schedules.clone() {
            let Some(node) = graph.place(&id) else { continue };
            let Kind::Schedule(schedule) = graph.kind(node) else { continue };
            // An earlier firing in this very step may have reached Stop.
            let is_on = self.desk.is_running() && self.run().stop == StopState::Ahead;
            if due > now || !is_on || self.has_work(Some(&id)) {
                continue;
            }
            match schedule.when().ok().and_then(|when| when.after(due, now, self.env.zone)) {
                Some(next) => self.run().schedules.insert(id.clone(), next),
                None => self.run().schedules.remove(&id),
            };
            self.tell(Event::Fired { node: id.clone() });
            let run = self.run();
            run.travelled.clear();
            run.background.begin_firing(&id);
            if graph.limits.turns.is_none() {
                run.renewed.turns = run.spent.turns;
            }
            graph.reach([node], |_| true).into_iter().for_each(|place| self.set_counter(place, 0));
            self.leave(node, false, Parcel { origin: Some(id), ..Parcel::of(Source::User, &*schedule.task) });
        }
    }
}
