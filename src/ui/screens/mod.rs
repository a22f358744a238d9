//! The window's screens.
//!
//! Each is a `Default` struct that holds its own passing state. The shell calls its `show(ui, cx)` where it belongs,
//! its `dialogs(ctx, cx)` on every frame, and its `on_intent(intent, cx)` for every intent, where it has those.

pub mod agents;
mod backlog;
pub mod canvas;
mod changes;
pub mod chat;
mod estimate;
pub(super) mod inbox;
mod isolation;
pub(super) mod log;
pub(super) mod manager;
mod new_run;
mod pick;
mod projects;
mod prompts;
mod queue_options;
pub mod rail;
mod running;
mod runs;
pub mod settings;
mod setup;
mod tasks;
pub mod watching;
pub mod workflows;

use egui::{Context, Ui};

use super::{Cx, Intent, Page};

#[derive(Default)]
pub(super) struct Screens {
    backlog: backlog::BacklogScreen,
    canvas: canvas::Canvas,
    chat: chat::ChatScreen,
    manager: manager::Manager,
    projects: projects::Projects,
    rail: rail::Rail,
    agents: agents::Agents,
    running: running::RunningCommands,
    runs: runs::Runs,
    setup: setup::Setup,
    prompts: prompts::Prompts,
    watching: watching::Watching,
    tasks: tasks::Tasks,
    workflows: workflows::Workflows,
    new_run: new_run::NewRun,
}

impl Screens {
    /// At the left of the top bar.
    pub fn project_picker(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.projects.picker(ui, cx);
    }

    /// All of the rail above its foot.
    pub fn rail(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.rail.show(ui, cx);
    }

    /// Below the first start's text.
    pub fn welcome(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.projects.welcome(ui, cx);
    }

    /// Above the page.
    pub fn banners(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.projects.banner(ui, cx);
        self.manager.banners(ui, cx);
        self.running.banner(ui, cx);
    }

    /// Above the column of narrow mode, whose inbox has the team plans.
    pub fn narrow_banners(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.projects.banner(ui, cx);
        manager::watchdog_notice(ui, cx);
    }

    /// In the column of narrow mode.
    pub fn watched_chats(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.watching.column(ui, cx);
    }

    /// The page has the whole rectangle, with no margin.
    pub fn page(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        match cx.nav.page {
            Page::Chat => self.chat.show(ui, cx, |ui, cx, height| self.manager.dock(ui, cx, height)),
            Page::Chats if self.chat.is_reading() => self.chat.show(ui, cx, |_, _, _| ()),

            Page::Workflow => self.canvas.show(ui, cx),

            Page::Prompts => self.prompts.show(ui, cx),
            Page::Setup => self.setup.show(ui, cx),
            Page::Chats => self.watching.show(ui, cx),

            Page::Runs => self.runs.show(ui, cx),
            Page::Backlog => self.backlog.show(ui, cx),

            Page::Tasks => self.tasks.show(ui, cx),

            Page::Settings => {}
        }
    }

    /// The height below which the page's bars would leave its content no room.
    pub fn least_height(&self, cx: &Cx<'_>) -> f32 {
        let has_plan = cx.project().is_some_and(|known| known.project.proposal.is_some());
        match cx.nav.page {
            Page::Chat if has_plan => 440.0,
            Page::Backlog => 370.0,
            Page::Runs if self.runs.shows_a_run() => 370.0,
            Page::Chats => 290.0,
            _ => 0.0,
        }
    }

    pub fn has_side_panel(&self, cx: &Cx<'_>) -> bool {
        cx.nav.page == Page::Workflow && self.canvas.has_side_panel(cx)
    }

    /// At the right of the status bar, from the right edge leftwards.
    pub fn status(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.manager.status(ui, cx);
        tasks::Tasks::status(ui, cx);
        self.runs.status(ui, cx);
        self.running.status(ui, cx);
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        self.backlog.dialogs(ctx, cx);
        self.canvas.dialogs(ctx, cx);
        self.chat.dialogs(ctx, cx);
        self.manager.dialogs(ctx, cx);
        self.projects.dialogs(ctx, cx);
        self.agents.dialogs(ctx, cx);
        self.running.dialogs(ctx, cx);
        self.runs.dialogs(ctx, cx);
        self.setup.dialogs(ctx, cx);
        self.prompts.dialogs(ctx, cx);
        self.watching.dialogs(ctx, cx);
        self.tasks.dialogs(ctx, cx);
        self.workflows.dialogs(ctx, cx);
        self.new_run.dialogs(ctx, cx);
    }

    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx<'_>) {
        self.canvas.on_intent(intent, cx);
        self.chat.on_intent(intent, cx);
        self.manager.on_intent(intent, cx);
        self.projects.on_intent(intent, cx);
        self.agents.on_intent(intent, cx);
        self.runs.on_intent(intent, cx);
        self.tasks.on_intent(intent, cx);
        self.watching.on_intent(intent, cx);
        self.workflows.on_intent(intent, cx);
        self.new_run.on_intent(intent, cx);
    }
}
