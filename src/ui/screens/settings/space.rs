//! The space that the chosen project's checkpoints and working copies take, and freeing what no run needs.

use egui::{Id, Ui};

use super::{group, setting};
use crate::files::SpaceInUse;
use crate::ui::presence::Presence;
use crate::ui::widgets::{Button, activity_line, error, muted};
use crate::ui::{Cx, Job};
use crate::{i18n, t};

#[derive(Default)]
pub(super) struct Space {
    presence: Presence,
    measuring: Job<SpaceInUse>,
    in_use: Option<SpaceInUse>,
}

impl Space {
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let Some(project) = cx.project().map(|known| &known.project) else { return };
        if self.presence.has_appeared_for(ui, Id::new(&project.id)) {
            self.in_use = None;
            self.measuring.start(cx.handle.space_in_use(project.id.clone()));
        }
        self.in_use = self.measuring.take().or(self.in_use);
        group(ui, t!("space-title", name = &project.name), |ui| {
            let checkpoints = self.in_use.map(|space| space.checkpoints);
            let copies = self.in_use.map(|space| space.copies);
            setting(ui, t!("space-checkpoints"), t!("space-checkpoints-help"), |ui| ui.label(muted(size(checkpoints))));
            setting(ui, t!("space-copies"), t!("space-copies-help"), |ui| ui.label(muted(size(copies))));
            let free = Button::outlined(t!("space-free")).enabled(!self.measuring.is_busy());
            let mut is_clicked = false;
            setting(ui, t!("space-free"), t!("space-free-help"), |ui| {
                let response = free.show(ui);
                is_clicked = response.clicked();
                response
            });
            if is_clicked {
                self.in_use = None;
                self.measuring.start_long(cx.handle, |handle| handle.free_space(project.id.clone()));
            }
            if let Some(activity) = self.measuring.activity() {
                activity_line(ui, activity);
            }
            if let Some(message) = &self.measuring.error {
                error(ui, message);
            }
        });
    }
}

fn size(bytes: Option<u64>) -> String {
    bytes.map_or_else(|| "…".to_owned(), |bytes| format!("{} MB", i18n::number(bytes.div_ceil(1_000_000) as i64)))
}
