//! Narrow mode: one column with the run, the inbox and the watched chats, to stand beside another program.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Frame, Label, Layout, Margin, Panel, ScrollArea, Ui};

use super::{Shell, link_state, notices, progress};
use crate::base::text::excerpt;
use crate::engine::state::{Run, WorkState};
use crate::prompt::status;
use crate::runtime::ProjectView;
use crate::t;
use crate::ui::commands::Command;
use crate::ui::identity::Identity;
use crate::ui::screens::{inbox, rail};
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{self, Button, Row, State, caption, chip, muted, sides, state_label, strong};
use crate::ui::{Cx, Intent, Page, markdown};
use crate::workflow::cost::Cost;
use crate::workflow::{Kind, NodeIndex};

/// How many runs of other projects and working copies are listed.
const OTHER_RUNS: usize = 12;

impl Shell {
    pub(super) fn show_narrow(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let tokens = theme::tokens(ui);
        let bar = Frame::new().fill(tokens.panel).inner_margin(Margin::symmetric(GAP as i8, 0));
        let top = Panel::top("narrow top").resizable(false).exact_size(tokens.row + PAD);
        top.frame(bar).show(ui, |ui| self.narrow_top_bar(ui, cx));
        Panel::bottom("narrow foot").resizable(false).exact_size(26.0).frame(bar).show(ui, |ui| foot(ui, cx));
        egui::CentralPanel::no_frame().frame(Frame::new().fill(tokens.background)).show(ui, |ui| {
            let scroll = ScrollArea::vertical().id_salt("narrow").auto_shrink(false);
            scroll.content_margin(Margin::same(PAD as i8)).show(ui, |ui| self.narrow_column(ui, cx));
        });
    }

    fn narrow_top_bar(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let tokens = theme::tokens(ui);
        ui.horizontal_centered(|ui| {
            ui.push_id("picker", |ui| {
                ui.set_max_width(ui.available_width() - 3.0 * tokens.row - 2.0 * GAP);
                self.screens.project_picker(ui, cx);
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                let widen = Button::icon_only(icon::ARROWS_OUT_SIMPLE, t!("narrow-leave"));
                Command::ToggleNarrow.offer(ui, cx, widen.keys(Command::ToggleNarrow.spec().keys));
                let pin = Command::ToggleOnTop.icon_button().selected(self.layout.narrow.is_on_top);
                Command::ToggleOnTop.offer(ui, cx, pin);
                // The inbox may be scrolled out of sight.
                let waiting = inbox::count(cx.view);
                if waiting > 0 {
                    let next = Button::icon_only(icon::WARNING_CIRCLE, t!("shell-need-you", count = waiting));
                    Command::NextInboxItem.offer(ui, cx, next.colour(tokens.needs_you));
                }
            });
        });
    }

    fn narrow_column(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        notices::errors(ui, cx);
        self.top_bar.refusal(ui, cx);
        if cx.backend().capabilities().has_link {
            self.notices.codex(ui, cx);
        }
        self.screens.narrow_banners(ui, cx);
        if let Some(known) = cx.project() {
            ui.push_id("run", |ui| widgets::card(ui, |ui| self.run_card(ui, cx, known)));
        }
        let waiting = inbox::count(cx.view);
        if waiting > 0 {
            widgets::list_header(ui, t!("inbox-title"), |ui| {
                chip(ui, waiting.to_string(), theme::tokens(ui).needs_you);
            });
            self.inbox.cards(ui, cx);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.push_id("watched", |ui| self.screens.watched_chats(ui, cx));
        ui.push_id("others", |ui| other_runs(ui, cx));
        ui.push_id("team", |ui| team(ui, cx));
    }

    fn run_card(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, known: &ProjectView) {
        match &known.state.run {
            Some(run) => run_progress(ui, cx, &known.state, run),
            None => {
                state_label(ui, State::Idle, t!("narrow-no-run"));
                let cost = self.top_bar.cost(&known.project);
                if cost != (Cost::Bounded { turns: 0 }) && !known.project.workflow.wires.is_empty() {
                    ui.add(Label::new(muted(cost.label().to_string())).wrap());
                }
            }
        }
        ui.add_space(GAP / 2.0);
        ui.horizontal(|ui| {
            self.top_bar.run_buttons(ui, cx, known);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                if let Some(run) = &known.state.run
                    && widgets::icon_button(ui, icon::CLOCK_COUNTER_CLOCKWISE, t!("inbox-open-run")).clicked()
                {
                    cx.ask(Intent::ShowRun { project: known.project.id.clone(), run: run.id.clone() });
                }
                Command::NewRun.offer(ui, cx, Command::NewRun.icon_button());
            });
        });
    }
}

fn run_progress(ui: &mut Ui, cx: &Cx<'_>, work: &WorkState, run: &Run) {
    let tokens = theme::tokens(ui);
    let (state, words) = run_state(cx, work, run);
    sides(ui, |ui| state_label(ui, state, words), |ui| progress::clock(ui, work, run, cx.now));
    ui.add_space(-GAP / 2.0);
    let (text, font) = match run.end {
        None => (excerpt(&run.background.task, 300), theme::strong()),
        Some(_) => (markdown::gist(status::split(&run.result).0), theme::body()),
    };
    if !text.is_empty() {
        let mut job = LayoutJob::single_section(text, TextFormat::simple(font, tokens.text));
        job.wrap.max_rows = 2;
        ui.add(Label::new(job).wrap());
    }
    ui.spacing_mut().interact_size.y = theme::ICON;
    let turns = progress::turns(run);
    ui.label(muted(&turns));
    if let Some(bound) = progress::bound(run).filter(|bound| *bound > 0) {
        widgets::progress_bar(ui, run.spent.turns as f32 / bound as f32, tokens.accent, &turns);
    }
    for node in run.graph.node_indices() {
        let Kind::Counter { limit } = *run.graph.kind(node) else { continue };
        let count = run.count_at(node);
        let name = counter_name(run, node);
        let figures = t!("canvas-count", count = count, limit = limit);
        sides(ui, |ui| ui.label(muted(&name)), |ui| ui.label(strong(&figures)));
        widgets::progress_bar(ui, count as f32 / limit.max(1) as f32, tokens.orange, &name);
    }
    ui.spacing_mut().interact_size.y = tokens.row;
}

/// While agents work, the words name them.
fn run_state(cx: &Cx<'_>, work: &WorkState, run: &Run) -> (State, String) {
    if let Some(end) = run.end {
        return (if end.is_finished() { State::Done } else { State::Idle }, end.msg().to_string());
    }
    let (state, words) = progress::state(work, run, cx.now);
    let under_way = work.handoffs.iter().filter(|handoff| handoff.is_under_way());
    let names: Vec<&str> = under_way.map(|handoff| &*handoff.content.to).collect();
    if state == State::Running && !names.is_empty() {
        return (state, t!("runs-working", names = names.join(", "), count = names.len()));
    }
    (state, words)
}

/// Counters have no names, and are told apart by where they lead.
fn counter_name(run: &Run, node: NodeIndex) -> String {
    match run.graph.leaving(node).iter().find(|edge| !edge.port.is_second()) {
        Some(edge) => format!("{} → {}", t!("kind-counter"), run.graph.kind(edge.to).title()),
        None => t!("kind-counter"),
    }
}

/// The open runs that the card does not show.
fn other_runs(ui: &mut Ui, cx: &mut Cx<'_>) {
    let is_other =
        |known: &&ProjectView| cx.nav.project.as_ref() != Some(&known.project.id) && known.state.as_item().is_none();
    let others = cx.view.projects.values().filter(is_other);
    let runs: Vec<(&ProjectView, &Run)> = others.filter_map(|known| Some((known, known.state.open_run()?))).collect();
    if runs.is_empty() {
        return;
    }
    widgets::list_header(ui, t!("narrow-other-runs"), |_| ());
    for &(known, run) in runs.iter().take(OTHER_RUNS) {
        let (state, words) = run_state(cx, &known.state, run);
        let row = Row::new(&known.project.name).mark(state).subtitle(format!("{words} · {}", progress::turns(run)));
        if !row.show(ui).clicked() {
            continue;
        }
        if known.project.is_listed() {
            cx.nav.project = Some(known.project.id.clone());
        } else {
            cx.ask(Intent::ShowRun { project: known.project.id.clone(), run: run.id.clone() });
        }
    }
    if runs.len() > OTHER_RUNS {
        ui.label(caption(t!("closing-more", count = runs.len() - OTHER_RUNS)));
    }
}

fn team(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(known) = cx.project().filter(|known| !known.project.workflow.agents.is_empty()) else { return };
    widgets::list_header(ui, t!("agents-title"), |_| ());
    for agent in known.project.workflow.agents.iter().filter(|agent| !agent.hidden) {
        let (state, words) = rail::agent_state_anywhere(ui, cx, known, agent);
        let row = Row::new(&agent.name).agent(Identity::of(ui, &known.project.workflow, &agent.name)).detail(&words);
        let response = row.show_with(ui, |ui| drop(widgets::state_mark(ui, state, &words)));
        if response.clicked() {
            cx.nav.agent = Some(agent.id.clone());
            cx.ask(Intent::Command(Command::Go(Page::Chat)));
        }
    }
}

fn foot(ui: &mut Ui, cx: &Cx<'_>) {
    let tokens = theme::tokens(ui);
    let (state, link) = link_state(&cx.view.link);
    let (glyph, colour, words) = match state {
        _ if cx.project().is_some_and(|known| known.project.demo) => {
            (icon::FLASK, tokens.violet, t!("shell-demo-status"))
        }
        State::Done => (icon::PLUGS_CONNECTED, tokens.done, link),
        _ => (icon::PLUGS, state.colour(&tokens), link),
    };
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = GAP / 2.0;
        ui.add_space(GAP);
        ui.label(widgets::glyph(glyph).size(13.0).color(colour));
        ui.add(Label::new(caption(words)).truncate());
    });
}
