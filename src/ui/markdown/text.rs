//! Paints one run of selectable text, with its inline code, its links and the marks of a search.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{LayoutJob, TextFormat};
use egui::text_selection::LabelSelectionState;
use egui::{Color32, CursorIcon, FontId, Galley, Id, OpenUrl, Pos2, Rect, Sense, Stroke, Ui};
use egui::{WidgetInfo, WidgetType, vec2};

use super::model::Rich;
use crate::runtime::chats::FileLink;
use crate::t;
use crate::ui::theme::colour::mix;
use crate::ui::theme::{self, LINE, RADIUS};
use crate::ui::widgets::{caption, focus_ring};

/// egui sets text at the top of its line. This much lower it is in the middle.
const DROP: f32 = 2.0;
pub(super) const CODE_PADDING: f32 = 3.0;

/// Words to look for, in any letter case.
#[derive(Clone, Default, PartialEq)]
pub struct Needle(Arc<str>);

/// Lower case, with one letter for each letter.
fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(|character| character.to_lowercase().next().unwrap_or(character)).collect()
}

impl Needle {
    pub fn new(words: &str) -> Self {
        Self(lower(words.trim()).into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.is_empty() && lower(text).contains(&*self.0)
    }

    /// Counted in letters.
    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let text = lower(text);
        let length = self.0.chars().count();
        let mut places = Vec::new();
        let mut counted_bytes = 0;
        let mut letters_before = 0;
        for (start, _) in text.match_indices(&*self.0) {
            letters_before += text[counted_bytes..start].chars().count();
            counted_bytes = start;
            places.push(letters_before..letters_before + length);
        }
        places
    }
}

#[derive(Clone)]
struct Marks {
    needle: Needle,
    /// The first mark is asked for, even if it is out of sight.
    wanted: bool,
    first: Option<Rect>,
}

/// Marks the needle in all text that `content` shows. With `reveal` it scrolls to the first mark.
pub fn marking(ui: &mut Ui, needle: &Needle, reveal: bool, content: impl FnOnce(&mut Ui)) {
    if needle.is_empty() {
        return content(ui);
    }
    ui.data_mut(|data| data.insert_temp(Id::NULL, Marks { needle: needle.clone(), wanted: reveal, first: None }));
    content(ui);
    let first = marks(ui).and_then(|marks| marks.first);
    ui.data_mut(|data| data.remove::<Marks>(Id::NULL));
    if let Some(first) = first {
        ui.scroll_to_rect(first, Some(egui::Align::Center));
    }
}

fn marks(ui: &Ui) -> Option<Marks> {
    ui.data(|data| data.get_temp(Id::NULL))
}

/// The needle, while its first mark is still looked for.
pub(super) fn sought(ui: &Ui) -> Option<Needle> {
    marks(ui).filter(|marks| marks.wanted).map(|marks| marks.needle)
}

/// The font for code within text in this font.
pub(super) fn inline_code(font: &FontId) -> FontId {
    FontId::monospace(font.size - 0.5)
}

pub(super) fn lay_out(ui: &Ui, rich: &Rich, font: &FontId, ink: Color32, width: f32) -> Arc<Galley> {
    let accent = theme::tokens(ui).accent;
    let mut job = LayoutJob::default();
    job.wrap.max_width = width;
    let mut after_code = None;
    for (range, style) in &rich.spans {
        let color = if style.link.is_some() { accent } else { ink };
        let font_id = match (style.code, style.strong) {
            (true, _) => inline_code(font),
            (false, true) => theme::semibold(font.size),
            (false, false) => font.clone(),
        };
        let strikethrough = if style.struck { Stroke::new(1.0, color) } else { Stroke::NONE };
        let italics = style.italic;
        let line_height = Some(LINE);
        let format = TextFormat { font_id, color, italics, strikethrough, line_height, ..TextFormat::default() };
        let padding = if after_code.replace(style.code) == Some(!style.code) { CODE_PADDING } else { 0.0 };
        job.append(&rich.text[range.clone()], padding, format);
    }
    ui.painter().layout_job(job)
}

/// Where these letters are: one rectangle for each line.
fn boxes(galley: &Galley, corner: Pos2, characters: &Range<usize>) -> Vec<Rect> {
    let mut start = 0;
    let mut boxes = Vec::new();
    for row in &galley.rows {
        let end = start + row.glyphs.len();
        if characters.start.max(start) < characters.end.min(end) {
            let first = &row.glyphs[characters.start.max(start) - start];
            let last = &row.glyphs[characters.end.min(end) - start - 1];
            let rect = Rect::from_x_y_ranges(row.pos.x + first.pos.x..=row.pos.x + last.max_x(), row.rect().y_range());
            boxes.push(rect.translate(corner.to_vec2()).shrink2(vec2(0.0, 1.0)));
        }
        start = end + usize::from(row.ends_with_newline);
    }
    boxes
}

/// Paints `galley`, which [`lay_out`] made of `rich`. `area` is where a selection can begin.
pub(super) fn paint_rich(ui: &Ui, id: Id, area: Rect, corner: Pos2, rich: &Rich, galley: Arc<Galley>) {
    let tokens = theme::tokens(ui);
    let mut start = 0;
    let mut links = Vec::new();
    for (range, style) in &rich.spans {
        let characters = start..start + rich.text[range.clone()].chars().count();
        start = characters.end;
        if style.code {
            for rect in boxes(&galley, corner, &characters) {
                ui.painter().rect_filled(rect.expand2(vec2(CODE_PADDING, 0.0)), RADIUS, tokens.hover);
            }
        }
        if let Some(target) = &style.link {
            let label = &rich.text[range.clone()];
            links.extend(boxes(&galley, corner, &characters).into_iter().map(|rect| (rect, label, target)));
        }
    }
    paint(ui, id, area, corner, galley);
    for (index, (rect, label, target)) in links.into_iter().enumerate() {
        link(ui, id.with(index), rect, label, target);
    }
}

pub(super) fn paint(ui: &Ui, id: Id, area: Rect, corner: Pos2, galley: Arc<Galley>) {
    let tokens = theme::tokens(ui);
    if let Some(marks) = marks(ui) {
        let places = marks.needle.places(galley.text());
        let found: Vec<Rect> = places.iter().flat_map(|characters| boxes(&galley, corner, characters)).collect();
        for rect in &found {
            ui.painter().rect_filled(*rect, 2.0, mix(tokens.background, tokens.amber, 0.35));
        }
        if marks.wanted && !found.is_empty() {
            ui.data_mut(|data| data.insert_temp(Id::NULL, Marks { wanted: false, first: Some(found[0]), ..marks }));
        }
    }
    let response = ui.interact(area, id, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, galley.text()));
    let corner = corner + vec2(0.0, DROP);
    LabelSelectionState::label_text_selection(ui, &response, corner, galley, tokens.text, Stroke::NONE);
}

/// The link to a file that has been clicked within [`with_file_links`].
#[derive(Clone, Default)]
struct ClickedFile(Option<FileLink>);

/// Lets the links to files in `content` be followed. Gives the one that was clicked.
pub fn with_file_links(ui: &mut Ui, content: impl FnOnce(&mut Ui)) -> Option<FileLink> {
    ui.data_mut(|data| data.insert_temp(Id::NULL, ClickedFile(None)));
    content(ui);
    ui.data_mut(|data| data.remove_temp::<ClickedFile>(Id::NULL))?.0
}

/// Only a web address is given to the system, which could start a program for any other. Those are copied, unless they
/// name a file and the caller reads files.
fn link(ui: &Ui, id: Id, rect: Rect, label: &str, target: &str) {
    let scheme = target.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    let is_web = matches!(scheme.as_deref(), Some("http" | "https"));
    let file = ui.data(|data| data.get_temp::<ClickedFile>(Id::NULL)).and_then(|_| FileLink::parse(target));
    let response = ui.interact(rect, id, Sense::click()).on_hover_cursor(CursorIcon::PointingHand);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Link, true, label));
    if response.hovered() {
        ui.painter().hline(rect.x_range(), rect.bottom() - 1.0, Stroke::new(1.0, theme::tokens(ui).accent));
    }
    focus_ring(ui, &response, 2.0);
    match (response.clicked(), is_web) {
        (true, true) => ui.open_url(OpenUrl::new_tab(target)),
        (true, false) if file.is_some() => {
            ui.data_mut(|data| {
                data.insert_temp(Id::NULL, ClickedFile(file.clone()));
            });
        }
        (true, false) => ui.copy_text(target.to_owned()),
        (false, _) => {}
    }
    let explain = |ui: &mut Ui| {
        ui.set_max_width(ui.spacing().tooltip_width);
        ui.label(crate::base::text::excerpt(target, 400));
        ui.label(caption(match (is_web, &file) {
            (true, _) => t!("markdown-link-opens"),
            (false, Some(_)) => t!("file-link-help"),
            (false, None) => t!("markdown-link-copies"),
        }));
    };
    if response.has_focus() { response.show_tooltip_ui(explain) } else { drop(response.on_hover_ui(explain)) }
}
