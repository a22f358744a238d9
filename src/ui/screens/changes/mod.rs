//! The Changes tab of a run: the evidence, the diff, and the user's decision.

mod browser;
mod comments;
mod deciding;
mod evidence;
mod file_view;
pub(super) mod of_message;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, Frame, Label, Margin, RichText, ScrollArea, Ui};

use self::browser::{Browser, Offers};
use self::comments::Commenting;
use self::deciding::Deciding;
pub(super) use self::file_view::FileView;
use crate::base::RunId;
use crate::files::FileDiff;
use crate::journal::run::RunRecord;
use crate::runtime::runs::review::{Review, StoreAddress};
use crate::t;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Job};

#[derive(Default)]
pub(super) struct Changes {
    review: Option<Arc<Review>>,
    loading: Job<Arc<Review>>,
    /// The run as it stood when the review was asked for.
    asked_for: Option<RunRecord>,
    /// The index of the turn whose change is shown. `None` for the whole run's.
    turn: Option<usize>,
    turn_files: Job<Vec<FileDiff>>,
    browser: Browser,
    commenting: Commenting,
    deciding: Deciding,
    opening: Job<PathBuf>,
    opened_copy: Option<PathBuf>,
}

impl Changes {
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>, run: &RunRecord) {
        self.load(cx, run);
        let margin = Margin::symmetric(PAD as i8, GAP as i8);
        let review = self.review.clone();
        ui.spacing_mut().item_spacing.y = 0.0;
        Frame::new().inner_margin(margin).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = GAP / 2.0;
            let errors =
                [&self.loading.error, &self.commenting.loading.error, &self.turn_files.error, &self.opening.error];
            for message in errors.into_iter().flatten() {
                error(ui, message);
            }
            match &review {
                Some(review) => self.head(ui, cx, review),
                None if self.loading.is_busy() => placeholder_rows(ui, 4),
                None => {}
            }
        });
        let Some(review) = review else { return };
        divider(ui);
        if self.turn_files.is_busy() {
            return placeholder_rows(ui, 4);
        }
        // A turn's line numbers are not those of the files that the team would go on with.
        let is_whole = self.turn.is_none();
        let offers = Offers {
            comments: is_whole.then_some(&mut self.commenting),
            leaving_out: is_whole && !review.run.is_in_folder(),
            editor: is_whole,
        };
        self.browser.show(ui, cx, &StoreAddress::of(run), offers);
        if let Some(path) = self.browser.to_edit.take() {
            self.opening.start(cx.handle.open_in_editor(review.run.clone(), path));
        }
    }

    fn load(&mut self, cx: &Cx<'_>, run: &RunRecord) {
        if let Some(review) = self.loading.take() {
            self.browser.left_out.retain(|path| review.files.iter().any(|file| file.path == *path));
            if self.turn.is_none() {
                self.browser.set_files(review.files.clone());
            }
            self.review = Some(review);
        }
        if let Some(files) = self.turn_files.take() {
            self.browser.set_files(files);
        }
        if let Some(path) = self.opening.take() {
            self.opened_copy = path.is_dir().then_some(path);
        }
        if !self.loading.is_busy() && self.asked_for.as_ref() != Some(run) {
            self.commenting.load(cx, &run.id);
            self.loading.start(cx.handle.review_run(run.id.clone()));
            self.deciding.look_at_head(cx, &run.id);
            self.asked_for = Some(run.clone());
        }
    }

    fn head(&mut self, ui: &mut Ui, cx: &Cx<'_>, review: &Review) {
        let is_committed = self.deciding.is_committed;
        let state = |ui: &mut Ui| {
            evidence::state_chip(ui, review, is_committed);
            if !self.browser.left_out.is_empty() {
                ui.label(muted(t!("changes-left-out-count", count = self.browser.left_out.len())));
            }
        };
        sides(ui, state, |ui| self.deciding.buttons(ui, cx, review, &self.browser));
        self.deciding.outcome(ui, cx, review);
        if let Some(path) = evidence::show(ui, review) {
            self.browser.wanted = path;
        }
        let mut turn = self.turn;
        sides(ui, |ui| turn_choice(ui, &mut turn, review), |ui| self.other_buttons(ui, cx, review));
        if turn != self.turn {
            self.turn = turn;
            self.turn_files = Job::default();
            match turn.and_then(|turn| review.turns.get(turn)) {
                Some(turn) => {
                    self.browser.set_files(Vec::new());
                    self.turn_files
                        .start(cx.handle.files_of_change(StoreAddress::of(&review.run), turn.change.clone()));
                }
                None => self.browser.set_files(review.files.clone()),
            }
        }
        self.opened_copy.take_if(|folder| Banner::info(t!("changes-copy-opened", path = &*folder)).closable(ui));
    }

    fn other_buttons(&mut self, ui: &mut Ui, cx: &Cx<'_>, review: &Review) {
        ui.spacing_mut().item_spacing.x = 0.0;
        if review.run.end.is_some() {
            self.deciding.follow_up_button(ui, &self.commenting.comments);
        }
        let open = Button::bare(t!("changes-open-copy")).icon(icon::FOLDER_OPEN).enabled(!self.opening.is_busy());
        if review.run.is_isolated() && open.show(ui).clicked() {
            self.opening.start(cx.handle.open_copy(review.run.clone()));
        }
    }

    /// Gives the follow-up run that has been started.
    pub fn dialogs(&mut self, ctx: &Context, cx: &Cx<'_>) -> Option<RunId> {
        let review = self.review.clone()?;
        if self.deciding.follow() {
            self.asked_for = None;
            ctx.request_repaint();
        }
        self.commenting.dialog(ctx);
        self.deciding.dialogs(ctx, cx, &review, &self.browser, &mut self.commenting.comments);
        let follow_up = self.deciding.following_up.take();
        if follow_up.is_some() {
            self.commenting = Commenting::default();
        }
        self.commenting.keep(ctx, cx, &review.run.id);
        follow_up
    }
}

fn turn_choice(ui: &mut Ui, chosen: &mut Option<usize>, review: &Review) {
    let mut options = vec![(None, t!("changes-whole-run"))];
    for (index, turn) in review.turns.iter().enumerate() {
        options.push((Some(index), t!("changes-turn", number = turn.number, name = &turn.agent)));
    }
    ui.set_max_width(ui.available_width().min(192.0));
    name(&select(ui, chosen, &options), &t!("changes-scope"));
}

/// The files that something is about to change, for a dialog.
pub(super) fn path_list(ui: &mut Ui, count: usize, path: impl Fn(usize) -> String) {
    card(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let height = ui.fonts_mut(|fonts| fonts.row_height(&theme::code()));
        let scroll = ScrollArea::vertical().max_height(110.0).min_scrolled_height(110.0).auto_shrink([false, true]);
        scroll.show_rows(ui, height, count, |ui, range| {
            for index in range {
                ui.add(Label::new(RichText::new(path(index)).font(theme::code())).truncate().selectable(true));
            }
        });
    });
}
