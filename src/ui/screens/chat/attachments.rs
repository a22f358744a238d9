//! Shows an attachment: an image as a small picture, and any other file by its name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use egui::{ColorImage, Context, Id, Image, Rect, Sense, StrokeKind, TextureHandle, TextureOptions, Ui, Vec2};
use egui::{WidgetInfo, WidgetType, pos2, vec2};

use crate::model::chat::Attachment;
use crate::ui::theme::{self, GAP, ICON, RADIUS, icon};
use crate::ui::widgets::{caption, elided, paint_icon, paint_line};

const SIDE: f32 = 48.0;
/// The longer side of the picture that a tooltip shows, in pixels.
const PREVIEW: u32 = 320;
const KEPT_PICTURES: usize = 24;

/// Each with the pass in which it was last shown. A picture that is still loading, or cannot be, stays unset.
type Pictures = HashMap<PathBuf, (Arc<OnceLock<TextureHandle>>, u64)>;

fn picture(ctx: &Context, path: &Path) -> Option<TextureHandle> {
    let pass = ctx.cumulative_pass_nr();
    let (slot, is_new) = ctx.data_mut(|data| {
        let pictures = data.get_temp_mut_or_default::<Pictures>(Id::NULL);
        let is_new = !pictures.contains_key(path);
        if is_new && pictures.len() >= KEPT_PICTURES {
            pictures.retain(|_, (_, shown)| *shown + 2 >= pass);
        }
        let (slot, shown) = pictures.entry(path.to_owned()).or_default();
        *shown = pass;
        (slot.clone(), is_new)
    });
    if is_new {
        let ctx = ctx.clone();
        let path = path.to_owned();
        let slot = slot.clone();
        std::thread::spawn(move || {
            let full = image::ImageReader::open(path).ok()?.with_guessed_format().ok()?.decode().ok()?;
            let small = full.thumbnail(PREVIEW.min(full.width()), PREVIEW.min(full.height())).into_rgba8();
            let pixels = ColorImage::from_rgba_unmultiplied([small.width() as usize, small.height() as usize], &small);
            slot.set(ctx.load_texture("attachment", pixels, TextureOptions::LINEAR)).ok()?;
            ctx.request_repaint();
            Some(())
        });
    }
    slot.get().cloned()
}

pub fn name(attachment: &Attachment) -> String {
    attachment.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn show(ui: &mut Ui, attachment: &Attachment) {
    let tokens = theme::tokens(ui);
    let name = name(attachment);
    let is_image = matches!(attachment, Attachment::Image(_));
    let label = elided(ui, &name, theme::body(), tokens.text, 180.0);
    let size = vec2(if is_image { SIDE } else { SIDE + label.size().x }, SIDE);
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &name));
    let picture = (is_image && ui.is_rect_visible(rect)).then(|| picture(ui, attachment.path())).flatten();
    ui.painter().rect_filled(rect, RADIUS, tokens.card);
    match &picture {
        Some(picture) => {
            let size = picture.size_vec2();
            let middle = Rect::from_center_size(pos2(0.5, 0.5), Vec2::splat(size.min_elem()) / size);
            Image::new(picture).uv(middle).corner_radius(RADIUS).paint_at(ui, rect);
        }
        None if is_image => paint_icon(ui, rect.center(), icon::IMAGE, tokens.muted),
        None => {
            paint_icon(ui, rect.left_center() + vec2(ICON + 2.0, 0.0), icon::FILE, tokens.muted);
            paint_line(ui, rect.left_center() + vec2(ICON + 2.0 * GAP + 2.0, 0.0), label);
        }
    }
    ui.painter().rect_stroke(rect, RADIUS, tokens.hairline_stroke(), StrokeKind::Inside);
    response.on_hover_ui(|ui| {
        picture.map(|picture| ui.add(Image::new(&picture).corner_radius(RADIUS)));
        ui.label(caption(attachment.path().display().to_string()));
    });
}
