//! The user's Pick: the attempts' answers and diffs side by side.

use egui::{Context, ScrollArea, Ui};

use crate::base::ProjectId;
use crate::model::handoff::{Payload, Source};
use crate::model::inbox::{Cause, Decision};
use crate::model::items::Candidate;
use crate::model::order::Order;
use crate::t;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, Job, markdown};

const COLUMN_WIDTH: f32 = 380.0;
const ANSWER_HEIGHT: f32 = 120.0;

/// How much of each diff is shown here. The attempt's run has all of it.
const SHOWN_BYTES: usize = 40_000;

pub struct Comparison {
    project: ProjectId,
    inbox_item: u64,
    reading: Job<Vec<String>>,
    patches: Vec<String>,
    picking: Job<()>,
}

impl Comparison {
    pub fn open(cx: &Cx<'_>, project: ProjectId, inbox_item: u64, candidates: &[Candidate]) -> Self {
        let mut reading = Job::default();
        reading.start(cx.handle.patches_of(candidates.iter().map(|candidate| candidate.run.clone()).collect()));
        Self { project, inbox_item, reading, patches: Vec::new(), picking: Job::default() }
    }

    /// Says whether it stays open.
    pub fn show(&mut self, ctx: &Context, cx: &mut Cx<'_>) -> bool {
        let waiting = cx.view.projects.get(&self.project).into_iter().flat_map(|known| &known.state.inbox_items);
        let Some(inbox_item) = waiting.into_iter().find(|waiting| waiting.id == self.inbox_item) else { return false };
        let (Cause::Pick { candidates }, Some(payload)) = (&inbox_item.cause, &inbox_item.payload) else {
            return false;
        };
        self.picking.take();
        if let Some(patches) = self.reading.take() {
            self.patches = patches;
        }
        let failure = self.picking.error.clone().or(self.reading.error.clone());
        let width = (COLUMN_WIDTH + ctx.global_style().spacing.item_spacing.x) * candidates.len() as f32;
        let mut has_left = false;
        let dialog = Dialog::new("compare attempts", t!("items-compare-title")).width(width).error(failure.as_ref());
        let answer = dialog.show(ctx, |ui| {
            ScrollArea::horizontal().show(ui, |ui| {
                ui.set_width(width - ui.spacing().item_spacing.x);
                ui.columns(candidates.len(), |columns| {
                    for (position, (ui, candidate)) in columns.iter_mut().zip(candidates).enumerate() {
                        ui.push_id(position, |ui| {
                            has_left |= self.heading(ui, cx, candidate);
                            self.work(ui, position, answer_of(payload, candidate.number));
                        });
                    }
                });
            });
        });
        answer == Answer::Open && !has_left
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

    fn work(&self, ui: &mut Ui, position: usize, answer: &str) {
        let scroll = ScrollArea::vertical().max_height(ANSWER_HEIGHT).min_scrolled_height(ANSWER_HEIGHT);
        scroll.auto_shrink(false).show(ui, |ui| markdown::show(ui, "answer", answer));
        divider(ui);
        let Some(patch) = self.patches.get(position) else {
            return placeholder_rows(ui, if self.reading.is_busy() { 4 } else { 0 });
        };
        if patch.is_empty() {
            ui.label(muted(t!("items-no-change")));
            return;
        }
        markdown::code(ui, "diff", "diff", &patch[..patch.floor_char_boundary(SHOWN_BYTES)]);
        if patch.len() > SHOWN_BYTES {
            ui.label(muted(t!("items-diff-cut")));
        }
    }
}

/// The first text below the attempt's heading.
fn answer_of(payload: &Payload, attempt: u32) -> &str {
    let is_heading = |from: &Source| matches!(from, Source::Attempt { number, .. } if *number == attempt);
    payload.parts.iter().skip_while(|part| !is_heading(&part.from)).nth(1).map_or("", |part| &part.text)
}
