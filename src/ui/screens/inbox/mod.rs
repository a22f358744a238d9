//! Everything that waits for the user, in all projects, each with its ways on.

mod choices;
mod items;

use std::collections::HashMap;

use egui::{Context, Frame, Label, RichText, ScrollArea, Stroke, Ui};

use self::choices::{Choice, actions, can_reach_asker, more};
pub use self::items::count;
use self::items::{Item, Key, items, key, run_of};
use super::pick::Comparison;
use crate::base::text::excerpt;
use crate::base::{AgentId, Msg, ProjectId};
use crate::engine::state::Run;
use crate::model::handoff::{Part, Payload};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::order::Order;
use crate::runtime::{ProjectView, View};
use crate::task_bridge::Bridge;
use crate::task_bridge::ledger::snapshot::TaskRow;
use crate::ui::commands::Command;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, Job, Page, markdown};
use crate::{i18n, t};

/// Each part of a held result is shown up to this many characters. Editing it shows all.
const PREVIEW: usize = 4000;

#[derive(Default)]
pub struct Inbox {
    cards: HashMap<Key, Card>,
    /// The card that was jumped to, and whether it has yet to be scrolled to.
    pointed: Option<(Key, bool)>,
    editing: Option<Key>,
    comparison: Option<Comparison>,
}

#[derive(Default)]
struct Card {
    /// The reply to an Ask, or the edited result.
    text: String,
    status: Option<String>,
    sent: Job<()>,
}

fn open_chat(cx: &mut Cx<'_>, project: &ProjectView, agent: &AgentId) {
    cx.nav.project = Some(project.project.id.clone());
    cx.nav.agent = Some(agent.clone());
    cx.ask(Intent::Command(Command::Go(Page::Chat)));
}

impl Inbox {
    /// Scrolls to an inbox item, and goes to its project and agent.
    pub fn point_at(&mut self, project: &ProjectId, id: u64, cx: &mut Cx<'_>) {
        self.pointed = Some(((project.clone(), id), true));
        let Some(known) = cx.view.projects.get(project).filter(|known| known.project.is_listed()) else { return };
        cx.nav.project = Some(project.clone());
        if let Some(agent) = known
            .state
            .inbox_items
            .iter()
            .find(|inbox_item| inbox_item.id == id)
            .and_then(|inbox_item| inbox_item.agent.clone())
        {
            cx.nav.agent = Some(agent);
        }
    }

    /// Goes to the item after the last one, or to the oldest.
    pub fn point_at_next(&mut self, cx: &mut Cx<'_>, oldest: bool) {
        let all = items(cx.view);
        let last = if oldest { None } else { self.pointed.as_ref() };
        let last = last.and_then(|(last, _)| all.iter().position(|item| item.key() == *last));
        match last.and_then(|last| all.get(last + 1)).or(all.first()) {
            Some(Item::Decision(project, inbox_item)) => self.point_at(&project.project.id, inbox_item.id, cx),
            Some(item @ Item::Request(asked)) => {
                self.pointed = Some((item.key(), true));
                cx.ask(Intent::ShowChat { chat: asked.request.chat.clone(), turn: None });
            }
            Some(item @ Item::Plan(project, manager)) => {
                self.pointed = Some((item.key(), true));
                open_chat(cx, project, &manager.id);
            }
            Some(item @ Item::Blocked(_)) => self.pointed = Some((item.key(), true)),
            None => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let margin = Frame::new().inner_margin(egui::Margin::symmetric(4, 0));
        margin.show(ui, |ui| {
            pane_header(ui, t!("inbox-title"), |ui| {
                Command::Inbox.offer(ui, cx, Button::icon_only(icon::X, t!("inbox-close")))
            });
        });
        if count(cx.view) == 0 {
            return Empty::new(icon::TRAY, t!("inbox-empty")).text(t!("inbox-empty-help")).show(ui);
        }
        ui.add_space(-ui.spacing().item_spacing.y);
        let scroll =
            ScrollArea::vertical().auto_shrink(false).content_margin(egui::Margin { top: 0, ..egui::Margin::same(8) });
        scroll.show(ui, |ui| self.cards(ui, cx));
    }

    pub fn cards(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        for item in items(cx.view) {
            ui.push_id(item.key(), |ui| self.card(ui, cx, item));
        }
    }

    fn card(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, item: Item<'_>) {
        let tokens = theme::tokens(ui);
        let key = item.key();
        let pointed =
            self.pointed.as_mut().filter(|(pointed, _)| *pointed == key).map(|(_, fresh)| std::mem::take(fresh));
        let border = Stroke::new(1.0, if pointed.is_some() { tokens.needs_you } else { tokens.hairline });
        let shown = card_frame(ui)
            .fill(tokens.background)
            .stroke(border)
            .inner_margin(egui::Margin { top: 6, ..egui::Margin::same(12) })
            .show(ui, |ui| {
                ui.set_width(ui.available_width());
                match item {
                    Item::Decision(project, inbox_item) => self.inbox_item(ui, cx, project, inbox_item),
                    Item::Plan(project, manager) => {
                        let reason = project.project.plan_notice(manager);
                        summary(
                            ui,
                            Origin::of(cx.view, Some(project), None),
                            &manager.name,
                            String::new(),
                            &reason,
                            |_| (),
                        );
                        if Button::filled(t!("plan-review")).show(ui).clicked() {
                            open_chat(cx, project, &manager.id);
                        }
                    }
                    Item::Blocked(task) => blocked_task(ui, cx, task),
                    Item::Request(asked) => {
                        let project = asked.project.as_ref().and_then(|id| cx.view.projects.get(id));
                        let origin = Origin::of(cx.view, project, project.and_then(|known| known.state.open_run()));
                        summary(ui, origin, &asked.name, i18n::moment(asked.since, cx.now), &asked.msg(), |_| ());
                        if Button::filled(t!("inbox-in-chat")).show(ui).clicked() {
                            cx.ask(Intent::ShowChat { chat: asked.request.chat.clone(), turn: None });
                        }
                    }
                }
            });
        if pointed == Some(true) {
            shown.response.scroll_to_me(None);
        }
    }

    fn inbox_item(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, project: &ProjectView, inbox_item: &InboxItem) {
        let card = self.cards.entry(key(project, inbox_item)).or_default();
        // A failure's payload holds only the error, which the reason has told.
        let result = if matches!(inbox_item.cause, Cause::Failed { .. }) { None } else { inbox_item.payload.as_ref() };
        let since = i18n::moment(inbox_item.since, cx.now);
        let origin = Origin::of(cx.view, Some(project), run_of(project, inbox_item));
        let from_menu =
            summary(ui, origin, &inbox_item.name, since, &inbox_item.reason(), |ui| more(ui, cx, project, inbox_item));
        if let Some(result) = result.filter(|result| !result.text().trim().is_empty()) {
            fold(ui, "held", t!("inbox-held"), |ui| {
                let text = match inbox_item.cause {
                    Cause::ScriptChanged { .. } => inbox_item.shown(Msg::to_string).unwrap_or_default(),
                    _ => preview(result),
                };
                let scroll = ScrollArea::vertical().max_height(220.0).min_scrolled_height(220.0);
                scroll.show(ui, |ui| markdown::show(ui, "held text", &text));
            });
        }
        if let Some(result) = result.filter(|result| result.failed_check()) {
            failed_check_output(ui, result);
        }
        if matches!(inbox_item.cause, Cause::Ask { .. })
            || (inbox_item.is_question() && can_reach_asker(project, inbox_item))
        {
            Input::lines(&mut card.text, 2).hint(t!("inbox-reply")).name(t!("inbox-reply")).show(ui);
        }
        if let Some(message) = &card.sent.error {
            error(ui, message);
        }
        let row = |ui: &mut Ui| {
            if let Cause::Pick { candidates } = &inbox_item.cause
                && Button::filled(t!("items-compare")).show(ui).clicked()
            {
                self.comparison = Some(Comparison::open(cx, project.project.id.clone(), inbox_item.id, candidates));
            }
            actions(ui, cx, project, inbox_item, card.text.trim())
        };
        let buttons = |ui: &mut Ui| ui.horizontal_wrapped(row).inner;
        match ui.add_enabled_ui(!card.sent.is_busy(), buttons).inner.or(from_menu) {
            Some(Choice::Order(order)) => card.sent.start(cx.handle.order(project.project.id.clone(), order)),
            Some(Choice::Edit) => {
                if card.text.is_empty() {
                    card.text = result.map(|result| result.shown(Msg::to_string)).unwrap_or_default();
                }
                self.editing = Some(key(project, inbox_item));
            }
            None => {}
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        self.comparison.take_if(|comparison| !comparison.show(ctx, cx));
        let find = |(project, id): &Key| {
            cx.view.projects.get(project)?.state.inbox_items.iter().find(|inbox_item| inbox_item.id == *id)
        };
        self.cards.retain(|key, _| find(key).is_some());
        for card in self.cards.values_mut().filter(|card| card.sent.is_busy()) {
            card.sent.take();
            if !card.sent.is_busy() {
                ctx.request_repaint();
            }
        }
        let Some(key) = self.editing.take() else { return };
        let (Some(inbox_item), Some(card)) = (find(&key), self.cards.get_mut(&key)) else { return };
        let dialog = Dialog::new("edit result", t!("inbox-edit-title")).width(640.0).confirm(t!("inbox-send"));
        let dialog =
            dialog.enabled(!card.text.trim().is_empty()).busy(card.sent.is_busy()).error(card.sent.error.as_ref());
        let answer = dialog.show(ctx, |ui| {
            if !inbox_item.statuses.is_empty() {
                let statuses = inbox_item.statuses.iter().map(|status| (Some(status.clone()), status.clone()));
                let options: Vec<_> = std::iter::once((None, t!("inbox-same-status"))).chain(statuses).collect();
                Field::new(t!("inbox-route")).show(ui, |ui| select(ui, &mut card.status, &options));
            }
            Field::new(t!("inbox-result")).show(ui, |ui| Input::lines(&mut card.text, 10).autofocus().show(ui));
        });
        if answer == Answer::Confirmed {
            let decision = Decision::Send { text: Some(card.text.clone()), status: card.status.clone() };
            card.sent.start(cx.handle.order(key.0.clone(), Order::Decide { inbox_item: inbox_item.id, decision }));
        }
        self.editing = (answer != Answer::Cancelled).then_some(key);
    }
}

fn blocked_task(ui: &mut Ui, cx: &mut Cx<'_>, task: &TaskRow) {
    let Some(reason) = &task.alert else { return };
    let origin = Origin { project: &t!("page-tasks"), task: &task.title };
    summary(ui, origin, &task.agent, i18n::moment(task.since.millis(), cx.now), reason, |_| ());
    ui.horizontal_wrapped(|ui| {
        if Button::filled(t!("inbox-show-task")).show(ui).clicked() {
            cx.ask(Intent::ShowLedgerTask { job: task.job.clone(), task: task.id.clone() });
        }
        if Button::outlined(t!("shell-dismiss")).tooltip(t!("inbox-dismiss-task-help")).show(ui).clicked() {
            Bridge::of(cx.handle).dismiss_blocked(task);
        }
    });
}

/// The held result with each part cut short, so that a long one does not hide those after it.
fn preview(result: &Payload) -> String {
    let start = |part: &Part| {
        let text = match part.text.char_indices().nth(PREVIEW) {
            Some((end, _)) => format!("{}…", &part.text[..end]),
            None => part.text.clone(),
        };
        Part { from: part.from.clone(), text }
    };
    result.followed_by(result.parts.iter().map(start).collect()).shown(Msg::to_string)
}

/// The output of the Check that a result has just failed, scrolled to its end, where the verdict is.
fn failed_check_output(ui: &mut Ui, result: &Payload) {
    if let Some(output) = result.parts.last().map(|part| part.text.trim()).filter(|output| !output.is_empty()) {
        fold(ui, "check output", t!("runs-part-check"), |ui| super::running::output_view(ui, output));
    }
}

/// The project and the task that an entry belongs to. Either may be empty.
struct Origin<'a> {
    project: &'a str,
    task: &'a str,
}

impl<'a> Origin<'a> {
    fn of(view: &'a View, workplace: Option<&ProjectView>, run: Option<&'a Run>) -> Self {
        let owner = workplace.and_then(|known| view.projects.get(known.project.owner()));
        let owner = owner.filter(|known| known.project.is_listed());
        Self {
            project: owner.map_or("", |known| &known.project.name),
            task: run.map_or("", |run| &run.background.task),
        }
    }
}

/// Who waits, for which task, since when, and why.
fn summary<R>(
    ui: &mut Ui,
    origin: Origin<'_>,
    agent: &str,
    time: String,
    reason: &Msg,
    corner: impl FnOnce(&mut Ui) -> R,
) -> R {
    let title = |ui: &mut Ui| {
        state_mark(ui, State::NeedsYou, t!("inbox-title"));
        ui.label(strong(dotted(&[agent, origin.project])));
    };
    let (_, (chosen, _)) = sides(ui, title, |ui| (corner(ui), ui.label(caption(time))));
    ui.add_space(-GAP / 2.0);
    if !origin.task.is_empty() {
        ui.add(Label::new(caption(t!("inbox-task", task = excerpt(origin.task, 120)))).truncate());
    }
    ui.add(Label::new(RichText::new(reason.to_string()).line_height(Some(18.0))).wrap().selectable(true));
    chosen
}
