//! What came of a run: the answer that the command line prints, and that the window and the report show first.

use super::{Timeline, Turn, TurnReason};
use crate::base::Msg;
use crate::model::handoff::{Payload, Source};
use crate::prompt::status;
use crate::workflow::Kind;

pub struct RunResult {
    /// Who gave it.
    pub names: String,
    pub answer: String,
    /// The answer as people read it, without its status line.
    pub words: String,
    pub route: Option<String>,
    /// Only for the answer of one of the run's own turns.
    pub evidence: Option<Msg>,
}

impl Timeline {
    /// What reached Stop, or else the last answer.
    pub fn result(&self) -> Option<RunResult> {
        let own_turn = match &self.at_stop[..] {
            [] => self.sent().rfind(|(step, turn)| self.is_work(*step, turn)),
            [only] => self.sent().rfind(|(_, turn)| turn.answer() == Some(&only.text)),
            _ => None,
        };
        let Some((step, turn)) = own_turn else { return self.joined_result() };
        Some(RunResult {
            names: turn.content.to.clone(),
            answer: turn.answer()?.to_owned(),
            words: turn.words().to_owned(),
            route: self.route_line(&self.steps[step]),
            evidence: Some(turn.evidence()),
        })
    }

    /// Whether the turn answered with work, and did not only name a status or an attempt.
    fn is_work(&self, step: usize, turn: &Turn) -> bool {
        let picks = self.steps[step].node.is_some_and(|node| matches!(self.graph.kind(node), Kind::Pick { .. }));
        let was_asked_again = turn.turn_reason == Some(TurnReason::AskedAgain);
        turn.answer().is_some() && turn.content.purpose.is_routed() && !was_asked_again && !picks
    }

    /// For answers that a Join has put together, that a child run has given, or that the user has edited.
    fn joined_result(&self) -> Option<RunResult> {
        let mut payload = Payload { parts: self.at_stop.clone(), ..Payload::default() };
        let mut names = payload.senders();
        names.dedup();
        let names = names.join(", ");
        let answer = payload.shown(ToString::to_string);
        for part in payload.parts.iter_mut().filter(|part| matches!(part.from, Source::Agent { .. })) {
            part.text = status::split(&part.text).0.trim_end().to_owned();
        }
        let words = payload.shown(ToString::to_string);
        (!payload.parts.is_empty()).then_some(RunResult { names, answer, words, route: None, evidence: None })
    }
}
