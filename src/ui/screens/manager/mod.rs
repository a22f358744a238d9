//! The manager's part of the window: asking for a team plan, reviewing and applying it, and the watchdog.

mod card;
mod editor;
mod request;
mod watchdog;

use egui::{Context, Ui};

pub use self::request::{button as plan_button, manager_to_ask};
pub use self::watchdog::notice as watchdog_notice;
use crate::t;
use crate::ui::commands::Command;
use crate::ui::theme;
use crate::ui::widgets::{Button, needs_you_strip};
use crate::ui::{Cx, Intent, Page};

#[derive(Default)]
pub struct Manager {
    request: request::Request,
    card: card::Card,
    diagnosis: watchdog::Diagnosis,
}

impl Manager {
    /// Above the composer of the agent's chat, in a page of this height.
    pub fn dock(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, height: f32) {
        self.card.show(ui, cx, height);
    }

    pub fn banners(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        watchdog::notice(ui, cx);
        plan_notice(ui, cx);
    }

    pub fn status(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        watchdog::button(ui, cx);
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        self.request.dialog(ctx, cx);
        self.card.dialogs(ctx, cx);
        self.diagnosis.dialog(ctx, cx);
    }

    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx<'_>) {
        match intent {
            Intent::PlanTeam { at_once } => self.request.begin(cx, *at_once),
            Intent::Command(Command::Diagnosis) => self.diagnosis.open(),
            _ => {}
        }
    }
}

/// Leads to a plan that waits while the user is elsewhere.
fn plan_notice(ui: &mut Ui, cx: &mut Cx<'_>) {
    if !cx.nav.page.needs_project() {
        return;
    }
    let Some(project) = cx.project().map(|known| &known.project) else { return };
    let Some(manager) = project.planner() else {
        return;
    };
    let is_shown = cx.nav.page == Page::Chat && cx.nav.agent.as_ref() == Some(&manager.id);
    let review = |ui: &mut Ui| Button::bare(t!("plan-review")).colour(theme::tokens(ui).needs_you).show(ui).clicked();
    if !is_shown && needs_you_strip(ui, project.plan_notice(manager).to_string(), review) {
        cx.nav.page = Page::Chat;
        cx.nav.agent = Some(manager.id.clone());
    }
}
