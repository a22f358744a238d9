//! Plays a run back on its own copy of the canvas, a step at a time.

use egui::{Frame, Key, Label, Margin, Modifiers, Panel, Ui};

use super::step;
use super::view::Go;
use crate::runtime::runs::timeline::{Step, Timeline, What};
use crate::t;
use crate::ui::Cx;
use crate::ui::screens::canvas::{Flow, Mark, Marks, Preview};
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::*;
use crate::workflow::Kind;

/// How many seconds a step is shown for while playing, unless the whole run would then take longer than a minute.
const BEAT: f64 = 1.2;

#[derive(Default)]
pub(super) struct Replay {
    pub step: usize,
    preview: Preview,
    /// When the playing began, and at which step.
    playing: Option<(f64, usize)>,
}

impl Replay {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, timeline: &Timeline) -> Option<Go> {
        let tokens = theme::tokens(ui);
        let last = timeline.steps.len() - 1;
        if let Some((since, from)) = self.playing {
            let beat = BEAT.min(60.0 / timeline.steps.len() as f64);
            let beats = (ui.input(|input| input.time) - since) / beat;
            self.step = from + beats as usize;
            self.playing.take_if(|_| self.step >= last);
            ui.request_repaint_after_secs(((1.0 - beats.fract()) * beat).max(0.05) as f32);
        }
        self.step = self.step.min(last);
        let frame = Frame::new().fill(tokens.panel).inner_margin(Margin::symmetric(PAD as i8, GAP as i8));
        let panel = Panel::bottom("replay").resizable(false).exact_size(3.0 * tokens.row + 2.0 * GAP).frame(frame);
        let go = panel.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            self.controls(ui, last);
            self.caption(ui, cx, timeline)
        });

        let marks = marks(ui, timeline, self.step, self.playing.is_some());
        let clicked = self.preview.show(ui, &timeline.graph, &marks).and_then(|node| timeline.graph.index_of(&node));
        let mut onward = (self.step + 1..=last).chain(0..=self.step);
        if let Some(step) = clicked.and_then(|node| onward.find(|&step| timeline.steps[step].node == Some(node))) {
            self.step = step;
            self.playing = None;
            ui.request_repaint();
        }
        go.inner
    }

    fn controls(&mut self, ui: &mut Ui, last: usize) {
        let before = self.step;
        let is_free = ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none());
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
            self.playing.take_if(|_| self.step != before);
            if toggles && self.playing.take().is_none() {
                self.playing = Some((ui.input(|input| input.time), if self.step == last { 0 } else { self.step }));
                ui.request_repaint();
            }
        });
    }

    fn caption(&self, ui: &mut Ui, cx: &mut Cx<'_>, timeline: &Timeline) -> Option<Go> {
        let step = &timeline.steps[self.step];
        let brief = step::brief(timeline, step, cx.now);
        let title = |ui: &mut Ui| {
            ui.add_space(GAP - 2.0);
            state_mark(ui, brief.state, &brief.title);
            ui.label(strong(&brief.title));
            if let Some(route) = timeline.route_line(step) {
                ui.label(egui::RichText::new(route).color(theme::tokens(ui).accent));
            }
        };
        let buttons = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let details = Button::bare(t!("runs-show-details")).icon(icon::LIST_DASHES).show(ui).clicked();
            step::actions(ui, cx, timeline, step)
                .then_some(Go::Rewind(self.step))
                .or(details.then_some(Go::Timeline(self.step)))
        };
        let go = sides(ui, title, buttons).1;
        let gist = |ui: &mut Ui| {
            ui.add_space(GAP - 2.0);
            ui.add(Label::new(&brief.gist).truncate());
        };
        sides(ui, gist, |ui| ui.label(caption(&brief.figures)));
        go
    }
}

fn brought_by(step: &Step) -> &[usize] {
    match &step.what {
        What::Turn(turn) => &turn.content.payload.via,
        What::InboxItem { inbox_item, .. } => inbox_item.payload.as_ref().map_or(&[], |payload| &payload.via),
        _ => &[],
    }
}

fn left_by(step: &Step) -> &[usize] {
    step.route.as_ref().map_or(&[], |route| &route.wires)
}

/// The canvas as it stood after a step: what the run had not touched by then is faded.
fn marks(ui: &Ui, timeline: &Timeline, place: usize, playing: bool) -> Marks {
    let graph = &timeline.graph;
    let current = &timeline.steps[place];
    let mut visits = vec![(0_usize, None); graph.nodes.len()];
    let mut used = vec![false; graph.wires.len()];
    for step in &timeline.steps[..=place] {
        if let Some((turns, last)) = step.node.map(|node| &mut visits[node]) {
            *turns += usize::from(step.turn().is_some_and(|turn| turn.number.is_some()));
            *last = Some(step);
        }
        brought_by(step).iter().chain(left_by(step)).for_each(|&wire| used[wire] = true);
    }
    let mut marks = Marks::default();
    for (node, &(turns, last)) in visits.iter().enumerate() {
        let is_touched =
            last.is_some() || graph.entering(node).iter().chain(graph.leaving(node)).any(|edge| used[edge.wire]);
        let mut mark = Mark { faded: !is_touched, ..Mark::default() };
        mark.state = last.map(|last| step::state(timeline, last)).filter(|state| *state != State::Idle);
        mark.text = (turns > 0).then(|| t!("runs-turn-count", count = turns));
        mark.outline = (current.node == Some(node)).then(|| theme::tokens(ui).accent);
        if let Kind::Counter { limit } = *graph.kind(node) {
            let count = timeline
                .counts
                .iter()
                .rfind(|(after, at, _)| *at == node && *after <= place + 1)
                .map_or(0, |change| change.2);
            mark.show_count(count, limit);
        }
        marks.nodes.insert(graph.nodes[node].id.clone(), mark);
    }
    marks.wires.extend((0..used.len()).filter(|&wire| !used[wire]).map(|wire| (wire, Flow::Faded)));
    let shown = if current.route.is_some() { left_by(current) } else { brought_by(current) };
    marks.wires.extend(shown.iter().map(|&wire| (wire, if playing { Flow::Moving } else { Flow::Active })));
    marks
}
