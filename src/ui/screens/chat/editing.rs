//! The dialog that edits an earlier message, and offers to take back what has been done to the files since.

use egui::{Context, Label, Rect, ScrollArea, Ui, UiBuilder, vec2};

use super::{Subject, attachments};
use crate::files::Change;
use crate::runtime::chats::{Chat, Edit};
use crate::t;
use crate::ui::screens::changes::path_list;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{Answer, Banner, Dialog, Input, icon_button, loading, muted, switch};
use crate::ui::{Cx, Job};

pub struct EditDialog {
    edit: Edit,
    later_turns: usize,
    looking: Job<Option<(Change, Vec<String>)>>,
    /// What this turn and the later ones have changed.
    changed: Option<(Change, Vec<String>)>,
    takes_files_back: bool,
    sending: Job<()>,
}

/// The pencil beside the `bubble` of the message that began this turn, if that can be edited now.
pub fn button(
    ui: &mut Ui,
    cx: &Cx,
    subject: &Subject,
    history: &Chat,
    turn: usize,
    bubble: Rect,
) -> Option<EditDialog> {
    let member = subject.member?;
    let chat = subject.chat.as_ref()?;
    if member.project.may_edit(member.agent, chat).is_err() || (turn == 0 && history.has_older()) {
        return None;
    }
    let side = theme::tokens(ui).row;
    let place = Rect::from_min_size(bubble.left_top() + vec2(-side - GAP / 2.0, GAP / 2.0), vec2(side, side));
    let mut beside = ui.new_child(UiBuilder::new().id_salt("edit").max_rect(place));
    if !icon_button(&mut beside, icon::PENCIL_SIMPLE, t!("edit-message")).clicked() {
        return None;
    }

    let (kept, replaced) = history.turns.split_at(turn);
    let edit = Edit {
        project: member.project.project.id.clone(),
        agent: member.agent.id.clone(),
        chat: chat.clone(),
        last_kept: kept.last().map(|turn| turn.id.clone()),
        message: replaced.first()?.posts.first()?.typed()?,
        take_back: None,
    };
    let mut looking = Job::default();
    let turns = replaced.iter().map(|turn| turn.id.clone()).collect();
    looking.start(cx.handle.change_of_turns(member.project.project.clone(), turns));
    let later_turns = replaced.len() - 1;
    Some(EditDialog { edit, later_turns, looking, changed: None, takes_files_back: false, sending: Job::default() })
}

impl EditDialog {
    /// Returns whether it has been closed.
    pub fn show(&mut self, ctx: &Context, cx: &Cx) -> bool {
        if self.sending.take().is_some() {
            return true;
        }
        self.changed = self.looking.take().flatten().or(self.changed.take());
        let error = self.sending.error.clone();
        let activity = self.sending.activity().cloned();
        let dialog = Dialog::new("edit message", t!("edit-message")).width(600.0).confirm(t!("edit-message-send"));
        let dialog =
            dialog.enabled(!self.edit.message.is_blank() && !self.looking.is_busy()).activity(activity.as_ref());
        match dialog.error(error.as_ref()).show(ctx, |ui| self.body(ui)) {
            Answer::Confirmed => {
                let mut edit = self.edit.clone();
                if self.takes_files_back {
                    edit.take_back = self.changed.as_ref().map(|(change, _)| change.clone());
                }
                self.sending.start_long(cx.handle, |handle| handle.edit_message(edit));
                false
            }
            Answer::Cancelled => self.sending.cancel(),
            Answer::Open | Answer::Alternative => false,
        }
    }

    fn body(&mut self, ui: &mut Ui) {
        ui.add(Label::new(muted(t!("edit-message-help", later = self.later_turns))).wrap());
        attachments::row(ui, &mut self.edit.message);
        ScrollArea::vertical().max_height(200.0).min_scrolled_height(200.0).show(ui, |ui| {
            Input::lines(&mut self.edit.message.text, 4).name(t!("edit-message-text")).autofocus().show(ui)
        });
        if self.looking.is_busy() {
            loading(ui, t!("edit-message-looking"));
        }
        if let Some(why) = &self.looking.error {
            Banner::warning(why.to_string()).title(t!("edit-message-files-stay")).show(ui);
        }
        if let Some((_, paths)) = &self.changed {
            switch(ui, &mut self.takes_files_back, t!("edit-message-files", count = paths.len()));
            path_list(ui, paths.len(), |index| paths[index].clone());
        }
    }
}
