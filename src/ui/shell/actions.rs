//! Carries out commands and intents.

use egui::{Context, ViewportCommand};

use super::Shell;
use crate::model::appearance::{Appearance, Mode};
use crate::model::order::Order;
use crate::runtime::log::Log;
use crate::runtime::{Pending, WindowsSandbox};
use crate::ui::commands::Command;
use crate::ui::screens::manager::manager_to_ask;
use crate::ui::screens::settings::Section;
use crate::ui::{Cx, Intent, Page};

const ZOOM_STEP: u16 = 10;

impl Shell {
    pub fn on_intent(&mut self, ctx: &Context, intent: &Intent, cx: &mut Cx<'_>) {
        let is_ignored = matches!(intent, Intent::Command(command) if !command.applies(cx));
        if !is_ignored && !intent.fits_narrow() {
            self.layout.narrow.is_on = false;
            if !matches!(intent, Intent::Command(Command::ToggleLog)) {
                self.uncover_page(ctx);
            }
        }
        match intent {
            Intent::Command(command) if command.applies(cx) => self.carry_out(ctx, *command, cx),
            Intent::ShowInboxItem { project, inbox_item } => {
                self.inbox_open = true;
                self.inbox.point_at(project, *inbox_item, cx);
            }
            Intent::ShowSettings(section) => self.open_settings(*section, cx),
            Intent::LeaveSettings => cx.nav.page = self.before_settings,
            Intent::RunDeleted => self.log.reload(),
            _ => {}
        }
        self.screens.on_intent(intent, cx);
    }

    fn carry_out(&mut self, ctx: &Context, command: Command, cx: &mut Cx<'_>) {
        let appearance = &mut self.preferences.settings.appearance;
        let order = |order| cx.nav.project.clone().map(|project| cx.handle.order(project, order));
        match command {
            Command::AutoStart => self.top_bar.start_or_resume(cx),
            Command::AutoStop => drop(order(Order::Stop { interrupt: false })),
            Command::StopNow => drop(order(Order::Stop { interrupt: true })),
            Command::Pause => drop(order(Order::Pause)),
            Command::NextInboxItem => {
                self.inbox.point_at_next(cx, !self.inbox_open);
                self.inbox_open = true;
            }
            Command::Inbox => self.inbox_open = !self.inbox_open,
            Command::PlanTeam => {
                cx.nav.agent = manager_to_ask(cx).map(|manager| manager.id.clone());
                cx.nav.page = Page::Chat;
                cx.ask(Intent::PlanTeam { at_once: false });
            }
            // The screens carry these out, in their `on_intent`.
            Command::NewRun
            | Command::NewAgent
            | Command::AdoptChat
            | Command::AddFolder
            | Command::ProjectSettings
            | Command::NewHarnessRun
            | Command::Diagnosis
            | Command::SearchChats
            | Command::Canvas(_)
            | Command::Workflow(_) => {}
            Command::Demo => self.opening_demo = Some(cx.handle.open_demo()),
            Command::SignIn => self.notices.sign_in(cx),
            Command::SetUpSandbox => self.notices.set_up_sandbox(cx, WindowsSandbox::Elevated),
            Command::SetUpBasicSandbox => self.notices.set_up_sandbox(cx, WindowsSandbox::Unelevated),
            Command::Go(page) => cx.nav.page = page,
            Command::NextAgent => step_agent(cx, 1),
            Command::PreviousAgent => step_agent(cx, -1),
            Command::ToggleLog => self.set_log_open(ctx, !self.shows_log(ctx, cx), cx),
            Command::HandoffLog => {
                self.log.shown = Log::Handoffs;
                self.set_log_open(ctx, true, cx);
            }
            Command::ToggleNarrow => self.layout.narrow.is_on ^= true,
            Command::ToggleOnTop => {
                // Only the narrow window stays on top, so from the whole one this leads there.
                let narrow = &mut self.layout.narrow;
                narrow.is_on_top = !(narrow.is_on && narrow.is_on_top);
                narrow.is_on = true;
            }
            Command::Palette => self.palette.open(),
            Command::Theme => self.open_settings(Section::Appearance, cx),
            Command::Keys => self.open_settings(Section::Keys, cx),
            Command::ToggleDark => {
                appearance.mode = if ctx.theme() == egui::Theme::Dark { Mode::Light } else { Mode::Dark }
            }
            Command::ZoomIn => appearance.size = (appearance.size + ZOOM_STEP).min(*Appearance::SIZES.end()),
            Command::ZoomOut => {
                appearance.size = appearance.size.saturating_sub(ZOOM_STEP).max(*Appearance::SIZES.start())
            }
            Command::ZoomReset => appearance.size = Appearance::default().size,
            Command::Quit => ctx.send_viewport_cmd(ViewportCommand::Close),
        }
    }

    fn open_settings(&mut self, section: Section, cx: &mut Cx<'_>) {
        self.settings.section = section;
        cx.nav.page = Page::Settings;
    }

    fn set_log_open(&mut self, ctx: &Context, open: bool, cx: &mut Cx<'_>) {
        self.inbox_open = false;
        cx.nav.page = Some(self.before_settings).filter(|page| page.needs_project()).unwrap_or_default();
        self.last_page = cx.nav.page;
        if self.is_cramped(ctx, cx) {
            self.log_squeezed = open;
        } else {
            self.layout.log_open = open;
        }
    }

    pub(super) fn await_demo(&mut self, cx: &mut Cx<'_>) {
        match Pending::take(&mut self.opening_demo) {
            Some(Ok(project)) => {
                cx.nav.project = Some(project);
                cx.nav.page = Page::Workflow;
            }
            Some(Err(error)) => cx.handle.notice(error),
            None => {}
        }
    }
}

/// Chooses the agent `by` rows further down the rail, going round at its ends.
fn step_agent(cx: &mut Cx<'_>, by: isize) {
    let Some(project) = cx.project() else { return };
    let listed: Vec<_> = project.project.workflow.agents.iter().filter(|agent| !agent.hidden).collect();
    let place = listed.iter().position(|agent| Some(&agent.id) == cx.nav.agent.as_ref());
    let next = place.map_or(0, |place| (place as isize + by).rem_euclid(listed.len() as isize) as usize);
    if let Some(agent) = listed.get(next) {
        cx.nav.agent = Some(agent.id.clone());
    }
}
