//! Orders, and a run's life: its start, its budget, its schedules and its end.

use std::sync::Arc;

use super::Step;
use crate::model::desk::{End, Halt, Phase, Run};
use crate::model::graph::Graph;
use crate::model::journal::{Event, Fate};
use crate::model::letter::{Letter, Parcel, Purpose, Source};
use crate::model::need::{Cause, Remedy};
use crate::model::order::{Begin, Launch, Order, Rewind};
use crate::model::workflow::{Kind, UNBOUNDED_TURNS};
use crate::model::{HandoffId, Msg, NodeId, bound};
use crate::msg;

impl Step<'_> {
    pub(super) fn obey(&mut self, order: Order) -> Result<(), Msg> {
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

    fn send_message(&mut self, mut letter: Letter) -> Result<(), Msg> {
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
        self.close(place.ok_or_else(|| msg!("order-already-sent"))?, Fate::Dropped);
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
            (Begin::Signal(text), Some(start)) => self.leave(start, false, Parcel::of(Source::User, text)),
            (Begin::Answer(parcel), Some(start)) => {
                graph.leaving(start).iter().take(1).for_each(|edge| self.begin_with(edge.to, parcel.clone()));
            }
            (Begin::Rewind(rewind), _) => self.rewind(rewind),
            (_, None) => {}
        }
        Ok(())
    }

    fn rewind(&mut self, Rewind { letters, waiting, counters, attempt, .. }: Rewind) {
        let graph = self.graph();
        for (node, count) in counters {
            graph.place(&node).into_iter().for_each(|place| self.set_counter(place, count));
        }
        if attempt > 0 {
            self.run().attempt = attempt;
            self.tell(Event::AttemptEnded { attempt });
        }
        for letter in letters {
            if let Some(node) = letter.node.and_then(|node| graph.place(&node)) {
                self.deliver(node, letter.purpose, letter.parcel);
            }
        }
        for (node, parcel) in waiting {
            graph.place(&node).into_iter().for_each(|place| self.wait_at(place, parcel.clone()));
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

    /// The one way in which a run ends. Its running turns go on, and route nowhere.
    pub(super) fn finish(&mut self, end: End) {
        let Some(id) = self.desk.open_run().map(|run| run.id.clone()) else { return };
        self.desk.needs.retain(|need| !need.in_run);
        for place in (0..self.desk.handoffs.len()).rev() {
            let (handoff, letter) = (&self.desk.handoffs[place], self.letter(place));
            if letter.run.as_ref() != Some(&id) {
                continue;
            }
            if handoff.via_queue && handoff.is_under_way() {
                self.tell(Event::Note { msg: msg!("event-left-in-queue", name = &letter.to), problem: true });
                self.close(place, Fate::Dropped);
            } else if !handoff.is_under_way() || matches!(handoff.phase, Phase::Verifying { .. }) {
                // A report that had not left stays pending, for the next run.
                let pending = self.desk.diagnosis.pending;
                self.close(place, Fate::Dropped);
                self.desk.diagnosis.pending = pending;
            } else if letter.purpose == Purpose::Diagnosis {
                self.halt(place, Halt::User);
            }
        }
        let (now, run) = (self.env.now, self.run());
        let spent = run.spent_at(now);
        let Run { graph, drawn, bound, started, chats, counters, attempt, .. } = std::mem::take(run);
        *run = Run {
            id: id.clone(),
            graph,
            drawn,
            bound,
            started,
            end: Some(end),
            spent,
            chats,
            counters,
            attempt,
            ..Run::default()
        };
        self.events.push((Some(id), Event::RunFinished { end, spent }));
    }

    /// Whether work of the run is under way or waits for the user: any, or that which a Schedule began.
    fn has_work(&self, origin: Option<&NodeId>) -> bool {
        let counts = |parcel: &Parcel| origin.is_none() || parcel.origin.as_ref() == origin;
        let mut letters = self.desk.handoffs.iter().map(|handoff| &handoff.letter);
        letters.any(|letter| {
            let is_work = letter.purpose.is_routed() || letter.purpose == Purpose::Plan;
            is_work && self.in_open_run(letter) && counts(&letter.parcel)
        }) || self.desk.run.iter().flat_map(|run| &run.checks).any(|check| counts(&check.parcel))
            || self.desk.needs.iter().filter(|need| need.in_run).flat_map(|need| &need.parcel).any(counts)
    }

    /// Ends the run, or pauses it at a Join that cannot fill, when nothing is left that could happen.
    pub(super) fn settle_if_idle(&mut self) {
        if !self.desk.is_running() || self.has_work(None) {
            return;
        }
        self.raise_short_joins();
        if self.desk.is_running() && self.run().schedules.is_empty() {
            let end = if self.run().rejected { End::Rejected } else { End::AllDone };
            self.finish(end);
        }
    }

    pub(super) fn fire_schedules(&mut self) {
        let (graph, now) = (self.graph(), self.env.now);
        for (id, due) in self.run().schedules.clone() {
            let Some(node) = graph.place(&id) else { continue };
            let Kind::Schedule(schedule) = graph.kind(node) else { continue };
            if due > now || !self.desk.is_running() || self.has_work(Some(&id)) {
                continue;
            }
            match schedule.when().ok().and_then(|when| when.after(due, now, self.env.zone)) {
                Some(next) => self.run().schedules.insert(id.clone(), next),
                None => self.run().schedules.remove(&id),
            };
            self.tell(Event::Fired { node: id.clone() });
            let run = self.run();
            run.travelled.clear();
            if graph.limits.turns.is_none() {
                run.renewed.turns = run.spent.turns;
            }
            graph.reach([node], |_| true).into_iter().for_each(|place| self.set_counter(place, 0));
            self.leave(node, false, Parcel { origin: Some(id), ..Parcel::of(Source::User, &*schedule.task) });
        }
    }

    /// The part of the budget that keeps another message from being sent. A message that is `paid` needs no turn.
    pub(super) fn spent_budget(&mut self, paid: bool) -> Option<Cause> {
        let (now, run) = (self.env.now, self.run());
        let (spent, renewed, limits) = (run.spent_at(now), run.renewed, run.graph.limits);
        let turns = run.allowed.or(limits.turns).or(run.bound.is_none().then_some(UNBOUNDED_TURNS));
        let turns = turns.filter(|turns| !paid && spent.turns - renewed.turns >= *turns);
        let tokens = limits.tokens.filter(|tokens| spent.tokens - renewed.tokens >= *tokens);
        let minutes = limits.minutes.filter(|minutes| spent.millis - renewed.millis >= i64::from(*minutes) * 60_000);
        (turns.map(|turns| Cause::TurnBudget { turns }))
            .or(tokens.map(|tokens| Cause::TokenBudget { tokens }))
            .or(minutes.map(|minutes| Cause::TimeBudget { minutes }))
    }

    /// Books the time since the last change. It counts only while the run goes on by itself.
    pub(super) fn count_time(&mut self) {
        let (now, counts) = (self.env.now, self.desk.is_running() && self.desk.is_live());
        if let Some(run) = &mut self.desk.run {
            (run.spent, run.counting_since) = (run.spent_at(now), counts.then_some(now));
        }
    }

    pub(super) fn slept(&mut self, millis: i64) {
        if let Some(since) = self.desk.run.as_mut().and_then(|run| run.counting_since.as_mut()) {
            *since = (*since + millis).min(self.env.now);
        }
    }
}
