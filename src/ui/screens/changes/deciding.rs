//! Accept, Commit, Branch, Discard and the follow-up run: their buttons, their dialogs, and how they ended.

use egui::{Context, Ui};

use super::browser::Browser;
use super::path_list;
use crate::base::RunId;
use crate::model::comments::Comments;
use crate::model::files::ChangeState;
use crate::runtime::changes::{Accept, AcceptTarget, ChangeOutcome, FollowUpRequest, Recheck, propose_branch_name};
use crate::runtime::runs::review::Review;
use crate::t;
use crate::ui::theme::icon;
use crate::ui::widgets::*;
use crate::ui::{Cx, Job};

#[derive(Default)]
pub(super) struct Deciding {
    question: Option<Question>,
    message: String,
    proposing: Job<String>,
    branch: String,
    deciding: Job<ChangeOutcome>,
    /// The accept that is under way or ended last. `None` for a discard.
    accept: Option<Accept>,
    outcome: Option<ChangeOutcome>,
    pub following_up: Job<RunId>,
    /// The repository's HEAD has the change, so there is nothing left to commit.
    pub is_committed: bool,
    reading_head: Job<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Question {
    Commit,
    Branch,
    Discard,
    FollowUp,
}

impl Deciding {
    pub fn look_at_head(&mut self, cx: &Cx<'_>, run: &RunId) {
        self.reading_head.start(cx.handle.is_committed(run.clone()));
    }

    /// Takes in what has ended, and says whether the change may stand differently now.
    pub fn follow(&mut self) -> bool {
        self.is_committed = self.reading_head.take().unwrap_or(self.is_committed);
        if let Some(message) = self.proposing.take().filter(|_| self.message.is_empty()) {
            self.message = message;
        }
        let Some(outcome) = self.deciding.take() else { return false };
        self.outcome = Some(outcome);
        self.question = None;
        true
    }

    fn is_busy(&self) -> bool {
        self.deciding.is_busy() || self.following_up.is_busy()
    }

    /// Adds from the right edge leftwards.
    pub fn buttons(&mut self, ui: &mut Ui, cx: &Cx<'_>, review: &Review, browser: &Browser) {
        let state = review.run.change_state();
        if review.run.end.is_none() || state == ChangeState::None {
            return;
        }
        let is_free = !self.is_busy();
        let can_accept = is_free && browser.left_out.len() < review.files.len();
        if !review.run.is_in_folder() {
            let accept = Button::filled(t!("changes-accept")).icon(icon::CHECK);
            if accept.tooltip(t!("changes-accept-help")).enabled(can_accept).show(ui).clicked() {
                self.start_accept(cx, review, accept_of(AcceptTarget::Folder, review, browser));
            }
        }
        if review.is_repository && !self.is_committed {
            let offers = [(Question::Commit, t!("changes-commit")), (Question::Branch, t!("changes-branch"))];
            for (question, label) in offers {
                if Button::outlined(label).enabled(can_accept).show(ui).clicked() {
                    self.ask(question);
                    self.proposing.start(cx.handle.propose_commit_message(review.run.id.clone()));
                    self.branch = propose_branch_name(&review.run);
                }
            }
        }
        let discard = Button::outlined(t!("changes-discard")).enabled(is_free);
        if state != ChangeState::Discarded && discard.show(ui).clicked() {
            self.ask(Question::Discard);
        }
    }

    pub fn follow_up_button(&mut self, ui: &mut Ui, comments: &Comments) {
        let button = Button::bare(t!("changes-follow-up", count = comments.count())).icon(icon::CHAT_TEXT);
        if button.enabled(!self.is_busy()).show(ui).clicked() {
            self.ask(Question::FollowUp);
        }
    }

    fn ask(&mut self, question: Question) {
        self.question = Some(question);
        self.deciding.error = None;
        self.following_up.error = None;
    }

    fn start_accept(&mut self, cx: &Cx<'_>, review: &Review, accept: Accept) {
        self.deciding.start_long(cx.handle, |handle| handle.accept_change(review.run.id.clone(), accept.clone()));
        self.accept = Some(accept);
        self.outcome = None;
    }

    /// What is under way, or how it ended and what can be done about that.
    pub fn outcome(&mut self, ui: &mut Ui, cx: &Cx<'_>, review: &Review) {
        if self.question.is_some() {
            return;
        }
        // It may have begun on the board, or before the user last left this run.
        let begun_elsewhere = cx.view.deciding.iter().find(|(run, _)| *run == review.run.id);
        let own = self.deciding.activity().or(self.following_up.activity());
        if let Some(activity) = own.or(begun_elsewhere.map(|(_, activity)| activity)) {
            activity_line(ui, activity);
        }
        for message in [&self.deciding.error, &self.following_up.error].into_iter().flatten() {
            error(ui, message);
        }
        let Some(outcome) = self.outcome.clone() else { return };
        let text = outcome.msg().to_string();
        if outcome.is_done() {
            let text = if self.accept.is_some() { text } else { t!("changes-discarded") };
            if Banner::success(text).closable(ui) {
                self.outcome = None;
            }
            return;
        }
        let mut banner = Banner::warning(text);
        if let Some(output) = outcome.output().filter(|output| !output.trim().is_empty()) {
            banner = banner.details(&output[output.ceil_char_boundary(output.len().saturating_sub(1500))..]);
        }
        let Some(accept) = self.accept.clone() else { return banner.show(ui) };
        let is_free = !self.is_busy();
        banner.show_with(ui, |ui| {
            let mut offer = |label: String| Button::outlined(label).enabled(is_free).show(ui).clicked();
            if !matches!(outcome, ChangeOutcome::HookFailed { .. }) && offer(t!("changes-update")) {
                let run = review.run.id.clone();
                self.following_up.start_long(cx.handle, |handle| handle.follow_up(run, FollowUpRequest::BringUpToDate));
            }
            if matches!(outcome, ChangeOutcome::CheckFailed { .. }) && offer(t!("changes-accept-anyway")) {
                self.start_accept(cx, review, Accept { checks: Recheck::Skip, ..accept });
            }
            if offer(t!("close")) {
                self.outcome = None;
            }
        });
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &Cx<'_>, review: &Review, browser: &Browser, comments: &mut Comments) {
        let answer = match self.question {
            None => return,
            Some(question @ (Question::Commit | Question::Branch)) => {
                self.commit_dialog(ctx, cx, review, browser, question)
            }
            Some(Question::Discard) => self.discard_dialog(ctx, cx, review),
            Some(Question::FollowUp) => self.follow_up_dialog(ctx, cx, review, comments),
        };
        if answer == Answer::Cancelled {
            self.question = None;
            self.deciding.error = None;
            self.following_up.error = None;
        }
    }

    fn commit_dialog(
        &mut self,
        ctx: &Context,
        cx: &Cx<'_>,
        review: &Review,
        browser: &Browser,
        question: Question,
    ) -> Answer {
        let is_branch = question == Question::Branch;
        let (title, help, action) = if is_branch {
            (t!("changes-branch-title"), t!("changes-branch-help"), t!("changes-branch-confirm"))
        } else {
            (t!("changes-commit-title"), t!("changes-commit-help"), t!("changes-commit-confirm"))
        };
        let lacks_name = is_branch && self.branch.trim().is_empty();
        let dialog = Dialog::new("commit", title).width(600.0).confirm(action).activity(self.deciding.activity());
        let dialog = dialog.enabled(!lacks_name && !self.message.trim().is_empty());
        let answer = dialog.error(self.deciding.error.as_ref().or(self.proposing.error.as_ref())).show(ctx, |ui| {
            ui.label(muted(help));
            if !browser.left_out.is_empty() {
                Banner::info(t!("changes-left-out-count", count = browser.left_out.len())).show(ui);
            }
            if is_branch {
                Field::new(t!("changes-branch-name")).show(ui, |ui| Input::line(&mut self.branch).code().show(ui));
            }
            Field::new(t!("changes-message")).show(ui, |ui| Input::lines(&mut self.message, 6).autofocus().show(ui));
        });
        if answer == Answer::Confirmed {
            let message = self.message.clone();
            let target = if is_branch {
                AcceptTarget::Branch { name: self.branch.trim().to_owned(), message }
            } else {
                AcceptTarget::Commit { message }
            };
            self.start_accept(cx, review, accept_of(target, review, browser));
        }
        answer
    }

    fn discard_dialog(&mut self, ctx: &Context, cx: &Cx<'_>, review: &Review) -> Answer {
        let is_in_folder = review.run.is_in_folder();
        let dialog = Dialog::new("discard", t!("changes-discard-title")).danger(t!("changes-discard-confirm"));
        let answer = dialog.activity(self.deciding.activity()).error(self.deciding.error.as_ref()).show(ctx, |ui| {
            ui.label(if is_in_folder { t!("changes-discard-accepted") } else { t!("changes-discard-open") });
            path_list(ui, review.files.len(), |index| review.files[index].path.clone());
        });
        if answer == Answer::Confirmed {
            self.deciding.start_long(cx.handle, |handle| handle.discard_change(review.run.id.clone()));
            self.accept = None;
            self.outcome = None;
        }
        answer
    }

    fn follow_up_dialog(&mut self, ctx: &Context, cx: &Cx<'_>, review: &Review, comments: &mut Comments) -> Answer {
        let dialog = Dialog::new("follow-up", t!("changes-follow-up-title")).width(600.0);
        let dialog = dialog.confirm(t!("changes-follow-up-confirm")).activity(self.following_up.activity());
        let dialog = dialog.enabled(!comments.is_blank());
        let answer = dialog.error(self.following_up.error.as_ref()).show(ctx, |ui| {
            ui.label(muted(t!("changes-follow-up-help", count = comments.count())));
            let field = Field::new(t!("changes-follow-up-general"));
            field.show(ui, |ui| Input::lines(&mut comments.general, 4).autofocus().show(ui));
        });
        if answer == Answer::Confirmed {
            self.following_up.start_long(cx.handle, |handle| handle.send_back(review.run.id.clone(), comments.clone()));
        }
        answer
    }
}

/// A renamed file is left out under both its names.
fn accept_of(target: AcceptTarget, review: &Review, browser: &Browser) -> Accept {
    let files = review.files.iter().filter(|file| browser.left_out.contains(&file.path));
    let left_out = files.flat_map(|file| [Some(file.path.clone()), file.renamed_from.clone()]).flatten().collect();
    Accept { target, left_out, checks: Recheck::IfDifferent }
}
