//! What waits above the composer: the agent's needs, its queued messages, and steering that has not been heard yet.

use egui::{Label, ScrollArea, Sense, Ui};

use super::{Seat, letters};
use crate::i18n;
use crate::model::desk::{Handoff, Phase};
use crate::model::letter::Purpose;
use crate::model::need::Cause;
use crate::model::order::Order;
use crate::model::text::excerpt;
use crate::runtime::Pending;
use crate::runtime::chats::Draft;
use crate::t;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{Button, Row, State, card_frame, icon_button, state_mark, wrapped_sides};
use crate::ui::{Cx, Intent, markdown};

/// More queued messages than this scroll.
const ROWS: f32 = 3.5;

/// A message that goes back into the composer, once it has been withdrawn.
pub struct TakenBack {
    pub draft: Draft,
    pub withdrawal: Option<Pending<()>>,
}

pub fn show(ui: &mut Ui, cx: &mut Cx, seat: Seat) -> Option<TakenBack> {
    // Steering that went unheard has a row of its own below.
    if let Some(need) = seat.needs().find(|need| need.cause != Cause::Unheard) {
        card_frame(ui).inner_margin(egui::vec2(PAD, GAP / 2.0)).show(ui, |ui| {
            let reason = |ui: &mut Ui| {
                state_mark(ui, State::NeedsYou, t!("chat-waits-for-you"));
                ui.add(Label::new(excerpt(&need.reason().to_string(), 200)));
            };
            if wrapped_sides(ui, reason, |ui| Button::bare(t!("chat-decide")).colour(theme::tokens(ui).accent).show(ui))
                .1
                .clicked()
            {
                cx.ask(Intent::ShowNeed { project: seat.project.project.id.clone(), need: need.id });
            }
        });
    }
    let is_listed = |handoff: &&Handoff| {
        matches!(handoff.phase, Phase::Queued { .. } | Phase::Steering { .. }) || is_unheard(seat, handoff)
    };
    let queued: Vec<&Handoff> = seat.handoffs().filter(is_listed).collect();
    if queued.is_empty() {
        return None;
    }
    let (mut taken, height) = (None, Row::height(ui, false));
    card_frame(ui).inner_margin(GAP / 2.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt("queue").max_height(ROWS * height).min_scrolled_height(0.0);
        area.show_rows(ui, height, queued.len(), |ui, rows| {
            for handoff in &queued[rows] {
                taken = waiting(ui, cx, seat, handoff).or(taken.take());
            }
        });
    });
    taken
}

pub fn is_unheard(seat: Seat, handoff: &Handoff) -> bool {
    seat.needs().any(|need| need.cause == Cause::Unheard && need.handoff.as_ref() == Some(&handoff.letter.id))
}

fn waiting(ui: &mut Ui, cx: &Cx, seat: Seat, handoff: &Handoff) -> Option<TakenBack> {
    let (letter, mut taken) = (&handoff.letter, None);
    let is_typed = letter.purpose == Purpose::Direct && !letter.parcel.text().trim().is_empty();
    let title = if is_typed { markdown::gist(letter.parcel.text()) } else { letters::title(letter) };
    let word = match handoff.phase {
        Phase::Queued { not_before } if not_before > cx.now + 2000 => {
            t!("chat-queued-until", time = i18n::moment(not_before, cx.now))
        }
        Phase::Steering { .. } => t!("chat-steering"),
        Phase::Parked { .. } => t!("chat-steering-unheard"),
        _ if handoff.nudge.is_some() => t!("chat-queued-nudge"),
        _ => t!("chat-queued"),
    };
    let state = if is_unheard(seat, handoff) { State::Failed } else { State::Queued };
    Row::new(title).mark(state).detail(word).sense(Sense::hover()).show_with(ui, |ui| {
        if letter.run.is_some() || letter.purpose == Purpose::Ledger || handoff.is_under_way() {
            return;
        }
        let withdraw = || seat.order(cx, Order::Withdraw(letter.id.clone()));
        if icon_button(ui, icon::X, t!("chat-withdraw")).clicked() {
            withdraw();
        }
        if letter.purpose == Purpose::Direct
            && handoff.number == 0
            && icon_button(ui, icon::PENCIL_SIMPLE, t!("chat-take-back")).clicked()
        {
            let draft = Draft { text: letter.parcel.text().to_owned(), attachments: letter.attachments.clone() };
            taken = Some(TakenBack { draft, withdrawal: Some(withdraw()) });
        }
    });
    taken
}
