//! The user's comments on lines of a change, until they go back to the team.

use std::collections::BTreeMap;

use egui::{Context, Label, RichText};

use crate::base::Lang;
use crate::base::text::excerpt;
use crate::ui::theme;
use crate::ui::widgets::*;
use crate::{i18n, msg, t};

#[derive(Clone, Default)]
pub(super) struct Comments {
    by_path: BTreeMap<String, Vec<LineComment>>,
    editing: Option<(String, LineComment)>,
    /// What the user has to say on the change as a whole.
    pub general: String,
}

impl Comments {
    pub fn on(&self, path: &str) -> &[LineComment] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn count(&self) -> usize {
        self.by_path.values().map(Vec::len).sum()
    }

    pub fn edit(&mut self, path: &str, comment: LineComment) {
        self.editing = Some((path.to_owned(), comment));
    }

    /// All of them as the task of a follow-up run, in the language that the project's models read.
    pub fn as_task(&self, language: Lang) -> String {
        let mut parts = vec![self.general.trim().to_owned()];
        for (path, comments) in &self.by_path {
            for comment in comments {
                let place = match comment.place {
                    LinePlace::Present(line) => format!("{path}:{line}"),
                    LinePlace::Removed(line) => {
                        i18n::text_in(language, &msg!("changes-removed-line", path = path, line = line.to_string()))
                    }
                };
                parts.push(format!("{place}\n> {}\n\n{}", excerpt(&comment.quoted, 300), comment.text.trim()));
            }
        }
        parts.join("\n\n").trim().to_owned()
    }

    pub fn dialog(&mut self, ctx: &Context) {
        let Some((path, mut comment)) = self.editing.take() else { return };
        let mut dialog =
            Dialog::new("line comment", comment.place.title()).width(560.0).confirm(t!("changes-comment-save"));
        if self.on(&path).iter().any(|known| known.place == comment.place) {
            dialog = dialog.alternative(t!("delete"));
        }
        let answer = dialog.enabled(!comment.text.trim().is_empty()).show(ctx, |ui| {
            card(ui, |ui| ui.add(Label::new(RichText::new(comment.quoted.trim()).font(theme::code())).truncate()));
            Field::new(t!("changes-comment")).show(ui, |ui| Input::lines(&mut comment.text, 4).autofocus().show(ui));
        });
        match answer {
            Answer::Open => self.editing = Some((path, comment)),
            Answer::Cancelled => {}
            Answer::Confirmed | Answer::Alternative => {
                let comments = self.by_path.entry(path).or_default();
                comments.retain(|known| known.place != comment.place);
                if answer == Answer::Confirmed {
                    comments.push(comment);
                    comments.sort_by_key(|comment| comment.place);
                }
            }
        }
    }
}
