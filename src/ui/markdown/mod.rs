//! Shows text that nobody vouches for: Markdown, code and plain text, all selectable. HTML stays text, no image is
//! loaded, and a link opens only on a click.

mod blocks;
pub(super) mod highlight;
mod links;
mod model;
mod parse;
mod reader;
mod source;
mod text;

use std::sync::Arc;

use egui::mutex::Mutex;
use egui::{AsIdSalt, Id, IdMap, Rangef, Rect, Ui, UiBuilder, vec2};
pub use reader::{Reader, Section};
pub use source::SourceView;
pub use text::{Needle, marking, with_file_links};

use self::highlight::Colours;
use self::model::Block;
use super::theme::{self, icon};
use super::widgets::{Button, selection_reach};
use crate::base::text::excerpt;
use crate::t;

/// How many texts stay parsed while they are out of sight.
const KEPT: usize = 128;
/// How many bytes of a text are laid out in one frame only to learn their height.
const MEASURED_PER_FRAME: usize = 6000;

/// Markdown, as wide as the space it is in. A line break stays one, as people expect in a chat.
pub fn show(ui: &mut Ui, id: impl AsIdSalt, text: &str) {
    cached(ui, ui.id().with(id), text, |text| parse::markdown(text, "\n"));
}

/// Text as it was typed.
pub fn plain(ui: &mut Ui, id: impl AsIdSalt, text: &str) {
    cached(ui, ui.id().with(id), text, parse::plain);
}

/// A block of code under its language's name. `diff` colours added and removed lines.
pub fn code(ui: &mut Ui, id: impl AsIdSalt, language: &str, text: &str) {
    cached(ui, ui.id().with(id).with(language), text, |text| parse::code(language, text));
}

/// An agent's answer: Markdown, or indented JSON if it answered by a schema.
pub fn answer(ui: &mut Ui, id: impl AsIdSalt, text: &str) {
    cached(ui, ui.id().with(id), text, |text| match serde_json::from_str(text) {
        Ok(object @ serde_json::Value::Object(_)) => parse::code("json", &format!("{object:#}")),
        _ => parse::markdown(text, "\n"),
    });
}

/// The start of a Markdown text, on one line and without its marks.
pub fn gist(text: &str) -> String {
    let blocks = parse::markdown(&text[..text.floor_char_boundary(800)], " ");
    let words = blocks.iter().map(Block::text).collect::<Vec<_>>().join(" ");
    excerpt(if words.trim().is_empty() { text } else { &words }, 240)
}

/// An icon button that copies, and shows a tick for a moment.
pub fn copy_button(ui: &mut Ui, name: impl Into<String>, text: impl FnOnce() -> String) {
    let id = ui.next_auto_id().with("copied");
    let now = ui.input(|input| input.time);
    let left = ui.data(|data| data.get_temp::<f64>(id)).map_or(0.0, |until| until - now);
    let mut button = Button::icon_only(icon::COPY, name);
    if left > 0.0 {
        button = button.icon(icon::CHECK).colour(theme::tokens(ui).done).tooltip(t!("markdown-copied"));
        ui.request_repaint_after_secs(left as f32);
    }
    if button.show(ui).clicked() {
        ui.copy_text(text());
        ui.data_mut(|data| data.insert_temp(id, now + 1.5));
    }
}

/// A block with what is known about it on screen.
struct Piece {
    block: Block,
    colours: Colours,
    /// Its height, and the width at which that was measured.
    size: Option<(f32, f32)>,
    drawn: bool,
}

#[derive(Default)]
struct Document {
    source: String,
    pieces: Vec<Piece>,
    shown_in: u64,
}

fn cached(ui: &mut Ui, id: Id, text: &str, parse: impl FnOnce(&str) -> Vec<Block>) {
    let cache = ui.data_mut(|data| data.get_temp_mut_or_default::<Arc<Mutex<IdMap<Document>>>>(Id::NULL).clone());
    let mut documents = cache.lock();
    let pass = ui.cumulative_pass_nr();
    if documents.len() > KEPT && !documents.contains_key(&id) {
        documents.retain(|_, document| document.shown_in + 2 >= pass);
    }
    let document = documents.entry(id).or_default();
    if document.source != text {
        document.replace(text, parse(text));
    }
    document.shown_in = pass;
    document.show(ui, id);
}

impl Document {
    /// Keeps what is known of the blocks that stay, as all but the last do while an answer streams.
    fn replace(&mut self, source: &str, blocks: Vec<Block>) {
        let mut old = std::mem::take(&mut self.pieces).into_iter();
        let pieces = blocks.into_iter().map(|block| match old.next() {
            Some(old) if old.block == block => Piece { block, ..old },
            Some(old) if block.continues(&old.block) => Piece { block, size: None, ..old },
            _ => Piece { block, colours: Colours::default(), size: None, drawn: false },
        });
        self.pieces = pieces.collect();
        source.clone_into(&mut self.source);
    }

    fn show(&mut self, ui: &mut Ui, id: Id) {
        let corner = ui.cursor().min;
        let width = ui.available_width();
        let view = ui.clip_rect().y_range();
        let reach = selection_reach(ui);
        let sought = text::sought(ui);
        let mut y = corner.y;
        let mut budget = MEASURED_PER_FRAME;
        for (index, piece) in self.pieces.iter_mut().enumerate() {
            let known = piece.size.filter(|(_, at)| *at == width).map(|(height, _)| height);
            let mut height = known.unwrap_or_else(|| piece.block.guess_height(width));
            let near = view.expand(if piece.drawn { reach } else { 0.0 }).intersects(Rangef::new(y, y + height));
            piece.drawn = near
                || (known.is_none() && budget > 0)
                || sought.as_ref().is_some_and(|needle| piece.block.holds(needle));
            if piece.drawn {
                budget = budget.saturating_sub(if known.is_none() { piece.block.bytes() } else { 0 });
                let place = Rect::from_min_size(egui::pos2(corner.x, y), vec2(width, height));
                let mut child = ui.new_child(UiBuilder::new().id(id.with(index)).max_rect(place));
                blocks::show(&mut child, id, &piece.block, &mut piece.colours);
                height = child.min_rect().height();
                piece.size = Some((height, width));
            } else if known.is_none() {
                ui.request_repaint();
            }
            y += height;
        }
        ui.allocate_space(vec2(width, y - corner.y));
    }
}
