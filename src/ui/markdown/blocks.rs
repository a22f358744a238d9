//! Draws one block: a paragraph, a heading, some lines of code or some rows of a table.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Align2, Color32, CornerRadius, FontId, Id, Layout, Rect, ScrollArea, Shape, Ui, UiBuilder};
use egui::{Pos2, pos2, vec2};
use pulldown_cmark::Alignment;

use super::highlight::Colours;
use super::model::{Block, Code, Kind, Marker, Rich, Table};
use super::{copy_button, text};
use crate::t;
use crate::ui::theme::{self, CARD_RADIUS, GAP, LINE, PAD, icon};
use crate::ui::widgets::{elided, paint_line};

const LIST_INDENT: f32 = 24.0;
const QUOTE_INDENT: f32 = 14.0;
const CODE_LINE: f32 = 18.0;
/// A table's column is not squeezed below this; the table scrolls instead.
const NARROW_COLUMN: f32 = 130.0;

/// Fills `ui`, which is the block's own. `document` is the ID of the text that it is part of.
pub fn show(ui: &mut Ui, document: Id, block: &Block, colours: &mut Colours) {
    let tokens = theme::tokens(ui);
    let space = ui.max_rect();
    let indent = block.quotes as f32 * QUOTE_INDENT + block.lists as f32 * LIST_INDENT;
    let corner = space.min + vec2(indent, block.gap);
    let width = (space.width() - indent).max(40.0);
    let ink = if block.quotes > 0 { tokens.muted } else { ui.visuals().text_color() };
    let mut inner = ui.new_child(UiBuilder::new().max_rect(Rect::from_min_size(corner, vec2(width, 0.0))));
    inner.spacing_mut().item_spacing.y = 0.0;
    let height = match &block.kind {
        Kind::Text(rich) => paragraph(&inner, rich, &theme::body(), ink),
        Kind::Heading(1, rich) => paragraph(&inner, rich, &theme::heading(), ink),
        Kind::Heading(2, rich) => paragraph(&inner, rich, &theme::semibold(14.5), ink),
        Kind::Heading(_, rich) => paragraph(&inner, rich, &theme::strong(), ink),
        Kind::Code(lines) => code(&mut inner, document, lines, colours),
        Kind::Table(rows) => table(&mut inner, document, rows, ink),
        Kind::Rule => {
            ui.painter().hline(inner.max_rect().x_range(), corner.y + GAP / 2.0, tokens.hairline_stroke());
            GAP
        }
    };
    for depth in 0..block.quotes {
        let bar = pos2(space.left() + depth as f32 * QUOTE_INDENT, corner.y - block.gap / 2.0);
        ui.painter().rect_filled(Rect::from_min_size(bar, vec2(2.0, height + block.gap)), 0.0, tokens.border);
    }
    let place = corner + vec2(-6.0, LINE / 2.0);
    let painter = ui.painter();
    match block.marker {
        Some(Marker::Bullet) => drop(painter.circle_filled(place - vec2(6.0, 0.0), 2.0, tokens.muted)),
        Some(Marker::Number(number)) => {
            painter.text(place, Align2::RIGHT_CENTER, format!("{number}."), theme::body(), tokens.muted);
        }
        Some(Marker::Task(done)) => {
            let (glyph, colour) = if done { (icon::CHECK_SQUARE, tokens.done) } else { (icon::SQUARE, tokens.muted) };
            painter.text(place, Align2::RIGHT_CENTER, glyph, theme::icons(15.0), colour);
        }
        None => {}
    }
    ui.expand_to_include_y(corner.y + height);
}

fn paragraph(ui: &Ui, rich: &Rich, font: &FontId, ink: Color32) -> f32 {
    let space = ui.max_rect();
    let galley = text::lay_out(ui, rich, font, ink, space.width());
    let height = galley.size().y.max(LINE);
    text::paint_rich(ui, ui.id().with("text"), space.with_max_y(space.top() + height), space.min, rich, galley);
    height
}

/// Scrolls `content` of this size sideways, in step with the other parts of its `group`.
fn sideways(ui: &mut Ui, group: Id, size: egui::Vec2, content: impl FnOnce(&Ui, Pos2)) {
    let offset = ui.data(|data| data.get_temp(group)).unwrap_or(0.0);
    let place = Rect::from_min_size(ui.cursor().min, vec2(ui.max_rect().width(), size.y));
    ui.scope_builder(UiBuilder::new().max_rect(place), |ui| {
        let output =
            ScrollArea::horizontal().auto_shrink([false, true]).horizontal_scroll_offset(offset).show(ui, |ui| {
                let (_, rect) = ui.allocate_space(size);
                content(ui, rect.min);
            });
        if output.state.offset.x != offset {
            ui.data_mut(|data| data.insert_temp(group, output.state.offset.x));
        }
    });
}

fn code(ui: &mut Ui, document: Id, code: &Code, colours: &mut Colours) -> f32 {
    let tokens = theme::tokens(ui);
    let space = ui.max_rect();
    let backdrop = ui.painter().add(Shape::Noop);
    if let Some(whole) = &code.whole {
        let head = Rect::from_min_size(space.min, vec2(space.width() - 2.0, tokens.row + 2.0));
        let label = elided(ui, &code.language, theme::caption(), tokens.muted, head.width() / 2.0);
        paint_line(ui, head.left_center() + vec2(PAD, 0.0), label);
        let end = UiBuilder::new().max_rect(head).layout(Layout::right_to_left(Align::Center));
        ui.scope_builder(end, |ui| copy_button(ui, t!("markdown-copy-code"), || whole.clone()));
    }

    let is_diff = matches!(code.language.as_str(), "diff" | "patch");
    let changed = |line: &str| match line.as_bytes() {
        [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] | [b'@', b'@', ..] => (tokens.muted, None),
        [b'+', ..] => (tokens.green, Some(tokens.diff_added)),
        [b'-', ..] => (tokens.red, Some(tokens.diff_removed)),
        _ => (tokens.text, None),
    };
    let mut job = LayoutJob::default();
    let mut append = |text: &str, colour| {
        job.append(text, 0.0, TextFormat { line_height: Some(CODE_LINE), ..TextFormat::simple(theme::code(), colour) });
    };
    if is_diff {
        code.text.split_inclusive('\n').for_each(|line| append(line, changed(line).0));
    } else {
        let mut start = 0;
        for (end, role) in colours.of(ui, &code.language, &code.text) {
            append(&code.text[start..*end], role.colour(&tokens));
            start = *end;
        }
        append(&code.text[start..], tokens.text);
    }
    let galley = ui.painter().layout_job(job);
    let widest = code.columns as f32 * ui.fonts_mut(|fonts| fonts.glyph_width(&theme::code(), '0'));
    let width = (galley.size().x.max(widest) + 2.0 * PAD).max(space.width());
    let size = vec2(width, galley.size().y + if code.is_last { PAD - 2.0 } else { 0.0 });
    let id = ui.id().with("code");
    sideways(ui, document.with(("group", code.group)), size, |ui, corner| {
        for (row, line) in galley.rows.iter().zip(code.text.lines()) {
            if is_diff && let (_, Some(fill)) = changed(line) {
                let band = Rect::from_min_size(corner + vec2(0.0, row.pos.y), vec2(width, row.height()));
                ui.painter().rect_filled(band, 0.0, fill);
            }
        }
        text::paint(ui, id, Rect::from_min_size(corner, size), corner + vec2(PAD, -1.0), galley);
    });

    let round = |rounded: bool| if rounded { CARD_RADIUS as u8 } else { 0 };
    let top = round(code.whole.is_some());
    let bottom = round(code.is_last);
    let corners = CornerRadius { nw: top, ne: top, sw: bottom, se: bottom };
    ui.painter().set(backdrop, Shape::rect_filled(space.with_max_y(ui.min_rect().bottom()), corners, tokens.card));
    ui.min_rect().height()
}

fn table(ui: &mut Ui, document: Id, table: &Table, ink: Color32) -> f32 {
    const MARGIN: egui::Vec2 = vec2(GAP + 2.0, 5.0);
    let tokens = theme::tokens(ui);
    let room = ui.max_rect().width();
    let id = ui.id();
    let natural = |text: &str| {
        let [words, code] = [theme::strong(), text::inline_code(&theme::body())]
            .map(|font| elided(ui, text, font, ink, 520.0).size().x);
        words.max(code + 2.0 * text::CODE_PADDING).ceil() + 2.0 * MARGIN.x + 2.0
    };
    let mut widths: Vec<f32> = table.columns.iter().map(|(_, longest)| natural(longest)).collect();
    let spare: f32 = widths.iter().map(|width| (width - NARROW_COLUMN).max(0.0)).sum();
    let squeeze = ((widths.iter().sum::<f32>() - room) / spare.max(1.0)).clamp(0.0, 1.0);
    widths.iter_mut().for_each(|width| *width = (*width - (*width - NARROW_COLUMN).max(0.0) * squeeze).floor());

    let lay_out = |(cell, width): (&Rich, &f32)| text::lay_out(ui, cell, &theme::body(), ink, width - 2.0 * MARGIN.x);
    let rows: Vec<Vec<_>> = table.rows.iter().map(|row| row.iter().zip(&widths).map(lay_out).collect()).collect();
    let heights: Vec<f32> =
        rows.iter().map(|row| row.iter().map(|cell| cell.size().y).fold(LINE, f32::max) + 2.0 * MARGIN.y).collect();
    let size = vec2(widths.iter().sum(), heights.iter().sum());
    sideways(ui, document.with(("group", table.group)), size, |ui, corner| {
        let mut y = corner.y;
        for (line, (galleys, height)) in rows.into_iter().zip(heights).enumerate() {
            let mut x = corner.x;
            for (column, galley) in galleys.into_iter().enumerate() {
                let cell = Rect::from_min_size(pos2(x, y), vec2(widths[column], height));
                let share = match table.columns[column].0 {
                    Alignment::Right => 1.0,
                    Alignment::Center => 0.5,
                    Alignment::Left | Alignment::None => 0.0,
                };
                let slack = (cell.width() - 2.0 * MARGIN.x - galley.size().x) * share;
                let start = cell.min + MARGIN + vec2(slack.round(), 0.0);
                text::paint_rich(ui, id.with((line, column)), cell, start, &table.rows[line][column], galley);
                x = cell.right();
            }
            y += height;
            ui.painter().hline(corner.x..=corner.x + size.x, y - 0.5, tokens.hairline_stroke());
        }
    });
    ui.min_rect().height()
}
