//! Everything that waits for the user, in all projects, each with its ways on.

use std::collections::HashMap;

use egui::{Align, Context, Frame, Label, RichText, ScrollArea, Stroke, Ui};

use crate::model::need::{Cause, Need, Remedy};
use crate::model::order::Order;
use crate::model::text::excerpt;
use crate::model::{Msg, ProjectId};
use crate::runtime::{Pending, ProjectView, View};
use crate::ui::commands::Command;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, Page};
use crate::{i18n, t};

/// A held result is shown up to this many characters. Editing it shows all.
const PREVIEW: usize = 4000;

type Key = (ProjectId, u64);

#[derive(Default)]
pub struct Inbox {
    cards: HashMap<Key, Card>,
    /// The card that was jumped to, and whether it has yet to be scrolled to.
    pointed: Option<(Key, bool)>,
    editing: Option<Key>,
}

#[derive(Default)]
struct Card {
    /// The reply to an Ask, or the edited result.
    text: String,
    status: Option<String>,
    sent: Option<Pending<()>>,
    error: Option<Msg>,
}

/// Oldest first.
fn needs(view: &View) -> Vec<(&ProjectView, &Need)> {
    let mut all: Vec<_> =
        view.projects.values().flat_map(|project| project.desk.needs.iter().map(move |need| (project, need))).collect();
    all.sort_by_key(|(_, need)| need.since);
    all
}

fn key(project: &ProjectView, need: &Need) -> Key {
    (project.project.id.clone(), need.id)
}

pub fn count(view: &View) -> usize {
    view.projects.values().map(|project| project.desk.needs.len()).sum()
}

impl Inbox {
    /// Scrolls to a need, and goes to its project and agent.
    pub fn point_at(&mut self, project: &ProjectId, id: u64, cx: &mut Cx<'_>) {
        self.pointed = Some(((project.clone(), id), true));
        let Some(known) = cx.view.projects.get(project).filter(|known| known.project.is_listed()) else { return };
        cx.nav.project = Some(project.clone());
        if let Some(agent) = known.desk.needs.iter().find(|need| need.id == id).and_then(|need| need.agent.clone()) {
            cx.nav.agent = Some(agent);
        }
    }

    /// Goes to the need after the last one, or to the oldest.
    pub fn point_at_next(&mut self, cx: &mut Cx<'_>, oldest: bool) {
        let all: Vec<Key> = needs(cx.view).into_iter().map(|(project, need)| key(project, need)).collect();
        let last =
            self.pointed.as_ref().filter(|_| !oldest).and_then(|(last, _)| all.iter().position(|key| key == last));
        if let Some((project, need)) = last.and_then(|last| all.get(last + 1)).or(all.first()) {
            self.point_at(project, *need, cx);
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
        scroll.show(ui, |ui| {
            for (project, need) in needs(cx.view) {
                ui.push_id(key(project, need), |ui| self.card(ui, cx, project, need));
            }
        });
    }

    fn card(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, project: &ProjectView, need: &Need) {
        let (tokens, key) = (theme::tokens(ui), key(project, need));
        let pointed =
            self.pointed.as_mut().filter(|(pointed, _)| *pointed == key).map(|(_, fresh)| std::mem::take(fresh));
        let card = self.cards.entry(key.clone()).or_default();
        let border = Stroke::new(1.0, if pointed.is_some() { tokens.needs_you } else { tokens.hairline });
        let shown = card_frame(ui).fill(tokens.background).stroke(border).show(ui, |ui| {
            ui.set_width(ui.available_width());
            header(ui, project, &need.name, i18n::moment(need.since, cx.now));
            ui.add(
                Label::new(RichText::new(need.reason().to_string()).line_height(Some(18.0))).wrap().selectable(true),
            );
            if let Some(held) = need.parcel.as_ref().map(|parcel| parcel.text()).filter(|text| !text.trim().is_empty())
            {
                fold(ui, "held", excerpt(held, 80), |ui| {
                    let end = held.char_indices().nth(PREVIEW).map_or(held.len(), |(end, _)| end);
                    let text = if end < held.len() { format!("{}…", &held[..end]) } else { held.to_owned() };
                    ScrollArea::vertical().max_height(220.0).min_scrolled_height(220.0).show(ui, |ui| {
                        ui.add(Label::new(muted(text)).wrap().selectable(true));
                    });
                });
            }
            if matches!(need.cause, Cause::Ask { .. }) {
                Input::lines(&mut card.text, 2).hint(t!("inbox-reply")).name(t!("inbox-reply")).show(ui);
            }
            card.error.as_ref().map(|message| error(ui, message));
            ui.add_enabled_ui(card.sent.is_none(), |ui| {
                ui.horizontal_wrapped(|ui| actions(ui, cx, project, need, card)).inner
            })
            .inner
        });
        match shown.inner {
            Some(Choice::Order(order)) => card.send(cx, &key.0, order),
            Some(Choice::Edit) => {
                if card.text.is_empty() {
                    card.text = need.parcel.as_ref().map(|parcel| parcel.text().to_owned()).unwrap_or_default();
                }
                self.editing = Some(key);
            }
            None => {}
        }
        if pointed == Some(true) {
            shown.response.scroll_to_me(Some(Align::Min));
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        let find = |(project, id): &Key| cx.view.projects.get(project)?.desk.needs.iter().find(|need| need.id == *id);
        self.cards.retain(|key, _| find(key).is_some());
        for card in self.cards.values_mut() {
            if let Some(result) = Pending::take(&mut card.sent) {
                card.error = result.err();
                ctx.request_repaint();
            }
        }
        let Some(key) = self.editing.take() else { return };
        let (Some(need), Some(card)) = (find(&key), self.cards.get_mut(&key)) else { return };
        let dialog = Dialog::new("edit result", t!("inbox-edit-title")).width(640.0).confirm(t!("inbox-send"));
        let dialog = dialog.enabled(!card.text.trim().is_empty()).busy(card.sent.is_some()).error(card.error.as_ref());
        let answer = dialog.show(ctx, |ui| {
            if !need.statuses.is_empty() {
                let statuses = need.statuses.iter().map(|status| (Some(status.clone()), status.clone()));
                let options: Vec<_> = std::iter::once((None, t!("inbox-same-status"))).chain(statuses).collect();
                Field::new(t!("inbox-route")).show(ui, |ui| select(ui, &mut card.status, &options));
            }
            Field::new(t!("inbox-result")).show(ui, |ui| Input::lines(&mut card.text, 10).autofocus().show(ui));
        });
        if answer == Answer::Confirmed {
            let remedy = Remedy::Send { text: Some(card.text.clone()), status: card.status.clone() };
            card.send(cx, &key.0, Order::Settle { need: need.id, remedy });
        }
        self.editing = (answer != Answer::Cancelled).then_some(key);
    }
}

impl Card {
    fn send(&mut self, cx: &Cx<'_>, project: &ProjectId, order: Order) {
        (self.sent, self.error) = (Some(cx.handle.order(project.clone(), order)), None);
    }
}

fn header(ui: &mut Ui, project: &ProjectView, agent: &str, time: String) {
    let title = |ui: &mut Ui| {
        state_mark(ui, State::NeedsYou, t!("inbox-title"));
        let name = &project.project.name;
        ui.label(strong(if agent.is_empty() { name.clone() } else { format!("{agent} · {name}") }));
    };
    egui::Sides::new().height(theme::LINE).shrink_left().truncate().show(ui, title, |ui| ui.label(caption(time)));
}

enum Choice {
    Order(Order),
    Edit,
}

/// The ways on that this need allows: the likely ones as buttons, the rest in a menu.
fn actions(ui: &mut Ui, cx: &mut Cx<'_>, project: &ProjectView, need: &Need, card: &Card) -> Option<Choice> {
    ui.spacing_mut().item_spacing = egui::Vec2::splat(GAP - 2.0);
    let settle = |remedy| Some(Choice::Order(Order::Settle { need: need.id, remedy }));
    let (mut choice, mut first, reply) = (None, Some(theme::tokens(ui).accent), card.text.trim());
    let buttons = [
        (Remedy::Answer(reply.to_owned()), t!("inbox-answer")),
        (Remedy::Reject(reply.to_owned()), t!("inbox-reject")),
        (Remedy::Resume, need.resume_label().to_string()),
        (Remedy::Fork, t!("inbox-fork")),
        (Remedy::Queue, t!("inbox-queue")),
    ];
    for (remedy, label) in buttons.into_iter().filter(|(remedy, _)| need.allows(remedy)) {
        let colour = first.take().unwrap_or(theme::tokens(ui).text);
        if Button::outlined(label).colour(colour).show(ui).clicked() {
            choice = settle(remedy);
        }
    }
    let by = |status: Option<&String>| Remedy::Send { text: None, status: status.cloned() };
    if need.statuses.first().is_some_and(|status| need.allows(&by(Some(status)))) {
        menu(&Button::outlined(t!("inbox-pick-route")).show(ui), |ui| {
            for status in &need.statuses {
                if menu_item(ui, icon::ARROW_BEND_DOWN_RIGHT, status) {
                    choice = settle(by(Some(status)));
                }
            }
        });
    }
    if need.allows(&by(None)) && Button::outlined(t!("inbox-edit")).show(ui).clicked() {
        choice = Some(Choice::Edit);
    }
    more_menu(ui, t!("inbox-more"), |ui| {
        let agent = need.agent.as_ref().filter(|_| project.project.is_listed());
        if agent.is_some() && menu_item(ui, icon::CHAT_CIRCLE, t!("inbox-open-chat")) {
            (cx.nav.project, cx.nav.agent, cx.nav.page) =
                (Some(project.project.id.clone()), agent.cloned(), Page::Chat);
        }
        let run = project.desk.open_run().filter(|_| need.in_run);
        if let Some(run) = run.filter(|_| menu_item(ui, icon::CLOCK_COUNTER_CLOCKWISE, t!("inbox-open-run"))) {
            cx.ask(Intent::ShowRun { project: project.project.id.clone(), run: run.id.clone() });
        }
        if need.allows(&Remedy::Skip) && menu_item(ui, icon::SKIP_FORWARD, t!("inbox-skip")) {
            choice = settle(Remedy::Skip);
        }
        if run.is_some() && MenuItem::new(t!("inbox-stop")).icon(icon::STOP).danger().show(ui).clicked() {
            choice = Some(Choice::Order(Order::Stop { interrupt: false }));
        }
    });
    choice
}
