//! The banners above the page: errors, what keeps Codex from working, and what the project waits for.

use egui::{Frame, Ui};

use crate::model::chat::Link;
use crate::t;
use crate::ui::commands::Command;
use crate::ui::screens::settings::Section;
use crate::ui::theme::{self, CARD_RADIUS, PAD, icon};
use crate::ui::widgets::{Banner, Button, State, sides, state_mark};
use crate::ui::{Cx, Intent, Page};

const INSTALL: &str = "npm install -g @openai/codex@latest";

#[derive(Default)]
pub(super) struct Notices {}

impl Notices {
    /// What keeps Codex from working, with the way to mend it.
    pub fn codex(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        match &cx.view.link {
            Link::Starting | Link::Up(_) => {}
            Link::Restarting(why) => Banner::warning(why.to_string()).title(t!("link-restarting")).show(ui),
            Link::Missing(why) | Link::TooOld(why) => {
                Banner::error(why.to_string()).title(super::link_state(&cx.view.link).1).show_with(ui, |ui| {
                    if Button::outlined(t!("link-copy-install")).icon(icon::COPY).tooltip(INSTALL).show(ui).clicked() {
                        ui.copy_text(INSTALL.to_owned());
                    }
                    if cx.nav.page != Page::Settings && Button::bare(t!("link-choose")).show(ui).clicked() {
                        cx.ask(Intent::ShowSettings(Section::Codex));
                    }
                });
            }
        }
    }
}

/// The store's fault, and the newest of the errors that have no better place.
pub(super) fn errors(ui: &mut Ui, cx: &Cx<'_>) {
    if let Some(fault) = &cx.view.store_fault {
        Banner::error(fault.to_string()).title(t!("shell-store-fault")).show(ui);
    }
    if let Some((id, notice)) = cx.view.notices.last()
        && Banner::error(notice.to_string()).closable(ui)
    {
        cx.handle.dismiss_notice(*id);
    }
}

/// One line for the oldest thing that the chosen project waits for.
pub(super) fn need(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some((project, need)) = cx.project().and_then(|known| Some((&known.project.id, known.desk.needs.first()?)))
    else {
        return;
    };
    let tokens = theme::tokens(ui);
    let frame = Frame::new().fill(tokens.tint(tokens.needs_you)).corner_radius(CARD_RADIUS);
    frame.inner_margin(egui::Margin { left: PAD as i8, ..egui::Margin::same(4) }).show(ui, |ui| {
        let reason = |ui: &mut Ui| {
            state_mark(ui, State::NeedsYou, t!("inbox-title"));
            ui.label(crate::model::text::excerpt(&need.reason().to_string(), 400));
        };
        let decide = Button::bare(t!("shell-decide")).colour(tokens.needs_you).keys(Command::NextNeed.spec().keys);
        if sides(ui, reason, |ui| decide.show(ui).clicked()).1 {
            cx.ask(Intent::ShowNeed { project: project.clone(), need: need.id });
        }
    });
}
