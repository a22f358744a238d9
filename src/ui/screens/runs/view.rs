//! One run: how it stands, what can be done with it, and its tabs.

use std::path::PathBuf;

use egui::{Context, Frame, Label, Margin, Ui};

use super::files::Files;
use super::replay::Replay;
use super::report::Reading;
use super::rewind::RewindDialog;
use super::timeline::TimelineTab;
use super::{Wish, charts, duration, menu_items, state_of};
use crate::base::RunId;
use crate::base::text::excerpt;
use crate::engine::state::WorkState;
use crate::model::files::ChangeState;
use crate::model::order::Order;
use crate::runtime::runs::timeline::Timeline;
use crate::runtime::runs::{RunState, TimelinePage};
use crate::task_bridge::Bridge;
use crate::ui::screens::changes::Changes;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, Job};
use crate::{i18n, t};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    Changes,
    #[default]
    Timeline,
    Replay,
    Usage,
    Files,
    Report,
}

/// Where one tab sends the user. Steps are named by their places.
pub(super) enum Go {
    Timeline(usize),
    Replay(usize),
    Rewind(usize),
    /// To a turn of a child run.
    RewindItem(Box<RewindDialog>),
    File(PathBuf),
}

#[derive(Default)]
pub(super) struct RunView {
    timeline: Option<Timeline>,
    opening: Job<Timeline>,
    timeline_page: Job<TimelinePage>,
    tab: Tab,
    /// Until the user picks a tab, a run that has ended with a change shows that.
    has_picked_tab: bool,
    changes: Changes,
    timeline_tab: TimelineTab,
    replay: Replay,
    files: Files,
    reading: Reading,
    rewind: Option<RewindDialog>,
    order: Job<()>,
    picker: FilePicker,
    report: Job<String>,
    /// Where the report goes: to this file, or to the clipboard.
    report_to: Option<PathBuf>,
    told: Option<String>,
}

impl RunView {
    pub fn open(run: RunId, cx: &Cx<'_>) -> Self {
        let mut view = Self::default();
        view.opening.start(cx.handle.open_run(run));
        view
    }

    fn follow(&mut self, ui: &Ui, cx: &Cx<'_>) {
        self.timeline = self.opening.take().or(self.timeline.take());
        let Some(timeline) = &mut self.timeline else { return };
        if let Some(page) = self.timeline_page.take() {
            timeline.extend(page);
        }
        let project = timeline.project.id.clone();
        let run = timeline.run.record.id.clone();
        let known = cx.view.projects.get(&project);
        let is_idle = !self.timeline_page.is_busy() && !self.opening.is_busy() && self.timeline_page.error.is_none();
        if is_idle && !timeline.run.is_stored() {
            // A run that had only been made may have been started since.
            if known.is_some_and(|view| view.state.run.is_some()) && self.opening.error.is_none() {
                self.opening.start(cx.handle.open_run(run.clone()));
            }
        } else if is_idle && (!timeline.is_whole || known.is_some_and(|view| view.last_seq > timeline.seen)) {
            self.timeline_page.start(cx.handle.next_timeline_page(timeline));
        }

        self.order.take();
        if let Some(path) = self.picker.take() {
            self.report.start(cx.handle.run_report(run, Some(path.clone())));
            self.report_to = Some(path);
        }
        if let Some(report) = self.report.take() {
            self.told = Some(match self.report_to.take() {
                Some(path) => t!("runs-report-saved", path = &path),
                None => {
                    ui.copy_text(report);
                    t!("runs-report-copied")
                }
            });
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) -> Option<Wish> {
        self.follow(ui, cx);
        let margin = Margin { left: PAD as i8, right: PAD as i8, top: GAP as i8, bottom: 0 };
        let timeline = self.timeline.take();
        let wish = Frame::new().inner_margin(margin).show(ui, |ui| self.header(ui, cx, timeline.as_ref())).inner;
        if let Some(timeline) = &timeline {
            self.tabs(ui, cx, timeline);
        }
        self.timeline = timeline;
        wish
    }

    fn header(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, timeline: Option<&Timeline>) -> Option<Wish> {
        let title = |ui: &mut Ui| {
            let back = icon_button(ui, icon::ARROW_LEFT, t!("runs-back")).clicked();
            if let Some(timeline) = timeline {
                ui.label(heading(timeline.run.title()));
            }
            back.then_some(Wish::Back)
        };
        let (back, wish) = sides(ui, title, |ui| timeline.and_then(|timeline| self.actions(ui, cx, timeline)));
        match timeline {
            Some(timeline) => run_state(ui, cx, timeline),
            None if self.opening.is_busy() => placeholder_rows(ui, 6),
            None => {}
        }
        for message in [&self.opening.error, &self.timeline_page.error, &self.order.error, &self.report.error]
            .into_iter()
            .flatten()
        {
            error(ui, message);
        }
        self.told.take_if(|told| Banner::success(&*told).closable(ui));
        back.or(wish)
    }

    fn actions(&mut self, ui: &mut Ui, cx: &Cx<'_>, timeline: &Timeline) -> Option<Wish> {
        let run = &timeline.run;
        let wish = more_menu(ui, t!("runs-more"), |ui| {
            let mut wish = None;
            if let Some(original) = &run.record.rewind_of
                && menu_item(ui, icon::GIT_BRANCH, t!("runs-open-original"))
            {
                wish = Some(Wish::Open(original.clone()));
            }
            menu_items(ui, run).or(wish)
        });
        menu(&Button::outlined(t!("runs-export")).icon(icon::EXPORT).show(ui), |ui| {
            if menu_item(ui, icon::FLOPPY_DISK, t!("runs-report-save")) {
                let dialog = rfd::FileDialog::new().add_filter("Markdown", &["md"]);
                self.picker.open(ui, Pick::Save, dialog.set_file_name(format!("{}.md", run.record.id)));
            }
            if menu_item(ui, icon::COPY, t!("runs-report-copy")) {
                self.report.start(cx.handle.run_report(run.record.id.clone(), None));
                self.report_to = None;
            }
        });
        // The top bar steers the runs of a listed project.
        if !timeline.project.is_listed() {
            self.steer(ui, cx, timeline);
        }
        wish.flatten()
    }

    fn steer(&mut self, ui: &mut Ui, cx: &Cx<'_>, timeline: &Timeline) {
        let project = timeline.project.id.clone();
        let is_free = !self.order.is_busy();
        let mut offer = |label: String, glyph| Button::outlined(label).icon(glyph).enabled(is_free).show(ui).clicked();
        // An isolated run that has not begun is started by its queue.
        let may_start = !timeline.project.is_isolated()
            && timeline.turns.is_empty()
            && matches!(timeline.run.run_state, RunState::NotStarted | RunState::Failed);
        let order = match work_state(cx, timeline) {
            None if may_start && offer(t!("harness-start"), icon::PLAY) => {
                return self.order.start(Bridge::of(cx.handle).begin_harness(project, None));
            }
            Some(_) if offer(t!("harness-stop"), icon::STOP) => Order::Stop { interrupt: true },
            Some(work_state)
                if work_state.is_paused()
                    && work_state.undecided().is_none()
                    && offer(t!("harness-resume"), icon::PLAY) =>
            {
                Order::Resume
            }
            Some(work_state)
                if work_state.is_running() && work_state.is_live() && offer(t!("harness-pause"), icon::PAUSE) =>
            {
                Order::Pause
            }
            _ => return,
        };
        self.order.start(cx.handle.order(project, order));
    }

    fn tabs(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, timeline: &Timeline) {
        let run = &timeline.run.record;
        let has_change = run.change_state() != ChangeState::None;
        if has_change && run.end.is_some() && !self.has_picked_tab {
            self.tab = Tab::Changes;
        } else if !has_change && self.tab == Tab::Changes {
            self.tab = Tab::Timeline;
        }
        ui.add_space(-GAP / 2.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.horizontal(|ui| {
            ui.add_space(GAP / 2.0);
            let options = [
                (Tab::Changes, t!("changes-tab")),
                (Tab::Timeline, t!("runs-tab-timeline")),
                (Tab::Replay, t!("runs-tab-replay")),
                (Tab::Usage, t!("runs-tab-usage")),
                (Tab::Files, t!("runs-tab-files")),
                (Tab::Report, t!("runs-tab-report")),
            ];
            let before = self.tab;
            tabs(ui, &mut self.tab, &options[usize::from(!has_change)..]);
            self.has_picked_tab |= self.tab != before;
        });
        divider(ui);
        let content = ui.push_id((&timeline.run.record.id, self.tab as u8), |ui| {
            ui.spacing_mut().item_spacing.y = GAP;
            match self.tab {
                Tab::Changes => self.changes.show(ui, cx, run),
                Tab::Files => self.files.show(ui, cx, timeline),
                Tab::Report => self.reading.show(ui, cx, timeline),
                _ if timeline.steps.is_empty() => Empty::new(icon::HOURGLASS, t!("runs-no-steps")).show(ui),
                Tab::Timeline => return self.timeline_tab.show(ui, cx, timeline),
                Tab::Replay => return self.replay.show(ui, cx, timeline),
                Tab::Usage => return charts::show(ui, timeline, cx.now),
            }
            None
        });
        match content.inner {
            Some(Go::Timeline(step)) => {
                self.timeline_tab.reveal(step);
                self.tab = Tab::Timeline;
            }
            Some(Go::Replay(step)) => {
                self.replay.go_to(step);
                self.tab = Tab::Replay;
            }
            Some(Go::RewindItem(dialog)) => self.rewind = Some(*dialog),
            Some(Go::Rewind(step)) => self.rewind = RewindDialog::open(timeline, step, cx),
            Some(Go::File(path)) => {
                self.files.wanted = Some(path);
                self.tab = Tab::Files;
            }
            None => return,
        }
        self.has_picked_tab = true;
        ui.request_repaint();
    }

    /// Gives the run that a rewind or a follow-up has started.
    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) -> Option<RunId> {
        if let Some(follow_up) = self.changes.dialogs(ctx, cx) {
            return Some(follow_up);
        }
        let outcome = self.rewind.as_mut()?.show(ctx, cx)?;
        self.rewind = None;
        outcome.map(|(_, run)| run)
    }
}

/// The state on which the timeline's run is open.
fn work_state<'a>(cx: &Cx<'a>, timeline: &Timeline) -> Option<&'a WorkState> {
    let work_state = &*cx.view.projects.get(&timeline.project.id)?.state;
    work_state.open_run().is_some_and(|open| open.id == timeline.run.record.id).then_some(work_state)
}

/// The run's state and figures, and what it waits for.
fn run_state(ui: &mut Ui, cx: &mut Cx<'_>, timeline: &Timeline) {
    let run = &timeline.run;
    let summary = &timeline.run.record;
    let work_state = work_state(cx, timeline);
    let working = work_state.into_iter().flat_map(|work_state| &work_state.handoffs).filter(|open| open.is_under_way());
    let working: Vec<&str> = working.map(|open| &*open.content.to).collect();
    let (state, mut word) = state_of(run, cx);
    if run.run_state == RunState::Running && !working.is_empty() {
        word = t!("runs-working", names = working.join(", "), count = working.len());
    }
    let mut facts = vec![i18n::moment(summary.started.max(summary.created), cx.now), duration(run, cx)];
    facts.push(t!("runs-turn-count", count = summary.spent.turns));
    facts.extend((timeline.continued > 0).then(|| t!("runs-continued-count", count = timeline.continued)));
    facts.extend((summary.spent.tokens > 0).then(|| t!("runs-token-count", count = summary.spent.tokens)));
    facts.extend((timeline.cached() > 0).then(|| t!("runs-cached-count", count = timeline.cached())));
    facts.extend((summary.attempt > 0).then(|| t!("runs-attempt", number = summary.attempt)));
    facts.extend(summary.is_isolated().then(|| t!("isolation-fact")));
    facts.extend(summary.rewind_of.is_some().then(|| t!("runs-rewound")));
    facts.extend((!run.is_stored() && !timeline.turns.is_empty()).then(|| t!("runs-from-task-bridge")));
    ui.add_space(-GAP);
    ui.horizontal(|ui| {
        ui.add_space(GAP - 2.0);
        state_label(ui, state, word);
        ui.add(Label::new(muted(facts.join("  ·  "))).truncate());
    });

    // The shell shows what the chosen project waits for.
    if cx.nav.project.as_ref() == Some(&timeline.project.id) {
        return;
    }
    let Some(reason) = &summary.inbox_item else { return };
    let tokens = theme::tokens(ui);
    let colour = if run.run_state == RunState::Failed { tokens.failed } else { tokens.needs_you };
    let frame = Frame::new().fill(tokens.tint(colour)).corner_radius(theme::CARD_RADIUS);
    frame.inner_margin(Margin { left: PAD as i8, ..Margin::same(4) }).show(ui, |ui| {
        let inbox_item =
            work_state.and_then(|work_state| work_state.inbox_items.iter().find(|inbox_item| inbox_item.in_run));
        let decide =
            |ui: &mut Ui| inbox_item.is_some() && Button::bare(t!("shell-decide")).colour(colour).show(ui).clicked();
        let (_, is_clicked) = sides(ui, |ui| ui.label(excerpt(&reason.to_string(), 400)), decide);
        if is_clicked && let Some(inbox_item) = inbox_item {
            cx.ask(Intent::ShowInboxItem { project: timeline.project.id.clone(), inbox_item: inbox_item.id });
        }
    });
}
