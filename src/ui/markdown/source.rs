//! A text file with its line numbers, opened at one of its lines.

use std::ops::Range;

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Frame, Id, Rect, ScrollArea, Ui, pos2, vec2};

use super::highlight::{Colours, Role};
use super::text;
use crate::ui::theme::{self, GAP, LINE, PAD, RADIUS};

/// A larger file is shown without colours.
const MOST_COLOURED_BYTES: usize = 300_000;
/// The rest of a longer line, as in a minified file, is left out.
const MOST_LINE_BYTES: usize = 2000;

pub struct SourceView {
    text: String,
    language: String,
    colours: Colours,
    lines: Vec<Range<usize>>,
    /// An index into `lines`.
    marked: Option<usize>,
    has_scrolled: bool,
}

impl SourceView {
    /// `line` counts from 1. If the file has become shorter than that, its last line is marked.
    pub fn new(text: String, language: String, line: Option<u32>) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let shown = line.trim_end_matches('\n');
            lines.push(start..start + shown.floor_char_boundary(MOST_LINE_BYTES));
            start += line.len();
        }
        let marked = line.and_then(|line| (line as usize).min(lines.len()).checked_sub(1));
        let language = if text.len() <= MOST_COLOURED_BYTES { language } else { String::new() };
        Self { text, language, colours: Colours::default(), lines, marked, has_scrolled: false }
    }

    /// Fills the space that is left.
    pub fn show(&mut self, ui: &mut Ui) {
        let tokens = theme::tokens(ui);
        let digit = ui.fonts_mut(|fonts| fonts.glyph_width(&theme::code(), '0'));
        let gutter = (self.lines.len().max(10).ilog10() + 1) as f32 * digit + GAP;
        let mut area = ScrollArea::both().auto_shrink(false);
        // A dialog is measured once before it is shown, and what is scrolled then does not last.
        if !self.has_scrolled {
            let top = self.marked.unwrap_or(0) as f32 * LINE - ui.available_height() / 3.0;
            area = area.scroll_offset(vec2(0.0, top.max(0.0)));
            self.has_scrolled = !ui.is_sizing_pass();
        }
        Frame::new().fill(tokens.card).corner_radius(RADIUS).inner_margin(GAP / 2.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            area.show_rows(ui, LINE, self.lines.len(), |ui, shown| {
                for index in shown {
                    let job = self.job(ui, index);
                    let galley = ui.painter().layout_job(job);
                    let width = ui.available_width().max(gutter + PAD + galley.size().x);
                    let (_, rect) = ui.allocate_space(vec2(width, LINE));
                    if self.marked == Some(index) {
                        let across = Rect::from_x_y_ranges(ui.clip_rect().x_range(), rect.y_range());
                        ui.painter().rect_filled(across, 0.0, tokens.selection);
                    }
                    let place = pos2(rect.left() + gutter, rect.center().y);
                    ui.painter().text(place, Align2::RIGHT_CENTER, index + 1, theme::code(), tokens.muted);
                    let words = rect.with_min_x(rect.left() + gutter + PAD);
                    text::paint(ui, Id::new(("source line", index)), words, words.min, galley);
                }
            });
        });
    }

    fn job(&mut self, ui: &Ui, index: usize) -> LayoutJob {
        let tokens = theme::tokens(ui);
        let line = self.lines[index].clone();
        let spans = self.colours.of(ui, &self.language, &self.text);
        let first = spans.partition_point(|(end, _)| *end <= line.start);
        let mut job = LayoutJob::default();
        let mut start = line.start;
        for (end, role) in spans[first..].iter().copied().chain([(line.end, Role::Plain)]) {
            let end = end.min(line.end);
            let format =
                TextFormat { line_height: Some(LINE), ..TextFormat::simple(theme::code(), role.colour(&tokens)) };
            job.append(&self.text[start..end], 0.0, format);
            start = end;
            if start == line.end {
                break;
            }
        }
        job
    }
}
