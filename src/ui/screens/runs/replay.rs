//! Plays a run back on its own copy of the canvas, a step at a time.

use std::collections::HashMap;

use egui::{Frame, Key, Label, Margin, Modifiers, Panel, Ui};

use super::rewind::RewindDialog;
use super::step;
use super::view::Go;
use crate::base::RunId;
use crate::runtime::runs::timeline::{Moment, Step, Timeline, What};
use crate::t;
use crate::ui::screens::canvas::{Flow, Mark, Marks, Preview};
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::is_dialog_open;
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, Job};
use crate::workflow::{Kind, NodeIndex, WireIndex};

/// How many seconds a step is shown for while playing, unless the whole run would then take longer than a minute.
const BEAT: f64 = 1.2;

#[derive(Default)]
pub(super) struct Replay {
    shown: Moment,
    /// The place of that moment among all.
    step: usize,
    /// The timelines of the run's items and attempts, as far as they have been read.
    children: Vec<Timeline>,
    reading: Job<Timeline>,
    /// How far the run's own timeline had come when each child was last read.
    read_at: HashMap<RunId, u64>,
    preview: Preview,
    /// When the playing began, and at which step.
    playing: Option<(f64, usize)>,
}

impl Replay {
    /// Shows a step of the run's own timeline.
    pub fn go_to(&mut self, step: usize) {
        self.shown = Moment { child: None, step };
    }

    /// Reads the child runs one after the other, and an open one again whenever its parent has come further.
    fn read_children(&mut self, cx: &Cx<'_>, timeline: &Timeline) {
        if let Some(read) = self.reading.take() {
            match self.children.iter_mut().find(|known| known.run.record.id == read.run.record.id) {
                Some(known) => *known = read,
                None => self.children.push(read),
            }
        }
        let is_open =
            |run: &RunId| self.children.iter().any(|child| child.run.record.id == *run && child.run.is_open());
        let is_due = |run: &&RunId| self.read_at.get(run).is_none_or(|&seen| seen < timeline.seen && is_open(run));
        if !self.reading.is_busy()
            && let Some(run) = timeline.children().into_iter().find(is_due)
        {
            self.read_at.insert(run.clone(), timeline.seen);
            self.reading.start(cx.handle.whole_run(run.clone()));
        }
    }

    /// The moment's step, and the timeline that has it.
    fn step_at<'a>(&'a self, timeline: &'a Timeline, moment: Moment) -> (&'a Timeline, &'a Step) {
        let timeline = moment.child.map_or(timeline, |child| &self.children[child]);
        (timeline, &timeline.steps[moment.step])
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, timeline: &Timeline) -> Option<Go> {
        let tokens = theme::tokens(ui);
        self.read_children(cx, timeline);
        let moments = timeline.moments(&self.children);
        let last = moments.len() - 1;
        self.step = moments.iter().position(|moment| *moment == self.shown).unwrap_or(self.step);
        if let Some((since, from)) = self.playing {
            let beat = BEAT.min(60.0 / moments.len() as f64);
            let beats = (ui.input(|input| input.time) - since) / beat;
            self.step = from + beats as usize;
            if self.step >= last {
                self.playing = None;
            }
            ui.request_repaint_after_secs(((1.0 - beats.fract()) * beat).max(0.05) as f32);
        }
        self.step = self.step.min(last);
        let frame = Frame::new().fill(tokens.panel).inner_margin(Margin::symmetric(PAD as i8, GAP as i8));
        let panel = Panel::bottom("replay").resizable(false).exact_size(3.0 * tokens.row + 2.0 * GAP).frame(frame);
        // In a page that scrolls, a panel must not take the clicks of the bars that it lies under.
        let visible = ui.clip_rect();
        let go = panel.show(ui, |ui| {
            ui.shrink_clip_rect(visible);
            ui.spacing_mut().item_spacing.y = 0.0;
            self.controls(ui, last);
            self.caption(ui, cx, timeline, moments[self.step])
        });

        let marks = self.marks(ui, timeline, &moments[..=self.step]);
        let clicked = self.preview.show(ui, &timeline.graph, &marks).and_then(|node| timeline.graph.index_of(&node));
        let mut onward = (self.step + 1..=last).chain(0..=self.step);
        let node_at = |step: usize| self.step_at(timeline, moments[step]).1.node;
        if let Some(step) = clicked.and_then(|node| onward.find(|&step| node_at(step) == Some(node))) {
            self.step = step;
            self.playing = None;
            ui.request_repaint();
        }
        self.shown = moments[self.step];
        go.inner
    }

    fn controls(&mut self, ui: &mut Ui, last: usize) {
        let before = self.step;
        let is_free = ui.memory(|memory| memory.focused().is_none()) && !is_dialog_open(ui);
        let pressed = |ui: &Ui, key| is_free && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let back = Button::icon_only(icon::CARET_LEFT, t!("runs-previous")).enabled(self.step > 0);
            if back.show(ui).clicked() || pressed(ui, Key::ArrowLeft) {
                self.step = self.step.saturating_sub(1);
            }
            let (glyph, label) =
                if self.playing.is_some() { (icon::PAUSE, t!("runs-halt")) } else { (icon::PLAY, t!("runs-play")) };
            let toggles = icon_button(ui, glyph, label).clicked() || pressed(ui, Key::Space);
            let on = Button::icon_only(icon::CARET_RIGHT, t!("runs-next")).enabled(self.step < last);
            if on.show(ui).clicked() || pressed(ui, Key::ArrowRight) {
                self.step = last.min(self.step + 1);
            }
            ui.spacing_mut().item_spacing.x = PAD;
            ui.add_space(GAP);
            let place = |step: usize| t!("runs-step-of", step = step + 1, count = last + 1);
            let widest = elided(ui, &place(last), theme::body(), theme::tokens(ui).muted, f32::INFINITY).size().x;
            ui.spacing_mut().slider_width = (ui.available_width() - widest - PAD - GAP).max(40.0);
            name(&slider(ui, &mut self.step, 0..=last), &t!("runs-step"));
            ui.label(muted(place(self.step)));
            if self.step != before {
                self.playing = None;
            }
            if toggles && self.playing.take().is_none() {
                self.playing = Some((ui.input(|input| input.time), if self.step == last { 0 } else { self.step }));
                ui.request_repaint();
            }
        });
    }

    fn caption(&self, ui: &mut Ui, cx: &mut Cx<'_>, of_run: &Timeline, moment: Moment) -> Option<Go> {
        let (timeline, step) = self.step_at(of_run, moment);
        let mut brief = step::brief(timeline, step, cx.now);
        if let Some(item) = timeline.run.record.item.as_ref()
            && moment.child.is_some()
        {
            brief.title = t!("need-in-item", item = item.title(), reason = brief.title);
        }
        let title = |ui: &mut Ui| {
            ui.add_space(GAP - 2.0);
            state_mark(ui, brief.state, &brief.title);
            ui.label(strong(&brief.title));
            if let Some(route) = timeline.route_line(step)
                && ui.available_width() > 60.0
            {
                ui.label(egui::RichText::new(route).color(theme::tokens(ui).accent));
            }
        };
        let buttons = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let details = Button::bare(t!("runs-show-details")).icon(icon::LIST_DASHES).show(ui).clicked();
            let rewinds = step::actions(ui, cx, timeline, step);
            match moment.child {
                None if rewinds => Some(Go::Rewind(moment.step)),
                None => details.then_some(Go::Timeline(moment.step)),
                Some(_) if rewinds => RewindDialog::open(timeline, moment.step, cx).map(Box::new).map(Go::RewindItem),
                Some(_) => {
                    if details {
                        let run = timeline.run.record.id.clone();
                        cx.ask(Intent::ShowRun { project: timeline.project.id.clone(), run });
                    }
                    None
                }
            }
        };
        let go = sides(ui, title, buttons).1;
        let gist = |ui: &mut Ui| {
            ui.add_space(GAP - 2.0);
            ui.add(Label::new(&brief.gist).truncate());
        };
        sides(ui, gist, |ui| ui.label(caption(&brief.figures)));
        go
    }

    /// Each item has Counters of its own, so one among the items shows the count of the item that worked last.
    fn count_at(&self, node: NodeIndex, timeline: &Timeline, moments: &[Moment]) -> u32 {
        let count_after = |moment: &Moment| {
            let (of_run, _) = self.step_at(timeline, *moment);
            let change = of_run.counts.iter().rfind(|(after, at, _)| *at == node && *after <= moment.step + 1);
            change.map(|&(.., count)| count)
        };
        let latest = |is_of_child: bool| moments.iter().rfind(|moment| moment.child.is_some() == is_of_child);
        latest(false).and_then(count_after).or(latest(true).and_then(count_after)).unwrap_or(0)
    }

    /// The canvas as it stood after the last of the `moments`: what the run had not touched by then is faded.
    fn marks(&self, ui: &Ui, timeline: &Timeline, moments: &[Moment]) -> Marks {
        let graph = &timeline.graph;
        let (_, current) = self.step_at(timeline, moments[moments.len() - 1]);
        let mut visits = vec![(0_usize, None); graph.nodes.len()];
        let mut used = vec![false; graph.wires.len()];
        for (of_run, step) in moments.iter().map(|&moment| self.step_at(timeline, moment)) {
            if let Some((turns, last)) = step.node.map(|node| &mut visits[node]) {
                *turns += usize::from(step.turn().is_some_and(|turn| turn.number.is_some()));
                *last = Some(step::state(of_run, step));
            }
            brought_by(step).iter().chain(left_by(step)).for_each(|&wire| used[wire] = true);
        }
        let mut marks = Marks::default();
        for (node, &(turns, last)) in graph.node_indices().zip(&visits) {
            let is_touched =
                last.is_some() || graph.entering(node).iter().chain(graph.leaving(node)).any(|edge| used[edge.wire]);
            let mut mark = Mark { faded: !is_touched, ..Mark::default() };
            mark.state = last.filter(|state| *state != State::Idle);
            mark.text = (turns > 0).then(|| t!("runs-turn-count", count = turns));
            mark.outline = (current.node == Some(node)).then(|| theme::tokens(ui).accent);
            if let Kind::Counter { limit } = *graph.kind(node) {
                mark.show_count(self.count_at(node, timeline, moments), limit);
            }
            marks.nodes.insert(graph.nodes[node].id.clone(), mark);
        }
        marks.wires.extend(graph.wire_indices().filter(|&wire| !used[wire]).map(|wire| (wire, Flow::Faded)));
        let shown = if current.route.is_some() { left_by(current) } else { brought_by(current) };
        marks
            .wires
            .extend(shown.iter().map(|&wire| (wire, if self.playing.is_some() { Flow::Moving } else { Flow::Active })));
        marks
    }
}

fn brought_by(step: &Step) -> &[WireIndex] {
    match &step.what {
        What::Turn(turn) => &turn.content.payload.via,
        What::InboxItem { inbox_item, .. } => inbox_item.payload.as_ref().map_or(&[], |payload| &payload.via),
        _ => &[],
    }
}

fn left_by(step: &Step) -> &[WireIndex] {
    step.route.as_ref().map_or(&[], |route| &route.wires)
}
