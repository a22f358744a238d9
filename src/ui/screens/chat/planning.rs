//! Plan mode above and in the composer: the sign that it is on, and the offer to carry out a plan.

use egui::{Label, Ui};

use super::{ProjectAgent, Subject};
use crate::model::chat::{Body, Mode, Outcome};
use crate::t;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{Button, caption, card_frame, glyph, icon_button, sides, wrapped_sides};

pub fn mode_row(ui: &mut Ui, mode: &mut Mode) {
    if *mode != Mode::Plan {
        return;
    }
    let accent = theme::tokens(ui).accent;
    let words = |ui: &mut Ui| {
        ui.add_space(6.0);
        ui.label(glyph(icon::LIST_CHECKS).color(accent));
        ui.colored_label(accent, t!("plan-mode"));
        ui.label(caption(t!("plan-mode-help")));
    };
    if sides(ui, words, |ui| icon_button(ui, icon::X, t!("plan-mode-leave"))).1.clicked() {
        *mode = Mode::Work;
    }
}

/// Stands above the composer while the chat ends in a plan. Returns whether the user wants it carried out.
pub fn offer(ui: &mut Ui, subject: &Subject, member: ProjectAgent) -> bool {
    let Some(last) = subject.history.and_then(|history| history.turns.last()) else { return false };
    let has_plan = last.posts.iter().any(|post| matches!(post.item.body, Body::Proposal { .. }));
    let is_idle = matches!(last.outcome, Some(Outcome::Answer(_))) && member.handoffs().next().is_none();
    let is_own_chat = subject.chat == member.project.state.working_chat(member.agent);
    if !has_plan || !is_idle || !is_own_chat || member.agent.only_reads() {
        return false;
    }
    let card = card_frame(ui).inner_margin(egui::vec2(PAD, GAP)).show(ui, |ui| {
        let words = |ui: &mut Ui| ui.add(Label::new(t!("plan-ready")).wrap());
        wrapped_sides(ui, words, |ui| Button::filled(t!("plan-carry-out")).icon(icon::PLAY).show(ui)).1
    });
    card.inner.clicked() && !card.inner.double_clicked()
}
