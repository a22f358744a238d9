//! One step of a run: its line, and all that is known of it.

use egui::{Color32, Label, Ui};

use super::view::Go;
use crate::base::text::excerpt;
use crate::base::{Msg, Time};
use crate::model::chat::{Outcome, Progress};
use crate::model::handoff::{Part, Source};
use crate::runtime::runs::timeline::{Step, Timeline, Turn, What};
use crate::ui::screens::chat::work::{self, Fold};
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, markdown};
use crate::{i18n, t};

/// How many of a turn's commands show before the rest is folded away.
const COMMANDS: usize = 12;

/// What is said of a step in little space.
pub(super) struct Brief {
    pub state: State,
    pub title: String,
    pub gist: String,
    /// Its duration and cost.
    pub figures: String,
}

pub(super) fn state(timeline: &Timeline, step: &Step) -> State {
    match &step.what {
        What::Turn(turn) => match turn.report.as_ref().map(|report| &report.outcome) {
            Some(Outcome::Answer(_)) if !turn.is_refused => State::Done,
            Some(Outcome::Answer(_) | Outcome::Failed(_)) => State::Failed,
            None if !turn.is_closed && turn.number.is_some() => State::Running,
            None if !turn.is_closed => State::Queued,
            _ => State::Paused,
        },
        What::Check { result, .. } if result.exit_code == Some(0) => State::Done,
        What::Check { .. } | What::Note { problem: true, .. } => State::Failed,
        What::InboxItem { decision: None, .. } if timeline.run.is_open() => State::NeedsYou,
        What::InboxItem { .. } => State::Paused,
        What::Note { success: true, .. } => State::Done,
        What::Note { .. } => State::Idle,
    }
}

pub(super) fn brief(timeline: &Timeline, step: &Step, now: Time) -> Brief {
    let state = state(timeline, step);
    let (title, gist, figures) = match &step.what {
        What::Turn(turn) => {
            let place = turn.number.map(|number| format!("{}. ", i18n::number(number as i64))).unwrap_or_default();
            let millis =
                if state == State::Running { Some(now - step.at) } else { turn.report.as_ref().map(|_| turn.millis) };
            let tokens = (turn.tokens() > 0).then(|| t!("runs-token-count", count = turn.tokens()));
            let cached = (turn.cached() > 0).then(|| t!("runs-cached-count", count = turn.cached()));
            let figures: Vec<String> = tokens.into_iter().chain(cached).chain(millis.map(i18n::elapsed)).collect();
            (format!("{place}{}", turn.content.to), markdown::gist(turn.words()), figures.join(" · "))
        }
        What::Check { command, millis, .. } => (t!("kind-check"), excerpt(command, 300), i18n::elapsed(*millis)),
        What::InboxItem { inbox_item, .. } => {
            let title = if state == State::NeedsYou { t!("runs-state-needs-you") } else { t!("runs-waited") };
            (title, excerpt(&inbox_item.reason().to_string(), 300), String::new())
        }
        What::Note { msg, .. } => (msg.to_string(), String::new(), String::new()),
    };
    Brief { state, title, gist, figures }
}

/// The route that the step's result took, and what backs it.
pub(super) fn tags(ui: &Ui, timeline: &Timeline, step: &Step) -> Vec<(String, Color32)> {
    let tokens = theme::tokens(ui);
    let mut tags = Vec::from_iter(timeline.route_line(step).map(|route| (route, tokens.accent)));
    match &step.what {
        What::Turn(turn) => {
            tags.extend(turn.remarks().map(|remark| (remark.to_string(), tokens.amber)));
            if timeline.run.is_stored() && turn.report.is_some() {
                tags.push((
                    turn.evidence().to_string(),
                    if turn.failed_commands() > 0 { tokens.red } else { tokens.muted },
                ));
            }
            let changes = turn.changes().len();
            tags.extend((changes > 0).then(|| (t!("runs-change-count", count = changes), tokens.muted)));
        }
        What::Check { result, .. } => tags.push(exit(ui, result.exit_code)),
        What::InboxItem { decision: Some(decision), .. } => {
            tags.push((excerpt(&Timeline::decision(decision).to_string(), 80), tokens.muted))
        }
        _ => {}
    }
    tags
}

fn exit(ui: &Ui, code: Option<i32>) -> (String, Color32) {
    let tokens = theme::tokens(ui);
    (Timeline::exit(code).to_string(), if code == Some(0) { tokens.done } else { tokens.failed })
}

/// Whose words a part of a handoff holds.
pub(super) fn source(part: &Part) -> String {
    match &part.from {
        Source::User => t!("runs-task"),
        Source::Agent { name, .. } | Source::LastWork { name } => t!("runs-part-agent", name = name),
        Source::Failure { name, .. } => t!("runs-part-failure", name = name),
        Source::Check { .. } => t!("runs-part-check"),
        Source::Reply { .. } => t!("runs-part-reply"),
        other => other.title().to_string(),
    }
}

pub(super) fn details(ui: &mut Ui, timeline: &Timeline, step: &Step) -> Option<Go> {
    let say = |ui: &mut Ui, msg: Msg| drop(ui.add(Label::new(msg.to_string()).wrap().selectable(true)));
    match &step.what {
        What::Turn(turn) => return turn_details(ui, timeline, step, turn),
        What::Check { command, result, .. } => {
            work::command(ui, "check", command, &result.output, result.exit_code, Progress::Done);
        }
        What::InboxItem { inbox_item, decision } => {
            say(ui, inbox_item.reason());
            if let Some(decision) = decision {
                say(ui, Timeline::decision(decision));
            }
        }
        What::Note { .. } => {}
    }
    None
}

fn turn_details(ui: &mut Ui, timeline: &Timeline, step: &Step, turn: &Turn) -> Option<Go> {
    if !turn.words().trim().is_empty() {
        markdown::answer(ui, "words", turn.words());
    }
    if let Some(said) = turn.envelope.as_ref().filter(|said| said.reason != said.summary) {
        ui.add(Label::new(muted(format!("{}: {}", t!("runs-reason"), said.reason))).wrap().selectable(true));
    }
    let lines = ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let parts =
            turn.content.payload.parts.iter().filter(|part| turn.turn_reason.is_none() && !part.text.trim().is_empty());
        for (place, part) in parts.enumerate() {
            let fold = Fold::new(icon::ARROW_BEND_DOWN_RIGHT, source(part));
            fold.show(ui, ("part", place), |ui| markdown::answer(ui, "text", &part.text));
        }
        let command = |ui: &mut Ui, place: usize| {
            let run = &turn.commands()[place];
            let (note, colour) = exit(ui, turn.commands()[place].exit_code);
            let fold = Fold::new(icon::TERMINAL_WINDOW, excerpt(&run.command, 200)).code().note(note, colour);
            fold.show(ui, ("command", place), |ui| markdown::code(ui, "text", "shell", &run.command));
        };
        // The last commands are the ones that back an answer.
        let hidden = turn.commands().len().saturating_sub(COMMANDS);
        if hidden > 0 {
            let fold = Fold::new(icon::DOTS_THREE, t!("runs-earlier-commands", count = hidden));
            fold.show(ui, "earlier", |ui| (0..hidden).for_each(|place| command(ui, place)));
        }
        (hidden..turn.commands().len()).for_each(|place| command(ui, place));
        work::changes(ui, "changes", turn.changes(), &timeline.project.folder);
        work::changes(ui, "notes", &turn.notes, &timeline.project.files_folder());
    });
    if lines.response.rect.height() == 0.0 {
        ui.add_space(-GAP);
    }
    let (Some(file), Some(_)) = (&turn.file, &step.route) else { return None };
    let read = Button::outlined(file).icon(icon::FILE_TEXT).tooltip(t!("runs-read-file")).show(ui).clicked();
    read.then(|| Go::File(timeline.project.files_folder().join(file)))
}

/// The buttons for a turn. Returns whether to rewind to it.
pub(super) fn actions(ui: &mut Ui, cx: &mut Cx<'_>, timeline: &Timeline, step: &Step) -> bool {
    if let Some(child) = &step.child
        && Button::bare(t!("items-open-run")).icon(icon::CLOCK_COUNTER_CLOCKWISE).show(ui).clicked()
    {
        cx.ask(Intent::ShowRun { project: (&**child).into(), run: child.clone() });
    }
    let Some(turn) = step.turn() else { return false };
    if !timeline.run.is_stored() {
        return false;
    }
    if let Some(chat) = turn.chat.as_ref()
        && Button::bare(t!("runs-open-chat")).icon(icon::CHAT_CIRCLE).show(ui).clicked()
    {
        cx.ask(Intent::ShowChat { chat: chat.clone(), turn: turn.report.as_ref().map(|report| report.turn.clone()) });
    }
    let rewind = Button::bare(t!("runs-rewind-here")).icon(icon::ARROW_COUNTER_CLOCKWISE);
    turn.content.purpose.is_routed() && rewind.show(ui).clicked()
}
