//! One job: its tasks as a list beside the chosen one, or as a timeline.

use std::sync::Arc;

use egui::{Frame, Margin, Panel, ScrollArea, Ui};

use super::forms::Form;
use super::{Tasks, bar, detail, padded, run_state, task_row, timeline, title, worker_name};
use crate::base::text;
use crate::t;
use crate::task_bridge::Bridge;
use crate::task_bridge::ledger::snapshot::{Contents, Focus, Snapshot};
use crate::task_bridge::rules::{Job, State};
use crate::ui::Cx;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{self, Button, Empty, Input, Row};

/// The drop-down list offers so many of the newest jobs. The overview has all.
const OFFERED_JOBS: usize = 20;

#[derive(Default)]
pub(super) struct Listing {
    as_timeline: bool,
    query: String,
    state: Option<State>,
    /// The tasks that match, newest first, and what they were picked from.
    hits: Vec<usize>,
    picked_from: Option<Arc<Contents>>,
    /// The list scrolls to the chosen task.
    reveal: bool,
}

impl Listing {
    pub(super) fn show_all(&mut self) {
        *self = Listing { reveal: true, ..Listing::default() };
    }

    fn pick(&mut self, contents: &Arc<Contents>) {
        if self.picked_from.as_ref().is_some_and(|from| Arc::ptr_eq(from, contents)) {
            return;
        }
        let query = text::fold(&self.query);
        let matches = |index: &usize| {
            let task = &contents.tasks[*index];
            self.state.is_none_or(|state| state == task.state)
                && (query.is_empty()
                    || [&task.title, &task.agent, &task.id].iter().any(|words| text::fold(words).contains(&query)))
        };
        self.hits = (0..contents.tasks.len()).rev().filter(matches).collect();
        self.picked_from = Some(contents.clone());
    }
}

impl Tasks {
    pub(super) fn job(&mut self, ui: &mut Ui, cx: &mut Cx, snapshot: &Snapshot) {
        let contents = &snapshot.contents;
        let Some((job, _)) = contents.jobs.iter().find(|(job, _)| Some(&job.id) == contents.job.as_ref()) else {
            return;
        };
        bar(ui, Margin::symmetric(PAD as i8, GAP as i8), |ui| self.job_bar(ui, cx, contents, job));
        if contents.tasks.is_empty() {
            return Empty::new(icon::LIST_CHECKS, t!("tasks-job-empty")).text(t!("tasks-job-empty-text")).show(ui);
        }
        if self.listing.as_timeline {
            if let Some(task) = timeline::show(ui, cx, &contents.tasks) {
                self.open(task);
            }
            return;
        }
        if self.focus.task.is_none() && self.focus.job.as_ref().is_none_or(|id| *id == job.id) {
            self.focus = Focus { job: Some(job.id.clone()), task: contents.tasks.last().map(|task| task.id.clone()) };
        }
        let width = (ui.available_width() * 0.42).clamp(260.0, 400.0);
        let frame = Frame::new().inner_margin(Margin { bottom: 0, ..Margin::same(GAP as i8) });
        Panel::left("tasks-list")
            .resizable(false)
            .exact_size(width)
            .frame(frame)
            .show(ui, |ui| self.list(ui, cx, contents));
        match &snapshot.detail {
            Some(shown) => detail::show(ui, cx, shown, &mut self.forms),
            None => Empty::new(icon::CURSOR_CLICK, t!("tasks-choose")).show(ui),
        }
    }

    fn job_bar(&mut self, ui: &mut Ui, cx: &Cx, contents: &Contents, job: &Job) {
        let mut chosen = job.id.clone();
        let mut as_timeline = self.listing.as_timeline;
        let choice = |ui: &mut Ui| {
            let offered = contents
                .jobs
                .iter()
                .enumerate()
                .filter(|(place, (other, _))| *place < OFFERED_JOBS || other.id == job.id);
            let options: Vec<_> =
                offered.map(|(_, (job, _))| (job.id.clone(), title(&text::excerpt(&job.title, 80)))).collect();
            ui.scope(|ui| {
                ui.set_max_width((ui.available_width() - 130.0).max(80.0));
                widgets::name(&widgets::select(ui, &mut chosen, &options), &t!("tasks-job"));
            });
            if contents.current_job.as_ref() == Some(&job.id) {
                widgets::chip(ui, t!("tasks-current"), theme::tokens(ui).accent)
                    .on_hover_text(t!("tasks-current-help"));
            } else if Button::bare(t!("tasks-make-current")).tooltip(t!("tasks-current-help")).show(ui).clicked() {
                let id = job.id.clone();
                Bridge::of(cx.handle).in_ledger(move |ledger| ledger.use_job(&id));
            }
        };
        let actions = |ui: &mut Ui| {
            let new = Button::filled(t!("tasks-new-task")).icon(icon::PLUS).show(ui).clicked();
            widgets::segmented(ui, &mut as_timeline, &[(false, t!("tasks-list")), (true, t!("tasks-timeline"))]);
            new
        };
        if widgets::sides(ui, choice, actions).1 {
            self.forms.open(Form::new_task(&job.id));
        }
        self.listing.as_timeline = as_timeline;
        if chosen != job.id {
            self.focus = Focus { job: Some(chosen), task: None };
        }
    }

    fn list(&mut self, ui: &mut Ui, cx: &Cx, contents: &Arc<Contents>) {
        let listing = &mut self.listing;
        ui.horizontal(|ui| {
            let search = Input::line(&mut listing.query)
                .icon(icon::MAGNIFYING_GLASS)
                .hint(t!("search"))
                .name(t!("tasks-search"));
            let searched = search.width(ui.available_width() - 124.0).show(ui).changed();
            let states = State::ALL.map(|state| (Some(state), state.label().to_string()));
            let options: Vec<_> = std::iter::once((None, t!("tasks-all"))).chain(states).collect();
            let filter = widgets::select(ui, &mut listing.state, &options);
            widgets::name(&filter, &t!("tasks-state"));
            if searched || filter.changed() {
                listing.picked_from = None;
            }
        });
        listing.pick(contents);
        if listing.hits.is_empty() {
            padded(ui, |ui| ui.label(widgets::muted(t!("tasks-no-hits"))));
        }
        let height = Row::height(ui, true);
        let mut scroll = ScrollArea::vertical().id_salt(&contents.job).auto_shrink(false);
        let is_chosen = |index: &usize| Some(&contents.tasks[*index].id) == self.focus.task.as_ref();
        if listing.reveal
            && let Some(place) = listing.hits.iter().position(is_chosen)
        {
            listing.reveal = false;
            scroll = scroll.vertical_scroll_offset(place.saturating_sub(3) as f32 * height);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        scroll.show_rows(ui, height, listing.hits.len(), |ui, range| {
            for task in listing.hits[range].iter().map(|index| &contents.tasks[*index]) {
                let row = task_row(cx, task, format!("{} · {}", worker_name(&task.agent), run_state(task)));
                if row.selected(self.focus.task.as_ref() == Some(&task.id)).show(ui).clicked() {
                    self.focus = Focus { job: Some(task.job.clone()), task: Some(task.id.clone()) };
                }
            }
        });
    }
}
