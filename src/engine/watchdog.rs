//! Finds automatic turns that have stalled or run too long. Signs of life are too frequent to store, so its state is
//! kept beside the state and starts afresh with each driver.

use std::collections::{HashMap, HashSet};

use super::Input;
use super::turns::MOST_WAIT;
use crate::base::{ChatId, Time, TurnId};
use crate::engine::state::{Phase, WorkState};
use crate::model::handoff::Purpose;
use crate::model::run::Interruption;
use crate::model::settings::Settings;

#[derive(Clone, Debug)]
pub enum Sign {
    Progress,
    /// A command, a tool, reasoning or a compaction has begun. While it is open, silence is no stall.
    Opened(String),
    /// More of an item's text, or of a command's output.
    Output(String),
    Closed(String),
    /// The model has got the results of its calls. What is still open, such as a server, runs in the background.
    CallsReturned,
    /// A request to the user. While it is open, no time counts.
    Asked(u64),
    Answered(u64),
    /// Codex waits for the network or the server. No time counts until the next progress. Codex would wait for
    /// ever, so this has the limit of all passing errors.
    Retrying,
}

#[derive(Default)]
pub struct Watchdog {
    pulses: HashMap<ChatId, Pulse>,
}

#[derive(Default)]
struct Pulse {
    turn: Option<TurnId>,
    /// Moved forward by all the time that does not count.
    began: Time,
    last: Time,
    open: HashSet<String>,
    background: HashSet<String>,
    requests: HashSet<u64>,
    retrying_since: Option<Time>,
}

impl Pulse {
    fn waits(&self) -> bool {
        self.retrying_since.is_some() || !self.requests.is_empty()
    }
}

/// The seconds that a turn may be silent, and that it may take.
pub(super) fn limits(state: &WorkState, settings: &Settings) -> (u32, u32) {
    let limits = state.run.as_ref().map(|run| run.graph.limits).unwrap_or_default();
    (limits.stall_seconds.unwrap_or(settings.stall_seconds), limits.turn_seconds.unwrap_or(settings.turn_seconds))
}

impl Watchdog {
    /// `turn` is `None` for a sign that names none: it belongs to the chat's current turn.
    pub fn sign(&mut self, chat: &ChatId, turn: Option<&TurnId>, sign: Sign, now: Time) {
        if self.is_from_background(chat, turn, &sign) {
            return;
        }
        let pulse = self.pulse(chat, turn, now);
        if pulse.waits() {
            pulse.began += now - pulse.last;
        }
        pulse.last = now;
        pulse.retrying_since = matches!(sign, Sign::Retrying).then(|| pulse.retrying_since.unwrap_or(now));
        match sign {
            Sign::Opened(item) => {
                pulse.open.insert(item);
            }
            Sign::Closed(item) => {
                pulse.open.remove(&item);
            }
            Sign::CallsReturned => pulse.background.extend(pulse.open.drain()),
            Sign::Asked(request) => {
                pulse.requests.insert(request);
            }
            Sign::Answered(request) => {
                pulse.requests.remove(&request);
            }
            Sign::Progress | Sign::Output(_) | Sign::Retrying => {}
        }
    }

    /// A command in the background, of this turn or an earlier one, says nothing about the model.
    fn is_from_background(&self, chat: &ChatId, turn: Option<&TurnId>, sign: &Sign) -> bool {
        let (Sign::Output(item) | Sign::Closed(item)) = sign else { return false };
        let Some(pulse) = self.pulses.get(chat) else { return false };
        let is_of_other_turn = turn.is_some() && pulse.turn.as_ref() != turn;
        is_of_other_turn || pulse.background.contains(item)
    }

    fn pulse(&mut self, chat: &ChatId, turn: Option<&TurnId>, now: Time) -> &mut Pulse {
        let pulse = self.pulses.entry(chat.clone()).or_default();
        if turn.is_some() && pulse.turn.as_ref() != turn {
            *pulse = Pulse { turn: turn.cloned(), began: now, last: now, ..Pulse::default() };
        }
        pulse
    }

    pub fn slept(&mut self, millis: i64) {
        for pulse in self.pulses.values_mut() {
            pulse.began += millis;
            pulse.last += millis;
            pulse.retrying_since = pulse.retrying_since.map(|since| since + millis);
        }
    }

    /// When the next turn is overdue unless a sign comes first, and the input that says so.
    pub fn next(&mut self, state: &WorkState, settings: &Settings, now: Time) -> Option<(Time, Input)> {
        let (stall, longest) = limits(state, settings);
        let mut alarms = Vec::new();
        for handoff in &state.handoffs {
            let is_automatic = handoff.content.run.is_some() || handoff.content.purpose == Purpose::Diagnosis;
            if !is_automatic || handoff.phase != Phase::Confirmed {
                continue;
            }
            let Some(chat) = &handoff.chat else { continue };
            let pulse = self.pulse(chat, handoff.turn.as_ref(), now);
            alarms.extend(pulse.retrying_since.map(|since| (since + MOST_WAIT, handoff, Interruption::Offline)));
            if !pulse.waits() {
                alarms.push((
                    pulse.began + i64::from(longest) * 1000,
                    handoff,
                    Interruption::TooLong { seconds: longest },
                ));
            }
            if !pulse.waits() && pulse.open.is_empty() {
                alarms.push((pulse.last + i64::from(stall) * 1000, handoff, Interruption::Stalled { seconds: stall }));
            }
        }
        let (time, handoff, interruption) = alarms.into_iter().min_by_key(|(time, ..)| *time)?;
        Some((time, Input::Overdue { handoff: handoff.content.id.clone(), interruption }))
    }
}
