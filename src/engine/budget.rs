//! A run's budget of turns, tokens and time, and the share of the quota that it leaves untouched.

use super::Engine;
use crate::base::{ChatId, Time, TurnId};
use crate::engine::state::{Phase, Run};
use crate::journal::Event;
use crate::model::inbox::Cause;
use crate::model::run::Interruption;
use crate::workflow::UNBOUNDED_TURNS;

impl Engine<'_> {
    /// Whether the run's budget and the quota allow this message. If not, the run pauses or the message waits.
    pub(super) fn may_spend(&mut self, index: usize) -> bool {
        let now = self.env.now;
        self.run().quota_wait.take_if(|until| *until <= now);
        if self.destination(&self.content(index)).uses_quota() && self.waits_for_quota() {
            return false;
        }
        self.has_budget(self.state.handoffs[index].paid)
    }

    /// Whether the budget allows another message. One that is `paid` needs no turn of it.
    pub(super) fn has_budget(&mut self, paid: bool) -> bool {
        if !paid && self.is_rest_of_budget_promised() {
            return false;
        }
        let out_of_turns = if paid { None } else { self.used_up_turns() };
        let Some(cause) = out_of_turns.or(self.used_up_tokens_or_time()) else { return true };
        self.raise(self.inbox_item(cause));
        false
    }

    fn waits_for_quota(&mut self) -> bool {
        let now = self.env.now;
        let quota = self.env.quota;
        let run = self.run();
        if run.quota_wait.is_some() {
            return true;
        }
        let Some(until) = run.graph.limits.reserve_percent.and_then(|percent| quota.low_until(percent, now)) else {
            return false;
        };
        run.quota_wait = Some(until);
        self.record(Event::Waiting { name: String::new(), until, quota: true });
        true
    }

    /// The open run, unless it is a child run, which spends its parent's budget.
    fn run_with_budget(&self) -> Option<&Run> {
        self.state.open_run().filter(|run| run.item.is_none())
    }

    fn turn_limit(&self) -> Option<u64> {
        let run = self.run_with_budget()?;
        run.allowed.or(run.graph.limits.turns).or(run.bound.is_none().then_some(UNBOUNDED_TURNS))
    }

    pub(super) fn turns_left(&self) -> Option<u64> {
        let run = self.run_with_budget()?;
        Some(self.turn_limit()?.saturating_sub(run.spent.turns - run.renewed.turns))
    }

    fn used_up_turns(&self) -> Option<Cause> {
        (self.turns_left()? == 0).then_some(Cause::TurnBudget { turns: self.turn_limit()? })
    }

    pub(super) fn used_up_tokens_or_time(&self) -> Option<Cause> {
        self.used_up_tokens().or(self.used_up_time())
    }

    fn used_up_tokens(&self) -> Option<Cause> {
        let run = self.run_with_budget()?;
        let tokens = run.graph.limits.tokens?;
        (run.spent.tokens - run.renewed.tokens >= tokens).then_some(Cause::TokenBudget { tokens })
    }

    fn used_up_time(&self) -> Option<Cause> {
        let minutes = self.state.open_run()?.graph.limits.minutes?;
        (self.millis_left()? <= 0).then_some(Cause::TimeBudget { minutes })
    }

    /// The other limits go on counting: whoever allows more turns has not allowed more tokens.
    pub(super) fn renew_used_up_limits(&mut self) {
        let now = self.env.now;
        let spent = self.run().spent_at(now);
        if self.used_up_turns().is_some() {
            self.run().renewed.turns = spent.turns;
        }
        if self.used_up_tokens().is_some() {
            self.run().renewed.tokens = spent.tokens;
        }
        if self.used_up_time().is_some() {
            self.run().renewed.millis = spent.millis;
        }
    }

    fn millis_left(&self) -> Option<i64> {
        let run = self.run_with_budget()?;
        let used = run.spent_at(self.env.now).millis - run.renewed.millis;
        Some(i64::from(run.graph.limits.minutes?) * 60_000 - used)
    }

    /// When the run's time is up, if it is being counted.
    pub(super) fn end_of_time_budget(&self) -> Option<Time> {
        self.state.open_run()?.counting_since?;
        Some(self.env.now + self.millis_left()?)
    }

    /// Books what a turn that goes on has cost so far. Only a budget needs to know that before the turn's end.
    pub(super) fn spending(&mut self, chat: &ChatId, turn: &TurnId, tokens: u64) {
        let Some(index) = self.in_turn(chat, turn) else { return };
        if self.in_open_run(&self.content(index)) && self.graph().limits.tokens.is_some() {
            self.book_tokens(index, tokens);
        }
    }

    /// Books the part of the turn's `tokens` that has not been booked yet.
    pub(super) fn book_tokens(&mut self, index: usize, tokens: u64) {
        let handoff = &mut self.state.handoffs[index];
        let more = tokens.saturating_sub(handoff.booked_tokens);
        handoff.booked_tokens += more;
        if let Some(run) = self.state.run.as_mut().filter(|run| handoff.content.run.as_ref() == Some(&run.id)) {
            run.spent.tokens += more;
        }
    }

    /// Interrupts the run's turns once its tokens or its time are used up. They go on when the budget is renewed.
    pub(super) fn interrupt_over_budget(&mut self) {
        let is_parent_over = self.state.allowance().is_some_and(|allowance| allowance.is_over_budget);
        if self.used_up_tokens_or_time().is_none() && !is_parent_over {
            return;
        }
        for index in 0..self.state.handoffs.len() {
            let handoff = &self.state.handoffs[index];
            if handoff.phase == Phase::Confirmed && handoff.interruption.is_none() && self.in_open_run(&handoff.content)
            {
                self.interrupt(index, Interruption::Budget);
            }
        }
    }

    /// Books the time since the last change. It counts only while the run goes on by itself.
    pub(super) fn count_time(&mut self) {
        let now = self.env.now;
        let counts = self.state.goes_on_by_itself();
        if let Some(run) = &mut self.state.run {
            run.spent = run.spent_at(now);
            run.counting_since = counts.then_some(now);
        }
    }

    pub(super) fn slept(&mut self, millis: i64) {
        for handoff in self.state.handoffs.iter_mut().filter(|handoff| handoff.is_under_way()) {
            handoff.since = (handoff.since + millis).min(self.env.now);
        }
        if let Some(since) = self.state.run.as_mut().and_then(|run| run.counting_since.as_mut()) {
            *since = (*since + millis).min(self.env.now);
        }
    }
}
