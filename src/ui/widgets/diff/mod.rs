//! One file's diff, unified or side by side. Long lines wrap, and only the rows in view are laid out.

mod rows;

use std::collections::BTreeSet;
use std::ops::Range;

use egui::text::{LayoutJob, TextFormat};
use egui::{
    Align2, Color32, CursorIcon, Label, Rect, Response, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, WidgetType, pos2,
    vec2,
};

use self::rows::DiffRow;
use super::{elided, focus_ring, paint_icon, paint_line};
use crate::files::{DiffLine, LineKind};
use crate::model::comments::{LineComment, LinePlace};
use crate::t;
use crate::ui::markdown::highlight::{Colours, Role};
use crate::ui::theme::{self, GAP, ICON, icon};

const LINE_HEIGHT: f32 = 18.0;

/// For the plus or minus between a line's numbers and its text.
const SIGN_WIDTH: f32 = 22.0;

/// The height of a fold or a comment.
const BAR_HEIGHT: f32 = 26.0;

/// A longer line, as in a minified file, is cut off.
const LONGEST_LINE_BYTES: usize = 4000;

/// A larger file would keep the highlighter from all other code for seconds.
const MOST_HIGHLIGHTED_BYTES: usize = 300_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DiffLayout {
    #[default]
    Unified,
    SideBySide,
}

pub struct DiffView {
    lines: Vec<DiffLine>,
    language: String,
    old: Side,
    new: Side,
    /// Where each line starts in the text of its side.
    offsets: Vec<usize>,
    /// How many columns each line takes.
    widths: Vec<usize>,
    counterparts: Vec<Option<usize>>,
    unfolded: BTreeSet<usize>,
    rows: Vec<DiffRow>,
    /// The top of each row, and the bottom of the last.
    tops: Vec<f32>,
    arranged_for: Option<(Metrics, Vec<LinePlace>)>,
}

/// The whole file before or after, which the highlighter needs.
#[derive(Default)]
struct Side {
    text: String,
    colours: Colours,
}

#[derive(Clone, Copy, PartialEq)]
struct Metrics {
    layout: DiffLayout,
    character_width: f32,
    number_width: f32,
    columns: usize,
}

impl LinePlace {
    fn of(line: &DiffLine) -> Self {
        line.new_number.map_or(Self::Removed(line.old_number.unwrap_or_default()), Self::Present)
    }

    pub fn title(self) -> String {
        match self {
            Self::Removed(number) => t!("diff-comment-on-removed", line = number.to_string()),
            Self::Present(number) => t!("diff-comment-on", line = number.to_string()),
        }
    }
}

impl DiffView {
    /// `lines` are all lines of the file at `path`, whose ending names the language.
    pub fn new(path: &str, lines: Vec<DiffLine>) -> Self {
        let mut old = Side::default();
        let mut new = Side::default();
        let mut offsets = Vec::new();
        for line in &lines {
            offsets.push(if line.kind == LineKind::Removed { old.text.len() } else { new.text.len() });
            if line.kind != LineKind::Added {
                old.text.push_str(&line.text);
            }
            if line.kind != LineKind::Removed {
                new.text.push_str(&line.text);
            }
        }
        let is_small = old.text.len().max(new.text.len()) <= MOST_HIGHLIGHTED_BYTES;
        let language = if is_small { path.rsplit(['.', '/']).next().unwrap_or_default() } else { "" };
        Self {
            language: language.to_owned(),
            old,
            new,
            offsets,
            widths: lines.iter().map(columns_of).collect(),
            counterparts: rows::counterparts(&lines),
            lines,
            unfolded: BTreeSet::new(),
            rows: Vec::new(),
            tops: Vec::new(),
            arranged_for: None,
        }
    }

    /// Fills the space that is left. With `comments`, lines take comments: it gives the one that the user wants to
    /// write or edit.
    pub fn show(&mut self, ui: &mut Ui, layout: DiffLayout, comments: Option<&[LineComment]>) -> Option<LineComment> {
        let mut wanted = None;
        ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, viewport| {
            let metrics = self.metrics(ui, layout);
            self.arrange(metrics, comments.unwrap_or_default());
            let size = vec2(ui.available_width(), self.tops[self.rows.len()]);
            let (_, whole) = ui.allocate_space(size);
            let first = self.tops.partition_point(|top| *top <= viewport.top()).saturating_sub(1);
            let end = self.tops.partition_point(|top| *top < viewport.bottom()).min(self.rows.len());
            for row in first..end {
                let heights = whole.top() + self.tops[row]..=whole.top() + self.tops[row + 1];
                let rect = Rect::from_x_y_ranges(whole.x_range(), heights);
                let clicked = self.row(ui, rect, self.rows[row].clone(), metrics, comments);
                wanted = wanted.take().or(clicked);
            }
        });
        wanted
    }

    fn metrics(&self, ui: &Ui, layout: DiffLayout) -> Metrics {
        let character_width = ui.fonts_mut(|fonts| fonts.glyph_width(&theme::code(), '0')).max(1.0);
        let digits = self.lines.len().max(100).ilog10() + 1;
        let number_width = digits as f32 * character_width + GAP;
        let room = match layout {
            DiffLayout::Unified => ui.available_width() - 2.0 * number_width,
            DiffLayout::SideBySide => ui.available_width() / 2.0 - number_width,
        };
        let columns = ((room - SIGN_WIDTH - GAP) / character_width).max(8.0) as usize;
        Metrics { layout, character_width, number_width, columns }
    }

    fn arrange(&mut self, metrics: Metrics, comments: &[LineComment]) {
        let wanted = Some((metrics, comments.iter().map(|comment| comment.place).collect()));
        if self.arranged_for == wanted {
            return;
        }
        self.arranged_for = wanted;
        self.rows = rows::arrange(&self.lines, metrics.layout, &self.unfolded, comments);
        let height_of = |line: usize| self.widths[line].div_ceil(metrics.columns).max(1) as f32 * LINE_HEIGHT;
        let mut top = 0.0;
        let mut tops = vec![top];
        for row in &self.rows {
            top += match row {
                DiffRow::Line(line) => height_of(*line),
                DiffRow::Pair { old, new } => old.map_or(0.0, height_of).max(new.map_or(0.0, height_of)),
                DiffRow::Folded(_) | DiffRow::Comment(_) => BAR_HEIGHT,
            };
            tops.push(top);
        }
        self.tops = tops;
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        row: DiffRow,
        metrics: Metrics,
        comments: Option<&[LineComment]>,
    ) -> Option<LineComment> {
        let tokens = theme::tokens(ui);
        let cells = match row {
            DiffRow::Folded(lines) => {
                let text = t!("diff-unfold", count = lines.len());
                if bar(ui, rect, ("fold", lines.start), icon::ARROWS_OUT_LINE_VERTICAL, &text, tokens.muted).clicked() {
                    self.unfolded.insert(lines.start);
                    self.arranged_for = None;
                    ui.request_repaint();
                }
                return None;
            }
            DiffRow::Comment(index) => {
                let comment = &comments?[index];
                let response = bar(ui, rect, ("comment", index), icon::CHAT_TEXT, &comment.text, tokens.accent);
                return response.on_hover_text(&comment.text).clicked().then(|| comment.clone());
            }
            DiffRow::Line(line) => vec![(rect, line, vec![self.lines[line].old_number, self.lines[line].new_number])],
            DiffRow::Pair { old, new } => {
                ui.painter().rect_filled(rect, 0.0, tokens.panel);
                ui.painter().vline(rect.center().x, rect.y_range(), tokens.hairline_stroke());
                let (left, right) = rect.split_left_right_at_fraction(0.5);
                let old =
                    old.map(|line| (left.with_max_x(left.right() - 1.0), line, vec![self.lines[line].old_number]));
                let new =
                    new.map(|line| (right.with_min_x(right.left() + 1.0), line, vec![self.lines[line].new_number]));
                old.into_iter().chain(new).collect()
            }
        };
        let mut wanted = None;
        for (side, (cell, index, numbers)) in cells.into_iter().enumerate() {
            let mut ui = ui.new_child(UiBuilder::new().id(ui.id().with((index, side))).max_rect(cell));
            let gutter = self.cell(&mut ui, cell, index, &numbers, metrics);
            let line = &self.lines[index];
            let place = LinePlace::of(line);
            if let Some(comments) = comments
                && comment_button(&ui, cell, gutter, place).clicked()
            {
                let new = || LineComment { place, quoted: shown_text(line).to_owned(), text: String::new() };
                wanted = Some(comments.iter().find(|comment| comment.place == place).cloned().unwrap_or_else(new));
            }
        }
        wanted
    }

    /// Draws one line, and gives the place of its numbers.
    fn cell(&mut self, ui: &mut Ui, cell: Rect, index: usize, numbers: &[Option<u32>], metrics: Metrics) -> Rect {
        let tokens = theme::tokens(ui);
        let (fill, sign, ink) = match self.lines[index].kind {
            LineKind::Unchanged => (tokens.background, "", tokens.muted),
            LineKind::Added => (tokens.diff_added, "+", tokens.green),
            LineKind::Removed => (tokens.diff_removed, "−", tokens.red),
        };
        ui.painter().rect_filled(cell, 0.0, fill);
        let middle = cell.top() + LINE_HEIGHT / 2.0;
        let mut x = cell.left();
        for number in numbers {
            x += metrics.number_width;
            if let Some(number) = number {
                ui.painter().text(pos2(x - 2.0, middle), Align2::RIGHT_CENTER, number, theme::code(), tokens.muted);
            }
        }
        ui.painter().text(pos2(x + SIGN_WIDTH / 2.0, middle), Align2::CENTER_CENTER, sign, theme::code(), ink);

        let mut job = self.coloured(ui, index, ink.gamma_multiply(0.22));
        job.wrap.max_width = (metrics.columns as f32 + 0.5) * metrics.character_width;
        job.wrap.break_anywhere = true;
        let galley = ui.painter().layout_job(job);
        let (gutter, text) = cell.split_left_right_at_x(x + SIGN_WIDTH);
        ui.new_child(UiBuilder::new().max_rect(text)).add(Label::new(galley).selectable(true));
        gutter
    }

    fn coloured(&mut self, ui: &Ui, index: usize, mark: Color32) -> LayoutJob {
        let tokens = theme::tokens(ui);
        let line = &self.lines[index];
        let text = shown_text(line);
        let marked: Range<usize> =
            self.counterparts[index].map_or(0..0, |other| rows::differing_words(text, shown_text(&self.lines[other])));
        let side = if line.kind == LineKind::Removed { &mut self.old } else { &mut self.new };
        let spans = side.colours.of(ui, &self.language, &side.text);
        let offset = self.offsets[index];
        let format = |color, background| TextFormat {
            line_height: Some(LINE_HEIGHT),
            valign: egui::Align::Center,
            background,
            ..TextFormat::simple(theme::code(), color)
        };
        let mut job = LayoutJob::default();
        let mut start = 0;
        while start < text.len() {
            let span = spans.get(spans.partition_point(|(end, _)| *end <= offset + start));
            let (span_end, role) = span.map_or((text.len(), Role::Plain), |(end, role)| (end - offset, *role));
            let edges = [span_end, marked.start, marked.end].into_iter().filter(|edge| *edge > start);
            let end = edges.fold(text.len(), usize::min);
            let background = if marked.contains(&start) { mark } else { Color32::TRANSPARENT };
            job.append(&text[start..end], 0.0, format(role.colour(&tokens), background));
            start = end;
        }
        job.append(ending(line), 0.0, format(tokens.muted, Color32::TRANSPARENT));
        job
    }
}

fn shown_text(line: &DiffLine) -> &str {
    line.text[..line.text.floor_char_boundary(LONGEST_LINE_BYTES)].trim_end_matches(['\r', '\n'])
}

/// Shows what could not be seen otherwise: that a line is cut off, or that a changed line has no line end.
fn ending(line: &DiffLine) -> &'static str {
    if line.text.len() > LONGEST_LINE_BYTES {
        " …"
    } else if line.kind != LineKind::Unchanged && !line.text.ends_with('\n') {
        " ¬"
    } else {
        ""
    }
}

fn columns_of(line: &DiffLine) -> usize {
    let width = |character: char| match character {
        '\t' => 4,
        // East Asian scripts and emoji.
        '\u{2e80}'.. => 2,
        _ => 1,
    };
    shown_text(line).chars().chain(ending(line).chars()).map(width).sum()
}

fn clickable(ui: &Ui, rect: Rect, id: egui::Id, name: impl Fn() -> String) -> Response {
    let response = ui.interact(rect, id, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, name()));
    focus_ring(ui, &response, 0.0);
    response.on_hover_cursor(CursorIcon::PointingHand)
}

fn bar(ui: &Ui, rect: Rect, id: (&str, usize), glyph: &str, text: &str, ink: Color32) -> Response {
    let tokens = theme::tokens(ui);
    ui.painter().rect_filled(rect, 0.0, if ui.rect_contains_pointer(rect) { tokens.hover } else { tokens.card });
    paint_icon(ui, rect.left_center() + vec2(GAP + ICON / 2.0, 0.0), glyph, ink);
    let left = 2.0 * GAP + ICON;
    paint_line(
        ui,
        rect.left_center() + vec2(left, 0.0),
        elided(ui, text, theme::body(), ink, rect.width() - left - GAP),
    );
    clickable(ui, rect, ui.id().with(id), || text.to_owned())
}

/// The line's numbers, which show a speech bubble while the pointer is on the line.
fn comment_button(ui: &Ui, cell: Rect, gutter: Rect, place: LinePlace) -> Response {
    if ui.rect_contains_pointer(cell) {
        let tokens = theme::tokens(ui);
        let square = Rect::from_min_size(gutter.min, vec2(LINE_HEIGHT + 2.0, LINE_HEIGHT));
        ui.painter().rect_filled(square, theme::RADIUS, tokens.accent);
        paint_icon(ui, square.center(), icon::CHAT_TEXT, tokens.on_accent);
    }
    clickable(ui, gutter, ui.id().with("comment"), || place.title())
}
