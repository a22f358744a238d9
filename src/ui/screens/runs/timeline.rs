//! A run's steps, one below the other, each of which opens to show its evidence.

use std::collections::HashSet;

use egui::{Frame, Id, Margin, Rect, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};

use super::view::Go;
use super::{identity, step};
use crate::runtime::runs::timeline::{Step, Timeline, What};
use crate::ui::screens::chat::work::Fold;
use crate::ui::theme::{self, GAP, ICON, LINE, PAD, RADIUS, SECTION, icon};
use crate::ui::widgets::dotted;
use crate::ui::widgets::*;
use crate::ui::{Cx, markdown};
use crate::{i18n, t};

/// Where a step's text begins, to the right of its mark.
const INDENT: f32 = GAP + ICON + GAP;
/// How much of the last answer the overview shows.
const RESULT_BYTES: usize = 1200;

#[derive(Default)]
pub(super) struct TimelineTab {
    feed: Feed,
    /// How many steps the feed knows of. Its first row is the run's overview.
    known: usize,
    open: HashSet<usize>,
    revealing: Option<usize>,
}

impl TimelineTab {
    pub fn reveal(&mut self, step: usize) {
        self.open.insert(step);
        self.revealing = Some(step);
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, timeline: &Timeline) -> Option<Go> {
        if self.known != timeline.steps.len() {
            self.feed.set_rows((0..=timeline.steps.len()).map(|row| (Id::new(row), 3.0 * LINE + PAD)));
            if std::mem::replace(&mut self.known, timeline.steps.len()) == 0 && timeline.run.is_open() {
                self.feed.follow();
            }
        }
        if let Some(step) = self.revealing.take() {
            self.feed.jump(step + 1);
        }
        self.feed.take_page_keys(ui);
        let mut go = None;
        self.feed.show(ui, ui.id().with("timeline"), |ui, row| match row.checked_sub(1) {
            None => overview(ui, timeline),
            Some(place) => go = go.take().or(entry(ui, cx, timeline, place, &mut self.open)),
        });
        go
    }
}

/// The task, and how a run that has ended came out.
fn overview(ui: &mut Ui, timeline: &Timeline) {
    ui.add_space(PAD);
    if timeline.task() != timeline.run.title() && !timeline.task().is_empty() {
        Fold::new(icon::FLAG, t!("runs-task")).show(ui, "task", |ui| markdown::show(ui, "text", timeline.task()));
    }
    if let Some(result) = timeline.result()
        && timeline.run.record.end.is_some()
        && timeline.is_whole
    {
        card(ui, |ui| {
            let facts: Vec<String> =
                [t!("runs-result-of", name = &result.names)].into_iter().chain(result.route).collect();
            ui.label(caption(facts.join(" · ")));
            let words = result.words.as_str();
            let start = &words[..words.floor_char_boundary(RESULT_BYTES)];
            markdown::answer(
                ui,
                "result",
                &if start.len() < words.len() { format!("{start} …") } else { words.to_owned() },
            );
        });
    }
    ui.add_space(GAP / 2.0);
}

fn entry(ui: &mut Ui, cx: &mut Cx<'_>, timeline: &Timeline, place: usize, open: &mut HashSet<usize>) -> Option<Go> {
    let step = &timeline.steps[place];
    let top = ui.cursor().min;
    let is_last = place + 1 == timeline.steps.len();
    ui.spacing_mut().item_spacing.y = 0.0;
    if line(ui, cx, timeline, step, open.contains(&place)) && !open.remove(&place) {
        open.insert(place);
    }
    let margin = Margin { left: INDENT as i8, right: GAP as i8, top: 2, bottom: GAP as i8 };
    let go = open.contains(&place).then(|| {
        let shown = Frame::new().inner_margin(margin).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = GAP;
            let go = step::details(ui, timeline, step);
            let asked = ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let replay = Button::bare(t!("runs-show-replay")).icon(icon::FLOW_ARROW).show(ui).clicked();
                step::actions(ui, cx, timeline, step)
                    .then_some(Go::Rewind(place))
                    .or(replay.then_some(Go::Replay(place)))
            });
            go.or(asked.inner)
        });
        shown.inner
    });
    if is_last {
        ui.add_space(SECTION);
    } else {
        let thread = top.y + LINE + GAP..=ui.min_rect().bottom() + GAP / 2.0;
        ui.painter().vline(top.x + GAP + ICON / 2.0, thread, egui::Stroke::new(1.0, theme::tokens(ui).border));
    }
    go.flatten()
}

/// The step in up to three lines. Returns whether it was clicked.
fn line(ui: &mut Ui, cx: &Cx<'_>, timeline: &Timeline, step: &Step, is_open: bool) -> bool {
    let tokens = theme::tokens(ui);
    let brief = step::brief(timeline, step, cx.now);
    let tags = step::tags(ui, timeline, step);
    let is_note = matches!(step.what, What::Note { .. }) && step.child.is_none();
    let has_gist = !is_open && !brief.gist.is_empty();
    let lines = 1 + u8::from(has_gist) + u8::from(!tags.is_empty());
    let size = vec2(ui.available_width(), f32::from(lines) * LINE + PAD);
    let (rect, response) = ui.allocate_exact_size(size, if is_note { Sense::hover() } else { Sense::click() });
    response.widget_info(|| {
        let tags = tags.iter().map(|(tag, _)| &**tag);
        let value = [&*brief.gist, &brief.figures].into_iter().chain(tags).collect::<Vec<_>>().join(", ");
        let role = if is_note { WidgetType::Label } else { WidgetType::CollapsingHeader };
        WidgetInfo {
            current_text_value: (!is_note).then_some(value),
            ..WidgetInfo::selected(role, true, is_open, &brief.title)
        }
    });
    if response.hovered() && !is_note {
        ui.painter().rect_filled(rect, RADIUS, tokens.panel);
    }
    focus_ring(ui, &response, RADIUS);

    let left = rect.left() + INDENT;
    let right = rect.right() - GAP;
    let mut y = rect.top() + (PAD + LINE) / 2.0;
    paint_mark(ui, pos2(rect.left() + GAP + ICON / 2.0, y), brief.state);
    let figures = dotted(&[&brief.figures, &i18n::clock(step.at)]);
    let figures = elided(ui, &figures, theme::caption(), tokens.muted, (right - left) / 2.0);
    let room = right - left - figures.size().x - GAP;
    paint_line(ui, pos2(right - figures.size().x, y), figures);
    let (font, colour) = match step.turn() {
        Some(turn) => (theme::strong(), identity(ui, timeline, turn.agent).colour),
        None if is_note => (theme::body(), tokens.muted),
        None => (theme::strong(), tokens.text),
    };
    let mut indent = 0.0;
    if let Some(turn) = step.turn() {
        identity(ui, timeline, turn.agent).paint(ui, pos2(left + LINE / 2.0, y), LINE);
        indent = LINE + GAP;
    }
    let title = elided(ui, &brief.title, font, colour, room - indent);
    let is_cut = title.elided;
    paint_line(ui, pos2(left + indent, y), title);
    if has_gist {
        y += LINE;
        paint_line(ui, pos2(left, y), elided(ui, &brief.gist, theme::body(), tokens.text, right - left));
    }
    let mut x = left;
    for (tag, colour) in tags {
        let text = elided(ui, &tag, theme::caption(), colour, right - x - PAD);
        let pill = Rect::from_min_size(pos2(x, y + LINE - 8.0), vec2((text.size().x + PAD).ceil(), 18.0));
        if pill.right() <= right + 1.0 {
            ui.painter().rect_filled(pill, RADIUS, tokens.tint(colour));
            paint_line(ui, pill.left_center() + vec2(PAD / 2.0, 0.0), text);
        }
        x = pill.right() + GAP / 2.0;
    }
    let response = if is_cut { response.on_hover_text(brief.title) } else { response };
    response.clicked()
}
