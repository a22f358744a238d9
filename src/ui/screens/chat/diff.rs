//! The dialog of `/diff`.

use std::path::Path;

use egui::Context;

use super::{ProjectAgent, Subject, work};
use crate::model::chat::Progress;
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
}

impl DiffDialog {
    pub fn open(cx: &Cx, subject: &Subject, member: ProjectAgent) -> Self {
        let turns = subject.history.iter().flat_map(|history| &history.turns).map(|turn| turn.id.clone()).collect();
        let mut reading = Job::default();
        reading.start(cx.handle.chat_diff(member.project.project.clone(), turns));
        Self { reading, diff: None }
    }

    /// Returns whether it has been closed.
    pub fn show(&mut self, ctx: &Context) -> bool {
        self.diff = self.reading.take().or(self.diff.take());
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
            let (listed, others) = files.split_at(files.len().min(LISTED_FILES));
            work::files(ui, listed, Path::new(""), Progress::Done, files.len() <= FEW_FILES);
            if !others.is_empty() {
                ui.label(muted(t!("slash-diff-more", count = others.len())));
            }
        });
        answer != Answer::Open
    }
}
