//! Draws the posts of a turn, and how the turn stands or ended.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Label, Rect, Ui};

use super::work::{self, Fold};
use super::{ProjectAgent, Subject, handoffs};
use crate::base::text::excerpt;
use crate::engine::state::Phase;
use crate::model::chat::{Body, ErrorKind, Mode, Outcome, Progress, Question, TurnError};
use crate::model::handoff::{Purpose, handoff_of};
use crate::model::inbox::Decision;
use crate::model::order::Order;
use crate::prompt::status;
use crate::prompt::wording::PLAN_HINT;
use crate::runtime::chats::{ChatEntry, Draft, Turn};
use crate::ui::identity::Identity;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{Banner, Button, State, caption, card, chip, muted, sides, state_label, strong};
use crate::ui::{Cx, markdown};
use crate::workflow::is_failure;
use crate::{i18n, msg, t};

/// The agent's name and the time, above the first thing that it says after a message.
pub fn byline(ui: &mut Ui, cx: &Cx, subject: &Subject, turn: &Turn, place: usize) {
    let is_users = |place: usize| matches!(turn.posts[place].item.body, Body::User { .. });
    if is_users(place) || turn.posts[place].item.body == Body::Compaction || (place > 0 && !is_users(place - 1)) {
        return;
    }
    ui.add_space(PAD);
    ui.spacing_mut().interact_size.y = theme::LINE;
    ui.horizontal(|ui| {
        if let Some(member) = subject.member {
            Identity::of(ui, &member.project.project.workflow, subject.name).show(ui);
        }
        ui.label(strong(excerpt(subject.name, 60)));
        if let Some(time) = turn.started {
            ui.label(caption(i18n::moment(time, cx.now)));
        }
    });
    ui.spacing_mut().interact_size.y = theme::tokens(ui).row;
}

/// The line that stands for a run of steps.
pub fn summary(steps: &[Arc<ChatEntry>]) -> String {
    let mut commands = 0_usize;
    let mut files = std::collections::HashSet::new();
    for step in steps {
        match &step.item.body {
            Body::Command { .. } => commands += 1,
            Body::Files { changes, .. } => files.extend(changes.iter().map(|change| &change.path)),
            _ => {}
        }
    }
    let parts = [
        Some(t!("chat-steps", count = steps.len())),
        (commands > 0).then(|| t!("chat-steps-commands", count = commands)),
        (!files.is_empty()).then(|| t!("chat-steps-files", count = files.len())),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn waits(cx: &Cx, turn: &Turn) -> bool {
    cx.view.requests.iter().any(|asked| asked.request.turn.as_ref() == Some(&turn.id))
}

fn is_known(member: ProjectAgent, given: &str) -> bool {
    let run = member.project.state.run.iter().flat_map(|run| &run.graph.statuses);
    let known = member.project.project.workflow.statuses.iter().chain(run).map(|status| status.name.as_str());
    let built_in = if member.agent.manager { vec![status::RETRY, status::PLAN] } else { Vec::new() };
    is_failure(given) || status::resolve(given, known.chain(built_in)).is_some()
}

fn quietly(ui: &mut Ui, text: &str) {
    ui.scope(|ui| {
        ui.visuals_mut().override_text_color = Some(theme::tokens(ui).muted);
        markdown::show(ui, "text", text);
    });
}

/// Gives the place of its bubble, if it is a message of the user's.
pub fn post(ui: &mut Ui, cx: &mut Cx, subject: &Subject, turn: &Turn, place: usize) -> Option<Rect> {
    let post = &turn.posts[place];
    let waits = waits(cx, turn);
    // Nothing turns while the user is waited for, which may be all night.
    let shown = |progress| if waits && progress == Progress::Running { Progress::Done } else { progress };
    match &post.item.body {
        Body::User { text, message, attachments } => {
            let follow_up = message.as_ref().is_some_and(|message| handoff_of(message).1);
            match &post.content {
                _ if follow_up => handoffs::instruction(ui, t!("chat-nudge"), text),
                Some(content) => return handoffs::content(ui, cx, content, text, turn.started),
                None => return handoffs::bubble(ui, text, attachments, Mode::Work),
            }
        }
        Body::Answer { text } => {
            let is_plan = turn.posts[0].content.as_ref().is_some_and(|content| content.purpose == Purpose::Plan);
            if is_plan {
                Fold::new(icon::USERS_THREE, t!("chat-team-plan"))
                    .show(ui, "plan", |ui| markdown::answer(ui, "text", text));
            } else {
                let (words, status) = status::split(text.trim_end().strip_suffix(PLAN_HINT).unwrap_or(text));
                ui.add_space(GAP / 2.0);
                markdown::answer(ui, "text", words);
                if let Some(status) = status {
                    ui.add_space(GAP / 2.0);
                    if subject.member.is_none_or(|member| is_known(member, &status)) {
                        handoffs::status_chip(ui, &status);
                    } else {
                        chip(ui, t!("chat-unknown-status", status = &status), theme::tokens(ui).amber);
                    }
                }
            }
        }
        Body::Commentary { text } => {
            let later = &turn.posts[place + 1..];
            if turn.live && !later.iter().any(|post| matches!(post.item.body, Body::Commentary { .. })) {
                ui.add_space(2.0);
                quietly(ui, text);
                ui.add_space(-2.0);
            } else {
                Fold::new(icon::CHAT_TEARDROP_TEXT, markdown::gist(text)).show(ui, "note", |ui| quietly(ui, text));
            }
        }
        Body::Reasoning { text } if text.trim().is_empty() => {}
        Body::Reasoning { text } => {
            let title = markdown::gist(text.trim_start().lines().next().unwrap_or_default());
            Fold::new(icon::BRAIN, title).show(ui, "reasoning", |ui| quietly(ui, text));
        }
        Body::Plan { text } => {
            let fold = Fold::new(icon::LIST_CHECKS, t!("chat-plan")).open_at_first(true);
            fold.show(ui, "plan", |ui| markdown::show(ui, "text", text));
        }
        Body::Proposal { text } => {
            ui.add_space(GAP / 2.0);
            card(ui, |ui| {
                let copy = |ui: &mut Ui| markdown::copy_button(ui, t!("plan-copy"), || text.clone());
                sides(ui, |ui| ui.label(caption(t!("plan-proposed"))), copy);
                markdown::show(ui, "text", text);
            });
        }
        Body::Aside { text, questions } => {
            ui.add_space(GAP / 2.0);
            card(ui, |ui| aside(ui, cx, subject, turn.mode(), text, questions));
        }
        Body::Command { command, output, exit_code, progress } => {
            work::command(ui, "command", command, output, *exit_code, shown(*progress));
        }
        Body::Files { changes, progress } => work::files(ui, changes, &folder(subject), shown(*progress), false),
        Body::Tool { name, detail, progress } => {
            let title = excerpt(&format!("{name} {}", &detail[..detail.floor_char_boundary(400)]), 200);
            let fold = Fold::new(icon::WRENCH, title).progress(ui, shown(*progress));
            fold.show(ui, "tool", |ui| markdown::plain(ui, "detail", if detail.is_empty() { name } else { detail }));
        }
        Body::Compaction => {
            ui.add_space(PAD);
            let text = if post.done { t!("chat-compacted") } else { t!("chat-compacting") };
            let words = ui.vertical_centered(|ui| ui.label(caption(text))).inner.rect.expand(GAP);
            for line in [ui.max_rect().left()..=words.left(), words.right()..=ui.max_rect().right()] {
                ui.painter().hline(line, words.center().y, theme::tokens(ui).hairline_stroke());
            }
        }
    }
    None
}

/// The folder from which paths are shown.
pub fn folder(subject: &Subject) -> PathBuf {
    subject.member.map(|member| member.project.project.work_folder()).unwrap_or_default()
}

/// A click on an option sends it as a message, into the running turn if there is one.
fn aside(ui: &mut Ui, cx: &Cx, subject: &Subject, mode: Mode, text: &str, questions: &[Question]) {
    ui.spacing_mut().item_spacing.y = GAP;
    if !text.trim().is_empty() && questions.iter().all(|question| !text.contains(&question.text)) {
        markdown::show(ui, "text", text);
    }
    for (index, question) in questions.iter().enumerate() {
        markdown::show(ui, index, &question.text);
        let id = ui.id().with(("chosen", index));
        let chosen: Option<String> = ui.data(|data| data.get_temp(id));
        ui.horizontal_wrapped(|ui| {
            for option in &question.options {
                let button = Button::outlined(option).selected(chosen.as_ref() == Some(option)).tooltip(option);
                let clicked = button.enabled(subject.member.is_some()).show(ui).clicked();
                if let Some(member) = subject.member
                    && clicked
                    && chosen.as_ref() != Some(option)
                {
                    let text = format!("> {}\n\n{option}", excerpt(&question.text, 300));
                    subject.send(cx, member, Draft { text, mode, ..Draft::default() }, true);
                    ui.data_mut(|data| data.insert_temp(id, option.clone()));
                }
            }
        });
    }
}

pub fn end(ui: &mut Ui, cx: &Cx, subject: &Subject, turn: &Turn, is_last: bool) {
    let handoffs = || subject.member.into_iter().flat_map(ProjectAgent::handoffs);
    let is_cut = handoffs().any(|handoff| handoff.follow_up.is_some() && matches!(handoff.phase, Phase::Queued { .. }));
    let retrying = subject.history.and_then(|history| history.retrying.as_ref());
    ui.add_space(GAP / 2.0);
    match &turn.outcome {
        None if turn.live
            || handoffs()
                .any(|handoff| handoff.phase == Phase::Confirmed && handoff.turn.as_ref() == Some(&turn.id)) =>
        {
            ui.add_space(GAP / 2.0);
            if waits(cx, turn) {
                state_label(ui, State::NeedsYou, t!("chat-waits-for-you"));
            } else if let Some(error) = retrying {
                state_label(ui, State::Running, t!("chat-codex-retries", error = excerpt(&error.message, 200)));
            } else {
                state_label(ui, State::Running, t!("chat-working"));
            }
        }
        None if is_last && !is_cut => drop(ui.add(Label::new(caption(t!("chat-not-ended"))).wrap())),
        None => drop(state_label(ui, State::Paused, t!("chat-cut-off"))),
        Some(Outcome::Interrupted) => drop(state_label(ui, State::Paused, t!("chat-interrupted"))),
        Some(Outcome::Failed(error)) => {
            failure(ui, cx, subject, turn, error, if is_last { subject.member } else { None })
        }
        Some(Outcome::Answer(answer)) if answer.trim().is_empty() => {
            if turn.posts.iter().all(|post| !matches!(post.item.body, Body::Compaction | Body::Proposal { .. })) {
                ui.label(muted(t!("chat-no-answer")));
            }
        }
        Some(Outcome::Answer(answer)) => {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                ui.add_space(-6.0);
                markdown::copy_button(ui, t!("chat-copy-answer"), || {
                    if let Some(chat) = subject.chat.clone() {
                        let title = excerpt(subject.name, 80);
                        cx.handle.keep_answer(cx.backend(), chat, title, turn.id.clone(), answer.clone());
                    }
                    answer.clone()
                });
                if let Some(millis @ 1000..) = turn.ended.zip(turn.started).map(|(ended, started)| ended - started) {
                    ui.label(caption(t!("chat-took", time = i18n::elapsed(millis))));
                }
            });
        }
    }
}

/// The failed message is still in the history, so a retry does not send it again.
fn failure(ui: &mut Ui, cx: &Cx, subject: &Subject, turn: &Turn, error: &TurnError, member: Option<ProjectAgent>) {
    let title = match error.kind {
        ErrorKind::UsageLimit => t!("chat-failed-quota"),
        ErrorKind::Login => t!("chat-failed-login"),
        ErrorKind::Passing => t!("chat-failed-passing"),
        ErrorKind::NoCredit => t!("chat-no-credit"),
        ErrorKind::Other | ErrorKind::Final => t!("chat-failed"),
    };
    let text = excerpt(&error.message, 400);
    let mut banner = Banner::error(&text).title(title);
    if text.ends_with('…') {
        banner = banner.details(&error.message[..error.message.floor_char_boundary(4000)]);
    }
    ui.add_space(GAP / 2.0);
    let inbox_item = member.and_then(|member| {
        member.inbox_items().find(|inbox_item| inbox_item.handoff.is_some() && inbox_item.allows(&Decision::Resume))
    });
    let Some(member) = member.filter(|member| inbox_item.is_some() || member.handoffs().next().is_none()) else {
        return banner.show(ui);
    };
    let retry = banner.show_with(ui, |ui| Button::outlined(t!("retry")).icon(icon::ARROW_CLOCKWISE).show(ui));
    if retry.clicked() && !retry.double_clicked() {
        let text = i18n::text_in(member.project.project.lang, &msg!("chat-retry-message"));
        // A reviewer does not know the history, so it has to be asked anew.
        let review = turn.posts.first().and_then(|post| post.typed()).filter(|asked| asked.mode == Mode::Review);
        let again = review.unwrap_or(Draft { text, mode: turn.mode(), ..Draft::default() });
        match inbox_item {
            Some(inbox_item) => {
                member.order(cx, Order::Decide { inbox_item: inbox_item.id, decision: Decision::Resume })
            }
            None => subject.send(cx, member, again, false),
        };
    }
}
