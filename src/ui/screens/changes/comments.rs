//! Writing comments on a change. They are stored as they are written.

use egui::{Context, Label, RichText};

use crate::base::RunId;
use crate::model::comments::{Comments, LineComment};
use crate::t;
use crate::ui::widgets::*;
use crate::ui::{Cx, Job, Typing, theme};

#[derive(Default)]
pub(super) struct Commenting {
    pub comments: Comments,
    /// As they were in the last frame.
    seen: Comments,
    typing: Typing,
    pub loading: Job<Comments>,
    editing: Option<(String, LineComment)>,
}

impl Commenting {
    /// Reads the stored ones again, which may have been sent from elsewhere.
    pub fn load(&mut self, cx: &Cx<'_>, run: &RunId) {
        if !self.typing.is_pending() {
            self.loading.start(cx.handle.comments_on(run.clone()));
        }
    }

    /// Call it in every frame, after the dialogs.
    pub fn keep(&mut self, ctx: &Context, cx: &Cx<'_>, run: &RunId) {
        if self.comments != self.seen {
            self.typing.note(ctx);
            // What is being read is older than this edit.
            self.loading = Job::default();
        } else if let Some(stored) = self.loading.take() {
            self.comments = stored;
            ctx.request_repaint();
        }
        self.seen.clone_from(&self.comments);
        if (!ctx.text_edit_focused() || self.typing.is_due(ctx)) && self.typing.take() {
            cx.handle.keep_comments(run.clone(), self.comments.clone());
        }
    }

    pub fn edit(&mut self, path: &str, comment: LineComment) {
        self.editing = Some((path.to_owned(), comment));
    }

    pub fn dialog(&mut self, ctx: &Context) {
        let Some((path, mut comment)) = self.editing.take() else { return };
        let mut dialog =
            Dialog::new("line comment", comment.place.title()).width(560.0).confirm(t!("changes-comment-save"));
        if self.comments.on(&path).iter().any(|known| known.place == comment.place) {
            dialog = dialog.alternative(t!("delete"));
        }
        let answer = dialog.enabled(!comment.text.trim().is_empty()).show(ctx, |ui| {
            card(ui, |ui| ui.add(Label::new(RichText::new(comment.quoted.trim()).font(theme::code())).truncate()));
            Field::new(t!("changes-comment")).show(ui, |ui| Input::lines(&mut comment.text, 4).autofocus().show(ui));
        });
        match answer {
            Answer::Open => self.editing = Some((path, comment)),
            Answer::Cancelled => {}
            Answer::Confirmed => self.comments.put(&path, comment),
            Answer::Alternative => self.comments.remove(&path, comment.place),
        }
    }
}
