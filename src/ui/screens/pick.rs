//! The user's Pick: the attempts' answers and diffs side by side, one file at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{Context, Label, ScrollArea, Ui, vec2};

use super::changes::FileView;
use crate::base::ProjectId;
use crate::model::handoff::{Payload, Source};
use crate::model::inbox::{Cause, Decision};
use crate::model::items::Candidate;
use crate::model::order::Order;
use crate::runtime::runs::review::{Review, StoreAddress, total_lines};
use crate::t;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, Job, markdown};

const COLUMN_WIDTH: f32 = 520.0;

/// With less room for each attempt, they scroll sideways.
const LEAST_COLUMN_WIDTH: f32 = 290.0;

const ANSWER_HEIGHT: f32 = 104.0;

/// What the dialog needs of the window's height for all but the diffs.
const AROUND_THE_DIFFS: f32 = 410.0;

pub struct Comparison {
    project: ProjectId,
    inbox_item: u64,
    attempts: Vec<Attempt>,
    /// The files that any attempt has changed, as options for [`select`].
    paths: Vec<(String, String)>,
    path: String,
    picking: Job<()>,
}

#[derive(Default)]
struct Attempt {
    reading: Job<Arc<Review>>,
    review: Option<Arc<Review>>,
    file: FileView,
}

impl Comparison {
    pub fn open(cx: &Cx<'_>, project: ProjectId, inbox_item: u64, candidates: &[Candidate]) -> Self {
        let read = |candidate: &Candidate| {
            let mut attempt = Attempt::default();
            attempt.reading.start(cx.handle.review_run(candidate.run.clone()));
            attempt
        };
        let attempts = candidates.iter().map(read).collect();
        Self { project, inbox_item, attempts, paths: Vec::new(), path: String::new(), picking: Job::default() }
    }

    /// Says whether it stays open.
    pub fn show(&mut self, ctx: &Context, cx: &mut Cx<'_>) -> bool {
        let waiting = cx.view.projects.get(&self.project).into_iter().flat_map(|known| &known.state.inbox_items);
        let Some(inbox_item) = waiting.into_iter().find(|waiting| waiting.id == self.inbox_item) else { return false };
        let (Cause::Pick { candidates }, Some(payload)) = (&inbox_item.cause, &inbox_item.payload) else {
            return false;
        };
        self.picking.take();
        self.load();
        let unread = self.attempts.iter().find_map(|attempt| attempt.reading.error.clone());
        let failure = self.picking.error.clone().or(unread);
        let count = candidates.len() as f32;
        let mut has_left = false;
        let dialog = Dialog::new("compare attempts", t!("items-compare-title")).width(COLUMN_WIDTH * count);
        let answer = dialog.error(failure.as_ref()).show(ctx, |ui| {
            self.file_choice(ui);
            // The columns are rounded, and a point too much would bring a scroll bar.
            let width = (ui.available_width() - count).max(LEAST_COLUMN_WIDTH * count);
            ScrollArea::horizontal().show(ui, |ui| {
                ui.set_width(width);
                ui.columns(candidates.len(), |columns| {
                    for (position, (ui, candidate)) in columns.iter_mut().zip(candidates).enumerate() {
                        let column = |ui: &mut Ui| {
                            ui.set_width(ui.available_width());
                            has_left |= self.heading(ui, cx, candidate);
                            if let Some(attempt) = self.attempts.get_mut(position) {
                                attempt.show(ui, cx, answer_of(payload, candidate.number), &self.path);
                            }
                        };
                        let frame = card_frame(ui).inner_margin(theme::GAP);
                        ui.push_id(position, |ui| frame.show(ui, |ui| ui.vertical(column)));
                    }
                });
            });
        });
        answer == Answer::Open && !has_left
    }

    fn load(&mut self) {
        let mut has_news = false;
        for attempt in &mut self.attempts {
            if let Some(review) = attempt.reading.take() {
                attempt.review = Some(review);
                has_news = true;
            }
        }
        if has_news {
            let files = self.attempts.iter().flat_map(|attempt| &attempt.review).flat_map(|review| &review.files);
            let paths: BTreeSet<&String> = files.map(|file| &file.path).collect();
            // The attempts are read one by one, and the user may have gone on to another file by now.
            let is_at_the_first = self.paths.first().is_none_or(|(first, _)| *first == self.path);
            self.paths = paths.into_iter().map(|path| (path.clone(), path.clone())).collect();
            if is_at_the_first {
                self.path = self.paths.first().map(|(path, _)| path.clone()).unwrap_or_default();
            }
        }
    }

    fn file_choice(&mut self, ui: &mut Ui) {
        let Some(place) = self.paths.iter().position(|(path, _)| *path == self.path) else { return };
        ui.horizontal(|ui| {
            ui.scope(|ui| {
                ui.set_max_width(LEAST_COLUMN_WIDTH);
                name(&select(ui, &mut self.path, &self.paths), &t!("pick-file"));
            });
            let steps = [
                (icon::CARET_LEFT, t!("pick-previous-file"), place.checked_sub(1)),
                (icon::CARET_RIGHT, t!("pick-next-file"), Some(place + 1)),
            ];
            for (glyph, label, target) in steps {
                let target = target.and_then(|target| self.paths.get(target));
                let is_clicked = Button::icon_only(glyph, label).enabled(target.is_some()).show(ui).clicked();
                if let Some((path, _)) = target
                    && is_clicked
                {
                    self.path.clone_from(path);
                }
            }
            ui.label(caption(t!("pick-file-count", number = place + 1, count = self.paths.len())));
        });
    }

    /// Says whether the user has gone to the attempt's run.
    fn heading(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, candidate: &Candidate) -> bool {
        let row = ui.horizontal(|ui| {
            let pick = Button::outlined(t!("items-pick-this", number = candidate.number));
            if pick.colour(theme::tokens(ui).accent).enabled(!self.picking.is_busy()).show(ui).clicked() {
                let order = Order::Decide { inbox_item: self.inbox_item, decision: Decision::Pick(candidate.number) };
                self.picking.start(cx.handle.order(self.project.clone(), order));
            }
            Button::bare(t!("items-open-run")).icon(icon::CLOCK_COUNTER_CLOCKWISE).show(ui).clicked()
        });
        if row.inner {
            cx.ask(Intent::ShowRun { project: ProjectId::from(&*candidate.run), run: candidate.run.clone() });
        }
        row.inner
    }
}

impl Attempt {
    fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>, answer: &str, path: &str) {
        let scroll = ScrollArea::vertical().max_height(ANSWER_HEIGHT).min_scrolled_height(ANSWER_HEIGHT);
        scroll.auto_shrink(false).show(ui, |ui| markdown::show(ui, "answer", answer));
        let Some(review) = &self.review else {
            return placeholder_rows(ui, if self.reading.is_busy() { 4 } else { 0 });
        };
        divider(ui);
        ui.add(Label::new(caption(summary(review))).truncate());
        let height = (ui.content_rect().height() - AROUND_THE_DIFFS).max(ANSWER_HEIGHT);
        ui.allocate_ui(vec2(ui.available_width(), height), |ui| {
            ui.set_height(height);
            match review.files.iter().find(|file| file.path == path) {
                Some(file) => {
                    self.file.load(ui, cx, &StoreAddress::of(&review.run), file);
                    self.file.show(ui, DiffLayout::Unified, None);
                }
                None if review.files.is_empty() => Empty::new(icon::GIT_DIFF, t!("items-no-change")).show(ui),
                None => Empty::new(icon::FILE_DASHED, t!("pick-file-unchanged")).show(ui),
            }
        });
    }
}

/// The size of the attempt's change, and how its Checks went.
fn summary(review: &Review) -> String {
    let lines = total_lines(&review.files);
    let mut parts = vec![t!("backlog-size", files = review.files.len(), added = lines.added, removed = lines.removed)];
    let current = || review.checks.iter().filter(|check| check.is_current);
    if current().any(|check| !check.has_passed) {
        parts.push(t!("backlog-check-failed"));
    } else if current().next().is_some() {
        parts.push(t!("backlog-passes"));
    }
    if !review.findings.is_empty() {
        parts.push(t!("backlog-flagged", count = review.findings.len()));
    }
    parts.join(" · ")
}

/// The first text below the attempt's heading.
fn answer_of(payload: &Payload, attempt: u32) -> &str {
    let is_heading = |from: &Source| matches!(from, Source::Attempt { number, .. } if *number == attempt);
    payload.parts.iter().skip_while(|part| !is_heading(&part.from)).nth(1).map_or("", |part| &part.text)
}
