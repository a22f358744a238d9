//! The controls that all screens are made of.

mod button;
mod choice;
mod dialog;
mod diff;
mod feed;
mod feedback;
mod files;
mod input;
mod layout;
mod menu;
mod reorder;
mod row;
mod search;
mod state;

use std::sync::Arc;

pub use button::{Button, icon_button, key_names};
pub use choice::{segmented, select, select_box, switch, switch_row, tabs, title_box};
pub use dialog::{Answer, Dialog, confirm};
pub use diff::{DiffLayout, DiffView};
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Galley, Pos2, Response, RichText, StrokeKind, Ui};
pub use feed::{Feed, column, selection_reach};
pub use feedback::{
    Banner, Empty, activity_line, chip, error, explain, loading, meter, needs_you_strip, placeholder_rows, progress_bar,
};
pub use files::{FilePicker, PathPrompt, Pick, typed_path};
pub use input::{Field, Input, number, number_menu, slider};
pub use layout::{
    Content, card, card_frame, divider, fold, list_header, page, pane_header, section, sides, sides_with, wrapped_sides,
};
pub use menu::{MenuItem, context_menu, menu, menu_item, more_menu};
pub use reorder::reorder;
pub use row::Row;
pub use search::Search;
pub use state::{State, paint_mark, state_label, state_mark};

use super::theme;

pub fn muted(text: impl Into<String>) -> RichText {
    RichText::new(text).weak()
}

/// Small and muted.
pub fn caption(text: impl Into<String>) -> RichText {
    muted(text).font(theme::caption())
}

pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::strong())
}

pub fn heading(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::heading())
}

/// A glyph of [`theme::icon`] as a label's text.
pub fn glyph(icon: &str) -> RichText {
    RichText::new(icon).font(theme::icons(theme::ICON))
}

pub fn paint_icon(ui: &Ui, centre: Pos2, icon: &str, colour: Color32) {
    ui.painter().text(centre, Align2::CENTER_CENTER, icon, theme::icons(theme::ICON), colour);
}

/// One line of text that ends in an ellipsis if it is wider than `width`.
pub fn elided(ui: &Ui, text: &str, font: FontId, colour: Color32, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text.replace('\n', " "), font, colour);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    ui.painter().layout_job(job)
}

/// Paints text that starts at `left_centre`.
pub fn paint_line(ui: &Ui, left_centre: Pos2, galley: Arc<Galley>) {
    let top_left = left_centre - egui::vec2(0.0, galley.size().y / 2.0);
    ui.painter().galley(top_left, galley, ui.visuals().text_color());
}

/// Marks a control that has the keyboard's focus, and scrolls to it when it gets it.
pub fn focus_ring(ui: &Ui, response: &Response, radius: f32) {
    if response.has_focus() {
        ui.painter().rect_stroke(response.rect, radius, theme::tokens(ui).focus_stroke(), StrokeKind::Inside);
    }
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
}

/// Gives a control the name that screen readers say.
pub fn name(response: &Response, name: &str) {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
}

/// The parts that are not empty, with a dot between them: `Lead · Webshop`.
pub fn dotted(parts: &[&str]) -> String {
    let filled: Vec<&str> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
    filled.join(" · ")
}

pub fn texture(ctx: &egui::Context, name: &str, picture: &image::RgbaImage) -> egui::TextureHandle {
    let size = [picture.width() as usize, picture.height() as usize];
    ctx.load_texture(name, egui::ColorImage::from_rgba_unmultiplied(size, picture), egui::TextureOptions::LINEAR)
}

pub fn is_dialog_open(ctx: &egui::Context) -> bool {
    ctx.memory(|memory| memory.top_modal_layer().is_some())
}

/// For how many seconds `id` has been asked about in every frame. Zero in the first.
fn age(ctx: &egui::Context, id: egui::Id) -> f64 {
    let now = ctx.input(|input| input.time);
    let frame = ctx.cumulative_frame_nr();
    ctx.data_mut(|data| {
        let (since, seen) = data.get_temp_mut_or(id.with("age"), (now, frame));
        if *seen + 1 < frame {
            *since = now;
        }
        *seen = frame;
        now - *since
    })
}
