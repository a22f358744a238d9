//! What nodes, pins and schedules are called on the canvas.

use chrono::Local;

use super::picture::Pin;
use crate::base::Time;
use crate::base::text::excerpt;
use crate::i18n::moment;
use crate::model::backend::BackendId;
use crate::t;
use crate::workflow::graph::Graph;
use crate::workflow::schedule::{Schedule, UNITS, When};
use crate::workflow::{Agent, Kind, NodeIndex};

/// The label of an output, on a node that has two.
pub fn output(kind: &Kind, output: usize) -> Option<String> {
    Some(match (kind, output) {
        (Kind::Counter { .. }, 0) => t!("canvas-out-next"),
        (Kind::Counter { .. }, _) => t!("canvas-out-done"),
        (Kind::Check { .. }, 0) => t!("canvas-out-pass"),
        (Kind::Check { .. }, _) => t!("canvas-out-fail"),
        (Kind::Ask { .. }, 0) => t!("canvas-out-answered"),
        (Kind::Ask { .. }, _) => t!("canvas-out-rejected"),
        _ => return None,
    })
}

pub fn pin(kind: &Kind, pin: Pin) -> String {
    let name = kind.title();
    match pin {
        Pin::In => t!("canvas-pin-in", name = name),
        Pin::Out(number) => match output(kind, number) {
            Some(output) => t!("canvas-pin-named", name = name, output = output),
            None => t!("canvas-pin-out", name = name),
        },
    }
}

/// The second line of a card at rest.
pub fn summary(graph: &Graph, node: NodeIndex, now: Time) -> Option<String> {
    let text = match graph.kind(node) {
        Kind::Agent { file: Some(file), .. } => file.clone(),
        Kind::Agent { .. } => graph.agent_at(node).and_then(model_of).unwrap_or_else(|| t!("agents-waiting")),
        Kind::Counter { limit } => t!("canvas-count", count = 0, limit = *limit),
        Kind::Schedule(schedule) => rule(schedule, now)?,
        Kind::Check { command, .. } => excerpt(command, 40),
        Kind::Ask { question } => excerpt(&question.replace("{reason}", &t!("canvas-ask-reason")), 40),
        Kind::Each { max_items, .. } => t!("items-up-to", count = *max_items),
        Kind::Attempts { count } => t!("items-attempts", count = *count),
        Kind::Pick { agent } => agent.clone().unwrap_or_else(|| t!("items-you-pick")),
        Kind::Join {} if graph.closes_section(node) => t!("items-join-waits"),
        Kind::Join {} => t!("canvas-join-waits", count = graph.entering(node).len()),
        Kind::Start { .. } | Kind::Status { .. } | Kind::Stop {} => return None,
    };
    Some(text).filter(|text| !text.is_empty())
}

/// Who thinks for the agent, such as "small · ollama", unless that is Codex's default.
fn model_of(agent: &Agent) -> Option<String> {
    let backend = (agent.backend != BackendId::default()).then_some(agent.backend.capabilities().name);
    let parts: Vec<&str> = [agent.model.as_deref(), agent.provider.as_deref(), backend].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}

/// When a Schedule fires, such as "Every 2 hours".
fn rule(schedule: &Schedule, now: Time) -> Option<String> {
    Some(match schedule.when().ok()? {
        _ if !schedule.enabled => t!("canvas-schedule-off"),
        When::Once => t!("canvas-when-once"),
        When::Daily(time) => t!("canvas-rule-daily", time = time.format("%H:%M").to_string()),
        When::Every { millis } => {
            let (unit, length) = UNITS.into_iter().rfind(|(_, length)| millis % length == 0)?;
            t!("canvas-rule-every", count = millis / length, unit = unit.to_string())
        }
        when @ When::At(_) => moment(when.first(now, &Local)?, now),
    })
}

/// What a kind of node is for.
pub fn purpose(kind: &Kind) -> String {
    match kind {
        Kind::Start { .. } => t!("canvas-about-start"),
        Kind::Agent { .. } => t!("canvas-about-agent"),
        Kind::Status { .. } => t!("canvas-about-status"),
        Kind::Counter { .. } => t!("canvas-about-counter"),
        Kind::Stop {} => t!("canvas-about-stop"),
        Kind::Schedule(_) => t!("canvas-about-schedule"),
        Kind::Check { .. } => t!("canvas-about-check"),
        Kind::Join {} => t!("canvas-about-join"),
        Kind::Ask { .. } => t!("canvas-about-ask"),
        Kind::Each { .. } => t!("items-about-each"),
        Kind::Attempts { .. } => t!("items-about-attempts"),
        Kind::Pick { .. } => t!("items-about-pick"),
    }
}
