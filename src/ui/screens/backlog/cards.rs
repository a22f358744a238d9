//! Draws a column's cards. Only those in view are laid out.

use std::ops::RangeInclusive;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, Rect, Response, ScrollArea, Sense, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, vec2};

use crate::base::RunId;
use crate::model::files::ChangeState;
use crate::runtime::backlog::{Card, Column, Evidence};
use crate::ui::Cx;
use crate::ui::theme::{self, CARD_RADIUS, Tokens, icon};
use crate::ui::widgets::{State, elided, paint_line};
use crate::{i18n, t};

const MARGIN: f32 = 10.0;
const ROW: f32 = 18.0;
const ICON_WIDTH: f32 = 18.0;
pub(super) const AROUND_CARDS: f32 = 6.0;

/// A card has as many lines side by side as it has room for at this width.
const LINE_WIDTH: f32 = 210.0;

/// The mean width of a title's characters lies in this range. So most cards' heights need no title laid out.
const CHARACTER_WIDTHS: RangeInclusive<f32> = 5.8..=7.2;

/// Further down a column no title is laid out for its height, since that is done in every frame.
const MEASURED_TITLES: usize = 50;

pub(super) fn column_name(column: Column) -> String {
    match column {
        Column::Queued => t!("backlog-queued"),
        Column::Working => t!("backlog-working"),
        Column::NeedsYou => t!("backlog-needs-you"),
        Column::Ready => t!("backlog-ready"),
        Column::Done => t!("backlog-done"),
    }
}

pub(super) fn column_state(column: Column, cards: &[Card]) -> State {
    match column {
        _ if cards.is_empty() => State::Idle,
        Column::Queued => State::Queued,
        Column::Working => State::Running,
        Column::NeedsYou => State::NeedsYou,
        Column::Ready => State::Done,
        Column::Done => State::Idle,
    }
}

/// A line below a card's title.
#[derive(Clone, Copy)]
enum Line {
    Project,
    Status,
    Evidence,
    Size,
    Cost,
    Collisions,
}

pub(super) struct List<'a, 'b> {
    pub cards: &'a [Card],
    pub selected: Option<&'b RunId>,
    /// Brings the selected card into view.
    pub scrolls: bool,
    pub names_project: bool,
}

impl<'a> List<'a, '_> {
    /// Returns the card that was clicked.
    pub fn show(&self, ui: &mut Ui, cx: &Cx<'_>) -> Option<(&'a Card, Response)> {
        let mut clicked = None;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let width = ui.available_width() - AROUND_CARDS;
            let corner = ui.cursor().min;
            let mut top = 0.0;
            for (place, card) in self.cards.iter().enumerate() {
                let title_rows = title_rows(ui, card, place, width);
                let rows = title_rows + self.lines(card).count().div_ceil(lines_per_row(width));
                let size = vec2(width, rows as f32 * ROW + 2.0 * MARGIN - 2.0);
                let rect = Rect::from_min_size(corner + vec2(0.0, top), size);
                top += size.y + AROUND_CARDS;
                if self.scrolls && self.selected == Some(&card.run) {
                    ui.scroll_to_rect(rect, None);
                }
                if ui.is_rect_visible(rect) {
                    let response = self.card(ui, cx, card, rect, title_rows);
                    if response.clicked() {
                        clicked = Some((card, response));
                    }
                }
            }
            ui.allocate_space(vec2(width, (top - AROUND_CARDS).max(0.0)));
        });
        clicked
    }

    fn lines(&self, card: &Card) -> impl Iterator<Item = Line> {
        let lines = [
            (Line::Project, self.names_project),
            (Line::Status, card.status.is_some()),
            // What passed by itself says nothing for a change that was set aside.
            (Line::Evidence, card.facts.is_some() && card.is_decidable() && card.column != Column::NeedsYou),
            (Line::Size, card.facts.as_ref().is_some_and(|facts| facts.files > 0)),
            (Line::Cost, card.spent.tokens > 0),
            (Line::Collisions, !card.collides_with.is_empty()),
        ];
        lines.into_iter().filter(|(_, is_shown)| *is_shown).map(|(line, _)| line)
    }

    fn card(&self, ui: &Ui, cx: &Cx<'_>, card: &Card, rect: Rect, max_rows: usize) -> Response {
        let tokens = theme::tokens(ui);
        let is_selected = self.selected == Some(&card.run);
        // The arrow keys move between cards, so Tab passes them by.
        let response = ui.interact(rect, ui.id().with(&card.run), Sense::CLICK);
        response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, is_selected, &card.title));
        let fill = if is_selected { tokens.selection } else { tokens.sheet_on_panel() };
        let stroke = match (is_selected, response.hovered()) {
            (true, _) => Stroke::new(1.5, tokens.accent),
            (false, true) => Stroke::new(1.0, tokens.outline),
            (false, false) => tokens.hairline_stroke(),
        };
        ui.painter().rect(rect, CARD_RADIUS, fill, stroke, StrokeKind::Inside);

        let inner = rect.shrink(MARGIN);
        let colour = if card.column == Column::Done { tokens.muted } else { tokens.text };
        let mut title = LayoutJob::simple(card.title.clone(), theme::body(), colour, inner.width());
        title.wrap = TextWrapping { max_width: inner.width(), max_rows, ..TextWrapping::default() };
        ui.painter().galley(inner.min, ui.painter().layout_job(title), colour);

        let per_row = lines_per_row(rect.width());
        let size = vec2((inner.width() / per_row as f32).floor(), ROW);
        for (index, line) in self.lines(card).enumerate() {
            let (glyph, text, colour) = line_face(line, card, cx, &tokens);
            let place = vec2((index % per_row) as f32, (max_rows + index / per_row) as f32);
            let row = Rect::from_min_size(inner.min + place * size, size);
            ui.painter().text(row.left_center(), Align2::LEFT_CENTER, glyph, theme::icons(13.0), colour);
            let galley = elided(ui, &text, theme::caption(), colour, row.width() - ICON_WIDTH);
            paint_line(ui, row.left_center() + vec2(ICON_WIDTH, 0.0), galley);
            let label = ui.interact(row, response.id.with(index), Sense::empty());
            label.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &text));
        }
        response
    }
}

fn lines_per_row(width: f32) -> usize {
    ((width / LINE_WIDTH) as usize).max(1)
}

fn title_rows(ui: &Ui, card: &Card, place: usize, width: f32) -> usize {
    let room = width - 2.0 * MARGIN;
    let room_for_each = room / card.title.len().max(1) as f32;
    let fits = if place < MEASURED_TITLES && CHARACTER_WIDTHS.contains(&room_for_each) {
        !elided(ui, &card.title, theme::body(), Color32::PLACEHOLDER, room).elided
    } else {
        room_for_each > *CHARACTER_WIDTHS.end()
    };
    if fits { 1 } else { 2 }
}

fn line_face(line: Line, card: &Card, cx: &Cx<'_>, tokens: &Tokens) -> (&'static str, String, Color32) {
    match (line, &card.facts) {
        (Line::Project, _) => {
            let name = cx.view.projects.get(&card.project).map(|known| known.project.name.clone());
            (icon::FOLDER, name.unwrap_or_default(), tokens.muted)
        }
        (Line::Status, _) => {
            let (glyph, colour) = status_face(card, tokens);
            (glyph, card.status.as_ref().map(ToString::to_string).unwrap_or_default(), colour)
        }
        (Line::Evidence, Some(facts)) => evidence_face(&facts.evidence, tokens),
        (Line::Size, Some(facts)) => {
            let text =
                t!("backlog-size", files = facts.files, added = facts.lines.added, removed = facts.lines.removed);
            (icon::GIT_DIFF, text, tokens.muted)
        }
        (Line::Evidence | Line::Size, None) => ("", String::new(), tokens.muted),
        (Line::Cost, _) => {
            let text = t!("backlog-cost", tokens = card.spent.tokens, time = i18n::elapsed(card.spent.millis));
            (icon::COINS, text, tokens.muted)
        }
        (Line::Collisions, _) => {
            let text = match &card.collides_with[..] {
                [only] => t!("backlog-collides-with", tasks = only),
                several => t!("backlog-collides", count = several.len()),
            };
            (icon::ARROWS_IN_LINE_HORIZONTAL, text, tokens.orange)
        }
    }
}

fn status_face(card: &Card, tokens: &Tokens) -> (&'static str, Color32) {
    let has_finished = card.end.is_some_and(|end| end.is_finished());
    match card.column {
        Column::Queued => (icon::GIT_BRANCH, tokens.muted),
        Column::Working => (icon::PLAY_CIRCLE, tokens.running),
        Column::NeedsYou => (icon::WARNING_CIRCLE, tokens.needs_you),
        Column::Ready => (icon::STOP_CIRCLE, tokens.needs_you),
        Column::Done => match card.change {
            ChangeState::Accepted if card.is_isolated || has_finished => (icon::CHECK, tokens.done),
            ChangeState::Discarded => (icon::X, tokens.muted),
            _ => (icon::MINUS, tokens.muted),
        },
    }
}

fn evidence_face(evidence: &Evidence, tokens: &Tokens) -> (&'static str, String, Color32) {
    match evidence {
        Evidence::Passes => (icon::SEAL_CHECK, t!("backlog-passes"), tokens.done),
        Evidence::CheckFailed => (icon::X_CIRCLE, t!("backlog-check-failed"), tokens.failed),
        Evidence::Flagged(count) => (icon::FLAG, t!("backlog-flagged", count = *count), tokens.needs_you),
        Evidence::Unfinished => (icon::CIRCLE_HALF, t!("backlog-unfinished"), tokens.muted),
        Evidence::Unchecked => (icon::QUESTION, t!("backlog-unchecked"), tokens.muted),
        Evidence::Unreadable(error) => (icon::WARNING, error.to_string(), tokens.failed),
    }
}
