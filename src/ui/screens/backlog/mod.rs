//! The Backlog page: a board of tasks from queued to done, on which the user decides on their changes.

mod actions;
mod cards;
mod queue;
mod task_dialogs;

use std::sync::{Arc, Weak};

use egui::{Context, Event, Frame, Key, Margin, Modifiers, Rect, Ui, UiBuilder, vec2};

use self::actions::Action;
use self::queue::QueueBar;
use self::task_dialogs::TaskDialogs;
use crate::base::{ProjectId, RunId};
use crate::runtime::View;
use crate::runtime::backlog::{Backlog, BacklogCache, Card, Column};
use crate::runtime::changes::ChangeOutcome;
use crate::t;
use crate::ui::theme::{self, CARD_RADIUS, GAP, PAD, icon};
use crate::ui::widgets::{
    Button, Empty, caption, error, is_dialog_open, placeholder_rows, segmented, sides, state_label, tabs,
};
use crate::ui::{Cx, Intent, Job};

/// While work goes on, the board is read again no more often than this, in seconds.
const REFRESH: f64 = 0.4;

/// With less room for each column, one is shown at a time.
const LEAST_COLUMN: f32 = 176.0;

#[derive(Default)]
pub struct BacklogScreen {
    everywhere: bool,
    backlog: Option<Arc<Backlog>>,
    /// The project that `backlog` is read for, or `None` for all.
    scope: Option<ProjectId>,
    cache: BacklogCache,
    loading: Job<Arc<Backlog>>,
    /// The view for which the board was last read, and when.
    asked: Option<(Weak<View>, f64)>,
    selected: Option<RunId>,
    /// The column of the selected card, which is the one shown in a narrow window.
    column: Column,
    scrolls_to_selected: bool,
    queue_bar: QueueBar,
    dialogs: TaskDialogs,
    discarding: Vec<Job<ChangeOutcome>>,
}

impl BacklogScreen {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.load(ui, cx);
        Frame::new().inner_margin(Margin::same(PAD as i8)).show(ui, |ui| self.content(ui, cx));
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        self.queue_bar.dialogs(ctx, cx);
        self.dialogs.show(ctx, cx);
        for job in &mut self.discarding {
            let refusal = job.take().filter(|outcome| !outcome.is_done()).map(|outcome| outcome.msg());
            if let Some(refusal) = refusal.or(job.error.take()) {
                cx.handle.notice(refusal);
            }
            if !job.is_busy() {
                self.asked = None;
                ctx.request_repaint();
            }
        }
        self.discarding.retain(Job::is_busy);
    }

    fn load(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let scope = if self.everywhere { None } else { cx.nav.project.clone() };
        if self.scope != scope {
            self.scope = scope;
            self.backlog = None;
            self.loading = Job::default();
            self.asked = None;
        }
        if let Some(backlog) = self.loading.take() {
            if backlog.is_partial {
                self.asked = None;
            }
            let has_cards = |shown: &Arc<Backlog>| Column::ALL.iter().any(|column| !shown.column(*column).is_empty());
            if !self.backlog.as_ref().is_some_and(has_cards) {
                let by_urgency = [Column::Ready, Column::NeedsYou, Column::Working, Column::Queued, Column::Done];
                self.column =
                    by_urgency.into_iter().find(|column| !backlog.column(*column).is_empty()).unwrap_or_default();
            }
            self.backlog = Some(backlog);
        }
        let view = Arc::downgrade(&cx.handle.view());
        let now = ui.input(|input| input.time);
        // The steps that cards name follow each other without a new view.
        let shows_steps = !cx.view.accepting.line.is_empty() || !cx.view.preparations.is_empty();
        match &self.asked {
            _ if self.loading.is_busy() => {}
            Some((known, _)) if known.ptr_eq(&view) && !shows_steps => {}
            Some((_, at)) if now < at + REFRESH => ui.request_repaint_after_secs((at + REFRESH - now) as f32),
            _ => {
                self.loading.start(cx.handle.backlog(self.scope.clone(), self.cache.clone()));
                self.asked = Some((view, now));
            }
        }
    }

    fn content(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let backlog = self.backlog.clone();
        self.header(ui, cx, backlog.as_deref());
        self.queue_bar.show(ui, cx, backlog.as_deref());
        if let Some(message) = &self.loading.error {
            error(ui, message);
        }
        let Some(backlog) = backlog else {
            return placeholder_rows(ui, if self.loading.is_busy() { 6 } else { 0 });
        };
        if backlog.cards().next().is_none() {
            let empty = Empty::new(icon::KANBAN, t!("backlog-empty")).text(t!("backlog-empty-help"));
            return empty.show_with(ui, |ui| add_tasks(ui, cx, Button::filled));
        }

        let mut action = self.keys(ui, &backlog);
        let whole = ui.available_rect_before_wrap();
        let foot_height = actions::bar_height(ui, self.selected_card(&backlog));
        let (board, foot) = whole.split_top_bottom_at_y(whole.bottom() - foot_height);
        action = self.board(ui, cx, &backlog, board).or(action);
        let card = self.selected_card(&backlog);
        action = ui.scope_builder(UiBuilder::new().max_rect(foot), |ui| actions::bar(ui, card)).inner.or(action);
        if let Some((action, card)) = action.zip(card).filter(|(action, card)| action.applies_to(card)) {
            self.carry_out(action, card, &backlog, cx);
            ui.request_repaint();
        }
    }

    fn header(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, backlog: Option<&Backlog>) {
        let scopes = [(false, t!("runs-here")), (true, t!("runs-everywhere"))];
        let has_project = cx.project().is_some();
        let scope = |ui: &mut Ui| {
            if has_project && segmented(ui, &mut self.everywhere, &scopes).changed() {
                ui.request_repaint();
            }
        };
        sides(ui, scope, |ui| {
            let in_line = cx.view.accepting.line.len();
            if in_line > 1 {
                if Button::outlined(t!("backlog-stop-accepting", count = in_line)).show(ui).clicked() {
                    cx.handle.stop_accepting(cx.view.accepting.line.iter().cloned().collect());
                }
                return;
            }
            let passing = backlog.map(Backlog::passing).unwrap_or_default();
            let accept = Button::outlined(t!("backlog-accept-all", count = passing.len())).icon(icon::CHECKS);
            let accept = accept.main(!passing.is_empty());
            if accept.tooltip(t!("backlog-accept-all-help")).enabled(!passing.is_empty()).show(ui).clicked() {
                cx.handle.accept_in_turn(passing);
            }
        });
    }

    fn board(&mut self, ui: &mut Ui, cx: &Cx<'_>, backlog: &Backlog, mut space: Rect) -> Option<Action> {
        let count = Column::ALL.len() as f32;
        let mut width = ((space.width() - GAP * (count - 1.0)) / count).floor();
        let is_narrow = width < LEAST_COLUMN;
        let mut shown = Column::ALL.to_vec();
        if is_narrow {
            let label = |column| format!("{} {}", cards::column_name(column), backlog.column(column).len());
            if ui
                .horizontal(|ui| tabs(ui, &mut self.column, &Column::ALL.map(|column| (column, label(column)))))
                .inner
                .changed()
            {
                self.selected = None;
            }
            space.min.y = ui.cursor().top();
            width = space.width();
            shown = vec![self.column];
        }
        let mut action = None;
        let scrolls = std::mem::take(&mut self.scrolls_to_selected);
        for (place, column) in shown.into_iter().enumerate() {
            let corner = space.min + vec2(place as f32 * (width + GAP), 0.0);
            let rect = Rect::from_min_size(corner, vec2(width, (space.height() - GAP).max(0.0)));
            ui.painter().rect_filled(rect, CARD_RADIUS + 2.0, theme::tokens(ui).panel);
            // The right margin is left to the list, whose scroll bar lies in it.
            let inner = rect.shrink(cards::AROUND_CARDS).with_max_x(rect.right());
            let mut ui = ui.new_child(UiBuilder::new().id_salt(column).max_rect(inner));
            ui.spacing_mut().item_spacing.y = GAP / 2.0;
            let cards = backlog.column(column);
            if !is_narrow {
                ui.horizontal(|ui| {
                    ui.add_space(GAP);
                    state_label(ui, cards::column_state(column, cards), cards::column_name(column));
                    ui.label(caption(cards.len().to_string()));
                });
            }
            if is_narrow && cards.is_empty() {
                Empty::new(icon::TRAY, t!("backlog-column-empty")).show(&mut ui);
            }
            let list = cards::List { cards, selected: self.selected.as_ref(), scrolls, names_project: self.everywhere };
            if let Some((card, response)) = list.show(&mut ui, cx) {
                self.select(card);
                action = response.double_clicked().then(|| Action::main_of(card));
                ui.request_repaint();
            }
        }
        action
    }

    fn selected_card<'a>(&self, backlog: &'a Backlog) -> Option<&'a Card> {
        let selected = self.selected.as_ref()?;
        backlog.cards().find(|card| card.run == *selected)
    }

    fn select(&mut self, card: &Card) {
        self.selected = Some(card.run.clone());
        self.column = card.column;
        self.scrolls_to_selected = true;
    }

    fn keys(&mut self, ui: &Ui, backlog: &Backlog) -> Option<Action> {
        let is_taken = ui.memory(|memory| memory.focused().is_some()) || is_dialog_open(ui);
        if is_taken || egui::Popup::is_any_open(ui) {
            return None;
        }
        let mut action = None;
        for event in ui.input(|input| input.events.clone()) {
            let Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { continue };
            if modifiers == Modifiers::NONE {
                self.step(key, backlog);
            }
            // A key that is held down must not decide on card after card.
            if !repeat && action.is_none() {
                action = self.selected_card(backlog).and_then(|card| Action::for_keys(card, modifiers, key));
            }
        }
        action
    }

    /// Moves the selection by an arrow key. Empty columns are passed over.
    fn step(&mut self, key: Key, backlog: &Backlog) {
        if !matches!(key, Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight) {
            return;
        }
        let Some(card) = self.selected_card(backlog) else {
            if let Some(first) = backlog.column(self.column).first().or_else(|| backlog.cards().next()) {
                self.select(first);
            }
            return;
        };
        let (above, below) = neighbours(backlog, card);
        let first_of = |column: &Column| backlog.column(*column).first();
        let next = match key {
            Key::ArrowUp => above.last(),
            Key::ArrowDown => below.first(),
            Key::ArrowLeft => Column::ALL[..card.column as usize].iter().rev().find_map(first_of),
            _ => Column::ALL[card.column as usize + 1..].iter().find_map(first_of),
        };
        self.select(next.unwrap_or(card));
    }
}

/// The cards above and below one in its column.
fn neighbours<'a>(backlog: &'a Backlog, card: &Card) -> (&'a [Card], &'a [Card]) {
    let cards = backlog.column(card.column);
    match cards.iter().position(|other| other.run == card.run) {
        Some(place) => (&cards[..place], &cards[place + 1..]),
        None => (&[], &[]),
    }
}

fn add_tasks(ui: &mut Ui, cx: &mut Cx<'_>, style: fn(String) -> Button) {
    let button = style(t!("backlog-add")).icon(icon::PLUS);
    if button.enabled(cx.project().is_some()).show(ui).clicked() {
        cx.ask(Intent::QueueTasks);
    }
}
