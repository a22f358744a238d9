//! What waits above the composer: the agent's inbox items, its queued messages, and steering that has not been heard yet.

use egui::{Label, ScrollArea, Sense, Ui};

use super::{ProjectAgent, handoffs};
use crate::base::text::excerpt;
use crate::engine::state::{Handoff, Phase};
use crate::model::handoff::Purpose;
use crate::model::inbox::Cause;
use crate::model::order::Order;
use crate::runtime::Pending;
use crate::runtime::chats::Draft;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{Button, Row, State, card_frame, icon_button, state_mark, wrapped_sides};
use crate::ui::{Cx, Intent, markdown};
use crate::{i18n, t};

/// More queued messages than this scroll.
const ROWS: f32 = 3.5;

/// A message that goes back into the composer, once it has been withdrawn.
pub struct TakenBack {
    pub draft: Draft,
    pub withdrawal: Option<Pending<()>>,
}

pub fn show(ui: &mut Ui, cx: &mut Cx, member: ProjectAgent) -> Option<TakenBack> {
    // Steering that went unheard has a row of its own below.
    if let Some(inbox_item) = member.inbox_items().find(|inbox_item| inbox_item.cause != Cause::Unheard) {
        card_frame(ui).inner_margin(egui::vec2(PAD, GAP / 2.0)).show(ui, |ui| {
            let reason = |ui: &mut Ui| {
                state_mark(ui, State::NeedsYou, t!("chat-waits-for-you"));
                ui.add(Label::new(excerpt(&inbox_item.reason().to_string(), 200)));
            };
            if wrapped_sides(ui, reason, |ui| Button::bare(t!("chat-decide")).colour(theme::tokens(ui).accent).show(ui))
                .1
                .clicked()
            {
                cx.ask(Intent::ShowInboxItem { project: member.project.project.id.clone(), inbox_item: inbox_item.id });
            }
        });
    }
    let is_listed = |handoff: &&Handoff| {
        matches!(handoff.phase, Phase::Queued { .. } | Phase::Steering { .. }) || is_unheard(member, handoff)
    };
    let queued: Vec<&Handoff> = member.handoffs().filter(is_listed).collect();
    if queued.is_empty() {
        return None;
    }
    let mut taken = None;
    let height = Row::height(ui, false);
    card_frame(ui).inner_margin(GAP / 2.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt("queue").max_height(ROWS * height).min_scrolled_height(0.0);
        area.show_rows(ui, height, queued.len(), |ui, rows| {
            for handoff in &queued[rows] {
                taken = waiting(ui, cx, member, handoff).or(taken.take());
            }
        });
    });
    taken
}

pub fn is_unheard(member: ProjectAgent, handoff: &Handoff) -> bool {
    member.inbox_items().any(|inbox_item| {
        inbox_item.cause == Cause::Unheard && inbox_item.handoff.as_ref() == Some(&handoff.content.id)
    })
}

fn waiting(ui: &mut Ui, cx: &Cx, member: ProjectAgent, handoff: &Handoff) -> Option<TakenBack> {
    let content = &handoff.content;
    let mut taken = None;
    let is_typed = content.purpose == Purpose::Direct && !content.payload.text().trim().is_empty();
    let title = if is_typed { markdown::gist(content.payload.text()) } else { handoffs::title(content) };
    let title = handoffs::mode_name(content.mode).map_or_else(|| title.clone(), |mode| format!("{mode} · {title}"));
    let word = match handoff.phase {
        Phase::Queued { not_before } if not_before > cx.now + 2000 => {
            t!("chat-queued-until", time = i18n::moment(not_before, cx.now))
        }
        Phase::Steering { .. } => t!("chat-steering"),
        Phase::WaitsForUser { .. } => t!("chat-steering-unheard"),
        _ if handoff.follow_up.is_some() => t!("chat-queued-nudge"),
        _ => t!("chat-queued"),
    };
    let state = if is_unheard(member, handoff) { State::Failed } else { State::Queued };
    Row::new(title).mark(state).detail(word).sense(Sense::hover()).show_with(ui, |ui| {
        if content.run.is_some() || content.purpose == Purpose::Automatic || handoff.is_under_way() {
            return;
        }
        let withdraw = || member.order(cx, Order::Withdraw(content.id.clone()));
        if icon_button(ui, icon::X, t!("chat-withdraw")).clicked() {
            withdraw();
        }
        if content.purpose == Purpose::Direct
            && handoff.number == 0
            && icon_button(ui, icon::PENCIL_SIMPLE, t!("chat-take-back")).clicked()
        {
            let draft = Draft::of(content);
            taken = Some(TakenBack { draft, withdrawal: Some(withdraw()) });
        }
    });
    taken
}
