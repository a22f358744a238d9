//! The list of runs, of the chosen project's folder or of all.

use std::sync::Arc;

use egui::{Color32, FontId, Frame, Margin, ScrollArea, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::{Wish, duration, menu_items, state_of};
use crate::base::text::fold;
use crate::model::files::ChangeState;
use crate::runtime::runs::{Listed, RunState};
use crate::ui::commands::Command;
use crate::ui::presence::Presence;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, Job};
use crate::{i18n, t};

/// While runs go on, the list is read again no more often than this, in seconds.
const REFRESH: f64 = 0.5;

/// The widths of state, duration, owner, route and attempt. The last ones go when there is no room.
const COLUMNS: [f32; 5] = [120.0, 60.0, 104.0, 96.0, 58.0];
const LEAST_TITLE: f32 = 380.0;

#[derive(Default)]
pub(super) struct List {
    pub everywhere: bool,
    runs: Option<Arc<Vec<Listed>>>,
    loading: Job<Arc<Vec<Listed>>>,
    /// The newest runs come sooner, and stand in `runs` until all have been read.
    loading_newest: Job<Arc<Vec<Listed>>>,
    is_whole: bool,
    /// How far the journals had come when the list was asked for, and when that was.
    asked: Option<((usize, u64), f64)>,
    presence: Presence,
    search: Search,
    /// The places of the rows, and the folder and query that chose them.
    rows: Vec<usize>,
    filter: Option<(Option<String>, String)>,
}

impl List {
    pub fn refresh(&mut self) {
        self.asked = None;
    }

    fn load(&mut self, ui: &Ui, cx: &Cx<'_>) {
        if let Some(newest) = self.loading_newest.take() {
            self.runs.get_or_insert(newest);
            self.filter = None;
        }
        if let Some(runs) = self.loading.take() {
            self.runs = Some(runs);
            self.is_whole = true;
            self.filter = None;
        }
        if self.presence.has_appeared(ui) {
            self.refresh();
        }
        let progress = (cx.view.projects.len(), cx.view.projects.values().map(|view| view.last_seq).sum());
        let now = ui.input(|input| input.time);
        match self.asked {
            _ if self.loading.is_busy() => {}
            Some((known, _)) if known == progress => {}
            Some((_, at)) if now < at + REFRESH => ui.request_repaint_after_secs((at + REFRESH - now) as f32),
            _ => {
                if self.runs.is_none() {
                    self.loading_newest.start(cx.handle.newest_runs());
                }
                self.loading.start(cx.handle.runs(self.runs.clone().unwrap_or_default()));
                self.asked = Some((progress, now));
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) -> Option<Wish> {
        self.load(ui, cx);
        let margin = Margin { bottom: 0, ..Margin::same(PAD as i8) };
        Frame::new().inner_margin(margin).show(ui, |ui| self.content(ui, cx)).inner
    }

    fn content(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) -> Option<Wish> {
        let new_run = || Button::outlined(t!("harness-new")).icon(icon::USERS_THREE);
        let filters = |ui: &mut Ui| {
            if cx.project().is_some() {
                segmented(ui, &mut self.everywhere, &[(false, t!("runs-here")), (true, t!("runs-everywhere"))]);
            }
            let size = vec2(ui.available_width().min(280.0), theme::tokens(ui).row);
            ui.allocate_ui(size, |ui| self.search.field(ui, t!("runs-search"), false));
        };
        if sides(ui, filters, |ui| new_run().show(ui).clicked()).1 {
            cx.ask(Intent::Command(Command::NewHarnessRun));
        }
        if let Some(message) = &self.loading.error {
            error(ui, message);
        }
        let runs = self.runs.clone().unwrap_or_default();
        let folder = if self.everywhere { None } else { cx.project().map(|view| view.project.folder_key()) };
        self.choose_rows(&runs, (folder.clone(), fold(&self.search.query)));
        if self.rows.is_empty() {
            if !self.is_whole {
                placeholder_rows(ui, if self.loading.is_busy() { 6 } else { 0 });
            } else if !self.search.query.trim().is_empty() {
                Empty::new(icon::MAGNIFYING_GLASS, t!("runs-no-match")).show(ui);
            } else {
                let empty = Empty::new(icon::CLOCK_COUNTER_CLOCKWISE, t!("runs-empty")).text(t!("runs-empty-help"));
                let elsewhere = Button::outlined(t!("runs-show-elsewhere", count = runs.len()));
                self.everywhere |= empty.show_with(ui, |ui| !runs.is_empty() && elsewhere.show(ui).clicked());
            }
            return None;
        }

        let fits = |count: &usize| COLUMNS[..*count].iter().sum::<f32>() + LEAST_TITLE <= ui.available_width();
        let columns = (1..=COLUMNS.len()).rev().find(fits).unwrap_or(1);
        ui.spacing_mut().item_spacing.y = 0.0;
        heads(ui, columns);
        let mut wish = None;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, Row::height(ui, true), self.rows.len(), |ui, range| {
            for run in self.rows[range].iter().map(|&place| &runs[place]) {
                let chosen = ui.push_id(&run.record.id, |ui| row(ui, cx, run, columns, folder.is_none())).inner;
                wish = wish.take().or(chosen);
            }
        });
        wish
    }

    fn choose_rows(&mut self, runs: &[Listed], filter: (Option<String>, String)) {
        if self.filter.as_ref() == Some(&filter) {
            return;
        }
        let (folder, query) = &filter;
        let is_wanted = |run: &Listed| {
            let texts = [&*run.record.task, &run.record.name, &run.record.id, &run.folder];
            run.record.parent.is_none()
                && folder.as_ref().is_none_or(|folder| *folder == run.folder)
                && (query.is_empty() || texts.iter().any(|text| text.to_lowercase().contains(query)))
        };
        self.rows = (0..runs.len()).filter(|&place| is_wanted(&runs[place])).collect();
        self.filter = Some(filter);
    }
}

/// Adds the first `count` cells from the right edge leftwards.
fn cells(ui: &mut Ui, count: usize, texts: [(String, FontId, Color32); 5]) {
    ui.spacing_mut().item_spacing.x = 0.0;
    for ((text, font, colour), width) in texts.into_iter().zip(COLUMNS).take(count).rev() {
        let (rect, response) = ui.allocate_exact_size(vec2(width, theme::LINE), Sense::empty());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &text));
        paint_line(ui, rect.left_center() + vec2(GAP, 0.0), elided(ui, &text, font, colour, width - GAP));
    }
}

fn heads(ui: &mut Ui, columns: usize) {
    let muted = theme::tokens(ui).muted;
    let names = [
        t!("runs-column-state"),
        t!("runs-column-duration"),
        t!("runs-column-owner"),
        t!("runs-column-route"),
        t!("runs-column-attempt"),
    ];
    let first = |ui: &mut Ui| {
        ui.add_space(GAP);
        ui.label(caption(t!("runs-column-run")));
    };
    sides(ui, first, |ui| {
        ui.add_space(GAP / 2.0);
        cells(ui, columns, names.map(|name| (name, theme::caption(), muted)));
    });
    divider(ui);
}

fn row(ui: &mut Ui, cx: &Cx<'_>, run: &Listed, columns: usize, with_folder: bool) -> Option<Wish> {
    let tokens = theme::tokens(ui);
    let summary = &run.record;
    let (state, word) = state_of(run, cx);
    let mut facts = vec![i18n::moment(summary.started.max(summary.created), cx.now)];
    if with_folder {
        facts.extend(run.folder.rsplit('/').next().map(str::to_owned));
    }
    facts.extend(
        (summary.end.is_some() && summary.change_state() == ChangeState::Open).then(|| t!("changes-state-open")),
    );
    facts.extend(summary.is_isolated().then(|| t!("isolation-fact")));
    facts.extend(summary.rewind_of.is_some().then(|| t!("runs-rewound")));
    facts.extend((run.title() != summary.name).then(|| summary.name.clone()));
    facts.extend((summary.spent.turns > 0).then(|| t!("runs-turn-count", count = summary.spent.turns)));
    let plain = |text: String| (if text.is_empty() { "–".to_owned() } else { text }, theme::body(), tokens.muted);
    let has_begun = run.run_state != RunState::NotStarted;
    let texts = [
        (word, theme::body(), state.colour(&tokens)),
        if has_begun { (duration(run, cx), theme::code(), tokens.muted) } else { plain(String::new()) },
        plain(summary.last_agent.clone()),
        plain(summary.status.clone().unwrap_or_default()),
        plain(if summary.attempt > 0 { summary.attempt.to_string() } else { String::new() }),
    ];
    let row = Row::new(run.title()).mark(state).subtitle(facts.join(" · "));
    let response = row.show_with(ui, |ui| cells(ui, columns, texts));
    // In a wide window, a line leads the eye from the task to its columns.
    let line = response.rect.shrink2(vec2(GAP, 0.0));
    ui.painter().hline(line.x_range(), line.bottom() - 0.5, (1.0, tokens.card));
    let open = response.clicked().then(|| Wish::Open(summary.id.clone()));
    context_menu(&response, |ui| menu_items(ui, run)).flatten().or(open)
}
