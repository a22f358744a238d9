//! The status bar: the connection to Codex, what is running, and the quota.

use std::collections::BTreeSet;

use egui::{Align, Frame, Layout, RichText, Sense, Ui, UiBuilder};

use crate::model::chat::{Credits, Link, OtherLimits, QuotaWindow};
use crate::ui::screens::Screens;
use crate::ui::screens::chat::quota;
use crate::ui::screens::settings::Section;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{State, caption, menu, meter, name};
use crate::ui::{Cx, Intent};
use crate::{i18n, t};

const DAY: u32 = 24 * 60;
/// The room that one window of the quota needs.
const WINDOW_WIDTH: f32 = 200.0;

/// The connection's state in a few words.
pub fn link_state(link: &Link) -> (State, String) {
    match link {
        Link::Starting => (State::Idle, t!("link-starting")),
        Link::Up(codex) if !codex.signed_in => (State::NeedsYou, t!("link-signed-out", version = &codex.version)),
        Link::Up(codex) if !codex.sandbox_ready => (State::NeedsYou, t!("link-no-sandbox", version = &codex.version)),
        Link::Up(codex) => (State::Done, t!("link-up", version = &codex.version)),
        Link::Restarting(_) => (State::NeedsYou, t!("link-restarting")),
        Link::Missing(_) => (State::Failed, t!("link-missing")),
        Link::TooOld(_) => (State::Failed, t!("link-too-old")),
    }
}

pub(super) fn show(ui: &mut Ui, cx: &mut Cx<'_>, screens: &mut Screens) {
    let tokens = theme::tokens(ui);
    let item = |ui: &mut Ui, glyph: &str, colour, text: String, sense| {
        ui.add_space(GAP);
        ui.label(RichText::new(glyph).font(theme::icons(13.0)).color(colour));
        let label = ui.add(egui::Label::new(caption(text)).sense(sense));
        ui.add_space(GAP / 2.0);
        label
    };
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = GAP / 2.0;
        let (state, words) = link_state(&cx.view.link);
        let glyph = if state == State::Done { icon::PLUGS_CONNECTED } else { icon::PLUGS };
        let link = item(ui, glyph, state.colour(&tokens), words, egui::Sense::click());
        if link.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
            cx.ask(Intent::ShowSettings(Section::Codex));
        }
        let plain = egui::Sense::hover();
        if cx.project().is_some_and(|project| project.project.demo) {
            item(ui, icon::FLASK, tokens.violet, t!("shell-demo-status"), plain);
        }
        let at_work = cx.view.projects.values().filter(|known| known.state.is_running());
        let owners: BTreeSet<_> = at_work.map(|known| known.project.owner()).collect();
        let running: Vec<&str> = owners
            .into_iter()
            .filter_map(|owner| cx.view.projects.get(owner))
            .map(|known| &*known.project.name)
            .collect();
        if !running.is_empty() {
            let text = t!("shell-running-count", count = running.len());
            item(ui, icon::PLAY_CIRCLE, tokens.running, text, plain)
                .on_hover_ui(|ui| drop(ui.label(running.join("\n"))));
        }
        if cx.project().is_some_and(|project| project.driven_elsewhere()) {
            item(ui, icon::APP_WINDOW, tokens.muted, t!("shell-driven-elsewhere"), plain);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.push_id("screens", |ui| screens.status(ui, cx));
            limits(ui, cx);
        });
    });
}

/// The main limit and the credits, as far as they fit. A click shows all limits.
fn limits(ui: &mut Ui, cx: &Cx<'_>) {
    let others = &*cx.view.other_limits;
    if cx.view.quota.windows.is_empty() && *others == OtherLimits::default() {
        return;
    }
    let summary = ui.scope_builder(UiBuilder::new().id_salt("limits").sense(Sense::click()), |ui| {
        ui.style_mut().interaction.selectable_labels = false;
        if cx.view.quota.windows.is_empty() || ui.available_width() <= WINDOW_WIDTH {
            ui.add_space(GAP);
            ui.label(RichText::new(icon::GAUGE).font(theme::icons(13.0)).color(theme::tokens(ui).muted));
        }
        for window in cx.view.quota.windows.iter().rev() {
            if ui.available_width() > WINDOW_WIDTH {
                main_window(ui, cx, window);
            }
        }
        // Most plans have none, which is not worth the room.
        if let Some(credits) = others.credits.filter(|credits| *credits != Credits::Balance(0))
            && ui.available_width() > 160.0
        {
            ui.add_space(GAP);
            ui.label(caption(quota::credits(credits)));
        }
    });
    let button = summary.response.on_hover_cursor(egui::CursorIcon::PointingHand);
    name(&button, &t!("quota-all"));
    menu(&button, |ui| {
        ui.set_width(quota::WIDTH + 2.0 * GAP);
        Frame::new().inner_margin(GAP).show(ui, |ui| quota::details(ui, cx));
    });
}

fn main_window(ui: &mut Ui, cx: &Cx<'_>, window: &QuotaWindow) {
    let used = quota::used_percent(window, cx.now);
    let left = 100 - used;
    let text = match window.minutes {
        Some(minutes) if minutes == 7 * DAY => t!("quota-week", left = left),
        Some(minutes @ DAY..) => t!("quota-days", days = minutes / DAY, left = left),
        Some(minutes) => t!("quota-hours", hours = minutes.div_ceil(60), left = left),
        None => t!("quota-left", left = left),
    };
    let resets = window.resets.filter(|resets| *resets > cx.now);
    let help = resets.map_or_else(|| text.clone(), |resets| t!("quota-resets", time = i18n::moment(resets, cx.now)));
    ui.add_space(GAP);
    meter(ui, used as f32 / 100.0, 44.0, &help);
    ui.add_space(2.0);
    ui.label(caption(text)).on_hover_text(help);
}
