//! A run's report, to read in the window.

use egui::Ui;

use crate::base::Lang;
use crate::i18n;
use crate::runtime::runs::timeline::Timeline;
use crate::ui::markdown::Reader;
use crate::ui::presence::Presence;
use crate::ui::widgets::{error, placeholder_rows};
use crate::ui::{Cx, Job};

#[derive(Default)]
pub(super) struct Reading {
    job: Job<String>,
    /// Whether the run was open when the report was asked for, and the language. A report that is being read is
    /// not renewed for less than a change of these, since that loses the reader's place.
    asked: Option<(bool, Lang)>,
    presence: Presence,
    reader: Option<Box<Reader>>,
}

impl Reading {
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>, timeline: &Timeline) {
        if let Some(text) = self.job.take() {
            self.reader = Some(Box::new(Reader::new(ui, text)));
        }
        if self.presence.has_appeared(ui) && timeline.run.is_open() {
            self.asked = None;
        }
        let wanted = Some((timeline.run.is_open(), i18n::language()));
        if timeline.is_whole && !self.job.is_busy() && self.asked != wanted {
            self.job.start(cx.handle.run_report(timeline.run.record.id.clone(), None));
            self.asked = wanted;
        }
        match (&mut self.reader, &self.job.error) {
            (_, Some(why)) => drop(error(ui, why)),
            (Some(reader), _) => reader.show(ui),
            (None, None) => placeholder_rows(ui, 6),
        }
    }
}
