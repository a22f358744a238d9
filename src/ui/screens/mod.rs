//! The window's screens.
//!
//! Each is a `Default` struct that holds its own passing state. The shell calls its `show(ui, cx)` where it belongs,
//! its `dialogs(ctx, cx)` on every frame, and its `on_intent(intent, cx)` for every intent, where it has those.

pub mod chat;
pub(super) mod inbox;
pub(super) mod log;
pub mod settings;

use egui::{Context, Ui};

use super::{Cx, Intent, Page};

#[derive(Default)]
pub(super) struct Screens {}

#[allow(unused_variables)]
impl Screens {
    /// At the left of the top bar.
    pub fn project_picker(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {}

    /// All of the rail above its foot.
    pub fn rail(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {}

    /// Below the first start's text.
    pub fn welcome(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {}

    /// Above the page.
    pub fn banners(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {}

    /// The page has the whole rectangle, with no margin.
    pub fn page(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        match cx.nav.page {
            Page::Chat => {}

            Page::Workflow => {}

            Page::Prompts => {}
            Page::Setup => {}
            Page::Chats => {}

            Page::Runs => {}

            Page::Tasks => {}

            Page::Settings => {}
        }
    }

    /// At the right of the status bar, from the right edge leftwards.
    pub fn status(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {}

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {}

    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx<'_>) {}
}
