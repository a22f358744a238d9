//! The dialog of `/diff`.

use std::path::Path;

use egui::Context;

use super::{ProjectAgent, Subject, work};
use crate::files::LineCounts;
use crate::runtime::chats::{ChatDiff, DiffKind};
use crate::t;
use crate::ui::widgets::{Answer, Dialog, loading, muted};
use crate::ui::{Cx, Job};

const LISTED_FILES: usize = 200;
/// Up to so many files are open at first.
const FEW_FILES: usize = 5;

pub struct DiffDialog {
    reading: Job<ChatDiff>,
    diff: Option<ChatDiff>,
    /// Those of the listed files. They are counted once, since the diffs can be very long.
    line_counts: Vec<LineCounts>,
}

impl DiffDialog {
    pub fn open(cx: &Cx, subject: &Subject, member: ProjectAgent) -> Self {
        let turns = subject.history.iter().flat_map(|history| &history.turns).map(|turn| turn.id.clone()).collect();
        let mut reading = Job::default();
        reading.start(cx.handle.chat_diff(member.project.project.clone(), turns));
        Self { reading, diff: None, line_counts: Vec::new() }
    }

    /// Returns whether it has been closed.
    pub fn show(&mut self, ctx: &Context) -> bool {
        if let Some(diff) = self.reading.take() {
            self.line_counts = diff.files.iter().take(LISTED_FILES).map(work::changed_lines).collect();
            self.diff = Some(diff);
        }
        let dialog = Dialog::new("chat diff", t!("slash-diff-title")).width(860.0).error(self.reading.error.as_ref());
        let answer = dialog.show(ctx, |ui| {
            if self.reading.is_busy() {
                loading(ui, t!("slash-diff-reading"));
            }
            let Some(ChatDiff { kind, files }) = &self.diff else { return };
            ui.label(muted(match kind {
                DiffKind::Uncommitted => t!("slash-diff-uncommitted", count = files.len()),
                DiffKind::OfMessages => t!("slash-diff-of-messages", count = files.len()),
            }));
            for (index, (file, lines)) in files.iter().zip(&self.line_counts).enumerate() {
                let fold = work::file_fold(ui, file, *lines, Path::new("")).open_at_first(files.len() <= FEW_FILES);
                fold.show(ui, index, |ui| work::file_diff(ui, file));
            }
            if files.len() > LISTED_FILES {
                ui.label(muted(t!("slash-diff-more", count = files.len() - LISTED_FILES)));
            }
        });
        answer != Answer::Open
    }
}
