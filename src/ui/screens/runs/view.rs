//! One run: how it stands, what can be done with it, and its tabs.

use std::path::PathBuf;

use egui::{Context, Frame, Label, Margin, Ui};

use super::files::Files;
use super::replay::Replay;
use super::report::Reading;
use super::rewind::RewindDialog;
use super::timeline::Timeline;
use super::{Wish, charts, duration, menu_items, state_of};
use crate::model::desk::Desk;
use crate::model::order::Order;
use crate::model::text::excerpt;
use crate::model::{ProjectId, RunId};
use crate::runtime::runs::story::Story;
use crate::runtime::runs::{Chapter, Standing};
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, Job};
use crate::{i18n, t};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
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
    File(PathBuf),
}

#[derive(Default)]
pub(super) struct RunView {
    story: Option<Story>,
    opening: Job<Story>,
    chapter: Job<Chapter>,
    tab: Tab,
    timeline: Timeline,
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
    pub fn open(project: ProjectId, run: RunId, cx: &Cx<'_>) -> Self {
        let mut view = Self::default();
        view.opening.start(cx.handle.open_run(Some(project), run));
        view
    }

    fn follow(&mut self, ui: &Ui, cx: &Cx<'_>) {
        self.story = self.opening.take().or(self.story.take());
        let Some(story) = &mut self.story else { return };
        self.chapter.take().into_iter().for_each(|chapter| story.extend(chapter));
        let (project, run) = (story.project.id.clone(), story.run.summary.id.clone());
        let known = cx.view.projects.get(&project);
        let is_idle = !self.chapter.is_busy() && !self.opening.is_busy() && self.chapter.error.is_none();
        if is_idle && !story.run.is_stored() {
            // A run that had only been made may have been started since.
            if known.is_some_and(|view| view.desk.run.is_some()) && self.opening.error.is_none() {
                self.opening.start(cx.handle.open_run(Some(project.clone()), run.clone()));
            }
        } else if is_idle && (!story.is_whole || known.is_some_and(|view| view.last_seq > story.seen)) {
            self.chapter.start(cx.handle.next_chapter(story));
        }

        self.order.take();
        if let Some(path) = self.picker.take() {
            self.report.start(cx.handle.run_report(Some(project), run, Some(path.clone())));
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
        let story = self.story.take();
        let wish = Frame::new().inner_margin(margin).show(ui, |ui| self.header(ui, cx, story.as_ref())).inner;
        if let Some(story) = &story {
            self.tabs(ui, cx, story);
        }
        self.story = story;
        wish
    }

    fn header(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, story: Option<&Story>) -> Option<Wish> {
        let title = |ui: &mut Ui| {
            let back = icon_button(ui, icon::ARROW_LEFT, t!("runs-back")).clicked();
            story.map(|story| ui.label(heading(story.run.title())));
            back.then_some(Wish::Back)
        };
        let (back, wish) = sides(ui, title, |ui| story.and_then(|story| self.actions(ui, cx, story)));
        match story {
            Some(story) => standing(ui, cx, story),
            None if self.opening.is_busy() => placeholder_rows(ui, 6),
            None => {}
        }
        for message in [&self.opening.error, &self.chapter.error, &self.order.error, &self.report.error] {
            message.as_ref().map(|message| error(ui, message));
        }
        self.told.take_if(|told| Banner::success(&*told).closable(ui));
        back.or(wish)
    }

    fn actions(&mut self, ui: &mut Ui, cx: &Cx<'_>, story: &Story) -> Option<Wish> {
        let (run, project) = (&story.run, || story.project.id.clone());
        let wish = more_menu(ui, t!("runs-more"), |ui| {
            let original =
                run.summary.rewind_of.as_ref().filter(|_| menu_item(ui, icon::GIT_BRANCH, t!("runs-open-original")));
            menu_items(ui, run).or(original.map(|original| Wish::Open(ProjectId::default(), original.clone())))
        });
        menu(&Button::outlined(t!("runs-export")).icon(icon::EXPORT).show(ui), |ui| {
            if menu_item(ui, icon::FLOPPY_DISK, t!("runs-report-save")) {
                let dialog = rfd::FileDialog::new().add_filter("Markdown", &["md"]);
                self.picker.open(ui, Pick::Save, dialog.set_file_name(format!("{}.md", run.summary.id)));
            }
            if menu_item(ui, icon::COPY, t!("runs-report-copy")) {
                self.report.start(cx.handle.run_report(Some(project()), run.summary.id.clone(), None));
                self.report_to = None;
            }
        });
        // The top bar steers the runs of a listed project.
        if !story.project.is_listed() {
            self.steer(ui, cx, story);
        }
        wish.flatten()
    }

    fn steer(&mut self, ui: &mut Ui, cx: &Cx<'_>, story: &Story) {
        let (project, is_free) = (story.project.id.clone(), !self.order.is_busy());
        let mut offer = |label: String, glyph| Button::outlined(label).icon(glyph).enabled(is_free).show(ui).clicked();
        let may_start = story.turns.is_empty() && matches!(story.run.standing, Standing::NotStarted | Standing::Failed);
        let order = match desk(cx, story) {
            None if may_start && offer(t!("harness-start"), icon::PLAY) => {
                return self.order.start(cx.handle.begin_harness(project, None));
            }
            Some(_) if offer(t!("harness-stop"), icon::STOP) => Order::Stop { interrupt: true },
            Some(desk) if desk.is_paused() && desk.undecided().is_none() && offer(t!("harness-resume"), icon::PLAY) => {
                Order::Resume
            }
            Some(desk) if desk.is_running() && desk.is_live() && offer(t!("harness-pause"), icon::PAUSE) => {
                Order::Pause
            }
            _ => return,
        };
        self.order.start(cx.handle.order(project, order));
    }

    fn tabs(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, story: &Story) {
        ui.add_space(-GAP / 2.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.horizontal(|ui| {
            ui.add_space(GAP / 2.0);
            let options = [
                (Tab::Timeline, t!("runs-tab-timeline")),
                (Tab::Replay, t!("runs-tab-replay")),
                (Tab::Usage, t!("runs-tab-usage")),
                (Tab::Files, t!("runs-tab-files")),
                (Tab::Report, t!("runs-tab-report")),
            ];
            tabs(ui, &mut self.tab, &options);
        });
        divider(ui);
        let content = ui.push_id((&story.run.summary.id, self.tab as u8), |ui| {
            ui.spacing_mut().item_spacing.y = GAP;
            match self.tab {
                Tab::Files => self.files.show(ui, cx, story),
                Tab::Report => self.reading.show(ui, cx, story),
                _ if story.steps.is_empty() => Empty::new(icon::HOURGLASS, t!("runs-no-steps")).show(ui),
                Tab::Timeline => return self.timeline.show(ui, cx, story),
                Tab::Replay => return self.replay.show(ui, cx, story),
                Tab::Usage => return charts::show(ui, story, cx.now),
            }
            None
        });
        match content.inner {
            Some(Go::Timeline(step)) => {
                self.timeline.reveal(step);
                self.tab = Tab::Timeline;
            }
            Some(Go::Replay(step)) => (self.replay.step, self.tab) = (step, Tab::Replay),
            Some(Go::Rewind(step)) => self.rewind = RewindDialog::open(story, step, cx),
            Some(Go::File(path)) => (self.files.wanted, self.tab) = (Some(path), Tab::Files),
            None => return,
        }
        ui.request_repaint();
    }

    /// Gives the run that a rewind has started.
    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) -> Option<(ProjectId, RunId)> {
        let outcome = self.rewind.as_mut()?.show(ctx, cx)?;
        self.rewind = None;
        outcome
    }
}

/// The desk on which the story's run is open.
fn desk<'a>(cx: &Cx<'a>, story: &Story) -> Option<&'a Desk> {
    let desk = &*cx.view.projects.get(&story.project.id)?.desk;
    desk.open_run().is_some_and(|open| open.id == story.run.summary.id).then_some(desk)
}

/// The run's state and figures, and what it waits for.
fn standing(ui: &mut Ui, cx: &mut Cx<'_>, story: &Story) {
    let (run, summary, desk) = (&story.run, &story.run.summary, desk(cx, story));
    let working = desk.into_iter().flat_map(|desk| &desk.handoffs).filter(|open| open.is_under_way());
    let working: Vec<&str> = working.map(|open| &*open.letter.to).collect();
    let (state, mut word) = state_of(run, cx);
    if run.standing == Standing::Running && !working.is_empty() {
        word = t!("runs-working", names = working.join(", "), count = working.len());
    }
    let mut facts = vec![i18n::moment(summary.started, cx.now), duration(run, cx)];
    facts.push(t!("runs-turn-count", count = summary.spent.turns));
    facts.extend((story.continued > 0).then(|| t!("runs-continued-count", count = story.continued)));
    facts.extend((summary.spent.tokens > 0).then(|| t!("runs-token-count", count = summary.spent.tokens)));
    facts.extend((story.cached() > 0).then(|| t!("runs-cached-count", count = story.cached())));
    facts.extend((summary.attempt > 0).then(|| t!("runs-attempt", number = summary.attempt)));
    facts.extend(summary.rewind_of.is_some().then(|| t!("runs-rewound")));
    facts.extend((!run.is_stored() && !story.turns.is_empty()).then(|| t!("runs-from-task-bridge")));
    ui.add_space(-GAP);
    ui.horizontal(|ui| {
        ui.add_space(GAP - 2.0);
        state_label(ui, state, word);
        ui.add(Label::new(muted(facts.join("  ·  "))).truncate());
    });

    // The shell shows what the chosen project waits for.
    let Some(reason) = summary.need.as_ref().filter(|_| cx.nav.project.as_ref() != Some(&story.project.id)) else {
        return;
    };
    let tokens = theme::tokens(ui);
    let colour = if run.standing == Standing::Failed { tokens.failed } else { tokens.needs_you };
    let frame = Frame::new().fill(tokens.tint(colour)).corner_radius(theme::CARD_RADIUS);
    frame.inner_margin(Margin { left: PAD as i8, ..Margin::same(4) }).show(ui, |ui| {
        let need = desk.and_then(|desk| desk.needs.iter().find(|need| need.in_run));
        let decide = |ui: &mut Ui| need.filter(|_| Button::bare(t!("shell-decide")).colour(colour).show(ui).clicked());
        if let Some(need) = sides(ui, |ui| ui.label(excerpt(&reason.to_string(), 400)), decide).1 {
            cx.ask(Intent::ShowNeed { project: story.project.id.clone(), need: need.id });
        }
    });
}
