//! What waits above the composer: the agent's needs, its queued messages, and steering that has not been heard yet.

use egui::{Label, ScrollArea, Sense, Ui};

use super::{Seat, Subject, letters};
use crate::i18n;
use crate::model::desk::{Handoff, Phase};
use crate::model::letter::Purpose;
use crate::model::order::Order;
use crate::model::text::excerpt;
use crate::runtime::Pending;
use crate::runtime::chats::{Chat, Draft, Steering};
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

pub fn show(ui: &mut Ui, cx: &mut Cx, subject: &Subject, seat: Seat) -> Option<TakenBack> {
    if let Some(need) = seat.needs().next() {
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
    let queued: Vec<_> = seat.handoffs().filter(|handoff| matches!(handoff.phase, Phase::Queued { .. })).collect();
    let steering = subject.history.map_or(&[][..], |history| &history.steering);
    if queued.is_empty() && steering.is_empty() {
        return None;
    }
    let (mut taken, height) = (None, Row::height(ui, false));
    card_frame(ui).inner_margin(GAP / 2.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt("queue").max_height(ROWS * height).min_scrolled_height(0.0);
        area.show_rows(ui, height, steering.len() + queued.len(), |ui, rows| {
            for index in rows {
                let Some(Steering { id, turn, draft }) = steering.get(index) else {
                    taken = waiting(ui, cx, seat, queued[index - steering.len()]).or(taken.take());
                    continue;
                };
                let (state, word) =
                    match subject.history.and_then(Chat::running).is_some_and(|running| running.id == *turn) {
                        true => (State::Queued, t!("chat-steering")),
                        false => (State::Failed, t!("chat-steering-unheard")),
                    };
                Row::new(markdown::gist(&draft.text)).mark(state).detail(word).sense(Sense::hover()).show_with(
                    ui,
                    |ui| {
                        if let Some(chat) = subject.chat.clone().filter(|_| state == State::Failed)
                            && icon_button(ui, icon::PENCIL_SIMPLE, t!("chat-take-back")).clicked()
                        {
                            cx.handle.forget_steering(chat, id.clone());
                            taken = Some(TakenBack { draft: draft.clone(), withdrawal: None });
                        }
                    },
                );
            }
        });
    });
    taken
}

fn waiting(ui: &mut Ui, cx: &Cx, seat: Seat, handoff: &Handoff) -> Option<TakenBack> {
    let (letter, mut taken) = (&handoff.letter, None);
    let is_typed = letter.purpose == Purpose::Direct && !letter.parcel.text().trim().is_empty();
    let title = if is_typed { markdown::gist(letter.parcel.text()) } else { letters::title(letter) };
    let word = match handoff.phase {
        Phase::Queued { not_before } if not_before > cx.now + 2000 => {
            t!("chat-queued-until", time = i18n::moment(not_before, cx.now))
        }
        _ if handoff.nudge.is_some() => t!("chat-queued-nudge"),
        _ => t!("chat-queued"),
    };
    Row::new(title).mark(State::Queued).detail(word).sense(Sense::hover()).show_with(ui, |ui| {
        if letter.run.is_some() || letter.purpose == Purpose::Ledger {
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
